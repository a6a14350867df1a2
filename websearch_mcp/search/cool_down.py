"""Decides for how long a provider is left alone after a block or a stall."""

import logging
import math

from websearch_mcp.errors import Blocked, Inconclusive, RemoteError, TimedOut
from websearch_mcp.runtime.cache import Clock
from websearch_mcp.search.query import Query

logger = logging.getLogger(__name__)

FIRST_BLOCK, LONGEST_BLOCK = 300.0, 3600.0
FIRST_STALL, LONGEST_STALL = 60.0, 900.0
STRIKES = 3


class Backoff:
    """A pause that doubles each time it begins, until it is reset."""

    def __init__(self, first: float, longest: float, clock: Clock) -> None:
        self._first = first
        self._longest = longest
        self._clock = clock
        self._until = -math.inf
        self._next_length = first

    @property
    def remaining(self) -> float:
        return max(self._until - self._clock(), 0)

    def begin(self, length: float | None = None) -> None:
        self._until = self._clock() + min(length or self._next_length, self._longest)
        self._next_length = min(self._next_length * 2, self._longest)

    def reset(self) -> None:
        self._until = -math.inf
        self._next_length = self._first


class CoolDown:
    """The state of one kind of search at one provider. During `block` it is not asked, and during `stall` last."""

    def __init__(self, clock: Clock) -> None:
        self.block = Backoff(FIRST_BLOCK, LONGEST_BLOCK, clock)
        self.stall = Backoff(FIRST_STALL, LONGEST_STALL, clock)
        self.reason: Blocked | None = None
        self._strikes: set[str] = set()

    def record_success(self) -> None:
        # A request that was already under way when the block came says nothing new.
        if not self.block.remaining:
            self.block.reset()
        self.stall.reset()
        self._strikes.clear()

    def record_failure(self, query: Query, error: RemoteError) -> None:
        if self.block.remaining:
            return
        if isinstance(error, Blocked):
            self._begin_block(error)
        elif isinstance(error, TimedOut) and not self.stall.remaining:
            self.stall.begin()
        elif isinstance(error, Inconclusive):
            # A search that has no hits has none when it is repeated, so it counts once.
            self._strikes.add(query.words)
            if len(self._strikes) == STRIKES:
                self._begin_block(Blocked(error.who, "seems to be blocking this address for now", error.advice))

    def _begin_block(self, reason: Blocked) -> None:
        self.block.begin(reason.retry_after)
        self.reason = reason
        self._strikes.clear()
        logger.warning("%s %s; leaving it alone for %.0f s", reason.who, reason.cause, self.block.remaining)
