"""Several queries in one call, and a quoted query that has no hits."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engines import DUCKDUCKGO, EMPTY, Hit, add_news, duckduckgo, results
from tests.harness import events, request
from tests.web import Reply
from websearch_mcp.tools.arguments import as_list


def echo(request):
    query = request.params["q"]
    if query in ("broken", "empty", '"rare phrase"', '"broken"'):
        return Reply("", 500) if query == "broken" else EMPTY
    return duckduckgo([Hit(f"{query} {n}", f"https://site.test/{query}/{n}") for n in range(9)])


@pytest.fixture
def engine(web):
    web.add(DUCKDUCKGO, echo)
    return web


def titles(data):
    return [hit["title"] for hit in data["results"]]


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": ["cats", "dogs"]},
        {"query": ' ["cats", "dogs"] '},
        {"query": ["['cats',\n \"dogs\",]"]},
        {"queries": ["cats", None, " ", "dogs", "cats"]},
        {"search_queries": '["cats","dogs"]'},
    ],
)
def test_each_query_of_a_list_is_searched_for_and_the_hits_take_turns(server, engine, arguments):
    assert titles(server.data("web_search", **arguments)) == ["cats 0", "dogs 0", "cats 1", "dogs 1", "cats 2"]
    assert len(engine.requests) == 2


@pytest.mark.parametrize("query", ["[1, 2, 3]", "[]", "[WinError 5]", '["a"] in python', "['a' 'b']", "[['a']]"])
def test_other_text_in_brackets_is_one_query(server, engine, query):
    server.text("web_search", query=query)
    assert [sent.params["q"] for sent in engine.requests] == [query]


@given(st.lists(st.text(max_size=9), min_size=1, max_size=4), st.sampled_from([json.dumps, repr]))
def test_any_list_of_strings_is_read_back_from_json_or_python(queries, write):
    assert as_list(write(queries)) == queries


@pytest.mark.parametrize(
    ("query", "words"),
    [(["", " "], "not be blank"), (["a", {}], "be text"), (["a", "b" * 501], "500"), (["a"] * 21, "at most 20")],
)
def test_a_list_with_no_safe_reading_is_refused(server, engine, query, words):
    assert words in server.error("web_search", query=query)


def test_three_are_searched_at_the_engine_s_pace_and_the_reply_says_that_there_were_more(serve, engine):
    data = serve(MCP_SEARCH_INTERVAL=1).data("web_search", query=list("abcd"))
    assert data["notes"] == ["Only the first 3 of the 4 queries were searched for."]
    assert [sent.params["q"] for sent in engine.requests] == list("abc")
    assert engine.requests[2].time - engine.requests[0].time > 1


def test_a_query_that_failed_or_found_nothing_is_named(server, engine):
    data = server.data("web_search", query=["broken", "cats", "empty"])
    failed, empty = data["notes"]
    assert failed.startswith('The search for "broken" failed (DuckDuckGo answered')
    assert (empty, titles(data)[0], data["provider"]) == ('There are no results for "empty".', "cats 0", "DuckDuckGo")


def test_when_every_query_fails_the_call_does(server, web):
    web.add(DUCKDUCKGO, Reply("", 500))
    assert "The search failed" in server.error("web_search", query=["a", "b"])


@pytest.mark.parametrize("tool", ["web_search", "research"])
def test_a_quoted_query_with_no_hits_is_tried_without_its_quotes(server, engine, tool):
    text = server.text(tool, query='"rare phrase"')
    assert 'exact phrase "rare phrase", so it was searched for without quotes.' in text
    assert "rare phrase 0" in text


def test_a_quoted_query_keeps_its_quotes_while_it_has_hits(server, engine):
    assert server.data("web_search", query='"cats"')["notes"] == []
    assert len(engine.requests) == 1


def test_a_second_try_that_fails_is_told(server, engine):
    assert "the search without quotes failed (DuckDuckGo" in server.text("web_search", query='"broken"')


def test_research_gives_the_text_search_its_turn_before_the_news(serve, engine):
    add_news(engine, results())
    serve(MCP_SEARCH_INTERVAL=0.5).text("research", query="latest cats")
    assert [sent.host for sent in engine.requests][:2] == ["html.duckduckgo.com", "duckduckgo.com"]


def test_a_step_says_whether_its_page_was_read(server, web):
    found = [Hit("A", web.add("https://good.test/", "<p>A river.</p>")), Hit("B", "https://bad.test/")]
    web.add("https://bad.test/", Reply("", 403))
    web.add(DUCKDUCKGO, duckduckgo(found))
    params = {"name": "research", "arguments": {"query": "river"}, "_meta": {"progressToken": 0}}
    *steps, _, _ = events(server.post("/", json=request("tools/call", params)))
    messages = {step["params"]["message"] for _, step in steps}
    assert messages == {"Searched DuckDuckGo", "Read good.test", "Could not read bad.test"}
