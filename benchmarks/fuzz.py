"""python -m benchmarks.fuzz TARGET [libFuzzer's flags]: feed one parser mutated input until it breaks a promise.

A finding is saved as build/crash-*, and naming that file after TARGET replays it.
"""

import asyncio
import json
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["websearch_mcp"]):
    from websearch_mcp.errors import BadArguments, RemoteError
    from websearch_mcp.passages import question
    from websearch_mcp.passages.answer import Request, best_passages
    from websearch_mcp.protocol.dispatcher import Dispatcher
    from websearch_mcp.protocol.jsonrpc import INTERNAL_ERROR, RpcError, parse
    from websearch_mcp.protocol.revisions import read_incoming
    from websearch_mcp.search import duckduckgo
    from websearch_mcp.settings import Settings
    from websearch_mcp.tools.catalog import CATALOG, load_tool
    from websearch_mcp.tools.listing import HIT_LENGTH, listed_hit, render_hit
    from websearch_mcp.tools.toolbox import Toolbox

    ARGUMENTS = [load_tool(name).arguments for name in CATALOG]

from tests import engines
from tests.harness import MODERN, MODERN_META, request, tool_call
from tests.passages.asking import document
from tests.rendering import active_parts

DISPATCHER = Dispatcher(Toolbox(Settings(), tools=[]))  # With no tools, nothing can reach for the network.
RUNNER = asyncio.Runner()


def envelope(data: bytes) -> None:
    """Every message is refused or answered, in JSON, and never as our own fault."""
    for headers in (None, {}, {"mcp-protocol-version": MODERN, "mcp-method": "tools/list"}):
        try:
            replies = [
                RUNNER.run(DISPATCHER.answer(each, json.dumps)) for each in read_incoming(data, headers).requests
            ]
        except RpcError as error:
            replies = [error.reply()]
        for reply in json.loads(json.dumps(replies, allow_nan=False)):
            assert ("result" in reply) != ("error" in reply)
            assert reply.get("error", {}).get("code") != INTERNAL_ERROR


def arguments(data: bytes) -> None:
    """Arguments are read into values that can be sent on, or refused in one short line."""
    try:
        raw = parse(data)
    except RpcError:
        raw = dict(re.findall(r"(\w+)=([^&]*)", data.decode(errors="replace")))
    for model in ARGUMENTS:
        try:
            model.read(raw, {}).model_dump_json()
        except BadArguments as error:
            assert len(str(error).encode()) < 600 and len(str(error).splitlines()) == 1


def results(data: bytes) -> None:
    """A page gives hits on the web, each of at most two lines, or a failure that can be explained."""
    with suppress(RemoteError):
        for hit in duckduckgo.parse(200, data).hits:
            assert hit.url.lower().startswith(("http://", "https://"))
            assert len(render_hit(1, listed_hit(hit), "", HIT_LENGTH).encode().decode().splitlines()) <= 2


def passages(data: bytes) -> None:
    """Passages fit their budget, and hold no image and no HTML."""
    query, _, text = data[1:].decode(errors="replace").partition("\n")
    budget = sum(data[:1]) * 4
    documents = [document(part, overhead=20) for part in text.split("\f")]
    found = best_passages(Request([question.parse(query)], documents, budget)).excerpts.values()
    assert sum(len(excerpt) + 20 for excerpt in found) <= budget
    assert not any(map(active_parts, found))


MESSAGES = [
    request("initialize", {"protocolVersion": "2025-03-26"}),
    request("tools/list", {"_meta": MODERN_META}),
    request("resources/read", {"uri": "research://session"}),
    request("prompts/get", {"name": "fact_check", "arguments": {"claim": "a"}}),
    [tool_call("research", query="a"), {"method": "notifications/cancelled", "params": {"requestId": 1.5}}],
]
WRAPPED = engines.Hit("A [b] <c>", "//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F(b)%3Fc", "D", "2026-01-02")
SEEDS = {
    envelope: list(map(json.dumps, MESSAGES)),
    arguments: [
        "query=a&limit=1,000&all_results=yes&region=en_GB&safesearch=on&timelimit=past 2 weeks&depth=3.5",
        "url=<https://user@bücher.test:80/a b#c>&start=1e3&entity=a&hours=24 hours&days=2&team=Köln&camera=door",
        json.dumps({"q": ["a\ud800"], "url": "[a](http://[::1]/)", "max_results": 2.5, "region": None}),
    ],
    results: [engines.duckduckgo([WRAPPED, *engines.hits(1)], {"s": "10"}), engines.EMPTY, engines.BLOCKED.body],
    passages: [
        "zcat 猫\n# Cat\nDr. Cat sat. [A](http://b) 猫。\n\n```\ncat\n```\f| a | b |\n| --- | --- |\n| cat | 1 |"
    ],
}

if __name__ == "__main__":
    name, *flags = sys.argv[1:]
    target = {function.__name__: function for function in SEEDS}[name]
    Path("build").mkdir(exist_ok=True)
    corpus = tempfile.mkdtemp(prefix=f"{name}-", dir="build")  # libFuzzer ends the process, so `make clean` removes it.
    for number, seed in enumerate(SEEDS[target]):
        Path(corpus, str(number)).write_text(seed, encoding="utf-8")
    inputs = [] if any(not flag.startswith("-") for flag in flags) else [corpus]
    atheris.Setup([name, "-seed=1", "-timeout=5", "-artifact_prefix=build/", *flags, *inputs], target)
    atheris.Fuzz()
