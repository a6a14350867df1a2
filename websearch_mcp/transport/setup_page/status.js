// Shows what /health says about the server, its search providers and its ranker.

function chip(tone, name, state) {
  return make("li", { className: tone }, make("strong", {}, name), ` ${state}`);
}

function duration(seconds) {
  return seconds < 60 ? counted(seconds, "second") : `about ${counted(Math.ceil(seconds / 60), "minute")}`;
}

function providerChip(name, { state, retry_in: wait, last_failure: failure }) {
  if (state === "ready") return chip(failure ? "unsure" : "good", name, state);
  if (state === "cooling down") return chip("bad", name, `blocked for ${duration(wait)}`);
  return chip("unsure", name, wait ? `${state}, next try in ${duration(wait)}` : state);
}

function describeHealth({ providers, ranker }) {
  const chips = [chip("good", "Server", "running")];
  const troubles = [];
  for (const [name, provider] of Object.entries(providers)) {
    chips.push(providerChip(name, provider));
    if (provider.last_failure) troubles.push(make("li", {}, `Last failure of ${name}: ${provider.last_failure}`));
  }
  if (ranker) {
    const model = ranker.by === "meaning" && ranker.model ? `, with ${ranker.model}` : "";
    chips.push(chip(ranker.by === "meaning" ? "good" : "", "Ranking", `by ${ranker.by}${model}`));
    if (ranker.reason) troubles.push(make("li", {}, ranker.reason));
  }
  return { chips, troubles };
}

/** Replace a list's items only if their text differs, because a screen reader announces every change. */
function update(list, items) {
  const text = items.map((item) => item.textContent).join("");
  if (list.textContent !== text) list.replaceChildren(...items);
}

/** Ask for the status and show it. */
async function refreshStatus() {
  try {
    const { chips, troubles } = describeHealth(await fetchHealth());
    update(byId("chips"), chips);
    update(byId("troubles"), troubles);
  } catch (error) {
    update(byId("chips"), [chip("bad", "Server", "not answering")]);
    update(byId("troubles"), [make("li", { className: "failed" }, error.message)]);
  }
}
