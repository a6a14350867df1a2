"""Plain routes for scripts, which get a tool's data where MCP gets its Markdown."""

from pydantic_core import to_jsonable_python
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from websearch_mcp.errors import BadArguments, ToolError
from websearch_mcp.protocol.jsonrpc import RpcError, parse
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.transport.http import json_response, read_body, while_connected
from websearch_mcp.transport.sse import EventStream


def rest_routes(toolbox: Toolbox) -> list[Route]:
    async def read_json(request: Request) -> object:
        try:
            return parse(await read_body(request, toolbox.settings.request_timeout) or b"{}")
        except RpcError as error:
            refusal = ToolError(error.message)
            refusal.status = error.status
            raise refusal from None

    async def list_tools(request: Request) -> Response:
        return json_response({"tools": toolbox.describe("input_schema")})

    async def call_tool(request: Request) -> Response:
        reply = await while_connected(request, toolbox.call(request.path_params["name"], await read_json(request)))
        return json_response(to_jsonable_python(reply))

    async def run_tool(request: Request) -> Response:
        body = await read_json(request)
        if not isinstance(body, dict) or not isinstance(name := body.get("tool"), str):
            raise BadArguments('The body must be like {"tool": "web_search", "input": {"query": "rust"}}.')
        given = body.get("input") or {}

        async def produce(stream: EventStream) -> None:
            query = given.get("query", given.get("q", given.get("url"))) if isinstance(given, dict) else None
            stream.emit("start", {"tool": name, "input": given})
            stream.emit("data", {"status": "searching", "query": query})
            try:
                data = to_jsonable_python(await toolbox.call(name, given))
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
