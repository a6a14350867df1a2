import pytest

from tests.engines import DUCKDUCKGO, duckduckgo
from tests.harness import launched, request

GUARDED = [
    "POST /",
    "POST /mcp",
    "GET /mcp",
    "POST /mcp/messages",
    "GET /mcp/tools",
    "POST /mcp/tools/x",
    "POST /mcp/run",
    "GET /openapi.json",
    "GET /search",
    "POST /open-webui/search",
    "POST /open-webui/load",
]
BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64)", "Accept-Language": "en"}


def status(server, **headers):
    return server.post("/", json=request("ping"), headers=headers).status_code


@pytest.mark.parametrize("route", [*GUARDED, "GET /", "GET /health", "OPTIONS /"])
def test_a_foreign_origin_is_refused_on_every_route(server, route):
    response = server.request(*route.split(), headers={"Origin": "https://evil.test"})
    assert response.status_code == 403
    assert "MCP_ALLOWED_ORIGINS" in response.json()["error"]
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("origin", ["null", "http://localhost.evil.test", "http://127.0.0.1.evil.test:80", ""])
def test_an_origin_that_only_looks_local_is_foreign(server, origin):
    assert status(server, Origin=origin) == 403


def test_a_foreign_host_is_refused_except_by_the_health_probe(server):
    assert "MCP_ALLOWED_HOSTS" in server.get("/", headers={"Host": "evil.test"}).json()["error"]
    assert status(server, Host="evil.test", Origin="http://evil.test") == 403
    assert server.get("/health", headers={"Host": "10.1.2.3:8000"}).status_code == 200
    assert [status(server, Host=host) for host in ("localhost:1", "[::1]:1", "host.docker.internal:1")] == [200] * 3


def test_hosts_and_origins_can_be_listed_as_people_copy_them(serve):
    server = serve(MCP_ALLOWED_HOSTS="https://Search.test/, *.lan", MCP_ALLOWED_ORIGINS="https://Chat.test/,ui.test")
    assert [status(server, Host=host) for host in ("search.test", "nas.lan:8000", "xsearch.test")] == [200, 200, 403]
    origins = ("https://chat.test", "http://ui.test:3000", "http://chat.test")
    assert [status(server, Origin=origin) for origin in origins] == [200, 200, 403]
    assert status(server, Host="search.test", Origin="https://search.test") == 200


def test_an_allowed_origin_gets_cors_even_on_a_refusal(serve):
    server = serve(MCP_AUTH_TOKEN="secret")
    origin = {"Origin": "http://localhost:8080"}
    preflight = server.options("/mcp", headers=origin | {"Access-Control-Request-Headers": "authorization,mcp-name"})
    assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (204, "authorization,mcp-name")
    assert server.post("/", headers=origin).headers["access-control-allow-origin"] == origin["Origin"]


def test_the_token_guards_all_but_the_status_and_the_setup_page(serve):
    server = serve(MCP_AUTH_TOKEN="secret")
    assert {server.request(*route.split()).status_code for route in GUARDED} == {401}
    assert server.get("/", headers={"Accept": "Text/Event-Stream"}).status_code == 401
    tries = ("Bearer secret", "bearer  secret", "Bearer secre", "secret", "Bearer sécret".encode())
    assert [status(server, Authorization=header) for header in tries] == [200, 200, 401, 401, 401]
    assert server.get("/health").status_code == 200
    page = server.get("/", headers={"Accept": "text/html"})
    assert "Add to LM Studio" in page.text
    assert "secret" not in page.text


def test_the_token_may_come_as_an_api_key(serve):
    server = serve(MCP_AUTH_TOKEN="secret")
    assert [status(server, **{"X-API-Key": key}) for key in ("secret", "secre", "")] == [200, 401, 401]


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, False),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Referer": "https://other.test/page"}, False),
        ({"Referer": "https://other.test/http://localhost/"}, False),
        (BROWSER | {"Host": "nas.lan"}, False),
        (BROWSER, True),
        ({"Host": "nas.lan", "Accept-Language": "en", "Sec-Fetch-Mode": "cors"}, True),
        ({"Host": "nas.lan", "User-Agent": "Mozilla/5.0 (Windows NT 10.0) PowerShell/7.4"}, True),
        ({"Host": "nas.lan", "Referer": "http://nas.lan/"}, True),
        ({"Referer": "https://chat.test/c/1"}, True),
        ({"Sec-Fetch-Site": "none"}, True),
        ({"Sec-Fetch-Site": "same-origin"}, True),
        ({"Sec-Fetch-Site": "cross-site", "Origin": "https://chat.test"}, True),
    ],
)
def test_a_search_that_another_site_s_page_sent_is_refused(serve, web, headers, allowed):
    web.add(DUCKDUCKGO, duckduckgo())
    server = serve(MCP_ALLOWED_HOSTS="nas.lan", MCP_ALLOWED_ORIGINS="https://chat.test")
    statuses = {server.request(method, "/search?q=x", headers=headers).status_code for method in ("GET", "HEAD")}
    assert (statuses, bool(web.requests)) == ({200 if allowed else 403}, allowed)


def test_a_client_that_looks_like_a_browser_may_search_from_afar_with_the_token(serve, web):
    web.add(DUCKDUCKGO, duckduckgo())
    server = serve(MCP_ALLOWED_HOSTS="nas.lan", MCP_AUTH_TOKEN="secret")
    assert server.get("/search?q=x", headers=BROWSER | {"Host": "nas.lan", "X-API-Key": "secret"}).status_code == 200


def test_a_link_from_another_site_still_opens_the_setup_page(server):
    assert server.get("/", headers={"Accept": "text/html", "Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_listening_beyond_loopback_without_a_token_warns_once(web):
    with launched(web, "--host", "0.0.0.0") as server:
        server.rpc("ping")
        assert server.log().count("MCP_AUTH_TOKEN") == 1
        assert "0.0.0.0" not in server.banner + server.log()
