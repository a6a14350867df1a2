"""The web UI of a real llama-server, with no model, is given what `config llama-cpp` prints."""

import json
import subprocess
from contextlib import suppress

import httpx
import pytest
from playwright.sync_api import expect

from tests.harness import Client, free_port, run, wait_until
from tests.outside.test_browser import browser  # noqa: F401


@pytest.fixture
def web_ui(tmp_path, monkeypatch):
    monkeypatch.setenv("LLAMA_CACHE", str(tmp_path))
    port = free_port()
    command = ["llama-server", "--host", "127.0.0.1", "--port", str(port), "--models-dir", tmp_path]
    with subprocess.Popen(command) as process, Client(f"http://127.0.0.1:{port}") as client:

        def answers():
            with suppress(httpx.TransportError):
                return client.get("/health").is_success

        try:
            wait_until(answers)
            yield client.url
        finally:
            process.terminate()


@pytest.mark.parametrize("token", ["", "sesame"])
def test_the_web_ui_lists_our_tools(serve, web, web_ui, browser, token):  # noqa: F811
    port = serve(MCP_AUTH_TOKEN=token).base_url.port
    printed = run(web, "config", "llama-cpp", MCP_PORT=port, MCP_AUTH_TOKEN=token).stdout
    values = json.loads(printed.replace("YOUR_MCP_AUTH_TOKEN", token))
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{web_ui}/#/mcp-servers")
        page.get_by_role("button", name="Add New Server").first.click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_role("textbox", name="Server URL").fill(values["url"])
        for name, value in values.get("headers", {}).items():
            dialog.get_by_role("button", name="Add", exact=True).click()
            dialog.get_by_role("textbox", name="Header name").fill(name)
            dialog.get_by_role("textbox", name="Value").fill(value)
        dialog.get_by_role("button", name="Save").click()
        page.get_by_text("3 tools available").click()
        for tool in ("web_search", "fetch_page", "research"):
            expect(page.get_by_text(tool, exact=True)).to_be_visible()
