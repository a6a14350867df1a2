"""Reads plain text."""

from w3lib.encoding import html_to_unicode

from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.page import Download, Page, site
from websearch_mcp.passages import Section
from websearch_mcp.text import INVISIBLE


def decode(download: Download) -> str:
    _, text = html_to_unicode(download.content_type, bytes(download.body))
    if "\0" in text[:1000]:
        raise Unreadable(site(download.url), "sent a binary file, which has no text to read")
    return text


def read(download: Download) -> Page:
    text = INVISIBLE.sub("", decode(download)).replace("\r\n", "\n").strip("\n").rstrip()
    if not text:
        raise Unreadable(site(download.url), "sent an empty page", "try another source")
    return Page(download.url, "", None, [Section(text)])
