"""Calls a search tool on a vendor's MCP server, in one POST with no handshake.

What such a server says about an error may be addressed to an agent, so none of its words are passed on.
"""

import re

from websearch_mcp.errors import Blocked, RemoteError
from websearch_mcp.runtime.json_client import Api, Shape, StatusError, parse_json
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.search.provider import limited, with_retry_after

HEADERS = {"Accept": "application/json, text/event-stream"}
LIMIT = re.compile(r"rate.?limit|too many requests|quota", re.IGNORECASE)
RESULTS = ("{", "Title:")  # A limit may come as a result that is not marked as an error. Hits start like this.


class Content(Shape):
    text: str = ""


class Result(Shape):
    content: list[Content]
    isError: bool = False


class Error(Shape):
    message: str = ""


class Message(Shape):
    result: Result | None = None
    error: Error | None = None


def last_message(body: bytes) -> bytes:
    """Return a JSON body as it is, and of an event stream the data of its last event."""
    if body.lstrip().startswith(b"{"):
        return body
    events = body.replace(b"\r\n", b"\n").split(b"\n\n")
    data = [b"\n".join(re.findall(rb"^data:(.*)", event, re.MULTILINE)) for event in events]
    return next(filter(bytes.strip, reversed(data)), b"")


def read_result(who: str, body: bytes) -> str:
    message = parse_json(who, Message, last_message(body))
    result = message.result
    text = "\n\n".join(part.text for part in result.content).strip() if result else ""
    failed = result is None or result.isError
    if LIMIT.search(message.error.message if message.error else text) and (failed or not text.startswith(RESULTS)):
        raise limited(who)
    if failed:
        raise RemoteError(who, "could not run this search")
    return text


async def call_tool(api: Api, who: str, url: str, tool: str, arguments: dict[str, object], timeout: float) -> str:
    """Return the text of the tool's result."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    try:
        headers, body = await api.send(who, url, body=request, headers=HEADERS, timeout=timeout)
    except StatusError as error:
        if error.code in (401, 402, 403, 429):
            raise with_retry_after(limited(who), error.headers) from None
        raise
    try:
        return await in_thread(read_result, who, body)
    except Blocked as error:
        raise with_retry_after(error, headers) from None
