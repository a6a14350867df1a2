"""MCP_BROWSER, in real Chromium. Every request goes to the stand-in web or to a server of the test's own."""

import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.harness import launched, run, wait_until
from tests.prose import page, paragraphs
from tests.web import STALL, Held, Reply, Web, as_json, redirect

URL, TEXT = "http://site.test/app", paragraphs(1)[0]
SHOW = f"const show = (text) => root.innerHTML += `<p>${{text}} {TEXT}</p>`;"


def app(script):
    return page(f'<div id="root"></div><script>{SHOW} {script}</script>')


def browsers(server):
    children = psutil.Process(server.process.pid).children(recursive=True)
    return [child for child in children if child.status() != psutil.STATUS_ZOMBIE and "chrom" in child.name()]


@pytest.fixture
def server(web):
    settings = {"MCP_FETCH_ALLOW_HOSTS": f"site.test,127.0.0.1:{web.port}", "MCP_BLOCKED_SITES": "bad.test"}
    with launched(web, MCP_BROWSER="auto", MCP_CACHE_TTL=0, MCP_REQUEST_TIMEOUT=80, **settings) as server:
        yield server


@pytest.fixture
def inside(tmp_path):
    with Web(tmp_path) as private:
        private.add(private.url, "<p>Private.</p>")
        yield private


@pytest.mark.parametrize("direct", [False, True], ids=["through a proxy", "directly"])
def test_a_page_is_rendered_with_a_fresh_profile_and_no_images_and_the_browser_leaves(server, web, direct):
    base = web.url if direct else "http://site.test"
    web.add(f"{base}/data", lambda request: as_json(f"Loaded {request.body.decode()}."))
    script = """new Image().src = "/picture"; const visits = localStorage.visits = +(localStorage.visits || 0) + 1;
        fetch("/data", {method: "POST", body: location.hash}).then(r => r.json()).then(text => show(text + visits));"""
    url = web.add(f"{base}/app", app(script))
    assert all("Loaded #/list.1" in server.text("fetch_page", url=f"{url}#/list") for _ in range(2))
    assert not web.asked(f"{base}/picture")
    assert {request.headers["User-Agent"] for request in web.requests} == {"websearch-mcp/0.1.0"}
    wait_until(lambda: not browsers(server))


def test_no_request_redirect_websocket_or_udp_packet_reaches_a_private_address(server, web, inside):
    web.add("http://site.test/hop", redirect(inside.url))
    web.add("http://bad.test/", "")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        script = f"""
            for (const port of [{inside.port}, {web.port}]) new WebSocket(`ws://127.0.0.1:${{port}}/socket`);
            const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.1:{udp.getsockname()[1]}"}}]}});
            peer.createDataChannel("a"); peer.setLocalDescription();
            document.body.append(Object.assign(document.createElement("iframe"), {{src: "{inside.url}"}}));
            const urls = ["{inside.url}", "http://localhost:{inside.port}/", "/hop", "http://bad.test/"];
            Promise.allSettled(urls.map(url => fetch(url, {{mode: "no-cors"}}))).then(() => show("Tried."));"""
        assert "Tried." in server.text(
            "fetch_page", url=web.add(f"{web.url}/app", app(script.replace("/hop", "http://site.test/hop")))
        )
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert web.asked(f"{web.url}/socket") and web.asked("http://site.test/hop")
    assert not inside.requests + web.asked("http://bad.test/")


def test_a_script_that_moves_to_a_private_address_gets_the_policy_s_error(server, web, inside):
    assert "is a private address" in server.error("fetch_page", url=web.add(URL, app(f"location = '{inside.url}'")))
    assert not inside.requests


def test_a_challenge_is_not_rendered_and_a_page_that_stays_empty_is_an_error(server, web):
    assert "bot challenge" in server.error(
        "fetch_page", url=web.add(URL, page("<script></script>", title="Just a moment..."))
    )
    assert len(web.requests) == 1
    assert "even in the browser" in server.error("fetch_page", url=web.add(URL, app("")))


def test_a_page_that_never_rests_gives_what_it_shows_and_one_that_hangs_ends_at_the_deadline(web):
    web.add("http://site.test/poll", STALL)
    with launched(web, MCP_BROWSER=shutil.which("chromium"), MCP_FETCH_TIMEOUT=4, MCP_CACHE_TTL=0) as server:
        assert "Shown." in server.text("fetch_page", url=web.add(URL, app('show("Shown."); fetch("/poll")')))
        assert "timed out after 4 seconds in the browser" in server.error(
            "fetch_page", url=web.add(URL, app("for (;;);"))
        )
        wait_until(lambda: not browsers(server))


LOADING = 'root.textContent = "Loading your results, please wait";'
FILL = '() => fetch("/data").then(r => r.json()).then(text => { root.textContent = ""; show(text) })'


def test_a_request_that_starts_late_and_takes_long_is_waited_for(web):
    web.add("http://site.test/data", lambda request: time.sleep(5) or as_json("Results."))
    url = web.add(URL, app(f"{LOADING} setTimeout({FILL}, 1500)"))
    with launched(web, MCP_BROWSER="auto", MCP_FETCH_TIMEOUT=40, MCP_REQUEST_TIMEOUT=80) as server:
        text = server.text("fetch_page", url=url)
        assert ("Results." in text, "oading" in text) == (True, False)
        assert server.text("fetch_page", url=url) == text
    assert len(web.asked("http://site.test/data")) == 1


@pytest.mark.parametrize("meanwhile", [LOADING, ""], ids=["a placeholder", "nothing"])
def test_a_page_that_has_not_settled_says_so_and_is_not_cached(web, meanwhile):
    web.add("http://site.test/data", held := Held(as_json("Results.")))
    url = web.add(URL, app(f"{meanwhile} ({FILL})()"))
    with launched(web, MCP_BROWSER="auto", MCP_REQUEST_TIMEOUT=80) as server:
        assert "still loading" in server.call("fetch_page", url=url)[0]
        held.release.set()
        assert "Results." in server.text("fetch_page", url=url)


def test_a_page_that_met_the_limit_on_what_it_may_load_says_so(web):
    web.add("http://site.test/data", Reply(b" " * 51_000_000))
    url = web.add(URL, app('show("Shown."); fetch("/data").then(r => r.text())'))
    with launched(web, MCP_BROWSER="auto", MCP_FETCH_TIMEOUT=60, MCP_REQUEST_TIMEOUT=80) as server:
        assert "content may be missing" in server.text("fetch_page", url=url)


def test_a_browser_does_not_outlive_the_server(server, web):
    with ThreadPoolExecutor() as pool:
        pool.submit(server.call, "fetch_page", url=web.add(URL, Reply(app("for (;;);"))))
        wait_until(lambda: len(web.asked(URL)) == 2)
        running = browsers(server)
        server.process.kill()
    assert running
    wait_until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in running))


def test_a_setting_that_names_no_browser_stops_the_start(web):
    assert "MCP_BROWSER finds no browser" in run(web, MCP_BROWSER="/no/such/browser").stderr
