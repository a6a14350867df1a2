"""Tries the providers in order, and caches their results."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from websearch_mcp.errors import NotFound, RemoteError, SettingsError
from websearch_mcp.filters import PERIOD_NAMES
from websearch_mcp.runtime.cache import Cache, Clock
from websearch_mcp.runtime.json_client import Api
from websearch_mcp.search.brave import Brave
from websearch_mcp.search.duckduckgo import DuckDuckGo
from websearch_mcp.search.failures import explain
from websearch_mcp.search.gate import Gate
from websearch_mcp.search.mojeek import Mojeek
from websearch_mcp.search.provider import Batch, Provider
from websearch_mcp.search.query import Hit, Query, distinct
from websearch_mcp.search.searxng import SearXNG
from websearch_mcp.search.selection import as_news, wanted
from websearch_mcp.search.startpage import Startpage
from websearch_mcp.search.tavily import Tavily
from websearch_mcp.search.wikipedia import Wikipedia
from websearch_mcp.search.yahoo import Yahoo
from websearch_mcp.settings import Settings
from websearch_mcp.text import counted, listed, quoted

logger = logging.getLogger(__name__)

PROVIDERS: dict[str, Callable[[Settings, Api], Provider]] = {
    "duckduckgo": DuckDuckGo,
    "brave": Brave,
    "yahoo": Yahoo,
    "startpage": Startpage,
    "mojeek": Mojeek,
    "searxng": SearXNG,
    "tavily": Tavily,
    "wikipedia": Wikipedia,
}
DEFAULT_PROVIDERS = ["duckduckgo", "brave", "yahoo", "wikipedia"]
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

    def size(self) -> int:
        texts = [f"{hit.title}{hit.url}{hit.snippet}{hit.image}{hit.thumbnail}{hit.excerpt}" for hit in self.batch.hits]
        texts.append(str(self.batch.next_form))
        return 3000 + sum(400 + len(text.encode()) for text in texts)


def provider_names(settings: Settings) -> list[str]:
    """List the providers to use. A configured SearXNG or Tavily replaces the default list."""
    for name in settings.search_providers:
        if name not in PROVIDERS:
            raise SettingsError(f"MCP_SEARCH_PROVIDERS names {quoted(name)}; the choices are {', '.join(PROVIDERS)}.")
    services = {"searxng": settings.searxng_url, "tavily": settings.tavily_api_key}
    configured = [name for name, setting in services.items() if setting]
    return list(dict.fromkeys(settings.search_providers)) or configured or DEFAULT_PROVIDERS


def share_time(seconds: float, later: list[Provider]) -> tuple[float, float]:
    """Return the time for one provider, and how much of it may go to its queue, given those that could take over."""
    if any(provider.covers_web for provider in later):
        return seconds / 2, min(seconds / 4, LONGEST_QUEUE)
    if later:  # An engine's answer is worth a long queue, when the alternative is a single site.
        seconds *= 0.75
    return seconds, seconds * 0.7


def limitations(provider: Provider, query: Query) -> list[str]:
    notes = [] if provider.covers_web else [f"Only {provider.label} was searched, not the whole web."]
    ignored = provider.ignores(query)
    if ignored:
        notes.append(f"{provider.label} did not apply the {listed(ignored)}.")
    return notes


class Chain:
    def __init__(self, settings: Settings, api: Api, clock: Clock) -> None:
        self._settings = settings
        self._gates = {name: Gate(PROVIDERS[name](settings, api), settings, clock) for name in provider_names(settings)}
        self._cache = Cache(settings.cache_ttl, CACHE_BYTES, ResultPage.size, clock)
        self.has_news = any(gate.provider.has_news for gate in self._gates.values())

    def status(self) -> dict[str, dict[str, object]]:
        return {name: gate.status() for name, gate in self._gates.items()}

    async def probe(self, name: str, query: Query, seconds: float) -> list[Hit]:
        """Ask one provider, with no cache and no failover. Its rate limit and its cool-down still hold."""
        gate = self._gates[name]
        try:
            batch = await gate.ask(query, None, seconds, max_wait=seconds)
        except RemoteError as error:
            raise explain([error], [gate.blocked_for(query.kind)]) from None
        return batch.hits

    async def search_news(self, query: Query, count: int, seconds: float) -> Answer:
        """Search for news. If that fails, give recent web results, with a first note that says so."""
        deadline = time.monotonic() + seconds
        why = "No provider has a news search"
        if self.has_news:
            try:
                return await self.search(replace(query, kind="news"), count, seconds / 2)
            except RemoteError as error:
                why = f"The news search failed ({error.who} {error.cause})"
        period = query.timelimit or "w"
        answer = await self.search(replace(query, kind="web", timelimit=period), count, deadline - time.monotonic())
        note = f"{why}, so these are web results from the last {PERIOD_NAMES[period]}."
        return replace(answer, notes=[note, *answer.notes])

    async def search(self, query: Query, count: int, seconds: float) -> Answer:
        """Return up to `count` hits of the query's kind, or raise the reasons why no provider answered."""
        if self._settings.safesearch == "strict":  # No call can lower it.
            query = replace(query, safesearch="strict")
        deadline = time.monotonic() + seconds
        first, cached = await self._first_page(query, deadline)
        gate, batch = first.gate, first.batch
        notes = limitations(gate.provider, query)
        hits = wanted(batch.hits, query.sites, self._settings.blocked_sites)

        # One hit short of ten is not worth a second request.
        while batch.has_more and len(hits) < count and (count > PAGE_SIZE or not hits):
            key = (*query.key, gate.provider.label, batch.number)
            cached = cached and self._cache.peek(key) is not None
            try:
                page = await self._cache.get(key, partial(self._next_page, gate, query, batch, deadline))
            except RemoteError as error:
                notes.append(f"These are all so far: {error.who} {error.cause}.")
                break
            batch, known = page.batch, len(hits)
            hits = distinct(hits + wanted(batch.hits, query.sites, self._settings.blocked_sites))
            if len(hits) == known:
                break

        if first.batch.hits and not hits:
            notes.append(f"Left out {counted(len(first.batch.hits), 'hit')} on sites that are excluded or blocked.")
        if query.kind == "news":
            hits = as_news(hits)
        return Answer(hits[:count], gate.provider.label, notes, cached)

    def _in_order(self, query: Query) -> list[Gate]:
        """List the gates for this kind of search. One that has just stalled goes last."""
        gates = [gate for gate in self._gates.values() if gate.provider.has_kind(query.kind)]
        if not gates:
            raise NotFound(f"No provider here can search for {query.kind}. Add duckduckgo to MCP_SEARCH_PROVIDERS.")
        return sorted(gates, key=lambda gate: gate.is_stalled(query.kind))

    async def _first_page(self, query: Query, deadline: float) -> tuple[ResultPage, bool]:
        """Return the first page, and whether it came from the cache."""
        page = self._cache.peek(query.key)
        if page is None:
            return await self._cache.get(query.key, partial(self._fail_over, query, deadline)), False
        if page.gate.provider.covers_web:
            return page, True
        # A single site's answer is reused only while no engine is ahead of it.
        ready = [gate for gate in self._in_order(query) if gate.refusal(query) is None]
        if not ready or ready[0] is page.gate:
            return page, True
        page = await self._fail_over(query, deadline)
        self._cache.put(query.key, page)
        return page, False

    async def _fail_over(self, query: Query, deadline: float) -> ResultPage:
        gates = self._in_order(query)
        failures = []
        for position, gate in enumerate(gates, 1):
            later = [other.provider for other in gates[position:] if other.refusal(query) is None]
            seconds, max_wait = share_time(deadline - time.monotonic(), later)
            try:
                batch = await gate.ask(query, None, seconds, max_wait)
            except RemoteError as error:
                logger.debug("%s %s", error.who, error.cause)
                failures.append(error)
                continue
            if batch.hits or gate.provider.covers_web or len(gates) == 1:
                return ResultPage(gate, batch)
            # That one site has nothing does not show that the web has nothing.
            failures.append(RemoteError(gate.provider.label, "has no results"))
        able = [gate for gate in gates if not gate.provider.cannot_apply(query)]
        raise explain(failures, [gate.blocked_for(query.kind) for gate in able])

    async def _next_page(self, gate: Gate, query: Query, after: Batch, deadline: float) -> ResultPage:
        seconds, max_wait = share_time(deadline - time.monotonic(), later=[])
        return ResultPage(gate, await gate.ask(query, after, seconds, max_wait))
