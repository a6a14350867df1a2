"""The argument `site`, and MCP_BLOCKED_SITES."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from tests import engines
from tests.engines import BRAVE, DUCKDUCKGO, SEARXNG, TAVILY, YAHOO, Hit, duckduckgo, image, results
from websearch_mcp.domains import read_sites
from websearch_mcp.tools.arguments import RegionCode, ToolArguments, Unlisted

HOSTS = ["a.test", "www.a.test", "docs.a.test", "nota.test", "a.test.b.test", "b.test"]
MIXED = [Hit(host, f"https://{host}/{number}?from=a.test") for number, host in enumerate(HOSTS)]


def titles(server, **arguments):
    return [hit["title"] for hit in server.data("web_search", query="x", all_results=True, **arguments)["results"]]


@pytest.mark.parametrize(
    ("site", "sent", "kept"),
    [
        ("a.test", "x site:a.test", HOSTS[:3]),
        ("-a.test", "x -site:a.test", HOSTS[3:]),
        ("a.test,-docs.a.test", "x site:a.test -site:docs.a.test", HOSTS[:2]),
        ("docs.a.test, b.test", "x (site:b.test OR site:docs.a.test)", ["docs.a.test", "a.test.b.test", "b.test"]),
    ],
)
def test_the_engine_is_asked_and_its_hits_are_filtered_by_whole_domain(server, web, site, sent, kept):
    web.add(DUCKDUCKGO, duckduckgo(MIXED))
    assert titles(server, site=site) == kept
    assert web.requests[0].params["q"] == sent


@pytest.mark.parametrize(
    ("arguments", "sent"),
    [
        ({"site": " https://WWW.A.test/docs?x=1 "}, "x site:a.test"),
        ({"site": "site:*.a.test"}, "x site:a.test"),
        ({"site": "-site:a.test; - b.test"}, "x -site:a.test -site:b.test"),
        ({"site": "a.test OR b.test"}, "x (site:a.test OR site:b.test)"),
        ({"site": ["a.test", "-c.a.test"]}, "x site:a.test -site:c.a.test"),
        ({"site": "bücher.test"}, "x site:xn--bcher-kva.test"),
        ({"site": ".gov"}, "x site:gov"),
        ({"site": "edu"}, "x site:edu"),
        ({"include_domains": ["a.test", "b.test"]}, "x (site:a.test OR site:b.test)"),
        ({"includeDomains": '["a.test", "b.test"]'}, "x (site:a.test OR site:b.test)"),
        ({"exclude_domains": ["a.test", "-b.test"]}, "x -site:a.test -site:b.test"),
        ({"exclude_domains": "a.test, b.test"}, "x -site:a.test -site:b.test"),
        (
            {"exclude_domains": ["c.test"], "site": "a.test", "include_domains": "b.test"},
            "x (site:a.test OR site:b.test) -site:c.test",
        ),
        ({"site": "all", "include_domains": [], "exclude_domains": None}, "x"),
        ({"exclude_domains": "[]", "include_domains": ["", None]}, "x"),
        ({"query": "site:a.test/docs x"}, "site:a.test/docs x"),
    ],
)
def test_sites_are_read_as_models_write_them(server, web, arguments, sent):
    web.add(DUCKDUCKGO, duckduckgo(MIXED))
    server.text("web_search", **{"query": "x"} | arguments)
    assert web.requests[0].params["q"] == sent


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"site": "Stack Overflow"}, 'site must list domains such as example.org, but it was "Stack Overflow"'),
        ({"site": "a!.test"}, "must list domains"),
        ({"site": True, "exclude_domains": "a.test"}, "must be text"),
        ({"include_domains": [{"a": 1}, "a.test"]}, "must be text"),
        ({"site": "docs.a.test", "exclude_domains": "a.test"}, "must not exclude a domain that it includes"),
        ({"include_domains": [f"s{n}.test" for n in range(51)]}, "at most 50 domains"),
        ({"exclude_domains": "a" * 4001}, "at most 4000 characters"),
    ],
)
def test_a_site_with_no_safe_reading_is_refused(server, web, arguments, words):
    assert words in server.error("web_search", query="x", **arguments)
    assert not web.requests


@given(st.lists(st.sampled_from(["a.test", "b.", "-", " ", ",", "site:", "https://", "*", "ü", "[", "/", ":", "@"])))
def test_any_list_is_refused_or_reads_the_same_when_it_is_written_out(pieces):
    try:
        sites = read_sites("".join(pieces))
    except ValueError as error:
        assert str(error).startswith("must ")
    else:
        written = [f".{domain}" for domain in sites.include] + [f"-.{domain}" for domain in sites.exclude]
        assert read_sites(",".join(written)) == sites


@pytest.mark.parametrize(
    ("name", "url", "reply", "parameter"),
    [
        ("brave", BRAVE, engines.brave(MIXED), "q"),
        ("yahoo", YAHOO, engines.yahoo(MIXED), "p"),
        ("mojeek", engines.MOJEEK, engines.mojeek(MIXED), "q"),
        ("startpage", engines.STARTPAGE, engines.startpage(MIXED), "query"),
        ("searxng", SEARXNG, results(*(hit._asdict() for hit in MIXED)), "q"),
    ],
    ids=range(5),
)
def test_every_engine_gets_the_operator(serve, web, name, url, reply, parameter):
    web.add(url, reply)
    assert titles(serve(MCP_SEARCH_PROVIDERS=name, SEARXNG_URL=SEARXNG), site="a.test") == HOSTS[:3]
    assert web.requests[-1].params[parameter] == "x site:a.test"


def test_tavily_gets_its_own_fields(serve, web):
    web.add(TAVILY, results(*(hit._asdict() for hit in MIXED)))
    assert titles(serve(TAVILY_API_KEY="tvly-1"), site="a.test,-docs.a.test") == HOSTS[:2]
    sent = {"query": "x", "include_domains": ["a.test"], "exclude_domains": ["docs.a.test"]}
    assert sent.items() <= web.requests[0].json.items()


def test_operators_that_do_not_fit_are_left_to_the_filter(server, web):
    web.add(DUCKDUCKGO, duckduckgo(MIXED))
    assert titles(server, exclude_domains=[f"s{n}.test" for n in range(49)] + ["z.a.test"])
    assert 480 < len(web.requests[0].params["q"]) <= 499
    assert web.requests[0].params["q"].endswith(".test")


def test_the_cache_is_keyed_by_site(serve, web):
    web.add(DUCKDUCKGO, duckduckgo(MIXED))
    server = serve()
    assert [server.data("web_search", query="x", site=site)["cached"] for site in (None, "a.test", "A.test")] == [
        False,
        False,
        True,
    ]


def test_when_no_hit_is_left_one_more_page_is_tried_and_the_reply_says_why(server, web):
    web.add(DUCKDUCKGO, lambda request: duckduckgo(engines.hits(10, 10 * len(web.requests)), {"q": "x"}))
    text = server.text("web_search", query="x", site="a.test")
    assert "Left out 10 hits on sites that are excluded or blocked." in text
    assert len(web.requests) == 2


def test_blocked_sites_are_never_listed_and_never_told_to_the_engine(serve, web):
    web.add(DUCKDUCKGO, duckduckgo(MIXED))
    engines.add_news(web, engines.news(MIXED))
    server = serve(MCP_BLOCKED_SITES="a.test")
    assert titles(server) == titles(server, kind="news") == HOSTS[3:]
    assert {request.params["q"] for request in web.requests} == {"x"}
    assert titles(server, site="a.test") == []
    assert "//a.test/" not in server.text("research", query="x", depth=8)


def test_an_image_is_dropped_for_a_blocked_page_or_file_and_loses_a_blocked_thumbnail(serve, web):
    blocked = "https://img.a.test/1.jpg"
    rows = [image("page", url=blocked), image("file", image=blocked), image("thumb", thumbnail=blocked), image()]
    engines.add_feed(web, engines.IMAGES, results(*rows))
    found = serve(MCP_BLOCKED_SITES="a.test").data("web_search", query="x", kind="images")["results"]
    assert {hit["title"]: hit["thumbnail"] for hit in found} == {"A thumb": None, "A duck": image()["thumbnail"]}


def test_the_site_of_an_image_is_that_of_its_page(server, web):
    engines.add_feed(web, engines.IMAGES, results(image(), image("other", url="https://b.test/")))
    assert titles(server, kind="images", site="site.test") == ["A duck"]


def test_another_tool_may_have_an_unlisted_argument_and_a_site_of_its_own():
    class Arguments(ToolArguments):
        site: str = Field("", description="A building site")
        region: Unlisted[RegionCode] = "wt-wt"

    arguments = Arguments.read({"site": "North yard", "exclude_domains": "a.test", "region": "DE"}, {})
    assert (arguments.site, arguments.region) == ("North yard", "de-de")
    assert list(Arguments.plain_schema({})["properties"]) == ["site"]
