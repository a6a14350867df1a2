"""What the setup page holds before its scripts run. tests/outside/test_browser.py tries it in a browser."""

import base64
import json
import re
import sys
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.harness import launched, run


def get_page(server, **headers):
    return server.get("/", headers={"Accept": "text/html", **headers})


def snippets(page, client):
    section = re.search(rf'(?s)id="{client}".*?</details>', page.text)[0]
    return list(map(unescape, re.findall("(?s)<pre>(.*?)</pre>", section)))


def test_the_link_for_lm_studio_has_the_address_in_use(serve):
    server = serve(MCP_APP_NAME="<b>mine</b>", MCP_ALLOWED_HOSTS="nas.lan")
    page = get_page(server, Host="nas.lan:81")
    link = unescape(re.search('href="(lmstudio:[^"]*)', page.text)[1])
    [config] = parse_qs(urlsplit(link).query)["config"]
    assert json.loads(base64.b64decode(config)) == {"type": "http", "url": "http://nas.lan:81"}
    assert "<b>" not in page.text
    assert "host.docker.internal" not in page.text
    assert page.headers["content-security-policy"].startswith("default-src 'none'")


def test_an_app_with_a_form_gets_its_url_alone_too(server):
    values, url = snippets(get_page(server), "llama-cpp")
    assert json.loads(values)["url"] == url == f"{server.url}/mcp"


def test_claude_desktop_gets_what_config_prints_with_the_env_file_in_use(web, tmp_path):
    saved = tmp_path / "mine.env"
    saved.touch()
    with launched(web, "--env-file", str(saved)) as server:
        [shown] = snippets(get_page(server), "claude-desktop")
    assert "mine.env" in shown
    assert f"{shown}\n" == run(web, "config", "claude-desktop", "--env-file", str(saved)).stdout


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({"MCP_AUTH_TOKEN": "sesame"}, {}),
        ({"MCP_ALLOWED_HOSTS": "nas.lan"}, {"Host": "nas.lan"}),
        ({}, {"X-Forwarded-For": "192.0.2.7"}),
    ],
)
def test_a_visitor_who_may_be_someone_else_sees_no_path(serve, settings, headers):
    page = get_page(serve(**settings), **headers)
    assert json.dumps(sys.executable)[1:-1] not in page.text
    commands = [".venv/bin/websearch-mcp", "uv run --extra rerank websearch-mcp"]
    assert snippets(page, "claude-desktop") == [f"{command} config claude-desktop" for command in commands]


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"Host": "nas.lan"}, ["nas.lan:80"]),
        ({"Host": "nas.lan", "X-Forwarded-Proto": "https"}, ["nas.lan:443"]),
        ({"Host": "[fd00::7]:81"}, ["[fd00::7]:81"]),
        ({"Host": "8.8.8.8:81"}, None),
    ],
)
def test_librechat_s_allowed_address_has_a_port_and_is_never_a_public_ip(serve, headers, allowed):
    _, yaml = snippets(get_page(serve(MCP_ALLOWED_HOSTS="*"), **headers), "librechat")
    assert json.loads(yaml.partition("allowedAddresses: ")[2] or "null") == allowed
