"""The address guard. Its policy is tested as a pure function, and its connections only against our own servers."""

from ipaddress import ip_address

import pytest

from tests.prose import page
from tests.web import Web, redirect
from websearch_mcp.pages.address import Policy, is_public

PRIVATE = """
0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.169.254 172.16.0.1 192.0.0.8 192.168.1.1 198.18.0.1 224.0.0.1
255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::7f00:1 64:ff9b::7f00:1 2002:7f00:1:: 2001::1 fc00::1 fe80::1 fec0::1 ff0e::1
""".split()


@pytest.fixture
def inside(tmp_path):
    """A server that no test may reach unless it lists it."""
    with Web(tmp_path) as private:
        private.add(private.url, "<p>Private.</p>")
        yield private


def test_only_public_addresses_are_public():
    assert [text for text in PRIVATE if is_public(ip_address(text))] == []
    assert all(is_public(ip_address(text)) for text in ("93.184.216.34", "2606:4700::1", "64:ff9b::808:808"))


def test_a_listed_range_host_or_port_opens_only_itself():
    policy = Policy(["192.168.1.0/24", "10.0.0.1:81", "[fd00::1]:81"], [])
    asked = [("192.168.1.9", 1), ("10.0.0.1", 81), ("fd00::1", 81), ("192.168.2.9", 1), ("10.0.0.1", 80)]
    assert [policy.allows(ip_address(text), port) for text, port in asked] == [True, True, True, False, False]


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "localhost",
        "LOCALHOST.",
        "127.1",
        "2130706433",
        "0x7f.1",
        "[::ffff:7f00:1]",
        "a.direct.test",
        "b.test",
    ],
)
def test_loopback_is_refused_in_every_spelling(server, names, inside, web, host):
    names["a.direct.test"] = names["b.test"] = ["127.0.0.1"]
    error = server.error("fetch_page", url=f"http://{host}:{inside.port}/")
    assert "is a private address" in error
    assert "MCP_FETCH_ALLOW_HOSTS" in error
    assert not inside.requests + web.requests


def test_neither_a_redirect_nor_a_meta_refresh_leads_inside(server, web, inside):
    refresh = page("", f'<meta http-equiv="refresh" content="0;url={inside.url}">')
    for reply in (redirect(inside.url), refresh):
        assert "private address" in server.error("fetch_page", url=web.add("https://site.test/", reply))
    assert not inside.requests


def test_a_listed_place_is_read_and_its_neighbour_is_not(serve, web, inside):
    server = serve(MCP_FETCH_ALLOW_HOSTS=f"http://127.0.0.1:{inside.port}/")
    assert "Private." in server.text("fetch_page", url=f"127.0.0.1:{inside.port}")
    assert "private address" in server.error("fetch_page", url=web.url)


def test_one_private_answer_among_several_refuses_the_name(serve, names, inside):
    names["both.direct.test"] = ["127.0.0.2", "127.0.0.1"]
    error = serve(MCP_FETCH_ALLOW_HOSTS="127.0.0.2").error("fetch_page", url=f"http://both.direct.test:{inside.port}/")
    assert "private address (127.0.0.1)" in error


def test_the_connection_goes_to_the_checked_address_and_not_to_a_second_answer(serve, web, names):
    answers = [["127.0.0.2"], ["127.0.0.1"]]
    names["turncoat.direct.test"] = answers.pop
    url = web.add(f"https://turncoat.direct.test:{web.port}/", "<p>Checked.</p>")
    assert "Checked." in serve(MCP_FETCH_ALLOW_HOSTS="127.0.0.1").text("fetch_page", url=url)
    assert answers == [["127.0.0.2"]]


def test_a_second_name_on_one_address_has_its_own_certificate_checked(serve, web, names):
    server = serve(MCP_FETCH_ALLOW_HOSTS="127.0.0.1")
    names["good.direct.test"] = names["forged.direct.test"] = ["127.0.0.1"]
    good, forged = (web.add(f"https://{name}:{web.port}/", "<p>Here.</p>") for name in names)
    assert "Here." in server.text("fetch_page", url=good)
    assert "certificate" in server.error("fetch_page", url=forged)
