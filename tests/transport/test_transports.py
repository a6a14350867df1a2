import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import engines
from tests.harness import MODERN_META, PROGRAM, environment, events, read_events, request, run, tool_call, wait_until
from tests.web import STALL, Held
from websearch_mcp.transport.rest import parse_form

UNHURRIED = {"MCP_SEARCH_TIMEOUT": 120, "MCP_REQUEST_TIMEOUT": 300}
# A tool that treats the standard streams as a careless library would.
WITH_CARELESS_TOOL = """
import asyncio, os, types
from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.settings import Settings
from websearch_mcp.tools.arguments import ToolArguments
from websearch_mcp.tools.tool import Tool
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.transport.stdio import serve_stdio

async def run(arguments, context):
    os.write(1, b"A stray print.")
    is_null = os.path.samestat(os.fstat(0), os.stat(os.devnull))
    return types.SimpleNamespace(render=lambda: f"Null: {is_null}")

asyncio.run(serve_stdio(Dispatcher(Toolbox(Settings(), [Tool("careless", "", ToolArguments, run)]))))
"""


def cancel(request_id):
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}


@contextmanager
def legacy_stream(server, path="/mcp"):
    with server.stream("GET", path, headers={"Accept": "text/event-stream"}) as response:
        stream = read_events(response.iter_lines())
        name, endpoint = next(stream)
        assert name == "endpoint"
        yield endpoint, stream


@contextmanager
def raw_request(server, text):
    with socket.create_connection(("127.0.0.1", server.base_url.port), timeout=60) as connection:
        connection.sendall(text.encode())
        yield connection


@pytest.mark.parametrize("path", ["/", "/mcp"])
def test_the_legacy_stream_carries_replies_and_heartbeats_but_no_done(serve, path):
    server = serve(MCP_SSE_HEARTBEAT_INTERVAL=0.02)
    with legacy_stream(server, path) as (endpoint, stream):
        assert server.post(endpoint, json=request("ping")).status_code == 202
        assert next(filter(None, stream)) == ("message", {"jsonrpc": "2.0", "id": 1, "result": {}})
        assert next(stream) is None
    wait_until(lambda: server.post(endpoint, json=request("ping")).status_code == 404)


def test_a_call_cancelled_on_the_legacy_stream_gets_no_reply(serve, web):
    web.add(engines.DUCKDUCKGO, held := Held(engines.duckduckgo()))
    server = serve(**UNHURRIED)
    with legacy_stream(server) as (endpoint, stream):
        server.post(endpoint, json=tool_call("web_search", id=5, query="x"))
        assert held.asked.wait(60)
        server.post(endpoint, json=cancel(5))
        held.release.set()
        server.post(endpoint, json=tool_call("web_search", id=6, query="x"))
        assert next(filter(None, stream))[1]["id"] == 6


def test_one_client_cannot_cancel_the_call_of_another_over_http(server, web):
    web.add(engines.DUCKDUCKGO, held := Held(engines.duckduckgo()))
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(server.text, "web_search", query="x")
        assert held.asked.wait(60)
        assert server.post("/", json=cancel(1)).status_code == 202
        held.release.set()
        assert "Title 1" in pending.result()


def test_the_257th_legacy_stream_is_refused(serve):
    server = serve()
    with ExitStack() as stack:
        for _ in range(256):
            connection = stack.enter_context(raw_request(server, "GET /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n"))
            assert connection.recv(12) == b"HTTP/1.1 200"
        assert "256 streams" in server.get("/mcp").json()["error"]


@pytest.mark.parametrize("accept", ["text/event-stream", "application/json"])
def test_a_client_that_leaves_takes_its_tasks_with_it(serve, web, accept):
    web.add(engines.DUCKDUCKGO, STALL)
    server = serve(**UNHURRIED)
    server.rpc("ping")
    idle, body = server.tasks(), json.dumps(tool_call("web_search", query="x"))
    head = f"POST / HTTP/1.1\r\nHost: localhost\r\nAccept: {accept}\r\nContent-Length: {len(body)}"
    with raw_request(server, f"{head}\r\n\r\n{body}"):
        wait_until(lambda: web.requests)
        assert server.tasks() > idle
    wait_until(lambda: server.tasks() <= idle)


