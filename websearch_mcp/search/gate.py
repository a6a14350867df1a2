"""Limits the rate of requests to a provider, and keeps it from being asked while it blocks us."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from functools import partial

from websearch_mcp.errors import Blocked, Inconclusive, QueueFull, RemoteError, TimedOut, Unreachable
from websearch_mcp.filters import KINDS, SearchKind
from websearch_mcp.runtime.cache import Clock
from websearch_mcp.search.cool_down import CoolDown
from websearch_mcp.search.provider import Batch, Provider
from websearch_mcp.search.query import Query
from websearch_mcp.search.status import report
from websearch_mcp.settings import Settings

QUEUE_SHARE = 0.9  # Of a caller's time. The request needs the rest.
FAIR_SECONDS = 1  # A provider that was left less time than this is not called slow.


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

    async def take(self, prepare: Callable[[], Awaitable[None]], check: Callable[[], None]) -> None:
        """Join the queue at once, `prepare`, and wait. If `check` raises, the turn is left for the next caller."""
        self._waiting += 1
        try:
            async with self._lock:
                await prepare()
                await asyncio.sleep(max(self._next_turn - self._clock(), 0))
                check()
                self._next_turn = self._clock() + self._interval
        finally:
            self._waiting -= 1


class Gate:
    """A provider, with its rate limit and its cool-downs."""

    def __init__(self, provider: Provider, settings: Settings, clock: Clock) -> None:
        self.provider = provider
        self.turns = Turns(settings.search_interval if provider.scraped else provider.interval, clock)
        self._settings = settings
        self._clock = clock
        self._cool_downs = {kind: CoolDown(clock) for kind in KINDS}

    def status(self) -> dict[str, object]:
        return report(self.provider.label, self._cool_downs, self._settings, self._clock())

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
        if cool_down.block.remaining and (failure := cool_down.last_failure):
            return failure.error.reworded(str(failure.error))
        return None

    async def ask(self, query: Query, after: Batch | None, deadline: float, share: float = 1) -> Batch:
        """Ask for a page. A request may take `share` of the time that is left when its turn comes."""
        may_repeat = self.provider.is_flaky and not after and self._cool_downs[query.kind].is_healthy
        try:
            return await self._ask_once(query, after, deadline, share)
        except (Blocked, QueueFull, TimedOut, Unreachable):
            raise
        except RemoteError:
            if not may_repeat or self.turns.expected_wait() > (deadline - time.monotonic()) / 4:
                raise
        return await self._ask_once(query, after, deadline, share)

    async def _ask_once(self, query: Query, after: Batch | None, deadline: float, share: float) -> Batch:
        self._check(query)
        wait = self.turns.expected_wait()
        if wait > max(deadline - time.monotonic(), 0) * QUEUE_SHARE:
            raise QueueFull(self.provider.label)
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                await self.turns.take(partial(self.provider.prepare, query), partial(self._check, query))
        except TimeoutError:
            raise (QueueFull(self.provider.label) if wait else self._timed_out()) from None

        seconds = (deadline - time.monotonic()) * share
        try:
            batch = await self._request(query, after, min(seconds, self._settings.search_timeout))
        except RemoteError as error:
            if isinstance(error, TimedOut) and seconds < min(wait, self._settings.search_timeout):
                raise QueueFull(self.provider.label) from None  # Our queue took most of its time.
            if not (isinstance(error, TimedOut) and seconds < FAIR_SECONDS):
                self._record_failure(query, after, error)
            raise
        self._cool_downs[query.kind].record_success()
        return batch

    def _check(self, query: Query) -> None:
        refusal = self.refusal(query)
        if refusal:
            raise refusal

    def _timed_out(self) -> TimedOut:
        return TimedOut(self.provider.label, "did not answer in time")

    async def _request(self, query: Query, after: Batch | None, seconds: float) -> Batch:
        try:
            async with asyncio.timeout(seconds):
                return await self.provider.search(query, after)
        except TimeoutError:
            raise self._timed_out() from None

    def _record_failure(self, query: Query, after: Batch | None, error: RemoteError) -> None:
        if after and isinstance(error, Inconclusive):  # Running out of later pages is no failure.
            return
        # An API has one quota for every kind of search.
        is_quota = isinstance(error, Blocked) and not self.provider.scraped
        self._cool_downs["web" if is_quota else query.kind].record_failure(query, error)
