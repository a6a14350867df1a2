"""`GET /openapi.json`: the REST tool routes, for apps that take an OpenAPI tool server."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from websearch_mcp import __version__
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.transport.http import json_response

ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def json_content(schema: object) -> dict[str, object]:
    return {"content": {"application/json": {"schema": schema}}}


def describe_operation(tool: dict[str, Any]) -> dict[str, object]:
    # Apps show the model the operationId as the tool's name. The schema is inline, since some do not follow $ref.
    return {
        "operationId": tool["name"],
        "description": tool["description"],
        "requestBody": {"required": True, **json_content(tool["schema"])},
        "responses": {
            "200": {"description": "The tool's data", **json_content({"type": "object"})},
            "default": {"description": "The cause of a failure, and what to do", **json_content(ERROR)},
        },
    }


def build_document(toolbox: Toolbox, root_path: str) -> dict[str, object]:
    paths = {f"/mcp/tools/{tool['name']}": {"post": describe_operation(tool)} for tool in toolbox.describe("schema")}
    document: dict[str, object] = {
        "openapi": "3.1.0",
        "info": {"title": toolbox.settings.app_name, "version": __version__},
        "servers": [{"url": root_path or "/"}],
        "paths": paths,
    }
    if toolbox.settings.auth_token:
        document["components"] = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
        document["security"] = [{"token": []}]
    return document


def openapi_routes(toolbox: Toolbox) -> list[Route]:
    async def openapi(request: Request) -> Response:
        return json_response(build_document(toolbox, request.scope.get("root_path", "")))

    return [Route("/openapi.json", openapi)]
