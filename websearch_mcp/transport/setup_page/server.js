// Talks to the server. Every failure is an Error whose message can be shown as it is.

const ROOT = location.origin + location.pathname.replace(/\/?$/, "/");
const HEALTH_SECONDS = 10;
const CALL_SECONDS = Number(document.body.dataset.requestTimeout) + 10;

class NotAnswering extends Error {
  message = "The server is not answering. Start it again with make run, or with the command that you used before.";
}

class WrongToken extends Error {
  message = "That is not this server's token.";
}

/** Wait for a step that needs the connection, and replace the browser's own error. */
async function connected(promise) {
  try {
    return await promise;
  } catch {
    throw new NotAnswering();
  }
}

async function send(path, options, seconds) {
  const deadline = AbortSignal.timeout(seconds * 1000);
  const signal = options.signal ? AbortSignal.any([options.signal, deadline]) : deadline;
  const response = await connected(fetch(ROOT + path, { ...options, signal, cache: "no-store" }));
  if (response.ok) return response;
  if (response.status === 401) throw new WrongToken();
  // A refusal that is not our JSON comes from a proxy in front of a stopped server.
  const { error } = await connected(response.json());
  throw error ? new Error(error.message ?? error) : new NotAnswering();
}

async function fetchHealth() {
  const response = await send("health", {}, HEALTH_SECONDS);
  return connected(response.json());
}

async function fetchPage() {
  const response = await send("", { headers: { Accept: "text/html" } }, HEALTH_SECONDS);
  return new DOMParser().parseFromString(await connected(response.text()), "text/html");
}

/** Yield the JSON of each event in a stream, as it arrives. */
async function* readEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { value, done } = await connected(reader.read());
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
    }
  }
}

function post(path, data, { token, signal }) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  return send(path, { method: "POST", headers, body: JSON.stringify(data), signal }, CALL_SECONDS);
}

async function fetchHtml(markdown, options) {
  const response = await post("readable", { markdown }, options);
  return (await connected(response.json())).html;
}

async function rpc(method, params, { onProgress, ...options }) {
  const response = await post("", { jsonrpc: "2.0", id: 1, method, params }, options);
  for await (const message of readEvents(response)) {
    if (message.error) throw new Error(message.error.message);
    if (message.result) return message.result;
    if (message.method === "notifications/progress") onProgress(message.params);
  }
  throw new NotAnswering();
}
