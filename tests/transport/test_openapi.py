import pytest
from openapi_spec_validator import validate

from tests.engines import DUCKDUCKGO, duckduckgo


@pytest.mark.parametrize("settings", [{}, {"MCP_TOOLS": "all", "MCP_AUTH_TOKEN": "sesame"}, {"MCP_TOOLS": "research"}])
def test_the_document_is_valid_and_has_the_tools_that_are_on(serve, settings):
    server = serve(**settings)
    server.headers["Authorization"] = "Bearer sesame"
    response = server.get("/openapi.json")
    document = response.json()
    validate(document)
    described = [
        {
            "name": path["post"]["operationId"],
            "description": path["post"]["description"],
            "input_schema": path["post"]["requestBody"]["content"]["application/json"]["schema"],
        }
        for path in document["paths"].values()
    ]
    assert described == server.get("/mcp/tools").json()["tools"]
    assert ("security" in document, "sesame" in response.text) == ("MCP_AUTH_TOKEN" in settings, False)


def test_a_client_can_call_a_tool_by_the_document_alone(server, web):
    web.add(DUCKDUCKGO, duckduckgo())
    paths = server.get("/openapi.json").json()["paths"]
    [path] = [path for path, item in paths.items() if item["post"]["operationId"] == "web_search"]
    schema = paths[path]["post"]["requestBody"]["content"]["application/json"]["schema"]
    defaults = {name: field.get("default") for name, field in schema["properties"].items()}
    assert len(server.post(path, json=defaults | {"query": "x"}).json()["results"]) == 5
