"""What `research` gives for an address with no question."""

import pytest

from tests.prose import as_html, page, paragraphs

FILLER = as_html(paragraphs(12))


@pytest.fixture
def summary(server, web):
    return lambda html: server.text("research", query=web.add("https://site.test/", page(html)))


def test_a_short_opening_sentence_is_kept(summary):
    assert "\nThe Avel kettle holds 2 litres." in summary(f"<p>The Avel kettle holds 2 litres.</p>{FILLER * 3}")


SECTIONS = "".join(f"<h2>Part {n}</h2>{FILLER}" for n in range(6))


def test_a_byline_does_not_take_the_place_of_the_opening(summary):
    byline = "<p>This post has links from which we may earn money, at no cost to you.</p>"
    assert "The kettle leaks." in summary(f"{byline}<p>The kettle leaks.</p>{SECTIONS}")


@pytest.mark.parametrize(
    ("html", "point"),
    [
        ("<p>Very loud.</p>", "Very loud."),
        (
            "<p>Here is what it costs.</p><table><tr><th>Size<th>Price<tr><td>Small<td>£39<tr><td>Large<td>£59</table>",
            "£39",
        ),
    ],
)
def test_a_section_s_short_first_sentence_is_kept_with_what_follows(summary, html, point):
    assert point in summary(f"{SECTIONS}<h2>Verdict</h2>{html}{FILLER}{SECTIONS}")


@pytest.mark.parametrize(
    "led_to",
    [
        "<ul><li>Oars<li>Rope<li>Tar</ul>",
        "<pre>Oars = 2</pre>",
        "<p>Oars</p>",
        "<blockquote>Oars come first.</blockquote>",
        "<table><tr><th>Part<th>Count<tr><td>Oars<td>2<tr><td>Rope<td>1</table>",
    ],
    ids=["list", "code", "line", "quotation", "table"],
)
@pytest.mark.parametrize("opening", ["", "Pack with care. "])
def test_a_lead_in_comes_with_what_it_leads_to(summary, opening, led_to):
    lead = "Before you set out on the river for a whole day, take all of these:"
    text = summary(f"{FILLER}<h2>Kit</h2><p>{opening}{lead}</p>{led_to}{FILLER}<h2>Route</h2>{FILLER}")
    assert "Oars" in text.partition(lead)[2]


def test_a_long_table_is_summarised_by_its_first_rows(summary):
    text = summary("<table><tr><th>Town<th>Toll" + "".join(f"<tr><td>Town{n}<td>{n}" for n in range(900)) + "</table>")
    assert "| Town | Toll |\n| --- | --- |\n| Town0 | 0 |" in text
    assert "| Town50 | 50 |" in text
    assert "| […] |" in text
