"""Text that looks like furniture and changes what a page says, and pages that are only a part of their text."""

import json

import pytest

from tests.prose import as_html, page, paragraphs
from tests.readers.test_main_content import cases
from websearch_mcp.document.tree import Section, walk
from websearch_mcp.readers import Download, read
from websearch_mcp.tools.parts import whole_text

URL = "https://site.test/walks"
TEXT = as_html(paragraphs(6))
FACT = "the zebras will leave in June, and not in May."


def read_page(html, url=URL):
    return read(Download(url, "text/html; charset=utf-8", html.encode()))


def text_of(html):
    return whole_text(read_page(html), 10**7)[0]


def story(before="", after="", outside="", head="", text=TEXT):
    return page(f'<article><h1>A page</h1>{before}<div class="body">{text}</div>{after}</article>{outside}', head)


def data(item, wrapping="{}"):
    return f'<script type="application/ld+json">{wrapping.format(json.dumps(item))}</script>'


def count_notices(html):
    return sum(isinstance(node, Section) and node.kind == "notice" for node in walk(read_page(html).sections))


@cases(
    last_paragraph=story(text=f"{TEXT}<p><em>Correction: {FACT}</em></p>"),
    footer=story(after=f"<footer><p>CLARIFICATION — {FACT}</p></footer>"),
    dated=story(f"<aside><b>Update (May 3rd, 2024, 4:15 p.m. ET):</b> {FACT}</aside>"),
    above_the_title=page(f"<div><p>Updated 3 May 2024: {FACT}</p></div><div><h1>A page</h1>{TEXT}</div>"),
    named=story(outside=f'<div class="story-correction"><p>We now know that {FACT}</p></div>'),
    under_a_heading=story(after=f"<aside><h4>Corrections</h4><p>We now know that {FACT}</p></aside>"),
    under_update=story(after=f"<h3>Update</h3><p>We have since learnt that {FACT}</p>"),
    in_a_list=story(after=f"<footer><ul><li>This article was amended on 3 May 2024: {FACT}</ul></footer>"),
    earlier_version=story(outside=f"<div><i>An earlier version of this story erred; {FACT}</i></div>"),
    editors_note=story(f"<aside>Editor’s note: we have since learnt that {FACT}</aside>"),
    german=story(after=f"<footer>Korrektur: {FACT}</footer>"),
)
def test_a_page_s_own_correction_is_main_content_and_a_notice(html):
    assert FACT in text_of(html)
    assert count_notices(html) == 1


@pytest.mark.parametrize("text", ["UPDATE: Project cancelled.", "Correction: £4.1 million, not £14 million."])
def test_a_short_sentence_is_a_notice_too(text):
    assert count_notices(story(after=f"<p>{text}</p>")) == 1


@cases(
    byline=story("<p>Updated: 3 May 2024 at 10:00 by Ann Lee</p>"),
    byline_above_text=story(f"<p>Updated May 3, 2024</p><p>It is said that {FACT}</p>"),
    manual=story(after="<h2>Update</h2><p>Run the installer again, and then restart.</p>"),
    instruction=story(after="<p>Update the package: run the installer again, and then restart.</p>"),
    topic=story(after="<h2>Correction fluid</h2><p>Shake the bottle before you use it.</p>"),
    disclosure=story("<p>Editor's note: we earn money from the links below.</p>"),
    comment=story(outside=f'<div class="comments"><p>Correction: {FACT}</p></div>'),
    teaser=story(outside=f'<div><a href="/other">Update: {FACT}</a></div>'),
    live_report=story(text="".join(f"<p>Update {hour}:00: {FACT}</p>" for hour in range(10, 16))),
)
def test_other_text_is_no_notice(html):
    assert count_notices(html) == 0


PROSE = 'Many also get <a href="/a">allergic asthma</a> or <a href="/o">oral allergy syndrome</a>. '
PROSE += "Zebras should see a doctor if they wheeze at night, or after a run."
TEASERS = '<ul><li><a href="/1">Ten facts about gnus</a><li><a href="/2">Why gnus run so far</a></ul>'


