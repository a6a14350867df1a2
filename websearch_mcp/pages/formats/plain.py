"""Reads Markdown, plain text, and source code."""

from w3lib.encoding import html_to_unicode

from websearch_mcp.errors import Unreadable, UnsupportedFormat
from websearch_mcp.markdown import fenced, without_images
from websearch_mcp.pages.formats.table import Sample
from websearch_mcp.pages.page import Download, Page, site
from websearch_mcp.passages import Section
from websearch_mcp.text import INVISIBLE

PROSE_TYPES = {"text/plain", "text/markdown", "text/x-markdown", "application/octet-stream", ""}
PROSE_SUFFIXES = {"", ".txt", ".text", ".md", ".markdown", ".mdx", ".rst", ".adoc"}


def decode(download: Download) -> str:
    _, text = html_to_unicode(download.content_type, download.body)
    if "\0" in text[:1000]:
        raise UnsupportedFormat(site(download.url), "sent a binary file, which has no text to read")
    return text


def read(download: Download) -> Page:
    text = INVISIBLE.sub("", decode(download)).replace("\r\n", "\n").strip("\n").rstrip()
    if not text:
        raise Unreadable(site(download.url), "sent an empty page", "try another source")
    sample = Sample.of(download.url, download.content_type, b"")
    escaped = without_images(text)
    is_prose = sample.media.endswith("markdown") or (sample.media in PROSE_TYPES and sample.suffix in PROSE_SUFFIXES)
    looks_like_code = not sample.media.endswith("json") and ("\n#" in f"\n{text}" or "\n " in text)
    if is_prose or (escaped == text and not looks_like_code):
        return Page(download.url, "", None, [Section(escaped)])
    # Escaping would change code, and its comments would be read as headings, so code is fenced instead.
    language = sample.suffix[1:] if sample.suffix[1:].isalnum() else ""
    return Page(download.url, "", None, [Section(fenced(text, language))])