def test_a_body_that_never_arrives_is_given_up_on(serve):
    server = serve(MCP_REQUEST_TIMEOUT=0.1)
    with raw_request(server, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{") as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"


def test_the_65th_call_in_flight_is_refused(serve, web):
    web.add(engines.DUCKDUCKGO, held := Held(engines.duckduckgo()))
    server = serve(**UNHURRIED)
    with legacy_stream(server) as (endpoint, _):
        for first in (0, 32):
            server.post(endpoint, json=[tool_call("web_search", id=first + n, query="x") for n in range(32)])
        assert held.asked.wait(60)
        assert "already running 64 calls" in server.error("web_search", query="y")
        held.release.set()
        wait_until(lambda: not server.call("web_search", query="x")[1])


def test_rest_lists_the_tools_and_gives_their_data(server, web):
    web.add(engines.DUCKDUCKGO, engines.duckduckgo())
    url = web.add("https://site.test/page", "<title>Hello</title><p>Some text.</p>")
    assert list(server.get("/mcp/tools").json()["tools"][0]) == ["name", "description", "input_schema"]
    [hit] = server.data("search", q="x", limit="1")["results"]
    assert (hit["title"], hit["url"], hit["snippet"]) == engines.hits()[0][:3]
    page = server.data("fetch", url=url)
    assert (page["title"], page["url"], page["content"]) == ("Hello", url, "Some text.")


@pytest.mark.parametrize(
    ("tool", "body", "status"),
    [("web_search", "{}", 400), ("web_search", "{", 400), ("nope", "{}", 404), ("web_search", '{"q": "x"}', 502)],
)
def test_a_rest_failure_has_a_fitting_status(server, tool, body, status):
    response = server.post(f"/mcp/tools/{tool}", content=body)
    assert (response.status_code, list(response.json())) == (status, ["error"])


@pytest.mark.parametrize(
    "body", ["query=K%C3%B6ln+a%26b&limit=1", "q=Köln a%26b&max_results=1&\n", '{"query": "Köln a&b", "limit": 1}']
)
@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain"])
def test_rest_takes_a_form_or_json_under_any_content_type(server, web, body, content_type):
    web.add(engines.DUCKDUCKGO, engines.duckduckgo())
    data = server.post("/mcp/tools/web_search", content=body, headers={"Content-Type": content_type}).json()
    assert (data["query"], len(data["results"])) == ("Köln a&b", 1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("url=https://site.test/?a=1&b=2", 'no argument "b". If a value holds an &'),
        ("url=site.test&query=AT&T", "--data-urlencode"),
        ("url=site.test/K%F6ln", "in UTF-8"),
        ("url=site.test" + "&start=1" * 100, "at most 100"),
        ("url=site.test&url=other.test", "url must be text"),
    ],
    ids=range(5),
)
def test_a_form_that_would_be_misread_is_refused(server, web, body, words):
    response = server.post("/mcp/tools/fetch_page", content=body)
    assert (response.status_code, web.requests) == (400, [])
    assert words in response.json()["error"]


@given(st.dictionaries(st.from_regex(r"[a-z_]+", fullmatch=True), st.text(), min_size=1))
def test_an_encoded_form_is_read_back_unchanged(fields):
    assert parse_form(urlencode(fields).encode()) == fields


def test_run_takes_a_form(server, web):
    web.add(engines.DUCKDUCKGO, engines.duckduckgo())
    start, _, complete, _ = events(server.post("/mcp/run", content="tool=web_search&query=x&limit=2"))
    assert start[1] == {"tool": "web_search", "input": {"query": "x", "limit": "2"}}
    assert len(complete[1]["results"]) == 2


def test_run_streams_start_data_and_end(server, web):
    web.add(engines.DUCKDUCKGO, engines.duckduckgo())
    body = {"tool": "web_search", "input": {"query": "x"}}
    start, searching, complete, end = events(server.post("/mcp/run", json=body))
    assert (start, searching) == (("start", body), ("data", {"status": "searching", "query": "x"}))
    assert (complete[1]["status"], len(complete[1]["results"])) == ("complete", 5)
    assert end == ("end", {"status": "done", "tool": "web_search"})
    failed = events(server.post("/mcp/run", json={"tool": "web_search"}))
    assert [name for name, _ in failed] == ["start", "data", "error", "end"]


def test_stdio_answers_all_that_is_pending_and_says_nothing_else(web):
    web.add(engines.DUCKDUCKGO, engines.duckduckgo([engines.Hit("Köln", "https://site.test/")]))
    lines = [
        "\ufeff" + json.dumps(request("tools/list", {"_meta": MODERN_META}, id="modern")) + "\r",
        "",
        "{broken",
        " " * 2**21 + "{}",
        json.dumps([request("ping", id="batch")]),
        json.dumps(tool_call("web_search", id="search", query="Köln"), ensure_ascii=False),
    ]
    done = run(web, "--stdio", input="\n".join(lines), PYTHONIOENCODING="cp1252", LC_ALL="C")
    replies = list(map(json.loads, done.stdout.splitlines()))
    assert (done.returncode, done.stderr, len(replies)) == (0, "", 5)
    assert [{"jsonrpc": "2.0", "id": "batch", "result": {}}] in replies
    by_id = {reply["id"] or reply["error"]["code"]: reply for reply in replies if isinstance(reply, dict)}
    assert by_id.keys() == {"modern", "search", -32700, -32600}
    assert by_id["modern"]["result"]["resultType"] == "complete"
    assert "[Köln]" in by_id["search"]["result"]["content"][0]["text"]
    assert web.requests[0].params["q"] == "Köln"


def test_stdio_runs_calls_side_by_side_and_cancels_one(web, tmp_path):
    web.add(engines.DUCKDUCKGO, STALL)
    env = environment(web, **UNHURRIED)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PROGRAM, "--stdio"], cwd=tmp_path, env=env, text=True, **pipes) as process:
        print(json.dumps(tool_call("web_search", id=1, query="x")), file=process.stdin, flush=True)
        wait_until(lambda: web.requests)
        print(json.dumps(request("ping", id=2)), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["id"] == 2
        assert process.communicate(json.dumps(cancel(1)), timeout=60) == ("", "")
    assert process.returncode == 0


def test_on_stdio_a_library_gets_neither_of_the_protocol_s_streams(web):
    options = {"env": environment(web), "input": json.dumps(tool_call("careless")), "timeout": 90}
    done = subprocess.run([sys.executable, "-c", WITH_CARELESS_TOOL], capture_output=True, text=True, **options)
    assert json.loads(done.stdout)["result"]["content"][0]["text"] == "Null: True"
    assert done.stderr == "A stray print."
