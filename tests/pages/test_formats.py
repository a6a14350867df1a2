"""Office files, books, feeds, CSV and plain text."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import documents
from tests.web import Reply
from websearch_mcp.pages.formats import csv as csv_format
from websearch_mcp.pages.page import Download

URL = "https://site.test/docs/page"
TABLE = "| Town | Toll |\n| --- | --- |\n| Aldby | 4,50 |\n| Köln | 5 |"
RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>Harbour news</title>
<item><title>Toll &amp; tide</title><link>https://site.test/1</link><pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>
<description>&lt;p&gt;It &lt;b&gt;rose&lt;/b&gt;.&lt;/p&gt;</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Harbour news</title><entry><title>Toll &amp; tide</title>
<link href="/1"/><updated>2024-03-05T10:00:00Z</updated><summary>It rose.</summary></entry></feed>"""


@pytest.mark.parametrize("media", ["application/octet-stream", "application/zip", "text/html"])
@pytest.mark.parametrize("kind", ["word", "excel", "powerpoint", "open_document", "epub"])
def test_a_document_is_recognised_by_its_content(read, kind, media):
    content = read(Reply(getattr(documents, kind)(), type=media))
    assert "Tides" in content
    assert documents.TEXT in content


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda: documents.word(" " * 101_000_000), "too large (over 100 MB unpacked)"),
        (lambda: documents.word()[:300], "damaged"),
        (lambda: documents.archive({"a.txt": "A"}), "which has no text to read"),
    ],
    ids=range(3),
)
def test_a_bomb_a_damaged_document_and_an_archive_are_named(server, web, body, cause):
    assert cause in server.error("fetch_page", url=web.add(URL, Reply(body(), type="application/octet-stream")))


@pytest.mark.parametrize("media", ["application/rss+xml", "text/xml", "text/html"])
@pytest.mark.parametrize("feed", [RSS, ATOM], ids=["rss", "atom"])
def test_a_feed_is_dated_items_with_links(server, web, feed, media):
    data = server.data("fetch_page", url=web.add(URL, Reply(feed, type=media)))
    assert (data["title"], data["date"]) == ("Harbour news", "2024-03-05")
    assert data["content"] == "## [Toll & tide](https://site.test/1)\n2024-03-05\nIt rose."


@pytest.mark.parametrize(
    ("inside", "heading"),
    [
        ("<guid>xyz-9</guid>", "## Ep 2"),
        ("<guid>https://site.test/2</guid>", "## [Ep 2](https://site.test/2)"),
        ('<guid>xyz-9</guid><enclosure url="/2.mp3"/>', "## [Ep 2](https://site.test/2.mp3)"),
    ],
)
def test_a_feed_s_item_without_a_link_gets_only_an_address_that_it_states(read, inside, heading):
    assert read(Reply(f"<rss><channel><item><title>Ep 2</title>{inside}</item></channel></rss>")) == heading


def test_a_spreadsheet_s_unicode_text_is_read_under_a_binary_type(read):
    assert "Köln\t5" in read(Reply("Town\tToll\nKöln\t5".encode("utf-16"), type="application/vnd.ms-excel"))


def test_an_old_feed_may_open_with_a_doctype(read):
    feed = RSS.replace("<rss", '<!DOCTYPE rss SYSTEM "https://site.test/rss-0.91.dtd"><rss')
    assert read(Reply(feed, type="text/xml")).startswith("## [Toll & tide]")


def test_a_very_long_feed_gives_its_first_items_and_says_so(server, web):
    items = "".join(f"<item><title>Story {n}</title></item>" for n in range(1, 2002))
    url = web.add(URL, Reply(f"<rss><channel>{items}<title>News</title></channel></rss>", type="text/xml"))
    first = server.data("fetch_page", url=url)
    assert first["title"] == "News"
    assert first["note"].startswith("This feed has 2,001 items, and only the first 2,000 were read.")
    assert server.data("fetch_page", url=url, start=first["length"] - 30)["content"].endswith("Story 2000")


def test_the_rest_of_a_long_item_is_found_by_a_query(server, read):
    assert "Zebras" not in read(Reply(ATOM.replace("It rose.", "It rose. " * 60 + "Zebras came."), type="text/xml"))
    assert "Zebras came." in server.text("fetch_page", url=URL, query="zebras")


@pytest.mark.parametrize("media", ["text/csv", "text/plain", "application/vnd.ms-excel"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_csv_with_any_usual_separator_is_a_table(read, separator, media):
    text = 'Town§Toll\r\nAldby§"4,50"\r\n\r\nKöln§5\r\n'.replace("§", separator)
    assert read(Reply(text.encode("utf-8-sig"), type=media)) == TABLE


def test_csv_may_have_a_title_decimal_commas_or_a_stated_separator(read):
    rows = "Town;Toll\nAldby;4,50\nKöln;5"
    assert read(Reply(f"Tolls, 2024;\n\n{rows}".encode("utf-16"), type="text/csv")) == f"Tolls, 2024\n\n{TABLE}"
    assert read(Reply(f"sep=;\n{rows}", type="text/csv")) == TABLE


@pytest.mark.parametrize("kind", ["csv", "excel"])
def test_matching_rows_keep_their_header(server, web, kind):
    rows = [("Town", "Toll"), *((f"Town{number}", str(number * 7)) for number in range(900))]
    body = documents.excel(rows) if kind == "excel" else "\n".join(map(",".join, rows))
    text = server.text("fetch_page", url=web.add(URL, Reply(body, type="text/csv")), query="Town700")
    assert "| Town | Toll |\n| --- | --- |\n" in text
    assert "| Town700 | 4900 |" in text
    assert "Town100" not in text


@given(
    st.lists(st.lists(st.text('ab1,;"\n', min_size=1).map("x{}x".format), min_size=3, max_size=3), min_size=3),
    st.sampled_from(",;\t"),
)
def test_any_cells_come_back_in_their_rows_and_columns(rows, separator):
    rows = [["A", "B", "C"], *rows]
    csv.writer(saved := io.StringIO(), delimiter=separator).writerows(rows)
    header, _, *lines = csv_format.read(Download(URL, "text/csv", saved.getvalue().encode())).content.split("\n")
    assert [line[2:-2].split(" | ") for line in [header, *lines]] == [
        [" ".join(cell.split()) for cell in row] for row in rows
    ]


@pytest.mark.parametrize(
    ("media", "text"),
    [
        ("application/json", '{\n  "a": "<b>1</b>"\n}'),
        ("text/markdown", "# A\n\n```\n<img src=a>\n```\n\n[b](https://site.test/c) and `![d](e)`"),
        ("text/plain", "  a <p> b, c\nd, e\nf, g"),
        ("application/octet-stream", "print(1)"),
    ],
)
def test_a_plain_format_is_given_as_it_is(read, media, text):
    assert read(Reply(text, type=media)) == text


def test_source_code_is_fenced_and_not_escaped(read):
    code = '# Draw it.\nhtml = "<img src=a>"\ncalls[0](1)'
    assert read(Reply(code, type="text/plain"), "https://site.test/a.py") == f"```py\n{code}\n```"
