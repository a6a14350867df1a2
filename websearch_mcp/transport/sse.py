"""Server-sent events: https://html.spec.whatwg.org/multipage/server-sent-events.html"""

import asyncio
import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from websearch_mcp.runtime.tasks import discard
from websearch_mcp.transport.http import wait_for_disconnect

HEADERS = (
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
)
HEARTBEAT = b": heartbeat\n\n"
SEND_SECONDS = 30
MAX_UNSENT_BYTES = 8_000_000


class EventStream(Response):
    """Runs `produce`, and sends what it emits, with heartbeats between. A client that leaves cancels it."""

    def __init__(self, produce: Callable[["EventStream"], Coroutine[Any, Any, None]], heartbeat: float) -> None:
        self._produce = produce
        self._heartbeat = heartbeat
        self._unsent = bytearray()
        self._changed = asyncio.Event()

    def emit(self, event: str, data: object) -> None:
        """Queue an event. Its JSON is escaped to ASCII, so that no client finds a line break in it."""
        if len(self._unsent) > MAX_UNSENT_BYTES:  # The client has stopped reading.
            self._task.cancel()
            return
        self._unsent += f"event: {event}\ndata: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()
        self._changed.set()

    def message(self, data: object) -> None:
        self.emit("message", data)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._task = asyncio.create_task(self._produce(self))
        try:
            await asyncio.sleep(0)
            # Most replies are ready at once, and need neither a watcher nor chunks.
            if self._task.done():
                self._task.result()
                length = (b"content-length", b"%d" % len(self._unsent))
                await send({"type": "http.response.start", "status": 200, "headers": [*HEADERS, length]})
                await send({"type": "http.response.body", "body": bytes(self._unsent)})
            else:
                await send({"type": "http.response.start", "status": 200, "headers": list(HEADERS)})
                with suppress(TimeoutError):
                    await self._stream(receive, send)
        finally:
            self._task.cancel()

    async def _stream(self, receive: Receive, send: Send) -> None:
        gone = asyncio.create_task(wait_for_disconnect(receive))
        for task in (self._task, gone):
            task.add_done_callback(lambda _: self._changed.set())
        try:
            more = True
            while more and not gone.done():
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._heartbeat):
                        await self._changed.wait()
                self._changed.clear()
                more = not self._task.done()
                chunk = bytes(self._unsent)
                self._unsent.clear()
                if more and not chunk:
                    chunk = HEARTBEAT
                async with asyncio.timeout(SEND_SECONDS):
                    await send({"type": "http.response.body", "body": chunk, "more_body": more})
        finally:
            discard(gone)
