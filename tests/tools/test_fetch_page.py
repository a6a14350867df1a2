"""`fetch_page`: addresses, the budget, and failures."""

import gzip
import re
import threading

import pytest

from tests.harness import free_port
from tests.prose import as_html, page, paragraphs
from tests.web import GARBAGE, RESET, STALL, Reply, redirect, trickle

URL = "https://site.test/page"
FACT = "The lighthouse keeper retired in 1987."


def parts(server, url):
    start = 0
    while start is not None:
        text = server.text("fetch_page", url=url, start=start)
        yield text
        start = match[1] if (match := re.search(r"start=(\d+)\.$", text)) else None


@pytest.mark.parametrize(
    ("typed", "host", "target"),
    [
        ("example.test/a", "example.test", "/a"),
        (" <https://example.test/a> ", "example.test", "/a"),
        ("[a page](HTTPS://Example.test/a)", "example.test", "/a"),
        ("https://example.test/a#part", "example.test", "/a"),
        ("https://example.test/a b?q=C%2B%2B", "example.test", "/a%20b?q=C%2B%2B"),
        ("bücher.test/größe", "xn--bcher-kva.test", "/gr%C3%B6%C3%9Fe"),
    ],
)
def test_an_address_is_read_as_models_write_it(server, web, typed, host, target):
    web.add(f"https://{host}/", "<p>Here.</p>")
    assert server.text("fetch_page", url=typed).endswith("Here.")
    assert [(request.host, request.target) for request in web.requests] == [(host, target)]


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("file:///etc/hostname", "http or https"),
        ("two words", "http or https"),
        ("https://me:pw@site.test/", "user name or password"),
        ("https://site.test/" + "a" * 8000, "at most 8000"),
    ],
    ids=range(4),
)
def test_what_is_no_plain_web_address_is_refused(server, web, url, words):
    error = server.error("fetch_page", url=url)
    assert words in error
    assert ":pw@" not in error
    assert not web.requests


def test_redirects_and_meta_refreshes_lead_to_the_final_address_with_no_cookie(server, web):
    web.add(URL, Reply(status=301, headers={"Location": "/moved", "Set-Cookie": "a=1"}))
    web.add("https://site.test/moved", page("", '<meta http-equiv="Refresh" content="0; URL=\'//other.test/end\'">'))
    web.add("https://other.test/end", "<p>Here.</p>")
    assert server.text("fetch_page", url=URL).endswith("https://other.test/end\n\nHere.")
    assert not any("Cookie" in request.headers for request in web.requests)


def test_five_redirects_are_followed_and_six_are_not(server, web):
    web.add("https://site.test/", lambda request: redirect(f"/{int(request.target[1:]) - 1}"))
    web.add("https://site.test/0", "<p>Here.</p>")
    assert "Here." in server.text("fetch_page", url="https://site.test/5")
    assert "more than 5 times" in server.error("fetch_page", url="https://site.test/6")


def test_paging_cuts_at_paragraphs_loses_and_repeats_nothing_and_downloads_once(serve, web):
    texts = paragraphs(40)
    replies = list(parts(serve(MCP_MAX_CONTENT_LENGTH=2000), web.add(URL, page(as_html(texts)))))
    assert max(map(len, replies)) <= 2000
    shown = [block for reply in replies for block in reply.split("\n\n")[2:] if not block.startswith("For more")]
    assert shown == texts
    assert len(web.requests) == 1


@pytest.mark.parametrize("text", ["x" * 3000, "字。" * 1500, "a b\n" * 700 + "c"], ids=range(3))
def test_the_smallest_budget_holds_for_text_with_no_paragraphs_and_a_long_address(serve, web, text):
    server = serve(MCP_MAX_CONTENT_LENGTH=400)
    url = web.add(f"https://site.test/{'long' * 200}", Reply(text, type="text/plain; charset=utf-8"))
    replies = list(parts(server, url))
    assert max(map(len, replies)) <= 400
    assert "".join("".join(reply.split("\n\n")[2].split()) for reply in replies) == "".join(text.split())


