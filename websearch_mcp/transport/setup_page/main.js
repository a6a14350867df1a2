// Joins the parts: asks for the token, runs calls, and keeps the status current.

const POLL_SECONDS = 3;
let token = "";
let running = new AbortController();

function tellAboutToken(message, accepted = false) {
  byId("unlock").hidden = false;
  byId("unlock").classList.toggle("accepted", accepted);
  byId("token-status").textContent = message;
  if (!accepted) byId("token").focus();
}

async function loadTools(candidate) {
  const { tools: offered } = await rpc("tools/list", {}, { token: candidate });
  showTools(offered);
}

async function unlock(event) {
  event.preventDefault();
  try {
    const candidate = readToken(byId("token").value);
    await loadTools(candidate);
    token = candidate;
    fillInToken(token);
    tellAboutToken("Accepted. The link and the configurations below now hold it.", true);
  } catch (error) {
    tellAboutToken(error.message);
  }
}

function install(event) {
  if (token || byId("unlock").hidden) return;
  event.preventDefault();
  tellAboutToken("Enter the token first, or LM Studio would be refused.");
}

async function runTool(event) {
  event.preventDefault();
  running.abort();
  running = new AbortController();
  const { signal } = running;
  const params = { name: chosenTool().name, arguments: readArguments(), _meta: { progressToken: 1 } };
  const started = performance.now();
  showStart(params.name, params.arguments);
  try {
    const { content, isError } = await rpc("tools/call", params, { token, signal, onProgress: showProgress });
    if (isError) throw new Error(content[0].text);
    const [{ text }] = content;
    const seconds = (performance.now() - started) / 1000;
    await fetchHtml(text, { token, signal }).then(showReadable, (error) => showUnformatted(text, error.message));
    signal.throwIfAborted();
    showReply(text, seconds);
  } catch (error) {
    if (signal.aborted) return; // A newer call has taken its place.
    const tokenChanged = error instanceof WrongToken;
    showFailure(tokenChanged ? "The server's token has changed. Reload this page, and enter it." : error.message);
  }
  await refreshStatus();
}

/** Refresh the status while the page is in view, and load the tools once the server answers. */
async function poll() {
  if (!document.hidden) await refreshStatus();
  if (!tools.length && byId("unlock").hidden) {
    await loadTools("").catch(() => {}); // The status says what is wrong, and the next poll tries again.
  }
  setTimeout(poll, POLL_SECONDS * 1000);
}

byId("unlock").addEventListener("submit", unlock);
byId("install").addEventListener("click", install);
byId("try").addEventListener("submit", runTool);
poll();
