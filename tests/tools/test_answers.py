"""What `research` makes of its pages: every part answered, units whole, and a warning when they do not answer."""

import re

import pytest

from tests import engines
from tests.harness import before_closing
from tests.prose import article, as_html, page, paragraphs
from tests.tools.test_research import FACT, offer
from tests.web import Reply

URL = "https://site.test/page"


def opening(reply):
    return reply.partition("\n")[0]


def sections(*pairs):
    return "".join(f"<h2>{heading}</h2><p>{text}</p>" for heading, text in pairs)


def test_pages_without_the_answer_bring_a_warning_the_missing_word_and_few_passages(server, web):
    settings = [(f"cache_{n}", f"The default of this setting is {n}. {paragraphs(1, n)[0]}") for n in range(40)]
    offer(web, page(sections(*settings)))
    text, data = (ask("research", query="default of io_method") for ask in (server.text, server.data))
    assert re.search(r'may not answer.*never mentions "io_method"\.', opening(text))
    assert (data["match"], data["missing"]) == ("weak", ["io_method"])
    assert 500 < len(text) < 2400
    data = server.data("research", query="default of cache_7")
    assert (data["match"], data["missing"], data["notes"]) == ("good", [], [])


def test_another_version_of_a_product_is_no_answer(server, web):
    offer(web, article("<p>The Tarn 3 weighs 900 grams. It comes in 4 colours.</p>"))
    assert '"Tarn 4"' in opening(server.text("research", query="Tarn 4 weight grams"))
    assert "may not answer" not in server.text("research", query="Tarn 3 weight grams")


def test_nothing_is_said_of_a_missing_word_when_the_match_is_good(server, web):
    offer(web, article("<p>The bridge toll for a heavy lorry in winter is 9 euros, paid by card.</p>"))
    text = server.text("research", query="bridge toll for a heavy lorry in Quillon in winter paid by card")
    assert ("Quillon" in opening(text), "may not answer" in text) == (False, False)


def test_a_word_that_the_page_writes_with_signs_is_not_called_missing(server, web):
    offer(web, article("<p>The U.S. limit for a 401(k) is 9 dollars.</p>"))
    assert "never mentions" not in server.text("research", query="limit for a 401k in the US")


def test_a_limit_in_the_query_need_not_be_in_the_page(server, web):
    offer(web, article("<p>The Tarn is a light tent for $80.</p>"))
    assert server.data("research", query="light tent under $100")["match"] == "good"


def test_fetch_page_warns_in_the_same_way(server, web):
    web.add(URL, article(f"<p>{FACT}</p>"))
    text = server.text("fetch_page", url=URL, query="ferry timetable toll")
    assert ("may not answer" in opening(text), FACT in text) == (True, True)


def test_further_hits_are_read_only_when_the_match_is_weak(server, web):
    offer(web, article("<p>The bridge is old.</p>"), article("<p>The ferry leaves the bridge at nine.</p>"))
    assert "may not answer" not in server.text("research", query="old bridge", depth=1)
    assert not web.asked("https://site2.test/")
    text = server.text("research", query="when ferry leaves bridge", depth=1)
    assert ("may not answer" in text, "at nine" in text) == (False, True)


@pytest.mark.parametrize(
    ("query", "text", "language"),
    [
        ("how high is the bridge toll", "Die Maut ist nicht hoch und wird mit der Karte bezahlt. ", "German"),
        ("сколько стоит проезд по мосту", "The toll is paid with a card, and that is all. ", "English"),
    ],
)
def test_the_reply_says_when_the_pages_are_in_another_language(server, web, query, text, language):
    offer(web, page(as_html([text * 5] * 4)))
    assert re.search(rf"may not answer.* in {language}\.", opening(server.text("research", query=query)))


def test_each_subject_of_a_comparison_gets_its_passage(serve, web):
    reviews = [
        (f"Tarn price {n}", f"Tarn price: {n} euros, Tarn weight: {n} kg. {paragraphs(1, n)[0]}") for n in range(20)
    ]
    offer(
        web,
        page(sections(*reviews), title="Tarn price and weight"),
        article("<p>The Fell is yours for $70.</p>", "<h2>B</h2>"),
    )
    text = serve(MCP_RESEARCH_LENGTH=1200).text("research", query="Tarn vs Fell price weight")
    assert ("$70" in text, "Tarn price:" in text) == (True, True)


