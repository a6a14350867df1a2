// Shows what /health says about the server, its search providers and its ranker.

function chip(level, name, state) {
  return make("li", { className: level }, make("strong", {}, name), ` ${state}`);
}

function describeHealth({ providers, ranker }) {
  const chips = [chip("ok", "Server", "running")];
  const troubles = [];
  for (const [name, { state, level, summary }] of Object.entries(providers)) {
    chips.push(chip(level, name, state));
    if (level !== "ok") troubles.push(make("li", {}, summary));
  }
  if (ranker) {
    const model = ranker.by === "meaning" && ranker.model ? `, with ${ranker.model}` : "";
    chips.push(chip(ranker.by === "meaning" ? "ok" : "", "Ranking", `by ${ranker.by}${model}`));
    if (ranker.reason) troubles.push(make("li", {}, ranker.reason));
  }
  return { chips, troubles };
}

/** Replace a list's items only if they differ, because a screen reader announces every change. */
function update(list, items) {
  if (list.innerHTML !== items.map((item) => item.outerHTML).join("")) list.replaceChildren(...items);
}

/** Ask for the status and show it. */
async function refreshStatus() {
  try {
    const { chips, troubles } = describeHealth(await fetchHealth());
    update(byId("chips"), chips);
    update(byId("troubles"), troubles);
  } catch (error) {
    update(byId("chips"), [chip("error", "Server", "not answering")]);
    update(byId("troubles"), [make("li", { className: "failed" }, error.message)]);
  }
}
