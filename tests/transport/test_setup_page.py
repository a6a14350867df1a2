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


def configuration(page, client):
    return unescape(re.search(rf'(?s)id="{client}".*?<pre>(.*?)</pre>', page.text)[1])


def test_the_link_for_lm_studio_has_the_address_in_use(serve):
    server = serve(MCP_APP_NAME="<b>mine</b>", MCP_ALLOWED_HOSTS="nas.lan")
    page = get_page(server, Host="nas.lan:81")
    link = unescape(re.search('href="(lmstudio:[^"]*)', page.text)[1])
    [config] = parse_qs(urlsplit(link).query)["config"]
    assert json.loads(base64.b64decode(config)) == {"type": "http", "url": "http://nas.lan:81"}
    assert "<b>" not in page.text
    assert "host.docker.internal" not in page.text
    assert page.headers["content-security-policy"].startswith("default-src 'none'")


def test_claude_desktop_gets_what_config_prints_with_the_env_file_in_use(web, tmp_path):
    saved = tmp_path / "mine.env"
    saved.touch()
    with launched(web, "--env-file", str(saved)) as server:
        shown = configuration(get_page(server), "claude-desktop")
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
    assert ".venv/bin/websearch-mcp config claude-desktop" in configuration(page, "claude-desktop")
