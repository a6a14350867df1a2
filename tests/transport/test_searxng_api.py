"""GET /search, asked as each app asks it."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from tests import engines
from tests.engines import BLOCKED, DUCKDUCKGO, IMAGES, NEWS, SEARXNG, Hit, add_feed, duckduckgo, image, results
from tests.web import STALL, Reply

LISTS = ("results", "answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")
OPEN_WEBUI = {"pageno": 1, "safesearch": 1, "language": "all", "time_range": "", "categories": "", "theme": "simple"}
LIBRECHAT = {"pageno": 1, "language": "all", "safesearch": 1, "engines": "google,bing,duckduckgo"}
STORY = {"title": "Toll", "url": "https://gazette.test/", "date": 1_700_000_000, "image": "https://cdn.test/toll.jpg"}


def search(server, headers=None, status=200, **params):
    response = server.get("/search", params={"q": "x", "format": "json"} | params, headers=headers)
    assert response.status_code == status, response.text
    assert all(isinstance(response.json()[name], list) for name in LISTS)
    return response.json()


def test_open_webui_gets_json_although_it_accepts_html_and_its_sort_keeps_the_order(server, web):
    web.add(DUCKDUCKGO, duckduckgo())
    headers = {"Accept": "text/html", "Accept-Language": "en-US,en;q=0.5", "User-Agent": "Open WebUI RAG Bot"}
    reply = search(server, headers | {"Host": "host.docker.internal:8000"}, **OPEN_WEBUI, image_proxy=0)
    by_score = sorted(reply["results"], key=lambda result: result["score"])[::-1]
    assert [(row["title"], row["url"], row["content"]) for row in by_score] == [hit[:3] for hit in engines.hits()]
    assert (reply["query"], web.requests[0].params) == ("x", {"q": "x", "b": "", "kl": "wt-wt", "kp": "-1", "df": ""})


def test_anythingllm_gets_dates(server, web):
    web.add(DUCKDUCKGO, duckduckgo([Hit("A", "https://a.test/", "", "2025-03-04"), Hit("B", "https://b.test/")]))
    assert [row["publishedDate"] for row in search(server)["results"]] == ["2025-03-04T00:00:00", None]


def test_librechat_gets_each_category_with_its_key(serve, web):
    web.add(DUCKDUCKGO, duckduckgo())
    add_feed(web, IMAGES, results(image()))
    add_feed(web, NEWS, results(STORY))
    add_feed(web, engines.VIDEOS, engines.videos([Hit("Clip", "https://clips.test/")]))
    server = serve(MCP_AUTH_TOKEN="sesame")
    headers = {"X-API-Key": "sesame", "Content-Type": "application/json"}
    page, picture, story, clip = (
        search(server, headers, **LIBRECHAT, categories=category)["results"][0]
        for category in ("general", "images", "news", "videos")
    )
    assert (page["title"], "img_src" in page, clip["url"]) == ("Title 1", False, "https://clips.test/")
    assert (picture["img_src"], picture["url"]) == ("https://cdn.test/duck.jpg", "https://site.test/duck")
    assert story["publishedDate"] == "2023-11-14T00:00:00"


def test_a_stalled_engine_is_given_up_on_in_time_for_librechat(serve, web):
    web.add(SEARXNG, STALL)
    web.add(engines.BRAVE, engines.brave())
    # With these settings alone, the search would outlast the test's own client.
    timeouts = {"MCP_SEARCH_TIMEOUT": 200, "MCP_REQUEST_TIMEOUT": 200}
    server = serve(**timeouts, SEARXNG_URL=SEARXNG, MCP_SEARCH_PROVIDERS="searxng,brave")
    assert search(server, **LIBRECHAT)["results"][0]["engine"] == "brave"


def test_perplexica_gets_images_and_news_with_thumbnails_by_naming_engines(server, web):
    add_feed(web, IMAGES, results(image()))
    add_feed(web, NEWS, results(STORY))
    [picture] = search(server, engines="bing images,google images")["results"]
    assert (picture["img_src"], picture["thumbnail"]) == (image()["image"], image()["thumbnail"])
    [story] = search(server, q="site:gazette.test AI", engines="bing news", pageno=1, language="en")["results"]
    assert story["thumbnail"] == STORY["image"]


@pytest.mark.parametrize("news", [results(STORY), Reply("", 403)], ids=["news answers", "news is refused"])
def test_perplexica_s_burst_of_twelve_is_answered_by_the_scraped_engines_at_their_pace(serve, web, news):
    pages = {DUCKDUCKGO: duckduckgo(), engines.BRAVE: engines.brave(), engines.YAHOO: engines.yahoo()}
    for url, page in pages.items():
        web.add(url, page)
    add_feed(web, NEWS, news)
    web.add(engines.TAVILY, results())
    server = serve(MCP_SEARCH_INTERVAL=2)
    with ThreadPoolExecutor(12) as pool:
        replies = pool.map(lambda n: search(server, q=f"site:site.test topic {n}", engines="bing news"), range(12))
        assert all(reply["results"] for reply in replies)
    assert not web.asked(engines.TAVILY)
    assert all(later.time - earlier.time > 1 for url in pages for earlier, later in pairwise(web.asked(url)))


def test_perplexica_gets_a_player_for_each_youtube_video(server, web):
    found = [Hit("Clip", "https://www.youtube.com/watch?v=abcdefghijk&t=1"), Hit("Channel", "https://youtube.com/@a")]
    web.add(DUCKDUCKGO, duckduckgo([*found, *engines.hits(1)]))
    clip, channel = search(server, engines="youtube")["results"]
    assert clip["iframe_src"] == "https://www.youtube-nocookie.com/embed/abcdefghijk"
    assert (clip["thumbnail"], "iframe_src" in channel) == ("https://i.ytimg.com/vi/abcdefghijk/hqdefault.jpg", False)


@pytest.mark.parametrize(
    ("params", "sent"),
    [
        ({"engines": "reddit"}, {"q": "x site:reddit.com"}),
        (
            {"engines": "arxiv,google scholar,pubmed"},
            {"q": "x (site:arxiv.org OR site:ncbi.nlm.nih.gov OR site:semanticscholar.org)"},
        ),
        ({"engines": "google,reddit"}, {"q": "x"}),
        ({"engines": "wolframalpha", "categories": "it,science"}, {"q": "x"}),
        ({"categories": "general,images"}, {"q": "x"}),
        ({"safesearch": 0}, {"kp": "-2"}),
        ({"safesearch": 2}, {"kp": "1"}),
        ({"time_range": "month"}, {"df": "m"}),
        ({"language": "de"}, {"kl": "de-de"}),
        ({"language": "en-GB"}, {"kl": "uk-en"}),
        ({"language": "uk"}, {"kl": "ua-uk"}),
        ({"language": "ar"}, {"kl": "xa-ar"}),
        ({"language": "zh-Hant-TW"}, {"kl": "tw-tzh"}),
        ({"language": "en-XX"}, {"kl": "wt-wt"}),
        ({"language": "tlh", "format": "", "pageno": "", "safesearch": "", "engines": ","}, {"kl": "wt-wt"}),
    ],
)
def test_parameters_reach_the_engine_in_its_own_terms(server, web, params, sent):
    web.add(DUCKDUCKGO, duckduckgo())
    search(server, **params)
    assert sent.items() <= web.requests[0].params.items()


def test_the_server_s_settings_hold(serve, web):
    web.add(DUCKDUCKGO, duckduckgo([Hit("A", "https://a.test/"), *engines.hits()]))
    server = serve(MCP_REGION="de", MCP_SAFESEARCH="strict", MCP_BLOCKED_SITES="a.test", MCP_MAX_NUM_RESULTS=2)
    assert [row["title"] for row in search(server, language="all", safesearch=0)["results"]] == ["Title 1", "Title 2"]
    assert {"kl": "de-de", "kp": "1"}.items() <= web.requests[0].params.items()


@pytest.mark.parametrize(("most", "titles"), [(10, []), (12, ["Title 11", "Title 12"])])
def test_a_later_page_repeats_nothing(serve, web, most, titles):
    web.add(DUCKDUCKGO, lambda request: duckduckgo(engines.hits(10, int(request.params.get("s", 1))), {"s": 11}))
    assert [row["title"] for row in search(serve(MCP_MAX_NUM_RESULTS=most), pageno=2)["results"]] == titles


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"q": " "}, "q is missing"),
        ({"q": "x" * 501}, "at most 500 characters"),
        ({"format": "csv"}, "format must be json"),
        ({"pageno": "0"}, "pageno must be from 1 to 100"),
        ({"pageno": "9" * 5000}, "pageno must be from 1 to 100"),
        ({"engines": "x" * 1001}, "engines must be at most 1000 characters"),
        ({"safesearch": "3"}, "safesearch must be"),
        ({"time_range": "century"}, "must be d (day)"),
    ],
)
def test_a_bad_parameter_is_named(server, web, params, words):
    assert words in search(server, status=400, **params)["error"]
    assert not web.requests


def test_a_failure_has_its_status_and_still_the_shape(serve, web):
    web.add(DUCKDUCKGO, BLOCKED)
    reply = search(serve(MCP_SEARCH_PROVIDERS="duckduckgo"), status=429)
    assert reply["unresponsive_engines"] == [["duckduckgo", reply["error"]]]
    assert "is blocking" in reply["error"]


def test_news_that_fell_back_says_so(serve, web):
    add_feed(web, NEWS, Reply("", 403))
    web.add(DUCKDUCKGO, duckduckgo())
    reply = search(serve(), categories="news")
    assert (len(reply["results"]), "web results from the last week" in reply["notes"][0]) == (10, True)


def test_with_web_search_off_the_route_says_how_to_turn_it_on(serve):
    assert "MCP_TOOLS=research,web_search" in search(serve(MCP_TOOLS="research"), status=404)["error"]


def test_our_own_searxng_client_can_use_the_route(serve, web):
    add_feed(web, IMAGES, results(image()))
    behind = serve()
    direct = behind.data("web_search", query="x", kind="images")["results"]
    assert serve(SEARXNG_URL=behind.url).data("web_search", query="x", kind="images")["results"] == direct


def test_the_reply_has_the_keys_and_types_of_a_real_instance_s(serve, web, data_folder):
    body = (data_folder / "samples/sites/searxng/search.json").read_bytes()
    web.add(SEARXNG, Reply(body))
    real, ours = json.loads(body), search(serve(SEARXNG_URL=SEARXNG))
    assert all(type(ours[key]) is type(value) for key, value in real.items())
    assert all(ours["results"][0][key] == real["results"][0][key] for key in ("url", "title", "content"))
