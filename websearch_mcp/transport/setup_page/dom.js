// Helpers for the other scripts, which the server joins into one module.

const byId = (id) => document.getElementById(id);

/** Build an element. A string among its children is always text, never markup. */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** Copy an element's text, and say so on the button. */
async function copy(element, button) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(element.textContent);
  } catch {
    // Over plain HTTP, only loopback has the clipboard API.
    getSelection().selectAllChildren(element);
    copied = document.execCommand("copy");
  }
  button.textContent = byId("announcement").textContent = copied ? "Copied" : "Press Ctrl+C";
  setTimeout(() => {
    button.textContent = "Copy";
    byId("announcement").textContent = "";
  }, 2000);
}
