"""What a reply says is missing, how it orders sources in time, and how it keeps records and lists whole."""

import re
import time
from datetime import date, timedelta

import pytest

from tests import engines
from tests.prose import article, page, paragraphs
from tests.tools.test_answers import URL, opening, sections
from tests.tools.test_research import FACT, dated, offer, urls

HALF = "how high is the bridge toll and when does the Quillon zoo feed its penguins"
UNANSWERED = "when does the Quillon zoo feed its penguins"


@pytest.mark.parametrize(("tool", "arguments"), [("research", {}), ("web_search", {}), ("fetch_page", {"url": URL})])
def test_the_part_with_no_answer_is_named_and_the_other_is_answered(serve, web, tool, arguments):
    offer(web, article(f"<p>{FACT}</p>"))
    web.add(URL, article(f"<p>{FACT}</p>"))
    server = serve(MCP_SEARCH_DEPTH=5, MCP_RESEARCH_PAGE_TIMEOUT=20, MCP_REQUEST_TIMEOUT=60)
    text, data = (ask(tool, query=HALF, **arguments) for ask in (server.text, server.data))
    assert f'Not found: "{UNANSWERED}".' in opening(text)
    assert (FACT in text, "may not answer" in text) == (True, False)
    assert (data["match"], data["unanswered"]) == ("good", [UNANSWERED])


def test_open_webui_is_told_of_the_part_with_no_answer(server, web):
    offer(web, article(f"<p>{FACT}</p>"))
    [row] = server.post("/open-webui/search", json={"query": HALF, "count": 1}).json()
    assert (FACT in row["snippet"], f'Not found: "{UNANSWERED}"' in row["snippet"]) == (True, True)


@pytest.mark.parametrize(
    ("asked", "other"), [("C#", "C++"), ("C++", "C#"), ("C", "C++"), ("Python 3.13", "Python 3.11")]
)
def test_things_that_differ_in_a_small_mark_are_different(server, web, asked, other):
    offer(web, article(f"<p>The default stack size of a thread in {other} is 8 MB.</p>"))
    query = "default stack size of a thread in {}".format
    assert f'may not answer the query: it never mentions "{asked}"' in server.text("research", query=query(asked))
    assert "may not answer" not in server.text("research", query=query(other))


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("how long to boil 2 eggs", "Boil 7 minutes: that is how long to boil eggs, however many you boil."),
        ("how much does a blue whale weigh", "A blue whale can weigh as much as 150 tonnes."),
        ("population of Paris, Texas", "Paris, Texas has a population of 24,000."),
        ("stack size in Python 3", "The stack size in Python 3.11 is 8 MB, as in all 3 releases before it."),
        ("release notes of Python 3.11", "These are the release notes of Python 3.11.4."),
    ],
)
def test_a_plain_question_gets_its_answer_with_no_doubt(server, web, query, answer):
    offer(web, article(f"<p>{answer}</p>"))
    data = server.data("research", query=query)
    assert (data["match"], data["unanswered"], answer in data["results"][0]["content"]) == ("good", [], True)


@pytest.mark.parametrize(
    ("query", "missing"),
    [
        ("quinoa yield of 3 cups", ["quinoa", "yield", "cups"]),
        ("how tall is quinoa", ["quinoa"]),
        ("how quinoa grows", ["quinoa", "grows"]),
        ("top 5 types of quinoa", ["quinoa"]),
    ],
)
def test_a_warning_names_no_bare_count_and_no_word_for_the_answer_s_form(server, web, query, missing):
    offer(web, article("<p>Rice needs water.</p>"))
    assert server.data("research", query=query)["missing"] == missing


def test_the_newest_of_the_sources_that_answer_is_quoted_first(server, web):
    managers = [("Ada Fell", 2600), ("Bo Crag", 1500), ("Cy Tarn", 20)]
    offer(web, *(dated(f"{name} manages Aldby Town.", date.today() - timedelta(days)) for name, days in managers))
    assert urls(server.data("research", query="who manages Aldby Town"))[0] == "https://site3.test/"


@pytest.mark.parametrize(
    ("query", "old", "days", "new"),
    [
        ("Aldby ferry fare", "The Aldby ferry fare is £2.", 300, "The Aldby ferry fare is £3."),
        ("when does Aldby market open", "Aldby market opens at 7.", 2000, "Aldby market opens at 9."),
        ("was kostet die Fähre", "Die Fähre kostet 2 Euro.", 2000, "Die Fähre kostet 3 Euro."),
        ("who is the Aldby Town manager", "Ada Fell is the Aldby Town manager.", 2600, "Cy Tarn is manager at Aldby."),
    ],
)
def test_a_newer_source_comes_before_an_old_one_that_matches_as_well_or_better(server, web, query, old, days, new):
    offer(web, dated(old, date.today() - timedelta(days)), dated(new, date.today() - timedelta(3)))
    assert urls(server.data("research", query=query)) == ["https://site2.test/", "https://site1.test/"]


def test_a_page_of_this_year_answers_a_query_that_names_the_year(server, web):
    offer(
        web, dated("The Aldby toll is £2.", date.today() - timedelta(2000)), dated("Aldby's toll is £3.", date.today())
    )
    data = server.data("research", query=f"Aldby toll {date.today().year}")
    assert (data["match"], urls(data)[0]) == ("good", "https://site2.test/")


