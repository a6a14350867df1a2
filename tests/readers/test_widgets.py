"""What a browser or a script would fill in, and tables that are not one <table>."""

import json

import pytest

from tests.prose import article, as_html, page, paragraphs
from tests.readers.test_writing import cases

MASKED = bytes([7, *(byte ^ 7 for byte in b"oars@2.10.0")]).hex()
FARES = [("Route", "Bike", "Car"), ("North", "", "40"), ("South", "5", "")]
TABLE = "| Route | Bike | Car |\n| --- | --- | --- |\n| North |  | 40 |\n| South | 5 |  |"


def shadow(content):
    return f'<template shadowrootmode="open">{content}</template>'


@cases(
    slots=(
        f'<x-a>{shadow("<slot name=b>none</slot> then <slot></slot> or <slot name=c>so</slot>")}one <i slot="b">two</i>'
        '<i slot="unused">never</i></x-a>',
        "two then one or so",
    ),
    own_sheet=(f"<x-a>{shadow('<style>b{display:none}</style><b>5</b><slot></slot>')}<b>9</b></x-a>", "9"),
    slot_in_a_slot=(f"<x-a>{shadow('<x-b>' + shadow('(<slot></slot>)') + '<slot></slot></x-b>')}9</x-a>", "(9)"),
    masked=(
        f'<a href="/cdn-cgi/l/email-protection#07"><span data-cfemail="{MASKED}">[email protected]</span></a>',
        "oars@2.10.0",
    ),
    masked_code=(f'<code>add <a data-cfemail="{MASKED}">[email protected]</a></code>', "`add oars@2.10.0`"),
    badly_masked=('<span data-cfemail="z">[email protected]</span>', "[email protected]"),
    counter=('<span class="count" data-target="1,250">0+</span>', "1,250+"),
    counter_with_unit=('<b data-purecounter-end="97.5">0.0<small>%</small></b>', "97.5%"),
    empty_counter=('<span class="purecounter" data-purecounter-end="232"></span>', "232"),
    padded_counter=('<span data-count="45">00</span>', "45"),
    value_of_a_choice=('<span class="score" data-value="1">0</span>', "0"),
    footnote_mark=('5.<a class="footnote-anchor" href="#footnote-1">1</a>', "5.[^1]"),
    finished_counter=('<span data-count="9">10</span>', "10"),
    true_zero=('<span data-post-id="9">0</span>', "0"),
    margin_note=('5<small class="marginnote">Once 7.</small>', "5 (Once 7.)"),
    tooltip=('<span class="tooltip">neap<span role="tooltip">A low tide</span></span>', "neap (A low tide)"),
    fixed_choice=("<select disabled><option>Red<option selected>Blue</select>", "Blue"),
    open_choice=("<select><option>Red<option selected>Blue</select>", "Red / Blue (selected)"),
    radio=('<input type="radio">Red <label><input type="radio" checked>Blue</label>', "Red [x] Blue"),
)
def test_a_sentence_reads_as_in_a_browser(read, html, markdown):
    assert f"It is {markdown} here." in read(article(f"<p>It is {html} here.</p>"))


def test_a_fixed_choice_stays_on_a_line_of_its_own(read):
    html = "<dl><dt>Hull<dd><select disabled><option>Red<option selected>Blue</select><dt>Oars<dd>2</dl>"
    assert "Hull\nBlue\n\nOars" in read(article(html))


@cases(
    pdf=('<embed src="/a.pdf" type="application/pdf">', "[Embedded content](https://site.test/a.pdf)"),
    object=('<object data="a.pdf" title="Map"></object>', "[Embedded content: Map](https://site.test/docs/a.pdf)"),
    lazy=('<iframe src="about:blank" data-src="//maps.test/1" width="50%"></iframe>', "(https://maps.test/1)"),
    many=("".join(f'<iframe src="/{n}" title="Player"></iframe>' for n in range(4)), "t: Player](https://site.test/3)"),
    chart=('<iframe src="/c" style="width:0;min-width:100%"></iframe>', "[Embedded content](https://site.test/c)"),
    inline=('<iframe srcdoc="<p>Low tide at six.</p>"></iframe>', "Low tide at six."),
)
def test_a_frame_leaves_its_address(read, html, markdown):
    assert markdown in read(article(html))


@pytest.mark.parametrize(
    "attributes",
    ["hidden", 'id="google_ads_iframe_1"', 'type="image/svg+xml"', 'width="1" height="1"', 'style="width:0;border:0"'],
)
def test_a_frame_that_shows_nothing_leaves_nothing(read, attributes):
    assert "Embedded" not in read(article(f'<iframe src="/count" {attributes}></iframe>'))


def test_a_page_that_only_embeds_a_file_gives_the_file(server, web):
    web.add("https://site.test/inner", page("<p>Low tide at six.</p>"))
    url = web.add("https://site.test/outer", page('<embed src="/inner">'))
    assert server.data("fetch_page", url=url)["content"] == "Low tide at six."


def rows(row, cell, lines=FARES):
    return "".join(row.format("".join(map(cell.format, line))) for line in lines)


def table(lines, head="<th>{}", attributes=""):
    return f"<table {attributes}>{rows('<tr>{}', head, lines[:1])}{rows('<tr>{}', '<td>{}', lines[1:])}</table>"


def columns(start, end):
    return [line[start:end] for line in FARES]


