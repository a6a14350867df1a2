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

function lacksToken() {
  return !token && !byId("unlock").hidden;
}

async function loadTools(candidate) {
  const { tools: offered } = await rpc("tools/list", {}, { token: candidate });
  showTools(offered);
  showLocked(false);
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

/** Load the tools, and ask for the token if the server has restarted with a new one. */
async function checkAccess() {
  const tried = token;
  try {
    await loadTools(tried);
  } catch (error) {
    if (!(error instanceof WrongToken) || token !== tried) return;
    await reloadConfigurations();
    token = byId("token").value = "";
    showLocked(true);
    tellAboutToken("The server has a new token. Enter it.");
  }
}

function install(event) {
  if (!lacksToken()) return;
  event.preventDefault();
  tellAboutToken("Enter the token first, or LM Studio would be refused.");
}

function copyConfiguration({ target: button }) {
  if (!button.matches(".code button")) return;
  const element = button.nextElementSibling;
  if (lacksToken() && element.textContent.includes(PLACEHOLDER)) {
    tellAboutToken("Enter the token first, so that the configuration holds it. Nothing was copied.");
  } else {
    copy(element, button);
  }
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
    showFailure(error instanceof WrongToken ? "The server has a new token. Enter it above." : error.message);
  }
  await refresh();
}

async function refresh() {
  if (document.hidden) return;
  // After a failure, the status says what is wrong, and the next poll tries again.
  await Promise.allSettled([refreshStatus(), lacksToken() || checkAccess()]);
}

async function poll() {
  await refresh();
  setTimeout(poll, POLL_SECONDS * 1000);
}

byId("unlock").addEventListener("submit", unlock);
byId("install").addEventListener("click", install);
document.addEventListener("click", copyConfiguration);
byId("try").addEventListener("submit", runTool);
document.addEventListener("visibilitychange", refresh);
poll();
