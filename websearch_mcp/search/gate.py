"""Limits the rate of requests to a provider, and keeps track of its failures."""

import asyncio
import math
import re

from websearch_mcp.errors import Blocked, Inconclusive, RemoteError, TimedOut
from websearch_mcp.filters import KINDS, SearchKind
from websearch_mcp.runtime.cache import Clock
from websearch_mcp.search.cool_down import CoolDown
from websearch_mcp.search.provider import Batch, Provider
from websearch_mcp.search.query import Query
from websearch_mcp.settings import Settings


class Turns:
    """A queue that lets one request go per interval. A caller that is cancelled gives up its place."""

    def __init__(self, interval: float, clock: Clock) -> None:
        self._interval = interval
        self._clock = clock
        self._lock = asyncio.Lock()
        self._waiting = 0
        self._next_turn = -math.inf

    def expected_wait(self) -> float:
        return max(self._next_turn - self._clock(), 0) + self._waiting * self._interval

    async def take(self) -> None:
        self._waiting += 1
        try:
            async with self._lock:
                await asyncio.sleep(max(self._next_turn - self._clock(), 0))
                self._next_turn = self._clock() + self._interval
        finally:
            self._waiting -= 1


def public_sentence(query: Query, error: RemoteError) -> str:
    """Describe a failure for `/health`, which anyone may read. A provider's own wording might repeat the query."""
    repeats_query = re.search(rf"(?<!\w){re.escape(query.text)}(?!\w)", error.cause, re.IGNORECASE)
    sentence = f"{error.who} {'failed' if repeats_query else error.cause}."
    return sentence if query.kind == "web" else f"In a search for {query.kind}, {sentence}"


class Gate:
    """A provider, with its rate limit and its cool-downs."""

    def __init__(self, provider: Provider, settings: Settings, clock: Clock) -> None:
        self.provider = provider
        self._settings = settings
        self._clock = clock
        self._turns = Turns(settings.search_interval if provider.scraped else 0, clock)
        self._cool_downs = {kind: CoolDown(clock) for kind in KINDS}
        self._last_failure = ""
        self._failed_at = 0.0

    def status(self) -> dict[str, object]:
        web = self._cool_downs["web"]
        wait = web.block.remaining or web.stall.remaining
        status: dict[str, object] = {"state": "cooling down" if wait else "ready"}
        if wait:
            status["retry_in"] = math.ceil(wait)
        if self._last_failure:
            status["last_failure"] = self._last_failure
            status["last_failure_age"] = round(self._clock() - self._failed_at)
        return status

    def is_stalled(self, kind: SearchKind) -> bool:
        return self._cool_downs[kind].stall.remaining > 0

    def blocked_for(self, kind: SearchKind) -> float:
        return self._longest_block(kind).block.remaining

    def _longest_block(self, kind: SearchKind) -> CoolDown:
        # A block on web search covers the other kinds too, but not the other way round.
        return max(self._cool_downs["web"], self._cool_downs[kind], key=lambda each: each.block.remaining)

    def refusal(self, query: Query) -> RemoteError | None:
        """Return the reason why this provider must not be asked now, if there is one."""
        impossible = self.provider.cannot_apply(query)
        if impossible:
            return RemoteError(self.provider.label, f"cannot apply {impossible}")
        cool_down = self._longest_block(query.kind)
        if cool_down.block.remaining and cool_down.reason:
            return Blocked(cool_down.reason.who, cool_down.reason.cause, cool_down.reason.advice)
        return None

    async def ask(self, query: Query, after: Batch | None, seconds: float, max_wait: float) -> Batch:
        """Make one request that ends within `seconds`, of which at most `max_wait` go to waiting for a turn."""
        self._check(query)
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        try:
            async with asyncio.timeout_at(deadline):
                await self.provider.prepare(query)
                if self._turns.expected_wait() > max_wait:
                    advice = "try again in a few seconds"
                    raise RemoteError(self.provider.label, "has too many searches waiting", advice)
                await self._turns.take()
        except TimeoutError:
            raise TimedOut(self.provider.label, "did not answer in time") from None
        self._check(query)  # A block may have come during the wait.

        try:
            batch = await self._request(query, after, min(deadline - loop.time(), self._settings.search_timeout))
        except RemoteError as error:
            # Running out of later pages is no failure.
            if not (after and isinstance(error, Inconclusive)):
                self._record_failure(query, error)
            raise
        self._cool_downs[query.kind].record_success()
        return batch

    def _check(self, query: Query) -> None:
        refusal = self.refusal(query)
        if refusal:
            raise refusal

    async def _request(self, query: Query, after: Batch | None, seconds: float) -> Batch:
        try:
            async with asyncio.timeout(seconds):
                return await self.provider.search(query, after)
        except TimeoutError:
            raise TimedOut(self.provider.label, "did not answer in time") from None

    def _record_failure(self, query: Query, error: RemoteError) -> None:
        self._cool_downs[query.kind].record_failure(query, error)
        self._last_failure = self._settings.redact(public_sentence(query, error))
        self._failed_at = self._clock()
