import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import MODERN, MODERN_META, events, request, tool_call

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)
METHODS = "initialize ping tools/list tools/call resources/read prompts/get server/discover notifications/cancelled"
PARAMS = {
    "name": st.sampled_from(["web_search", "fact_check", "search_home"]) | JSON,
    "arguments": st.dictionaries(st.sampled_from(["query", "claim", "limit", "region"]), JSON) | JSON,
    "_meta": st.just(MODERN_META) | JSON,
    "uri": JSON,
    "protocolVersion": JSON,
}
MESSAGES = st.fixed_dictionaries(
    {"method": st.sampled_from(METHODS.split()) | JSON},
    optional={"id": st.integers() | JSON, "params": st.fixed_dictionaries({}, optional=PARAMS) | JSON},
)


def modern(server, method, params=None, meta=MODERN_META, **changed):
    params = params or {}
    headers = {
        "MCP-Protocol-Version": MODERN,
        "Mcp-Method": method,
        "Mcp-Name": params.get("name") or params.get("uri"),
    }
    headers |= {name.replace("_", "-"): value for name, value in changed.items()}
    sent = {name: value for name, value in headers.items() if value}
    return server.post("/mcp", json=request(method, params | {"_meta": meta}), headers=sent)


@pytest.mark.parametrize(
    ("offered", "answered"),
    [("2024-11-05",) * 2, ("2025-03-26",) * 2, ("2025-06-18",) * 2, ("2099-01-01", "2025-11-25"), ([], "2025-11-25")],
)
def test_initialize_echoes_a_legacy_version_and_issues_no_session(server, offered, answered):
    response = server.post("/", json=request("initialize", {"protocolVersion": offered}))
    assert events(response)[0][1]["result"]["protocolVersion"] == answered
    assert "mcp-session-id" not in response.headers


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        pytest.param(b"{not json", 400, -32700, id="malformed"),
        pytest.param(b"", 400, -32700, id="empty"),
        pytest.param(b'{"id": 1, "method": "\xff"}', 400, -32700, id="not UTF-8"),
        pytest.param(b'{"id": NaN, "method": "ping"}', 400, -32700, id="NaN"),
        pytest.param(b"[" * 200_000, 400, -32700, id="deep"),
        pytest.param(b"42", 400, -32600, id="number"),
        pytest.param(b"[]", 400, -32600, id="empty batch"),
        pytest.param(b'{"id": 1}', 400, -32600, id="no method"),
        pytest.param(b'{"id": true, "method": "ping"}', 400, -32600, id="odd id"),
        pytest.param(b'{"id": 1, "method": "ping", "params": 3}', 400, -32600, id="odd params"),
        pytest.param(b'{"id": 1, "method": "ping", "jsonrpc": "1.0"}', 400, -32600, id="old version"),
        pytest.param(json.dumps([request("ping")] * 33).encode(), 400, -32600, id="long batch"),
        pytest.param(b" " * (2**20 + 1), 413, -32600, id="oversized"),
    ],
)
def test_a_bad_body_is_refused_as_json_and_the_server_carries_on(server, body, status, code):
    response = server.post("/", content=body)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert server.rpc("ping")["result"] == {}


def test_the_size_limit_holds_for_a_body_with_no_stated_length(server):
    ping = json.dumps(request("ping")).encode()
    assert server.post("/", content=iter([ping.ljust(2**20)])).status_code == 200
    assert server.post("/", content=iter([ping.ljust(2**20), b" "])).status_code == 413


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (request("nope"), -32601),
        (request("server/discover"), -32601),
        (tool_call("nope"), -32602),
        (request("tools/call"), -32602),
        (request("resources/read", {"uri": "nope://x"}), -32002),
        (request("prompts/get", {"name": "nope"}), -32602),
        (request("prompts/get", {"name": "fact_check"}), -32602),
    ],
)
def test_a_legacy_error_goes_out_with_status_200(server, message, code):
    response = server.post("/", json=message)
    [(_, reply), (last, _)] = events(response)
    assert (response.status_code, reply["id"], reply["error"]["code"], last) == (200, 1, code, "done")


@pytest.mark.parametrize("body", [{"method": "notifications/initialized"}, [{"method": "x"}], {"id": 1, "result": {}}])
def test_what_needs_no_answer_gets_an_empty_202(server, body):
    response = server.post("/mcp", json=body)
    assert (response.status_code, response.content) == (202, b"")


