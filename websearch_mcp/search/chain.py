"""Tries the providers in order, caches their results, and reports why each one failed."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from websearch_mcp.errors import RemoteError, SettingsError, ToolError
from websearch_mcp.runtime.cache import Cache, Clock
from websearch_mcp.runtime.json_client import Api
from websearch_mcp.search.ddgs_engines import Brave, Mojeek, Startpage, Yahoo
from websearch_mcp.search.duckduckgo import DuckDuckGo
from websearch_mcp.search.gate import Gate
from websearch_mcp.search.provider import Batch, Provider
from websearch_mcp.search.query import Hit, Query, distinct
from websearch_mcp.search.searxng import SearXNG
from websearch_mcp.search.tavily import Tavily
from websearch_mcp.settings import Settings
from websearch_mcp.text import counted, listed, quoted

__all__ = ["PROVIDERS"]

logger = logging.getLogger(__name__)

PROVIDERS: dict[str, Callable[[Settings, Api], Provider]] = {
    "duckduckgo": DuckDuckGo,
    "brave": Brave,
    "yahoo": Yahoo,
    "startpage": Startpage,
    "mojeek": Mojeek,
    "searxng": SearXNG,
    "tavily": Tavily,
}
PAGE_SIZE = 10
LONGEST_QUEUE = 5.0
CACHE_BYTES = 8_000_000


@dataclass(frozen=True)
class Answer:
    hits: list[Hit]
    provider: str
    notes: list[str]
    cached: bool


@dataclass(frozen=True)
class ResultPage:
    gate: Gate
    batch: Batch
    ignored: list[str]

    def size(self) -> int:
        texts = [hit.title + hit.url + hit.snippet for hit in self.batch.hits] + [str(self.batch.next_form)]
        return 3000 + sum(400 + len(text.encode()) for text in texts)


def provider_names(settings: Settings) -> list[str]:
    """List the providers to use. A configured SearXNG or Tavily replaces the default list."""
    own = [name for name, given in (("searxng", settings.searxng_url), ("tavily", settings.tavily_api_key)) if given]
    for name in settings.search_providers:
        if name not in PROVIDERS:
            raise SettingsError(f"MCP_SEARCH_PROVIDERS names {quoted(name)}; the choices are {', '.join(PROVIDERS)}.")
    return list(dict.fromkeys(settings.search_providers)) or own or ["duckduckgo", "brave", "yahoo"]


def explain(failures: list[RemoteError], waits: list[float]) -> ToolError:
    """Combine the providers' failures into one error: a sentence for why, and one for what to do."""
    by_cause: dict[str, list[str]] = {}
    for failure in failures:
        by_cause.setdefault(failure.cause, []).append(failure.who)
    # "Each" keeps a cause's verb right for several providers.
    why = "; ".join(
        f"{'each of ' if len(names) > 1 else ''}{listed(names)} {cause}" for cause, names in by_cause.items()
    )
    advice = [failure.advice for failure in failures if failure.advice][:1]
    if any(waits):
        minutes = counted(math.ceil(min(filter(None, waits)) / 60), "minute")
        advice.append(f"searching again will not help for about {minutes}" if all(waits) else f"try again in {minutes}")
    what = "; ".join(advice) or "try again in a minute"
    return failures[0].reworded(f"The search failed: {why}. {what[0].upper()}{what[1:]}.")


class Chain:
    def __init__(self, settings: Settings, api: Api, clock: Clock) -> None:
        self._gates = {
            name: Gate(PROVIDERS[name](settings, api), settings.search_interval, settings.search_timeout, clock)
            for name in provider_names(settings)
        }
        self._cache = Cache(settings.cache_ttl, CACHE_BYTES, ResultPage.size, clock)
        self.has_news = any(gate.provider.has_news for gate in self._gates.values())

    def status(self) -> dict[str, dict[str, object]]:
        return {
            name: {"state": "cooling down", "retry_in": math.ceil(wait)}
            if (wait := gate.text.remaining)
            else {"state": "ready"}
            for name, gate in self._gates.items()
        }

    async def probe(self, name: str, query: Query, seconds: float) -> list[Hit]:
        """Ask one provider, with no cache and no failover. Its rate limit and its cool-down still hold."""
        try:
            return (await self._gates[name].ask(query, None, seconds, max_wait=seconds)).hits
        except RemoteError as error:
            raise explain([error], [self._gates[name].text.remaining]) from None

    async def search(self, query: Query, count: int, seconds: float) -> Answer:
        deadline = time.monotonic() + seconds
        cached = self._cache.peek(query.key)
        first = cached or await self._cache.get(query.key, partial(self._first_page, query, deadline))
        gate, batch, hits = first.gate, first.batch, first.batch.hits
        label = gate.provider.label
        notes = [f"{label} did not apply the {listed(first.ignored)}."] if first.ignored else []

        # One hit short of ten is not worth a second request.
        while count > PAGE_SIZE and len(hits) < count and batch.has_more:
            key = (*query.key, label, batch.number)
            cached = cached and self._cache.peek(key)
            try:
                batch = (await self._cache.get(key, partial(self._next_page, gate, query, batch, deadline))).batch
            except RemoteError as error:
                notes.append(f"These are all so far: {error.who} {error.cause}.")
                break
            known, hits = len(hits), distinct(hits + batch.hits)
            if len(hits) == known:
                break
        return Answer(hits[:count], label, notes, cached is not None)

    async def _first_page(self, query: Query, deadline: float) -> ResultPage:
        gates = [gate for gate in self._gates.values() if gate.provider.has_news or not query.news]
        failures = []
        for position, gate in enumerate(gates, 1):
            seconds = deadline - time.monotonic()
            max_wait = seconds * 0.7
            if any(later.refusal(query) is None for later in gates[position:]):
                seconds, max_wait = seconds / 2, min(seconds / 4, LONGEST_QUEUE)
            try:
                batch = await gate.ask(query, None, seconds, max_wait)
            except RemoteError as error:
                logger.debug("%s %s", error.who, error.cause)
                failures.append(error)
            else:
                return ResultPage(gate, batch, gate.provider.ignores(query))
        raise explain(failures, [gate.text.remaining for gate in gates])

    async def _next_page(self, gate: Gate, query: Query, after: Batch, deadline: float) -> ResultPage:
        seconds = deadline - time.monotonic()
        return ResultPage(gate, await gate.ask(query, after, seconds, max_wait=seconds * 0.7), [])