@cases(
    flat=story(text=f"{TEXT}<h2>Related conditions</h2><p>{PROSE}</p><h2>Care</h2>{TEXT}"),
    named=story(text=f'{TEXT}<div id="related-conditions"><h2>Related conditions</h2><p>{PROSE}</p></div>'),
    items=story(text=f'{TEXT}<h2>Recommended doses</h2><ul><li><a href="/i">Ibuprofen</a>: Zebras take 200 mg</ul>'),
    before_teasers=story(text=f"{TEXT}<h2>Similar illnesses</h2><p>{PROSE}</p>{TEASERS}"),
)
def test_text_under_a_heading_that_may_announce_teasers_stays(html):
    assert "Zebras" in text_of(html)
    assert "gnus" not in text_of(html)


@pytest.mark.parametrize(
    "entry",
    [
        '<div class="entry"><p>{}</p>',
        "<div><h3>Day</h3><div>{}</div>",
        "<blockquote>{}",
        "<section><div><p>{}</p>",
        "<table><tr><td>{}<br>",
    ],
)
def test_entries_that_are_never_closed_all_stay(entry):
    lines = [f"Entry {number}: we stayed two nights, and the ferry was on time." for number in range(30)]
    text = text_of(page("".join(map(entry.format, lines))))
    assert [line for line in lines if line not in text] == []


@pytest.mark.parametrize(
    ("cell", "yes", "no"),
    [
        ('<td><i data-lucide="{}"></i>', "circle-check", "circle-x"),
        ('<td><svg data-testid="{}"><path/></svg>', "CheckCircleIcon", "CloseIcon"),
        ('<td><ion-icon name="{}"></ion-icon>', "checkmark-outline", "close-outline"),
        ('<td><span data-included="{}"></span>', "true", "false"),
        ('<td data-value="{}">', "yes", "no"),
    ],
)
def test_a_tick_that_is_named_in_an_attribute_is_written(cell, yes, no):
    table = f"<table><tr><th>Feature<th>Basic<th>Plus<tr><td>Audit log{cell.format(no)}{cell.format(yes)}</table>"
    assert "| Audit log | ✗ | ✓ |" in text_of(page(table))


def test_an_icon_s_size_is_no_cross():
    table = '<table><tr><th>Feature<th>Basic<tr><td>Audit log<td><i class="fa-minus fa-2x"></i></table>'
    assert "| Audit log | – |" in text_of(page(table))


@pytest.mark.parametrize(
    "card",
    [
        '<h2>Soup {0}</h2><p>Warm and quick.</p><a href="/soup/{0}">Get the Recipe</a>',
        '<div>Soup {0}</div><p>Warm and quick.</p><a href="/soup/{0}">View recipe</a>',
        '<a href="/soup/{0}"><img src="a.jpg"></a><h3>Soup {0}</h3><p>30 minutes</p>',
        '<h3>Soup {0}</h3><p>30 minutes</p><a class="cover" href="/soup/{0}"></a>',
    ],
)
def test_a_card_s_name_gets_the_card_s_link(card):
    text = text_of(story(text=TEXT + "".join(f'<div class="card">{card.format(n)}</div>' for n in range(4))))
    assert [n for n in range(4) if f"[Soup {n}](https://site.test/soup/{n})" not in text] == []


def test_a_long_drop_down_list_with_a_label_is_not_running_text():
    options = "".join(f"<option>Forum number {n}" for n in range(200))
    assert "Forum number" not in text_of(story(outside=f"<form>Jump to: <select>{options}</select></form>"))


@cases(
    request=story(after="<div><h2>Sign in to read the full story</h2><button>Go</button></div>"),
    outside=story(outside="<aside>To continue reading, please subscribe.</aside>"),
    members=story(after="<div>This post is for paying subscribers only</div>"),
    french=story(after="<p>La suite est réservée aux abonnés.</p>"),
    named=story(after='<div class="paywall"><a href="/offer">See our offers</a></div>'),
    declared=story(head=data({"@type": "NewsArticle", "isAccessibleForFree": "False"})),
)
def test_a_teaser_is_said_to_be_only_the_start(html):
    assert "only the start" in read_page(html).note


