"""The transport of MCP 2024-11-05: one long GET carries the replies to POSTs made beside it."""

import asyncio
import secrets

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.protocol.revisions import VERSION_HEADER, read_incoming
from websearch_mcp.protocol.session import Session
from websearch_mcp.transport.http import read_body
from websearch_mcp.transport.sse import EventStream

MESSAGES = "/mcp/messages"
MAX_STREAMS = 256


class LegacyStreams:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._settings = dispatcher.toolbox.settings
        self._sessions: dict[str, Session] = {}
        self._stopping = asyncio.Event()

    async def open(self, request: Request) -> Response:
        # A newer client asks with its version, to learn whether the server sends messages of its own.
        if VERSION_HEADER in request.headers or request.method != "GET":
            raise HTTPException(405, "This server sends nothing unasked. POST your requests.", {"Allow": "POST"})
        if len(self._sessions) >= MAX_STREAMS:
            raise HTTPException(503, f"{MAX_STREAMS} streams are already open. Try again later.", {"Retry-After": "5"})
        key = secrets.token_urlsafe(16)

        async def serve(stream: EventStream) -> None:
            try:
                stream.emit("endpoint", f"{request.scope.get('root_path', '')}{MESSAGES}?session_id={key}")
                await self._stopping.wait()
                await self._sessions[key].finish()
            finally:
                self._sessions.pop(key).close()

        stream = EventStream(serve, self._settings.sse_heartbeat_interval)
        self._sessions[key] = Session(self._dispatcher, stream.message)
        return stream

    async def post(self, request: Request) -> Response:
        incoming = read_incoming(await read_body(request, self._settings.request_timeout))
        if not (session := self._sessions.get(request.query_params.get("session_id", ""))):
            raise HTTPException(404, "That stream is closed. Open a new one with GET /mcp.")
        session.receive(incoming)
        return Response(status_code=202)

    def stop(self) -> None:
        self._stopping.set()
