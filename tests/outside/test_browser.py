"""The setup page and CORS, in headless Chromium. Screenshots go to build/."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import engines
from tests.harness import ROOT, request
from tests.web import Web

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
FETCH = """async ([url, body]) => {
    const headers = {"Content-Type": "application/json", Authorization: "Bearer sesame", "Mcp-Method": "ping"};
    return fetch(url, {method: "POST", headers, body: JSON.stringify(body)}).then((r) => r.text(), () => "refused");
}"""


@pytest.fixture(scope="module")
def browser():
    # No name resolves, so the browser cannot leave loopback.
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2"]
    with sync_playwright() as playwright:
        options = {"executable_path": shutil.which("chromium"), "chromium_sandbox": os.geteuid() != 0}
        yield (browser := playwright.chromium.launch(args=flags, **options))
        browser.close()


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 900, "height": 700}) as context:
        yield context.new_page()


def tab_to(page, selector):
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"The keyboard does not reach {selector}.")


@pytest.mark.parametrize(("scheme", "ink"), [("light", "rgb(0, 0, 0)"), ("dark", "rgb(255, 255, 255)")])
def test_a_tool_is_tried_by_keyboard_and_web_text_stays_text(server, web, page, scheme, ink):
    web.add(engines.DUCKDUCKGO, engines.duckduckgo([engines.Hit("A title", "https://site.test/", HOSTILE)]))
    complaints, asked = [], set()
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: asked.add(request.url))
    page.emulate_media(color_scheme=scheme)
    page.goto(server.url)
    expect(page.locator("#try")).to_be_visible()
    tab_to(page, "summary")
    page.keyboard.press("Enter")
    expect(page.locator("details pre").first).to_contain_text(server.url, use_inner_text=True)
    tab_to(page, "[name=query]")
    page.keyboard.type("rust\n")
    expect(page.locator("#reply")).to_contain_text(HOSTILE)
    expect(page.locator("#size")).to_contain_text(f"{len(server.text('web_search', query='rust'))} characters")
    expect(page.locator("body")).to_have_css("color", ink)
    assert (page.title(), complaints, asked) == ("websearch-mcp", [], {f"{server.url}/"})
    page.screenshot(path=ROOT / "build" / f"setup-{scheme}.png", full_page=True)


def test_the_policy_stops_a_script_that_got_into_the_page(server, page):
    page.goto(server.url)
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'document.title=1'}))"
        )
    assert page.title() == "websearch-mcp"


def test_with_a_token_the_page_asks_for_it_first(serve, page):
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(serve(MCP_AUTH_TOKEN="sesame").url)
    for token, status in [("wrong", "That is not this server's token."), ("sesame", "")]:
        expect(page.locator("#try")).to_be_hidden()
        page.fill("#token", token)
        page.keyboard.press("Enter")
        expect(page.locator("#size")).to_have_text(status)
    page.select_option("#tool", "fetch_page")
    page.fill("[name=url]", "ftp://site.test")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#size")).to_contain_text("The call failed.")
    expect(page.locator("#reply")).to_contain_text("http or https")
    page.screenshot(path=ROOT / "build" / "setup-token.png", full_page=True)


def test_a_page_of_another_origin_can_call_only_when_it_is_allowed(serve, page, tmp_path):
    with Web(tmp_path, ("127.0.0.2", 0)) as other:
        page.goto(other.add(other.url, "<p>A chat page.</p>"))
        servers = [serve(MCP_AUTH_TOKEN="sesame", MCP_ALLOWED_ORIGINS=origins) for origins in (other.url, "")]
        allowed, foreign = (page.evaluate(FETCH, [server.url, request("ping")]) for server in servers)
    assert ('"result": {}' in allowed, foreign) == (True, "refused")