ROW, CELL = '<div class="divTableRow">{}</div>', "<div>{}</div>"
SHAPES = {
    "own_sheet": f"<style>.r{{display:table-row}}</style><div>{rows('<p class=r>{}</p>', '<b>{}</b>')}</div>",
    "class_names": f"<div>{rows('<div class=fare-row>{}</div>', '<span>{}</span>')}</div>",
    "row_groups": f"<div><div>{rows(ROW, CELL, FARES[:1])}</div><div>{rows(ROW, CELL, FARES[1:])}</div></div>",
    "headings_on_top": f"<div>{rows(ROW, '<div><h3>{}</h3></div>', FARES[:1])}{rows(ROW, CELL, FARES[1:])}</div>",
    "flat_grid": f'<div style="display:grid;grid-template-columns:2fr 1fr 1fr">{rows("{}", CELL)}</div>',
    "grid_rows": f"<div>{rows('<div class=grid-cols-3>{}</div>', CELL)}</div>",
    "names_beside": f"<div>{table(columns(0, 1))}</div>\n<div>{table(columns(1, 3))}</div>",
    "frozen_columns": table(columns(0, 2), attributes="class=frozen") + table(columns(2, 3)),
    "figures_that_scroll": table(columns(0, 2)) + f"<div class=scroller>{table(columns(2, 3))}</div>",
    "title_and_note": f"<div><h3>Fares</h3>{rows(ROW, CELL)}<p>In crowns.</p></div>",
    "logos_and_buttons": table(FARES).replace("North", '<img alt="North logo">North<button title="Help"></button>'),
    "header_above": f"<div>{table(FARES[:1])}</div><div>{table(FARES[1:], '<td>{}')}</div>",
}


@pytest.mark.parametrize("html", SHAPES.values(), ids=SHAPES)
def test_a_table_is_one_table_however_it_is_built(read, html):
    assert f"\n\n{TABLE}\n\n" in read(article(html))


@pytest.mark.parametrize(
    "html",
    [
        table(columns(0, 1)) + "<p>And fares:</p>" + table(columns(1, 3)),
        table(columns(0, 2)) + table(columns(1, 3)),
        f'<div class="grid-cols-3 md:grid-cols-9">{rows("{}", CELL)}</div>',
        "<style>.g{grid-template-columns:1fr 1fr 1fr}@media (min-width:9em){.g{grid-template-columns:1fr}}</style>"
        f'<div class="g">{rows("{}", CELL)}</div>',
        f"<div>{rows('<div class=row>{}</div>', '<div><h3>{}</h3></div>')}</div>",
    ],
)
def test_what_only_stands_near_is_not_joined(read, html):
    assert "| Route | Bike | Car" not in (content := read(article(html)))
    assert "Bike | Bike" not in content


def test_wide_spans_keep_values_under_their_headings(read):
    html = (
        "<table><tr><th colspan=70>Route<th colspan=30>Car<tr><td colspan=35>North<td colspan=35>Pier<td colspan=30>40"
    )
    assert "| Route |  | Car |\n| --- | --- | --- |\n| North | Pier | 40 |" in read(article(html + "</table>"))


SENTENCE = "Zebras filter the menu of the day, and share the credit with anyone who cares to comment on it."


@pytest.mark.parametrize(
    "html",
    [
        '<div class="signature">count(<a href="/herd">Zebras</a>, limit) -> int</div>',
        '<div class="share-price"><p>Zebras shares closed at 41.</p></div>',
        '<div class="share"><pre>share(Zebras)</pre><button>Copy</button></div>',
        '<table class="fixed"><tr><td><a href="/z">Zebras FC</a><td>4<tr><td><a href="/g">Gnus FC</a><td>9</table>',
        *(f'<p class="{name}">{SENTENCE}</p>' for name in "filter menu share credit comment fixed tooltip".split()),
    ],
)
def test_a_block_amid_an_article_is_not_dropped_for_a_word_of_its_class(read, html):
    assert "Zebras" in read(article(html))


REPLIES = ["Zebras do.", f"Gnus too. {paragraphs(6)[4]}", "Okapis never."]
THREADS = {
    "text": ["<x-reply>{}</x-reply>", "{}"],
    "paragraphs": ["<forum-comment><p>{}</p></forum-comment>", "<comment-tree>{}</comment-tree>"],
    "slots": ['<x-comment><div slot="by">ann</div><div slot="body"><p>{}</p></div></x-comment>', "<x-list>{}</x-list>"],
    "any_name": ['<talk-entry><div class="text"><p>{}</p></div></talk-entry>', "<talk-list>{}</talk-list>"],
}


@pytest.mark.parametrize("stated", ["DiscussionForumPosting", "WebPage"])
@pytest.mark.parametrize(("reply", "replies"), THREADS.values(), ids=THREADS)
def test_a_thread_keeps_replies_that_stand_in_custom_elements(read, reply, replies, stated):
    parts = [f'<div class="text"><p>{text}</p></div>' for text in paragraphs(4)]
    question = f"<forum-post><h1>A page</h1>{''.join(parts)}</forum-post>"
    head = f'<script type="application/ld+json">{json.dumps({"@type": stated})}</script>'
    content = read(page(f"<main>{question}{replies.format(''.join(map(reply.format, REPLIES)))}</main>", head))
    assert [text for text in [paragraphs(1)[0], *REPLIES] if text not in content.split("\n")] == []


def test_long_tables_beside_a_longer_text_are_content(read):
    specifications = table([("Part", "Weight"), *((f"Oar number {n}", f"{n} kg") for n in range(60))])
    body = f"<main><h1>A page</h1><div><div>{as_html(paragraphs(40))}</div><div>{specifications}</div></div></main>"
    assert "| Oar number 59 | 59 kg |" in read(page(body))


def test_a_long_question_keeps_its_short_replies(read):
    replies = "<x-comment><p>Zebras do.</p><x-comment><p>Agreed.</p></x-comment></x-comment>"
    body = f"<main><x-post><h1>A page</h1><div>{as_html(paragraphs(3))}</div></x-post><div>{replies}</div></main>"
    assert read(page(body)).endswith("Zebras do.\n\nAgreed.")