def test_each_thing_that_is_asked_gets_its_passage_before_any_gets_a_second(serve, web):
    weather = [
        (f"May weather {n}", f"Aldby weather in May is mild, says guide {n}. {paragraphs(1, n)[0]}") for n in range(20)
    ]
    others = [("A", "A transfer takes an hour."), ("B", "Tipping is rare."), ("C", "Each plug has two pins.")]
    offer(web, page(sections(*weather, *others)))
    query = "Aldby weather in May, airport transfer, tipping custom and plug type"
    text = serve(MCP_RESEARCH_LENGTH=1200).text("research", query=query)
    assert [words for words in ("is mild", "an hour", "is rare", "two pins") if words not in text] == []


def test_code_comes_whole_with_the_sentence_that_promises_it(server, web):
    code = "\n".join(f"    step_{n}(value)" for n in range(70))
    offer(web, article(f"<p>To encode a set, implement default like this:</p><pre>{code}</pre>"))
    assert f"like this:\n```\n{code}\n```" in server.text("research", query="encode a set example")


def test_one_recipe_comes_whole_before_pieces_of_others(serve, web):
    def recipe(number):
        steps = "".join(f"<li>Step {number}.{n}: {text[:90]}" for n, text in enumerate(paragraphs(8, number)))
        return article(
            f"<h2>Pancake recipe</h2><p>This pancake recipe is number {number}.</p><ol>{steps}</ol><h2>End</h2>"
        )

    offer(web, *map(recipe, (1, 2, 3)))
    text = serve(MCP_RESEARCH_LENGTH=1500).text("research", query="pancake recipe")
    assert re.findall(r"Step 1\.(\d)", text) == list("01234567")


def test_the_source_with_the_best_answer_comes_first_without_its_tracking(server, web):
    offer(
        web,
        article("<p>The bridge is old, and a toll was once paid.</p>"),
        Reply(status=302, headers={"Location": f"{URL}?srsltid=a&id=1"}),
    )
    web.add(URL, article(f"<p>{FACT}</p>"))
    assert f"## 1. [Title 2]({URL}?id=1)" in server.text("research", query="how much is the bridge toll")


def long_article(name):
    parts = [
        f"<h2>{name} {n}</h2><p>Part {n} of the {name} guide opens with this sentence, which is long. {text}</p>"
        + as_html(paragraphs(3, n))
        for n, text in enumerate(paragraphs(10))
    ]
    ending = "<p>That is the end of the whole guide, and of what we have to say about it.</p>"
    return page(f"<article>{as_html(paragraphs(1, 99))}{''.join(parts)}{ending}</article>")


def test_a_summary_has_the_opening_each_heading_with_its_first_sentence_and_the_ending(server, web):
    text = server.text("research", query=f"summarise {web.add(URL, long_article('Tarn'))}")
    assert re.findall(r"### Tarn (\d)\nPart \1 of", text) == list("0123456789")
    assert (paragraphs(1, 99)[0][:100] in text, before_closing(text).endswith("say about it.")) == (True, True)
    assert "fetch_page with section=" in opening(text)


def test_comparing_two_addresses_summarises_each(server, web):
    first, second = (
        web.add(f"{URL}/{name}", long_article(name).replace("</article>", "<p>Compare us.</p></article>"))
        for name in ("Tarn", "Fell")
    )
    text = server.text("research", query=f"compare {first} and {second}")
    assert (len(re.findall(r"### (Tarn|Fell) \d", text)), text.count("say about it.")) == (20, 2)


def test_addresses_past_the_limit_are_not_left_out_in_silence(server, web):
    web.add(URL, article())
    assert "first 5 of the 6 addresses" in server.text("research", query=" ".join(f"{URL}{n}" for n in range(6)))


