// The apps' configurations. The server sends a placeholder for the token, which is filled in here.

const PLACEHOLDER = document.body.dataset.placeholder;
const INSTALL_LINK = byId("install").href;
const configurations = [...document.querySelectorAll(".client")].map((section) => {
  const element = section.querySelector("pre");
  const asVariables = section.dataset.use === "search";
  return { element, asVariables, template: element.textContent, button: section.querySelector("button") };
});

/** Read a typed token as the server reads its own setting. */
function readToken(typed) {
  const token = typed.trim().replace(/^(["'])(.*)\1$/, "$2");
  if (!token) throw new Error("Enter the token first.");
  if (/[‘-‟]/.test(token)) throw new Error("The token has curly quotes in it. Paste it without them.");
  if (/[^ -~]/.test(token)) throw new Error("A token has only ASCII letters, digits and punctuation. Copy it again.");
  return token;
}

function inJson(token) {
  return JSON.stringify(token).slice(1, -1);
}

function inVariable(token) {
  if (/^[\w.~+/=-]+$/.test(token)) return token;
  return token.includes("'") || token.includes("\\") ? JSON.stringify(token) : `'${token}'`;
}

function fill(template, value) {
  return template.split(PLACEHOLDER).join(value);
}

function fillInToken(token) {
  for (const { element, asVariables, template } of configurations) {
    element.textContent = fill(template, asVariables ? inVariable(token) : inJson(token));
  }
  const [start, encoded] = INSTALL_LINK.split("config=");
  const entry = fill(atob(decodeURIComponent(encoded)), inJson(token));
  byId("install").href = `${start}config=${encodeURIComponent(btoa(entry))}`;
}

for (const { element, button } of configurations) {
  button.addEventListener("click", () => copy(element, button));
}
