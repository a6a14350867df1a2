"""Reads CSV with any usual separator, as a table."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from websearch_mcp.errors import Unreadable
from websearch_mcp.markdown import escape_line_starts, table
from websearch_mcp.pages.formats.plain import decode
from websearch_mcp.pages.formats.table import SEPARATORS
from websearch_mcp.pages.page import Download, Page, site
from websearch_mcp.passages import Section
from websearch_mcp.text import inert, one_line

csv.field_size_limit(10**8)  # The download's limit already bounds a cell.

SAMPLED_ROWS = 50
STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)  # Excel's first line.


def read_rows(text: str, separator: str, most: int | None = None) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice((row for row in rows if any(map(str.strip, row))), most))


def usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """Return how many rows have the most common number of cells, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def find_separator(text: str) -> str:
    """Return the separator whose rows most often have one width. A comma loses a tie, since numbers can hold one."""

    def evenness(separator: str) -> float:
        rows = read_rows(text, separator, SAMPLED_ROWS)
        return usual_width(rows)[0] / max(len(rows), 1)

    return max(reversed(SEPARATORS), key=evenness)


def find_header(rows: list[list[str]]) -> int:
    """Return the position of the first full row. Those above it hold a title or a comment."""
    filled = [sum(map(bool, row)) for row in rows]
    _, width = usual_width(rows)
    for number, count in enumerate(filled):
        if count > max(filled) / 2 or (count > 1 and len(rows[number]) == width):
            return number
    return 0


def read(download: Download) -> Page:
    text = decode(download).replace("\0", "")
    stated = STATED_SEPARATOR.match(text)
    rows = read_rows(text[stated.end() :], stated[1]) if stated else read_rows(text, find_separator(text))
    if not rows:
        raise Unreadable(site(download.url), "sent an empty page", "try another source")
    rows = [[inert(one_line(cell)) for cell in row] for row in rows]
    first = find_header(rows[:SAMPLED_ROWS])
    above = [escape_line_starts(" ".join(filter(None, row))) for row in rows[:first]]
    header = rows[first] + [""] * (max(map(len, rows)) - len(rows[first]))
    return Page(download.url, "", None, [Section("\n\n".join([*above, table(header, rows[first + 1 :])]))])
