"""Plain routes for scripts, which get a tool's data where MCP gets its Markdown."""

import re
from typing import Any
from urllib.parse import parse_qs

from pydantic_core import to_jsonable_python
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from websearch_mcp.errors import BadArguments, ToolError
from websearch_mcp.protocol.jsonrpc import parse
from websearch_mcp.text import quoted
from websearch_mcp.tools.arguments import normalise_key
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.transport.http import json_response, read_input, while_connected
from websearch_mcp.transport.sse import EventStream

# curl -d calls JSON a form too, so the body decides. No JSON starts like this.
FORM = re.compile(rb"[\w-]+=")
MAX_FIELDS = 100
ENCODE = "If a value holds an &, send it with curl's --data-urlencode."


class Form(dict[str, object]):
    """Arguments that came as a form."""


def parse_form(body: bytes) -> Form:
    try:
        text = body.decode().strip().rstrip("&")
        fields = parse_qs(text, keep_blank_values=True, strict_parsing=True, errors="strict", max_num_fields=MAX_FIELDS)
    except ValueError:
        raise BadArguments(f"A form must be at most {MAX_FIELDS} name=value fields, in UTF-8. {ENCODE}") from None
    return Form({name: values[0] if len(values) == 1 else values for name, values in fields.items()})


def parse_form_or_json(body: bytes) -> object:
    return parse_form(body) if FORM.match(body) else parse(body)


def rest_routes(toolbox: Toolbox) -> list[Route]:
    async def call(name: str, given: object) -> Any:
        if isinstance(given, Form):
            # Ignoring a stray field would read url=https://site/?a=1&b=2 as another page.
            tool = toolbox.find(name)
            for field in given:
                if normalise_key(field) not in tool.arguments.spellings():
                    raise BadArguments(f"{tool.name} has no argument {quoted(field)}. {ENCODE}")
        return to_jsonable_python(await toolbox.call(name, given))

    async def list_tools(request: Request) -> Response:
        return json_response({"tools": toolbox.describe("input_schema")})

    async def call_tool(request: Request) -> Response:
        given = await read_input(request, toolbox.settings.request_timeout, parse_form_or_json)
        data = await while_connected(request, call(request.path_params["name"], given))
        return json_response(data)

    async def run_tool(request: Request) -> Response:
        body = await read_input(request, toolbox.settings.request_timeout, parse_form_or_json)
        if isinstance(body, Form):
            body = {"tool": body.pop("tool", None), "input": body}
        if not isinstance(body, dict) or not isinstance(body.get("tool"), str):
            raise BadArguments('The body must be like {"tool": "web_search", "input": {"query": "rust"}}.')
        name = body["tool"]
        given = body.get("input") or {}

        async def produce(stream: EventStream) -> None:
            query = given.get("query", given.get("q", given.get("url"))) if isinstance(given, dict) else None
            stream.emit("start", {"tool": name, "input": given})
            stream.emit("data", {"status": "searching", "query": query})
            try:
                data = await call(name, given)
            except ToolError as error:
                stream.emit("error", {"error": str(error)})
            else:
                stream.emit("data", {"status": "complete", "results": data.get("results", data)})
            stream.emit("end", {"status": "done", "tool": name})

        return EventStream(produce, toolbox.settings.sse_heartbeat_interval)

    return [
        Route("/mcp/tools", list_tools),
        Route("/mcp/tools/{name}", call_tool, methods=["POST"]),
        Route("/mcp/run", run_tool, methods=["POST"]),
    ]