def test_a_batch_gets_a_reply_for_each_request_until_the_revision_that_dropped_them(server):
    batch = [request("ping", id="a"), {"method": "notifications/initialized"}, 5, request("nope", id="b")]
    replies = server.post("/", json=batch, headers={"Accept": "application/json"}).json()
    assert [(reply["id"], "result" in reply) for reply in replies] == [("a", True), (None, False), ("b", False)]
    assert [name for name, _ in events(server.post("/", json=[request("ping")] * 32))] == ["message"] * 32 + ["done"]
    assert server.post("/", json=batch, headers={"MCP-Protocol-Version": "2025-06-18"}).status_code == 400


def test_only_a_client_that_accepts_nothing_but_json_gets_json(server):
    assert server.post("/", json=request("ping"), headers={"Accept": "application/json"}).json()["result"] == {}
    both = {"Accept": "application/json, text/event-stream"}
    assert server.post("/", json=request("ping"), headers=both).text.startswith("event: message")


def test_delete_and_a_versioned_get_are_not_allowed(server):
    assert server.delete("/mcp").status_code == 405
    assert server.get("/mcp", headers={"MCP-Protocol-Version": "2025-06-18"}).status_code == 405


def test_a_modern_request_needs_no_handshake_and_gets_no_done_event(server):
    [(_, reply)] = events(modern(server, "server/discover"))
    result = reply["result"]
    assert (result["resultType"], result["supportedVersions"], result["cacheScope"]) == (
        "complete",
        [MODERN],
        "private",
    )
    assert result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "websearch-mcp"


@pytest.mark.parametrize(
    ("method", "options", "status", "code"),
    [
        ("tools/list", {"meta": {}}, 400, -32602),
        ("tools/list", {"Mcp_Method": None}, 400, -32020),
        ("tools/list", {"MCP_Protocol_Version": "2025-11-25"}, 400, -32020),
        ("tools/call", {"params": {"name": "web_search"}, "Mcp_Name": "research"}, 400, -32020),
        ("initialize", {}, 404, -32601),
        ("ping", {}, 404, -32601),
    ],
)
def test_a_modern_fault_has_its_status_and_code(server, method, options, status, code):
    response = modern(server, method, **options)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)


def test_an_unknown_modern_version_is_told_the_supported_one(server):
    meta = MODERN_META | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    error = modern(server, "tools/list", meta=meta, MCP_Protocol_Version="2099-01-01").json()["error"]
    assert (error["code"], error["data"]) == (-32022, {"supported": [MODERN], "requested": "2099-01-01"})


def test_a_name_header_may_be_in_base64(server):
    header = f"=?base64?{base64.b64encode('nope://ü'.encode()).decode()}?="
    [(_, reply)] = events(modern(server, "resources/read", {"uri": "nope://ü"}, Mcp_Name=header))
    assert (reply["error"]["code"], reply["error"]["data"]) == (-32602, {"uri": "nope://ü"})


def test_a_subscription_is_acknowledged_and_closed(server):
    [(_, acknowledged), (_, reply)] = events(modern(server, "subscriptions/listen"))
    assert acknowledged["params"]["notifications"] == {}
    assert reply["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"] == 1


def test_fact_check_frames_the_claim_and_demands_citations(server):
    result = server.rpc("prompts/get", {"name": "fact_check", "arguments": {"claim": "{x} is 5"}})["result"]
    text = result["messages"][0]["content"]["text"]
    assert all(words in text for words in ("{x} is 5", "research", "Cite the URL"))


@given(message=MESSAGES | st.lists(MESSAGES, max_size=3) | JSON)
def test_any_json_gets_a_valid_reply_or_a_correct_silence(shared_server, message):
    response = shared_server.post("/", content=json.dumps(message), headers={"Accept": "application/json"})
    sent = message if isinstance(message, list) else [message]
    if response.status_code == 202:
        assert not any("id" in each and "method" in each for each in sent)
        return
    assert response.status_code in (200, 400)
    for reply in response.json() if isinstance(response.json(), list) else [response.json()]:
        assert reply["jsonrpc"] == "2.0"
        assert ("result" in reply) != ("error" in reply)
        assert reply.get("id") in [None, *(each.get("id") for each in sent if isinstance(each, dict))]
        assert "A fault in this server" not in json.dumps(reply).replace("a fault", "A fault")
