"""Web search for local models: MCP's JSON-RPC goes in on POST /, and comes back as SSE `message` and `done` events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from websearch_mcp import __version__
from websearch_mcp.cli.arguments import run_command
from websearch_mcp.errors import ToolError
from websearch_mcp.logs import configure_logging
from websearch_mcp.protocol import jsonrpc
from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.protocol.revisions import read_incoming
from websearch_mcp.settings import load_settings
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.transport.access import AccessMiddleware
from websearch_mcp.transport.http import accepts, json_response, read_body, while_connected
from websearch_mcp.transport.legacy_sse import MESSAGES, LegacyStreams
from websearch_mcp.transport.open_webui import OpenWebUI
from websearch_mcp.transport.openapi import openapi_routes
from websearch_mcp.transport.readable import readable_route
from websearch_mcp.transport.rest import rest_routes
from websearch_mcp.transport.searxng_api import searxng_routes
from websearch_mcp.transport.setup_page import setup_page
from websearch_mcp.transport.shutdown import on_stop_signal
from websearch_mcp.transport.sse import EventStream

# Each is served and none redirects, since not every client follows a redirect.
MCP_PATHS = [path + end for path in ("/mcp", "/sse", "/mcp/sse") for end in ("", "/")]


async def refuse(request: Request, error: Exception) -> Response:
    """Turn an error into a JSON response, because clients cannot read a 4xx as SSE."""
    match error:
        case jsonrpc.RpcError():
            return json_response(error.reply(), error.status)
        case ToolError():
            return json_response({"error": str(error)}, error.status)
        case HTTPException():
            return json_response({"error": error.detail}, error.status_code, error.headers)
    return Response(status_code=499)  # The client has left.


def create_app(dispatcher: Dispatcher | None = None) -> Starlette:
    if dispatcher is None:
        dispatcher = Dispatcher(Toolbox(load_settings()))
        configure_logging(dispatcher.toolbox.settings)
    toolbox, settings = dispatcher.toolbox, dispatcher.toolbox.settings
    legacy = LegacyStreams(dispatcher)

    async def post(request: Request) -> Response:
        # With no session ids, the ids of different clients collide, so notifications/cancelled is not acted on.
        body = await read_body(request, settings.request_timeout)
        incoming = read_incoming(body, request.headers)
        calls = incoming.requests
        if not calls:
            return Response(status_code=202)
        if incoming.modern and isinstance(calls[0], jsonrpc.Request):
            dispatcher.find(calls[0])  # Only the modern revision refuses an unknown method by its status.

        async def as_events(stream: EventStream) -> None:
            async def reply(call: jsonrpc.Request | jsonrpc.RpcError) -> None:
                stream.message(await dispatcher.answer(call, stream.message))

            await (asyncio.gather(*map(reply, calls)) if incoming.is_batch else reply(calls[0]))
            if not incoming.modern:  # Its conformance suite rejects any other event.
                stream.emit("done", {})

        async def as_json() -> Response:
            replies = await asyncio.gather(*(dispatcher.answer(call, lambda progress: None) for call in calls))
            return json_response(replies if incoming.is_batch else replies[0])

        if accepts(request, "text/event-stream") or not accepts(request, "application/json"):
            return EventStream(as_events, settings.sse_heartbeat_interval)
        return await while_connected(request, as_json())

    async def status(request: Request) -> Response:
        about = {"status": "ok", "name": settings.app_name, "version": __version__}
        parts = {"providers": toolbox.context.search.status(), "ranker": toolbox.context.ranker.status()}
        return json_response(about | parts)

    async def get_root(request: Request) -> Response:
        if accepts(request, "text/event-stream"):
            return await legacy.open(request)
        if accepts(request, "text/html"):
            return await setup_page(request, toolbox)
        return await status(request)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with aclosing(toolbox):
            toolbox.start()
            with on_stop_signal(toolbox.begin_shutdown, legacy.stop):
                yield

    return Starlette(
        routes=[
            Route("/", post, methods=["POST"]),
            *(Route(path, post, methods=["POST"]) for path in MCP_PATHS),
            Route("/", get_root),
            *(Route(path, legacy.open) for path in MCP_PATHS),
            Route(MESSAGES, legacy.post, methods=["POST"]),
            Route("/health", status),
            readable_route(toolbox),
            *rest_routes(toolbox),
            *openapi_routes(toolbox),
            *searxng_routes(toolbox),
            *OpenWebUI(toolbox).routes(),
        ],
        middleware=[Middleware(AccessMiddleware, settings)],
        exception_handlers=dict.fromkeys((jsonrpc.RpcError, ToolError, HTTPException, ClientDisconnect), refuse),
        lifespan=lifespan,
    )


def main() -> None:
    raise SystemExit(run_command(create_app))


if __name__ == "__main__":
    main()
