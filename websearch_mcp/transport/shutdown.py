"""Runs callbacks on SIGINT and SIGTERM. uvicorn tells an app only after its streams end, and ours would not end."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def on_stop_signal(*callbacks: Callable[[], None]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    # Only the main thread can handle signals, and only a handler written in Python can be passed on to.
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {int(number): signal.getsignal(number) for number in numbers}
    earlier = {number: handler for number, handler in handlers.items() if callable(handler)}

    def handle(number: int, frame: FrameType | None) -> None:
        for callback in callbacks:
            loop.call_soon_threadsafe(callback)
        earlier[number](number, frame)

    for number in earlier:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
