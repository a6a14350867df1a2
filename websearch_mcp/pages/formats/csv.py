"""Reads CSV with any usual separator, as a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from websearch_mcp.document.blocks import Section
from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.formats.grid import SAMPLED_ROWS, read_grid
from websearch_mcp.pages.formats.plain import decode
from websearch_mcp.pages.formats.table import SEPARATORS
from websearch_mcp.pages.page import Download, Page, site

csv.field_size_limit(10**8)  # The download's limit already bounds a cell.

STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)  # Excel's first line.


def read_rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def find_separator(text: str) -> str:
    """Return the separator whose rows most often have one width. A comma loses a tie, since numbers can hold one."""

    def evenness(separator: str) -> float:
        rows = list(islice(filter(any, read_rows(text, separator)), SAMPLED_ROWS))
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0) / max(len(rows), 1)

    return max(reversed(SEPARATORS), key=evenness)


def read(download: Download) -> Page:
    text = decode(download).replace("\0", "")
    stated = STATED_SEPARATOR.match(text)
    rows = read_rows(text[stated.end() :], stated[1]) if stated else read_rows(text, find_separator(text))
    blocks = list(read_grid([[" ".join(cell.split()) for cell in row] for row in rows]))
    if not blocks:
        raise Unreadable(site(download.url), "sent an empty page", "try another source")
    return Page(download.url, "", None, [Section(blocks)])