def test_a_start_past_the_end_is_told_the_length(server, web):
    assert "has 5 characters" in server.error("fetch_page", url=web.add(URL, "<p>Here.</p>"), start="5,000")


def test_a_query_finds_facts_deep_in_a_long_page_and_keeps_their_order(server, web):
    texts = paragraphs(150)
    texts[120] += f" {FACT}"
    texts[30] += " The lighthouse is white."
    assert len("".join(texts)) > 50_000
    text = server.text(
        "fetch_page", url=web.add(URL, page(as_html(texts))), query="when did the lighthouse keeper retire"
    )
    assert FACT in text
    both = server.text("fetch_page", url=URL, query="lighthouse")
    assert re.search(rf"is white\..*\[…\].*{FACT}", both, re.DOTALL)
    assert max(len(text), len(both)) <= 5000


def test_a_query_that_matches_nothing_says_so_and_gives_the_top(server, web):
    text = server.text("fetch_page", url=web.add(URL, "<p>Here.</p>"), query="zebra")
    assert "Nothing matches" in text
    assert text.endswith("Here.")


@pytest.mark.parametrize(
    ("reply", "sentence"),
    [
        (Reply("", 403), "refused access (HTTP 403); try another source."),
        (Reply("", 404), "has no such page (HTTP 404); check the address or search for it."),
        (Reply("", 429), "is limiting our requests (HTTP 429); try again later or use another source."),
        (Reply("", 503), "answered with an error (HTTP 503); try another source."),
        (Reply("", 403, headers={"cf-mitigated": "challenge"}), "sent a bot challenge (HTTP 403); try another source."),
        (Reply(b"\x89PNG", type="image/png"), "sent an image (image/png), which has no text to read."),
        (Reply(b"PK\3\4", type="application/zip"), "sent an archive (application/zip), which has no text to read."),
        (Reply(b"PK\3\4", type=None), "sent a file (of no stated type), which has no text to read."),
        (Reply(b"a" * 10_000_001), "sent a page that is too large (over 10 MB)."),
        (
            Reply(gzip.compress(b"a" * 11_000_000, 1), headers={"Content-Encoding": "gzip"}),
            "sent a page that is too large (over 10 MB).",
        ),
        (
            Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
            "sent a broken reply; try again or use another source.",
        ),
        (RESET, "sent a broken reply; try again or use another source."),
        (GARBAGE, "sent a broken reply; try again or use another source."),
        (redirect("ftp://site.test/"), "redirected to something that is not a plain web address."),
    ],
    ids=range(14),
)
def test_a_failure_is_one_sentence_with_its_cause(server, web, reply, sentence):
    assert server.error("fetch_page", url=web.add(URL, reply)) == f"site.test {sentence}"


def test_a_failure_to_connect_names_its_cause(serve, web):
    server = serve(MCP_FETCH_ALLOW_HOSTS="127.0.0.1")
    assert "is an unknown host" in server.error("fetch_page", url="https://nowhere.direct.test/")
    assert "refused the connection" in server.error("fetch_page", url=f"http://127.0.0.1:{free_port()}/")
    assert "certificate" in server.error("fetch_page", url=web.add("https://forged.test/", "<p>Trust me.</p>"))
    assert not web.requests


def test_the_body_of_an_image_is_left_unread(server, web):
    answered = threading.Event()

    def pixels():
        answered.wait(20)
        yield b"\x89PNG"

    try:
        assert "an image" in server.error("fetch_page", url=web.add(URL, Reply(pixels(), type="image/png")))
    finally:
        answered.set()


@pytest.mark.parametrize("reply", [STALL, lambda request: Reply(trickle())], ids=["stalls", "trickles"])
def test_a_slow_page_ends_at_the_deadline(serve, web, reply):
    assert "timed out after 0.5 seconds" in serve(MCP_FETCH_TIMEOUT=0.5).error("fetch_page", url=web.add(URL, reply))