@cases(
    whole=story(head=data({"@type": "NewsArticle", "isAccessibleForFree": False}), text=TEXT * 4),
    text_goes_on=story(text=f"{TEXT}<p>Subscribe to keep reading.</p>{TEXT}"),
    newsletter=story(after="<p>Subscribe to our newsletter.</p>"),
    overlay=story(outside='<div class="subscribe-modal"><p>Subscribe now to keep reading.</p></div>'),
)
def test_a_whole_article_is_not_called_a_teaser(html):
    assert read_page(html).note == ""


@pytest.mark.parametrize(
    ("url", "pager", "following"),
    [
        (URL, '<link rel="next" href="?page=2">', "/walks?page=2"),
        (URL, 'Pages: 1 <a href="/walks/2/">2</a> <a href="/walks/3/">3</a>', "/walks/2/"),
        (f"{URL}/page/2", '<a href="/walks/page/1">1</a> 2 <a href="/walks/page/3">3</a>', "/walks/page/3"),
        (URL, '1 <a href="/w?start=20">2</a> <a href="/w?start=20">Next »</a>', "/w?start=20"),
        (URL, 'Page 1 of 3 <a href="/more-walks">Next</a>', "/more-walks"),
        (f"{URL}?page=3", '<a href="?page=1">1</a> <a href="?page=2">2</a> 3', None),
        (URL, '<a href="/another-post">1</a> | <a href="/another-post">Next</a>', None),
        (URL, '<a rel="next" href="/another-post">Next post</a>', None),
        (URL, '<link rel="next" href="/chapter-2.html"><a href="/chapter-2.html">Next</a>', None),
        (URL, '<a href="/walks/comment-page-2">2</a> <a href="/walks/comment-page-2">Next</a>', None),
        (URL, '<link rel="next" href="https://other.test/?page=2">', None),
    ],
)
def test_one_page_of_several_names_the_next(url, pager, following):
    note = read_page(story(after=f"<nav>{pager}</nav>"), url).note
    assert note == (f"More is on the next page: https://site.test{following}" if following else "")


RECIPE = {"@type": "Recipe", "recipeIngredient": ["350 g potatoes, {peeled, }"]}


@cases(
    cdata=data(RECIPE, "/*<![CDATA[*/{}/*]]>*/"),
    comment=data(RECIPE, "<!-- {} -->"),
    semicolon=data(RECIPE, "{};"),
    second_of_two=data(RECIPE, '{{"@type": "WebSite"}},\n{}'),
    last_comma=data(RECIPE).replace("]}", ",],}"),
)
def test_json_ld_is_read_whatever_stands_around_it(html):
    assert "350 g potatoes, {peeled, }" in text_of(story(head=html))


def offer(price, **more):
    return {"price": price, "priceCurrency": "GBP"} | more


SIZES = {"Single": 65, "King": 125}


@pytest.mark.parametrize(
    "product",
    [
        {"hasVariant": [{"name": "Cover", "size": size, "offers": offer(price)} for size, price in SIZES.items()]},
        {"offers": [offer(price, name=size) for size, price in SIZES.items()]},
        {"offers": {"offers": [offer(price, itemOffered={"name": size}) for size, price in SIZES.items()]}},
    ],
)
def test_each_variant_has_its_price_although_the_page_shows_the_first(product):
    assert "King, 125 GBP" in text_of(page("<h1>Cover</h1><p>Linen, £65.</p>", data({"@type": "Product"} | product)))


@pytest.mark.parametrize(
    "left_open", ['<iframe src="/count" />', "<DIV><P>Turn on scripts", "<table><tr><td><textarea>"]
)
def test_an_element_left_open_in_a_noscript_ends_with_it(left_open):
    text = text_of(page(f"{TEXT}<noscript>{left_open}</noscript><p>So {FACT}</p>"))
    assert (FACT in text, "Turn on" in text) == (True, False)


def test_a_variant_s_traits_are_added_only_if_its_name_lacks_them():
    variant = {"name": "Shoe - Sea Blue/White", "color": "Sea Blue/White", "size": "S", "offers": offer(80)}
    text = text_of(page("<h1>Shoe</h1><p>Light.</p>", data({"@type": "Product", "hasVariant": [variant]})))
    assert "Price: Shoe - Sea Blue/White, S, 80 GBP" in text
