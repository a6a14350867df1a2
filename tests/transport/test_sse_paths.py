"""People type an address that ends in /sse, whichever transport their app then uses."""

import pytest

from tests.harness import events, read_events, request

pytestmark = pytest.mark.parametrize("path", ["/sse", "/sse/", "/mcp/sse", "/mcp/"])


def test_a_post_is_answered(server, path):
    [(_, reply), _] = events(server.post(path, json=request("ping")))
    assert reply["result"] == {}


def test_a_get_opens_the_legacy_stream(server, path):
    with server.stream("GET", path) as response:
        stream = filter(None, read_events(response.iter_lines()))
        _, endpoint = next(stream)
        assert server.post(endpoint, json=request("ping")).status_code == 202
        assert next(stream)[1]["result"] == {}


def test_the_token_is_needed(serve, path):
    server = serve(MCP_AUTH_TOKEN="sesame")
    assert {server.get(path).status_code, server.post(path, json=request("ping")).status_code} == {401}