def test_of_two_stories_of_one_day_the_later_comes_first(server, web):
    texts = {"closed": "The Aldby bridge is closed.", "open": "The Aldby bridge is no longer closed, the police said."}
    rows = [
        {"title": name, "url": web.add(f"https://site{n}.test/", dated(text, date.today())), "date": time.time() + n}
        for n, (name, text) in enumerate(texts.items(), 1)
    ]
    web.add(engines.DUCKDUCKGO, engines.EMPTY)
    engines.add_news(web, engines.results(*rows))
    assert urls(server.data("research", query="Aldby bridge closed news"))[0] == "https://site2.test/"


def test_the_records_within_a_bound_come_first_with_their_own_price_and_link(server, web):
    prices = {"Tarn": "1,299", "Fell": "2,450", "Crag": "999", "Moor": "649", "Beck": "1,850", "Dale": "780"}
    cards = "".join(
        f'<div class="card"><h3><a href="/{name}">{name} mirrorless camera</a></h3><p>{paragraphs(1, n)[0][:120]}</p>'
        f"<p>${price} or $84 a month</p></div>"
        for n, (name, price) in enumerate(prices.items())
    )
    offer(web, page(f"<main><h1>Cameras</h1><div>{cards}</div></main>"))
    text = server.text("research", query="mirrorless camera under $800")
    records = re.findall(r"\[(\w+) mirrorless camera\]\(https://site1.test/\1\)[^$]+\$([\d,]+)", text)
    assert records[:2] == [("Moor", "649"), ("Dale", "780")]
    assert set(records) <= set(prices.items())
    assert "Crag" in server.text("research", query="mirrorless camera under $100")


@pytest.mark.parametrize("query", ["the ten longest ferries", "longest ferries"])
def test_a_list_that_is_made_of_headings_comes_whole(server, web, query):
    names = "Tarn Fell Crag Moor Beck Dale Gill Holm Mere Scar".split()
    entries = [(name, f"This ferry runs for hours. {text}") for name, text in zip(names, paragraphs(10), strict=True)]
    offer(web, page(sections(*entries), title="The ten longest ferries"))
    assert re.findall(r"### (\w+)", server.text("research", query=query)) == names


def test_numbered_headings_on_another_subject_are_no_list(server, web):
    texts = [f"{paragraphs(1)[0]} Rinse a rusty chain in vinegar.", *paragraphs(5, 1)]
    entries = [(f"{number} weeks before", text) for number, text in enumerate(texts, 1)]
    offer(web, page(sections(*entries), title="Planning a tour"))
    assert re.findall(r"### (\d)", server.text("research", query="how to rinse a rusty chain")) == ["1"]


def test_the_terms_of_a_list_of_definitions_come_whole(server, web):
    names = "Tarn Fell Crag Moor Beck Dale Gill Holm".split()
    texts = [" ".join(paragraphs(3, n)) + " It is a ferry ticket." * (n < 2) for n in range(len(names))]
    terms = "".join(f"<dt>{name}</dt><dd>{text}</dd>" for name, text in zip(names, texts, strict=True))
    offer(web, page(f"<h2>Prices</h2><dl>{terms}</dl>"))
    assert re.findall("|".join(names), server.text("research", query="kinds of ferry ticket")) == names


def test_a_product_s_name_in_a_box_of_its_own_still_heads_the_sections_after_it(server, web):
    def review(name, hours):
        header = f"<div><h2>{name}</h2><div>Rated good</div></div>"
        return f"{header}<div><h3>Battery</h3><p>{paragraphs(1, hours)[0]} It lasts {hours} hours.</p></div>"

    web.add(URL, page(f"<main>{review('Tarn', 7)}{review('Fell', 9)}</main>"))
    assert re.search(r"### Fell.*\n(.*\n)?.*9 hours", server.text("fetch_page", url=URL, query="9 hours"))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("стоимость проезда по мосту", "Проезд по мостам стоит 4 евро, и эта стоимость не меняется уже много лет."),
        ("Brücken Mautgebühren Höhe", "Die Höhe der Mautgebühr für die Brücke ist mit 4 Euro nicht sehr hoch."),
        ("c'est quoi le prix des péages", "Le prix du péage est de 4 euros pour les voitures et pour les motos."),
        ("ferryの料金はいくらですか", "このferryの料金は四ユーロです。むらのいちばはまいあさひらきます。"),
    ],
)
def test_other_forms_of_a_word_match_in_another_language(server, web, query, text):
    offer(web, page(f"<p>{text}</p>"))
    data = server.data("research", query=query)
    assert (data["match"], data["results"][0]["content"]) == ("good", text)


@pytest.mark.parametrize(
    ("query", "text", "missing"),
    [
        ("j'ai quoi dans mes logs bcrypt2", "Les logs sont dans le dossier que vous avez choisi.", ["bcrypt2"]),
        ("gibt es irgendwo eine Sauna im Bad", "Das Bad ist im Sommer für alle Gäste geöffnet.", ["Sauna"]),
        ("bcrypt2でハッシュ化する方法", "パスワードはこのファイルに保存されます。", ["bcrypt2"]),
    ],
)
def test_a_warning_names_no_stop_word_and_no_whole_sentence(server, web, query, text, missing):
    offer(web, page(f"<p>{text}</p>"))
    assert server.data("research", query=query)["missing"] == missing


def test_a_list_of_english_nouns_is_not_called_another_language(server, web):
    nouns = "pasta risotto gelato salsa mango papaya tomato pesto lasagna espresso "
    offer(web, page(f"<p>{nouns * 30}</p>"))
    assert "the text is in" not in server.text("research", query="opening hours on a holiday for pasta")
