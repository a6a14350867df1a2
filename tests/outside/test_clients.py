"""Real clients against the real process."""

import json
import subprocess
import sys
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import pytest

from tests import engines
from tests.harness import PROGRAM, environment, free_port, launched
from tests.outside.programs import BIN, HERE, with_node
from tests.web import Reply

NODE, PYTHON = [BIN / "node", HERE / "client.mjs"], [sys.executable, "-P", HERE / "client.py"]
SDKS = {
    "sdk-1.17": NODE,
    "sdk-1": NODE,
    "client-legacy": NODE,
    "client-modern": NODE,
    "python-1": [Path(sys.prefix, "sdk1/bin/python"), *PYTHON[1:]],
    "python-2-legacy": PYTHON,
    "python-2-modern": PYTHON,
}
HIT = "[Title 1](https://site.test/1)"


@pytest.fixture(autouse=True)
def engine(web):
    web.add(engines.DUCKDUCKGO, engines.duckduckgo())


@pytest.fixture(scope="module")
def process(whole_web):
    with launched(whole_web) as server:
        yield server
        assert server.log() == ""


@contextmanager
def client(web, sdk, transport, *target):
    """A function that lists and searches. In the end, the client must have had nothing to complain of."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SDKS[sdk], sdk, transport, *target], env=environment(web), text=True, **pipes) as child:

        def search(query):
            print(query, file=child.stdin, flush=True)
            name, text = json.loads(child.stdout.readline() or pytest.fail(child.stderr.read()))
            return name == "web_search" and HIT in text

        try:
            yield search
            assert (child.communicate(timeout=20)[1], child.returncode) == ("", 0)
        finally:
            child.kill()


@pytest.mark.parametrize("way", ["http /", "http /mcp", "sse /", "sse /mcp", "sse /sse", "stdio "])
@pytest.mark.parametrize("sdk", SDKS)
def test_a_client_lists_and_searches_with_no_warning(process, web, sdk, way):
    transport, _, path = way.partition(" ")
    with client(web, sdk, transport, *([process.url + path] if path else [*PROGRAM, "--stdio"])) as search:
        assert search("東京")


@pytest.mark.parametrize("transport", ["http", "sse", "stdio"])
def test_the_inspector_finds_no_fault_in_the_schemas_and_searches(process, web, tmp_path, transport):
    server = {"type": transport, "url": f"{process.url}/mcp"}
    if transport == "stdio":
        server = {"command": PROGRAM[0], "args": [*PROGRAM[1:], "--stdio"], "env": web.environment}
    (config := tmp_path / "config.json").write_text(json.dumps({"mcpServers": {"ours": server}}))

    def inspect(*words):
        command = [BIN / "mcp-inspector", "--cli", "--config", config, "--server", "ours", "--method", *words]
        variables = with_node(environment(web, HOME=tmp_path, MCP_INSPECTOR_SECRET_STORE="memory"))
        done = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        # It always says where it keeps its own secrets.
        assert (done.returncode, [line for line in done.stderr.splitlines() if "secret" not in line.lower()]) == (0, [])
        return done.stdout

    assert "web_search" in inspect("tools/list", "--strict")
    assert HIT in inspect("tools/call", "--tool-name", "web_search", "--tool-arg", "query=x")


@pytest.mark.parametrize("sdk", SDKS)
def test_a_client_goes_on_across_a_restart(web, sdk):
    port = free_port()
    with launched(web, MCP_PORT=port) as first, client(web, sdk, "http", first.url) as search:
        assert search("before")
        first.process.terminate()
        first.process.wait(10)
        with launched(web, MCP_PORT=port):
            assert search("after")


@pytest.mark.parametrize("sdk", SDKS)
def test_a_client_goes_on_across_two_replicas_that_take_turns(process, web, sdk):
    with launched(web) as other:
        turns = cycle([process, other])

        def balance(request):
            headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
            response = next(turns).request(request.method, "/mcp", content=request.body, headers=headers)
            return Reply(response.content, response.status_code, response.headers.get("content-type"))

        with client(web, sdk, "http", web.add(f"{web.url}/mcp", balance)) as search:
            assert all(search(f"{sdk} {number}") for number in range(3))
