"""Reads a request within limits on size and time, and cancels its work if the client disconnects."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive

from websearch_mcp.protocol.jsonrpc import INVALID_REQUEST, MAX_BODY_BYTES, RpcError, parse, too_large
from websearch_mcp.runtime.tasks import discard

T = TypeVar("T")


def json_response(data: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # Escaped to ASCII, because a client may send a lone surrogate for us to echo, which UTF-8 cannot carry.
    return Response(json.dumps(data), status, headers, "application/json")


def accepts(request: Request, media_type: str) -> bool:
    return media_type in request.headers.get("accept", "").lower()


async def read_body(request: Request, seconds: float) -> bytes:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > MAX_BODY_BYTES:
        raise too_large()
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            while True:
                message = await request.receive()
                if message["type"] != "http.request":
                    raise ClientDisconnect
                body += message.get("body", b"")
                if len(body) > MAX_BODY_BYTES:
                    raise too_large()
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise RpcError(INVALID_REQUEST, "The request's body did not arrive in time.", status=408) from None


async def read_input(request: Request, seconds: float, decode: Callable[[bytes], object] = parse) -> object:
    """Read the body of a route that is not MCP's. An empty one is an empty object."""
    try:
        return decode(await read_body(request, seconds) or b"{}")
    except RpcError as error:
        raise HTTPException(error.status, error.message) from None


async def wait_for_disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    working = asyncio.create_task(work)
    leaving = asyncio.create_task(wait_for_disconnect(request.receive))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        discard(working)
        discard(leaving)
