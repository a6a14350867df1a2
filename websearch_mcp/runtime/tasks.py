"""Runs blocking calls and slow imports in threads, and cancels tasks quietly."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread

P = ParamSpec("P")
T = TypeVar("T")


def discard(task: asyncio.Future[Any]) -> None:
    """Cancel a task, and retrieve its exception so that asyncio does not log it."""
    task.cancel()
    task.add_done_callback(lambda done: done.cancelled() or done.exception())


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a blocking call in a thread. If the caller is cancelled, the thread runs on and its result is dropped."""
    # The cap on calls in flight bounds the threads. A shared limiter would let a stalled engine starve DNS look-ups.
    own = CapacityLimiter(1)
    return await to_thread.run_sync(partial(function, *args, **kwargs), abandon_on_cancel=True, limiter=own)


class Lazy(Generic[T]):
    """A value that is built once, in a thread, when it is first needed."""

    def __init__(self, build: Callable[[], T]) -> None:
        self._build = build
        self._lock = threading.Lock()
        self.value: T | None = None

    async def get(self) -> T:
        return await in_thread(self._build_once) if self.value is None else self.value

    def _build_once(self) -> T:
        with self._lock:
            if self.value is None:
                self.value = self._build()
            return self.value
