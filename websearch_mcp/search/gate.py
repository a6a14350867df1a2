"""Limits the rate of requests to a provider, and pauses them after a block."""

import asyncio
import logging
import math

from websearch_mcp.errors import Blocked, Inconclusive, RemoteError, TimedOut
from websearch_mcp.runtime.cache import Clock
from websearch_mcp.search.provider import Batch, Provider
from websearch_mcp.search.query import Query

logger = logging.getLogger(__name__)

FIRST_COOL_DOWN = 300.0
LONGEST_COOL_DOWN = 3600.0
STRIKES = 3


class CoolDown:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._until = -math.inf
        self._next_length = FIRST_COOL_DOWN
        self._strikes = 0
        self.reason: Blocked | None = None

    @property
    def remaining(self) -> float:
        return max(self._until - self._clock(), 0)

    def record(self, outcome: RemoteError | None) -> None:
        # Requests that were already under way when the block came say nothing new.
        if self.remaining:
            return
        if outcome is None:
            self._next_length, self._strikes = FIRST_COOL_DOWN, 0
        elif isinstance(outcome, Blocked):
            self._begin(outcome)
        elif isinstance(outcome, Inconclusive):
            self._strikes += 1
            if self._strikes == STRIKES:
                self._begin(Blocked(outcome.who, "seems to be blocking this address for now"))

    def _begin(self, reason: Blocked) -> None:
        length = min(reason.retry_after or self._next_length, LONGEST_COOL_DOWN)
        logger.warning("%s %s; leaving it alone for %d s", reason.who, reason.cause, length)
        self._until, self.reason = self._clock() + length, reason
        self._next_length, self._strikes = min(self._next_length * 2, LONGEST_COOL_DOWN), 0


class Gate:
    """A provider, with its rate limit and its cool-downs."""

    def __init__(self, provider: Provider, interval: float, timeout: float, clock: Clock) -> None:
        self.provider = provider
        self.text, self._news = CoolDown(clock), CoolDown(clock)
        self._interval = interval if provider.scraped else 0
        self._timeout = timeout
        self._clock = clock
        self._next_turn = -math.inf

    def refusal(self, query: Query) -> RemoteError | None:
        """Return the reason why this provider must not be asked now, if there is one."""
        if query.safesearch == "strict" and not self.provider.has_strict:
            return RemoteError(self.provider.label, "cannot apply strict safesearch")
        # A block on text search covers news too, but not the other way round.
        for cool_down in (self.text, self._news) if query.news else (self.text,):
            if cool_down.remaining and (reason := cool_down.reason):
                return Blocked(reason.who, reason.cause, reason.advice)
        return None

    async def ask(self, query: Query, after: Batch | None, seconds: float, max_wait: float) -> Batch:
        """Make one request that ends within `seconds`, of which at most `max_wait` go to waiting for a turn."""
        if refusal := self.refusal(query):
            raise refusal
        try:
            async with asyncio.timeout(seconds):
                await self.provider.prepare(query)
                await self._take_turn(query, max_wait)
                async with asyncio.timeout(self._timeout):
                    return await self._request(query, after)
        except TimeoutError:
            raise TimedOut(self.provider.label, "did not answer in time") from None

    async def _take_turn(self, query: Query, max_wait: float) -> None:
        now = self._clock()
        wait = max(self._next_turn - now, 0)
        if wait > max_wait:
            raise RemoteError(self.provider.label, "has too many searches waiting", "try again in a few seconds")
        self._next_turn = now + wait + self._interval
        await asyncio.sleep(wait)
        if refusal := self.refusal(query):
            raise refusal

    async def _request(self, query: Query, after: Batch | None) -> Batch:
        cool_down = self._news if query.news else self.text
        try:
            batch = await self.provider.search(query, after)
        except RemoteError as error:
            # Running out of later pages is no sign of a block.
            if not (after and isinstance(error, Inconclusive)):
                cool_down.record(error)
            raise
        cool_down.record(None)
        return batch
