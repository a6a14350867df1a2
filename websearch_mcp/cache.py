"""A cache, bounded in bytes, in which concurrent callers share one load."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

T = TypeVar("T")
Clock = Callable[[], float]


@dataclass
class Flight(Generic[T]):
    task: asyncio.Task[T]
    waiters: int = 0


class Cache(Generic[T]):
    """Without `size`, the capacity counts entries, for values whose source already bounds them."""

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
        """The stored value, or else a loaded one. A failure is not stored, and the last caller to leave ends a load."""
        if (value := self.peek(key)) is not None:
            return value
        flight = self._flights.get(key)
        if flight is None:
            flight = self._flights[key] = Flight(asyncio.create_task(load()))
        flight.waiters += 1
        try:
            await asyncio.wait([flight.task])
            self.put(key, value := flight.task.result())
            return value
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                del self._flights[key]
                discard(flight.task)


def discard(task: asyncio.Future[Any]) -> None:
    """End a task whose outcome nobody wants, without asyncio logging that nobody looked at it."""
    task.cancel()
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
