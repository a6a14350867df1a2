"""Reads RSS and Atom, as dated items with links: https://feedparser.readthedocs.io/"""

import io
import re
from contextlib import suppress
from datetime import date
from html import escape
from typing import Any
from urllib.parse import urljoin

import feedparser
from selectolax.lexbor import LexborHTMLParser

from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.formats.html.writer import write_fragment
from websearch_mcp.pages.page import Download, Page, dated, site
from websearch_mcp.passages import Section
from websearch_mcp.text import clip, inert, link, one_line, without_links

LONGEST_SUMMARY = 400
MAX_ITEMS = 2000
WEB = ("http://", "https://")
ITEM_END = re.compile(rb"</(?:item|entry)\s*>")


def as_html(detail: Any) -> str:
    value = str(detail.get("value", "")) if detail else ""
    return escape(value) if detail and detail.get("type") == "text/plain" else value


def as_line(detail: Any) -> str:
    return one_line(LexborHTMLParser(as_html(detail)).text())


def day_of(item: Any) -> date | None:
    parts = next((item[name] for name in ("published_parsed", "updated_parsed") if item.get(name)), None)
    return date(*parts[:3]) if parts else None


def find_address(url: str, item: Any, relation: str) -> str:
    """Return an item's web link of this kind, or ""."""
    for each in item.get("links", []):
        with suppress(ValueError):
            address = urljoin(url, each["href"]) if each.get("rel") == relation and each.get("href") else ""
            if address.startswith(WEB):
                return address
    return ""


def write_item(url: str, item: Any) -> list[Section]:
    """Write an item with its summary. A longer text follows as a section that only a query finds."""
    title = clip(as_line(item.get("title_detail")), 200) or "Untitled"
    permalink = item["link"] if item.get("link", "").startswith(WEB) else ""  # An RSS item's guid may be its link.
    address = find_address(url, item, "alternate") or permalink or find_address(url, item, "enclosure")
    heading = f"## {link(title, address) if address else inert(title)}"
    about = inert(", ".join(filter(None, [str(day_of(item) or ""), one_line(item.get("author", ""))])))
    details = [item.get("summary_detail"), *item.get("content", [])]
    texts = [text for detail in details if (text := write_fragment(url, as_html(detail)))]
    line = one_line(without_links(texts[0])) if texts else ""
    summary = inert(clip(line, LONGEST_SUMMARY)).lstrip("#`~| ")
    shown = Section("\n".join(filter(None, [heading, about, summary])))
    has_more = len(texts) > 1 or len(line) > LONGEST_SUMMARY
    return [shown, Section(texts[-1], False, (f"## {inert(title)}",))] if has_more else [shown]


def first_items(body: bytes) -> tuple[bytes, str]:
    """Return the feed without the items past the limit, and a note if it had any."""
    ends = [match.end() for match in ITEM_END.finditer(body)]
    if len(ends) <= MAX_ITEMS:
        return body, ""
    note = f"This feed has {len(ends):,} items, and only the first {MAX_ITEMS:,} were read."
    return body[: ends[MAX_ITEMS - 1]] + body[ends[-1] :], note


def read(download: Download) -> Page:
    body, note = first_items(download.body)
    headers = {"content-type": download.content_type}
    # Given a string or bytes, feedparser would take it for an address or a file name.
    feed = feedparser.parse(
        io.BytesIO(body), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    if not feed.entries:
        raise Unreadable(site(download.url), "sent a feed with no items", "try another source")
    sections = [section for item in feed.entries for section in write_item(download.url, item)]
    newest = max(filter(None, map(day_of, feed.entries)), default=None)
    return Page(download.url, as_line(feed.feed.get("title_detail")), dated(None, newest), sections, note)
