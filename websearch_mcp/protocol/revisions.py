"""The five revisions of MCP, and the checks that each makes on a message.

https://modelcontextprotocol.io/specification
"""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass

from websearch_mcp.protocol.jsonrpc import INVALID_PARAMS, INVALID_REQUEST, Request, RpcError, parse, read_request

LEGACY = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
MODERN = "2026-07-28"
WITH_BATCHES = (None, "2024-11-05", "2025-03-26")
MAX_BATCH = 32

VERSION_HEADER = "mcp-protocol-version"
VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022


@dataclass
class Incoming:
    """What one body or line held. Only a batch has errors among its requests: a lone bad message is raised."""

    requests: list[Request | RpcError]
    notifications: list[Request]
    is_batch: bool = False
    modern: bool = False


def decoded(header: str | None) -> str | None:
    if not (wrapped := re.fullmatch(r"=\?base64\?(.*)\?=", header or "")):
        return header
    try:
        return base64.b64decode(wrapped[1], validate=True).decode()
    except ValueError:
        return None


def check_modern(request: Request, headers: Mapping[str, str] | None) -> None:
    version = request.meta.get(VERSION)
    if not isinstance(version, str) or not isinstance(request.meta.get(CAPABILITIES), dict):
        raise RpcError(INVALID_PARAMS, f"params._meta must hold {VERSION} and {CAPABILITIES}.", id=request.id)
    if headers is not None:
        mirrored = {"MCP-Protocol-Version": version, "Mcp-Method": request.method}
        name = request.params.get(NAMED_BY[request.method]) if request.method in NAMED_BY else None
        if isinstance(name, str):
            mirrored["Mcp-Name"] = name
        for header, value in mirrored.items():
            if decoded(headers.get(header.lower(), "").strip()) != value:
                raise RpcError(HEADER_MISMATCH, f"The {header} header must repeat what the body says.", id=request.id)
    if version != MODERN:
        versions = {"supported": [MODERN], "requested": version[:100]}
        raise RpcError(UNSUPPORTED_VERSION, "This protocol version is not supported.", versions, id=request.id)


def read_batch(values: list[object], version: str | None) -> Incoming:
    if version not in WITH_BATCHES:
        raise RpcError(INVALID_REQUEST, "Protocol versions after 2025-03-26 have no batches.")
    if not 0 < len(values) <= MAX_BATCH:
        raise RpcError(INVALID_REQUEST, f"A batch must hold 1 to {MAX_BATCH} messages.")
    incoming = Incoming([], [], is_batch=True)
    for value in values:
        try:
            request = read_request(value)
        except RpcError as error:
            incoming.requests.append(error)
            continue
        if request and VERSION in request.meta:
            raise RpcError(INVALID_REQUEST, f"Protocol version {MODERN} has no batches.", modern=True)
        if request:
            (incoming.notifications if request.id is None else incoming.requests).append(request)
    return incoming


def read_incoming(body: bytes, headers: Mapping[str, str] | None = None) -> Incoming:
    """Parse and check a body. `headers` is None on stdio and legacy SSE, whose messages have none of their own."""
    version = None if headers is None else headers.get(VERSION_HEADER)
    modern = version is not None and version not in LEGACY
    try:
        value = parse(body)
        if isinstance(value, list):
            return read_batch(value, version)
        request = read_request(value)
        if request is None or request.id is None:
            return Incoming([], [request] if request else [])
        modern = modern or VERSION in request.meta
        request.modern = modern
        if modern:
            check_modern(request, headers)
        return Incoming([request], [], modern=modern)
    except RpcError as error:
        error.modern |= modern
        raise
