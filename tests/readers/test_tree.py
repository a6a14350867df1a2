"""Cards, posts, terms and tabs are nodes of an HTML page's tree."""

import re

import pytest

from tests.prose import as_html, paragraphs
from websearch_mcp.document.pieces import pieces
from websearch_mcp.readers import Download, read
from websearch_mcp.tools.parts import whole_text


def labels_of(html, text):
    """List the kind and the label of each section around the piece that has a text."""
    source = f"<title>Shop</title><main><h1>Shop</h1>{html}</main><footer>Imprint</footer>"
    page = read(Download("https://site.test/", "text/html", source.encode()))
    [piece] = [each for each in pieces(page.sections) if text in each.text]
    return [(section.kind, section.label) for section in piece.path if section.label]


def repeated(template):
    return "".join(template.format(n=n, text=as_html(paragraphs(2, n))) for n in range(1, 5))


def test_a_price_before_a_name_belongs_to_that_name():
    for card in ("<div class=card><div>${n}</div><h3>Kettle {n}</h3><p>Steel.</p></div>",
                 "<div class=card><div>${n}</div><div><a href=/{n}>Kettle {n}</a></div><p>Steel.</p></div>",
                 "<a href=/{n}><div>${n}</div><h3>Kettle {n}</h3><p>Steel.</p></a>",
                 "<div><div>${n}</div><div><h3>Kettle {n}</h3></div><p>Steel.</p></div>",
                 "<li><div>${n}</div><h3>Kettle {n}</h3></li>"):  # fmt: skip
        assert labels_of(f"<ul>{repeated(card)}</ul>", "$2") == [("record", "Kettle 2")]


@pytest.mark.parametrize(
    "card",
    [
        "<a href=/{n}>Kettle {n}</a><p>It is of steel.</p><p>${n}</p>",
        "<div class=title>Kettle {n}</div><div class=text>It is of steel.</div><div class=price>${n}</div>",
        "<p><b>Kettle {n}</b></p><p>It is of steel.</p><p>${n} with tax</p><hr>",
        "<div>${n}</div><h3>Kettle {n}</h3><p>It is of steel.</p>",
        "<p>${n}</p><p><a href=/{n}>Kettle {n}</a></p>",
    ],
)
def test_a_card_needs_no_element_around_it(card):
    html = f"<h2>Kettles</h2><p>We sell these.</p>{repeated(card)}<h2>Delivery</h2><p>It takes a day.</p>"
    for number in range(1, 5):
        assert labels_of(html, f"${number}") == [("section", "Kettles"), ("record", f"Kettle {number}")]
    assert labels_of(html, "It takes") == [("section", "Delivery")]


def test_a_price_below_a_heading_is_not_given_to_the_next():
    html = repeated("<h3>Kettle {n}</h3><p>${n}</p>") + "<h3>Delivery</h3><p>It takes a day.</p>"
    assert labels_of(html, "$2") == [("section", "Kettle 2")]


def test_a_caption_that_recurs_opens_no_card():
    html = repeated(
        "<h2>Part {n}</h2><p class=credit>Photo {n}</p><pre class=sample>run {n}</pre><p>It ran {n} times.</p>"
    )
    assert labels_of(html, "It ran 2") == [("section", "Part 2")]


def test_a_post_needs_no_element_around_it():
    post = "<div class=author>user{n}</div><div class=post>{text}<p>Mine is {n}.</p></div>"
    assert labels_of(repeated(post), "Mine is 3") == [("record", "user3")]


def test_a_row_of_cards_is_not_one_card():
    row = (
        "<div class=row><div class=c><p>Tea {n}</p><p>${n}</p></div><div class=c><p>Jam {n}</p><p>€{n}</p></div></div>"
    )
    assert labels_of(repeated(row), "€2") == [("record", "Jam 2")]


def test_a_post_is_labelled_with_its_author():
    post = "<div class=post><div class=author>user{n}</div><div class=body>{text}<p>Mine is {n}.</p></div></div>"
    assert labels_of(repeated(post), "Mine is 3") == [("record", "user3")]


def test_posts_in_nested_lists_keep_their_depth():
    post = "<li><div class=post><div class=author>user{n}</div><div class=body>{text}</div></div><ul>"
    page = read(Download("https://site.test/", "text/html", f"<ul>{repeated(post)}".encode()))
    assert re.findall(" *- user.", whole_text(page, 5000)[0]) == ["  " * n + f"- user{n + 1}" for n in range(4)]
    assert labels_of(f"<ul>{repeated(post)}", paragraphs(2, 3)[1][:40]) == [("record", "user3")]


def test_a_quotation_is_never_made_a_label():
    html = repeated("<div class=post><blockquote><p>Go {n}</p><p>By me</p></blockquote></div>")
    assert labels_of(html, "Go 2") == []


def test_a_definition_is_labelled_with_its_term():
    terms = repeated("<dt>open({n})</dt><dd>{text}<p>Gate {n}.</p></dd>")
    assert labels_of(f"<h2>Gates</h2><dl>{terms}</dl>", "Gate 2") == [("section", "Gates"), ("term", "open(2)")]


def test_a_panel_is_labelled_with_its_tab_and_the_text_after_it_is_not():
    tabs = repeated("<button role=tab aria-controls=p{n}>Plan {n}</button>")
    html = f"<div>{tabs}</div>{repeated('<div role=tabpanel id=p{n}>{text}<p>Up to {n}.</p></div>')}<p>For all.</p>"
    assert (labels_of(html, "Up to 2"), labels_of(html, "For all")) == ([("tab", "Plan 2:")], [])


def test_a_heading_ends_with_its_box_and_never_covers_the_footer():
    html = (
        f"<h2>Fares</h2><div><h3>Note</h3>{as_html(paragraphs(1))}</div><p>Cars pay more.</p>{as_html(paragraphs(2))}"
    )
    assert (labels_of(html, "Cars"), labels_of(html, "Imprint")) == ([("section", "Fares")], [])
