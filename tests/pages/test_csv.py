"""CSV, and the header finder that it shares with sheets."""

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
    [table] = csv_format.read(Download(URL, "text/csv", saved.getvalue().encode())).sections[0].blocks
    assert [table.header, *table.rows] == [[" ".join(cell.split()) for cell in row] for row in rows]