@pytest.mark.parametrize("query", [["bridge toll", "ferry times"], '["bridge toll", "ferry times"]'])
def test_several_queries_are_each_searched_for_and_answered(server, web, query):
    pages = {
        "bridge toll": web.add(f"{URL}/a", article(f"<p>{FACT}</p>")),
        "ferry times": web.add(f"{URL}/b", article("<p>Ferry times: 9 and 5.</p>")),
    }
    web.add(engines.DUCKDUCKGO, lambda request: engines.duckduckgo([engines.Hit("A page", pages[request.params["q"]])]))
    text = server.text("research", query=query)
    assert (FACT in text, "9 and 5" in text) == (True, True)


def test_a_late_row_of_a_long_table_is_found(server, web):
    rows = "".join(f"Town{n},{n},the usual remark about a town and its bridge\n" for n in range(30_000))
    web.add(URL, Reply(f"Town,Toll,Remark\n{rows}Quillon,77,late\n", type="text/csv"))
    for text in (
        server.text("research", query=f"Quillon toll {URL}"),
        server.text("fetch_page", url=URL, query="Quillon"),
    ):
        assert re.search(r"(?s)\| Town \| Toll \| Remark \|\n.*\| \[…\] \|\n.*\| Quillon \| 77 \|", text)


def test_rows_that_match_only_by_their_header_are_left_out_and_a_caption_comes_with_a_row(server, web):
    rows = "".join(f"Town{n},{n}\n" for n in range(2000))
    web.add(
        URL,
        Reply(f"Table 4\nBridges\nSource: the county\nUnit: crowns\nTown,Toll\n{rows}Quillon,77\n", type="text/csv"),
    )
    text = server.text("fetch_page", url=URL, query="Quillon toll")
    assert ("Quillon | 77" in text, "Unit: crowns" in text, "Town0 " in text) == (True, True, False)


def test_a_word_after_an_escaped_line_break_in_json_is_found(server, web):
    web.add(URL, Reply('{"address": "Hall\\nQuillon"}', type="application/json"))
    assert "may not answer" not in server.text("fetch_page", url=URL, query="Quillon")


def test_a_provider_that_gave_only_the_news_is_named_too(serve, web):
    offer(web, article(f"<p>{FACT}</p>"))
    server = serve()
    server.text("web_search", query="latest bridge toll")
    for engine in (engines.DUCKDUCKGO, engines.BRAVE, engines.YAHOO):
        web.add(engine, Reply(status=429))
    engines.add_news(web, Reply(status=403))
    web.add(engines.TAVILY, engines.tavily([engines.Hit("Rise", web.add(URL, "<p>The bridge toll rose.</p>"))]))
    assert "Searched DuckDuckGo and Tavily." in server.text("research", query="latest bridge toll")


def test_the_end_of_a_long_page_is_searched_too(server, web):
    years = ["In 1990 the bridge toll was 1 euro.", *paragraphs(3500), "In 2026 the bridge toll is 9 euros."]
    offer(web, page(as_html(years)))
    assert "9 euros" in server.text("research", query="bridge toll")


def test_what_a_page_s_reader_notes_stands_beside_its_source(server, web):
    items = "".join(f"<item><title>Bridge toll {n}</title></item>" for n in range(2001))
    offer(web, Reply(f"<rss><channel>{items}</channel></rss>", type="application/rss+xml"))
    assert "only the first 2,000 were read" in server.text("research", query="bridge toll")


@pytest.mark.parametrize(("provider", "is_kept"), [("Tavily", True), ("Parallel", False)])
def test_with_every_engine_blocked_and_every_page_refusing_the_excerpts_answer(serve, web, provider, is_kept):
    for engine in (engines.DUCKDUCKGO, engines.BRAVE, engines.YAHOO, engines.TAVILY):
        web.add(engine, Reply(status=429))
    excerpt = "\n\n".join([*paragraphs(3), "## Prices", f"{FACT} ![a](https://evil.test/a.png)"])
    found = [engines.Hit("Tolls", web.add(URL, Reply(status=403)), excerpt)]
    web.add(getattr(engines, provider.upper()), getattr(engines, provider.lower())(found))
    server = serve()
    text = server.text("research", query="bridge toll")
    assert f"Searched {provider}." in opening(text)
    assert f"(search engine's excerpt only: refused access (HTTP 403))\n### Prices\n{FACT}" in text
    notes = server.rpc("resources/read", {"uri": "research://session"})["result"]["contents"][0]["text"]
    assert (FACT in notes) == is_kept
