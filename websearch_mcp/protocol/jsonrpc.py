"""The JSON-RPC envelope: https://www.jsonrpc.org/specification"""

import json
import math
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Id = str | int

MAX_BODY_BYTES = 1024 * 1024
PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


@dataclass
class RpcError(Exception):
    """A JSON-RPC error. `status` is the HTTP status, if it is sent before a stream begins."""

    code: int
    message: str
    data: Json | None = None
    status: int = 400
    id: Id | None = None
    modern: bool = False

    def reply(self) -> Json:
        error = {"code": self.code, "message": self.message} | ({"data": self.data} if self.data else {})
        # JSON-RPC calls an id that could not be read null, and the modern revision leaves it out.
        return {"jsonrpc": "2.0"} | ({} if self.id is None and self.modern else {"id": self.id}) | {"error": error}


@dataclass
class Request:
    """A request, or with no id a notification."""

    method: str
    id: Id | None
    params: Json
    meta: Json
    modern: bool = False


def too_large() -> RpcError:
    return RpcError(INVALID_REQUEST, "The message is larger than 1 MiB.", status=413)


def finite(text: str) -> float:
    """Parse a number, and refuse NaN and 1e999, which could not be echoed as JSON."""
    if not math.isfinite(number := float(text)):
        raise ValueError("a number is not finite")
    return number


DECODER = json.JSONDecoder(parse_float=finite, parse_constant=finite)


def parse(body: bytes) -> object:
    try:
        return DECODER.decode(body.decode().removeprefix("\ufeff"))
    except RecursionError:
        raise RpcError(PARSE_ERROR, "The JSON is nested too deeply.") from None
    except ValueError as error:
        raise RpcError(PARSE_ERROR, f"The message is not valid JSON in UTF-8: {error}.") from None


def is_id(value: object) -> bool:
    return type(value) in (str, int)


def read_request(value: object) -> Request | None:
    """Check one message. Return None for a client's response. `jsonrpc` is optional, since scripts leave it out."""
    if not isinstance(value, dict):
        raise RpcError(INVALID_REQUEST, "A message must be a JSON object.")
    if "method" not in value and ("result" in value or "error" in value):
        return None
    if "id" in value and not is_id(value["id"]):
        raise RpcError(INVALID_REQUEST, "id must be a string or an integer.")
    request_id, method = value.get("id"), value.get("method")
    params = {} if value.get("params") in (None, []) else value["params"]
    if value.get("jsonrpc", "2.0") != "2.0":
        raise RpcError(INVALID_REQUEST, 'jsonrpc must be "2.0".', id=request_id)
    if not isinstance(method, str):
        raise RpcError(INVALID_REQUEST, "method must be a string.", id=request_id)
    if not isinstance(params, dict):
        raise RpcError(INVALID_REQUEST, "params must be an object.", id=request_id)
    meta = params.get("_meta")
    return Request(method, request_id, params, meta if isinstance(meta, dict) else {})
