"""A cache, bounded in bytes, in which concurrent callers share one load."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

from websearch_mcp.runtime.tasks import discard

T = TypeVar("T")
Clock = Callable[[], float]


@dataclass
class Flight(Generic[T]):
    """A load in progress."""

    task: asyncio.Task[T]
    waiters: int = 0


class Cache(Generic[T]):
    """Stores values for `ttl` seconds. The capacity is in the units of `size`, or without it in entries."""

    def __init__(
        self, ttl: float, capacity: int, size: Callable[[T], int] | None = None, clock: Clock = time.monotonic
    ) -> None:
        self._values: TTLCache[Hashable, T] = TTLCache(capacity if ttl else 0, ttl, clock, size)
        self._flights: dict[Hashable, Flight[T]] = {}

    def peek(self, key: Hashable) -> T | None:
        try:
            return self._values[key]
        except KeyError:
            return None

    def put(self, key: Hashable, value: T) -> None:
        with suppress(ValueError):  # Larger than the whole cache, or the cache is off.
            self._values[key] = value

    async def get(self, key: Hashable, load: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Return the stored value, or load it. Failures are not stored. A load with no waiters is cancelled."""
        if (value := self.peek(key)) is not None:
            return value
        flight = self._flights.get(key)
        if flight is None:
            flight = self._flights[key] = Flight(asyncio.create_task(load()))
        flight.waiters += 1
        try:
            await asyncio.wait([flight.task])
            value = flight.task.result()
            self.put(key, value)
            return value
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                del self._flights[key]
                discard(flight.task)
