"""Reads plain text as paragraphs, and source code and JSON as one block of code."""

import re
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from websearch_mcp.document.blocks import Block, Code, Paragraph, Section
from websearch_mcp.errors import Unreadable, UnsupportedFormat
from websearch_mcp.pages.formats.table import Sample
from websearch_mcp.pages.page import Download, Page, site
from websearch_mcp.text import visible

PROSE_TYPES = {"text/plain", "application/octet-stream", ""}
PROSE_SUFFIXES = {"", ".txt", ".text", ".rst", ".adoc"}
CODE_WITHOUT_SUFFIX = re.compile(r"/(?:[A-Z][a-z]+file|\.\w+)$")  # Dockerfile, Makefile, .gitignore
MAX_PARAGRAPHS = 50_000  # The last holds the rest of the text.


def decode(download: Download) -> str:
    _, text = html_to_unicode(download.content_type, download.body)
    if "\0" in text[:1000]:
        raise UnsupportedFormat(site(download.url), "sent a binary file, which has no text to read")
    return text


def read_text(download: Download) -> str:
    """Return a file's text, with a line feed at the end of each line and no other line break."""
    text = re.sub(r"\r\n?", "\n", decode(download))
    if not visible(text).strip():
        raise Unreadable(site(download.url), "sent an empty page", "try another source")
    return re.sub("[\v\f\x85\u2028\u2029]", " ", text).rstrip()


def split_paragraphs(text: str) -> list[Block]:
    return [Paragraph(part) for part in re.split(r"\n\s*\n", f"\n\n{text}", maxsplit=MAX_PARAGRAPHS) if part.strip()]


def read(download: Download) -> Page:
    text, sample = read_text(download), Sample.of(download.url, download.content_type, download.body)
    is_script = text.startswith("#!") or CODE_WITHOUT_SUFFIX.search(urlsplit(download.url).path)
    if sample.media in PROSE_TYPES and sample.suffix in PROSE_SUFFIXES and not is_script:
        blocks = split_paragraphs(text)
    else:
        blocks = [Code(text, sample.suffix[1:])]
    return Page(download.url, "", None, [Section(blocks)])
