"""A lasting connection to one client: stdio, or a legacy SSE stream. Its ids are its own, so it can cancel."""

import asyncio
from collections.abc import Callable

from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.protocol.jsonrpc import Id, Json, is_id
from websearch_mcp.protocol.revisions import Incoming


class Session:
    def __init__(self, dispatcher: Dispatcher, send: Callable[[Json | list[Json]], None]) -> None:
        self._dispatcher = dispatcher
        self._send = send
        self._calls: dict[asyncio.Task[Json], Id | None] = {}
        self._replies: set[asyncio.Task[None]] = set()

    def receive(self, incoming: Incoming) -> None:
        for notification in incoming.notifications:
            cancelled = notification.params.get("requestId")
            if notification.method == "notifications/cancelled" and is_id(cancelled):
                for call in [call for call, call_id in self._calls.items() if call_id == cancelled]:
                    call.cancel()
        calls = {asyncio.create_task(self._dispatcher.answer(each, self._send)): each.id for each in incoming.requests}
        if calls:
            self._calls |= calls
            reply = asyncio.create_task(self._reply(list(calls), incoming.is_batch))
            self._replies.add(reply)
            reply.add_done_callback(self._replies.discard)

    async def _reply(self, calls: list[asyncio.Task[Json]], is_batch: bool) -> None:
        await asyncio.wait(calls)
        for call in calls:
            del self._calls[call]
        if replies := [call.result() for call in calls if not call.cancelled()]:
            self._send(replies if is_batch else replies[0])

    async def finish(self) -> None:
        """Wait for the replies that are due. Each call has its own deadline."""
        if self._replies:
            await asyncio.wait(self._replies)

    def close(self) -> None:
        for call in self._calls:
            call.cancel()
