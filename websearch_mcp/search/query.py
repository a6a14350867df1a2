"""What is asked of a provider, and what comes back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date as Date
from urllib.parse import unquote, urlsplit

from websearch_mcp.filters import WORLD, SafeSearch, TimeLimit
from websearch_mcp.text import INVISIBLE, clip, iso_day, one_line

__all__ = ["Hit", "Query", "distinct", "make_hit"]

MAX_HIT_URL = 2000
TRACKING = re.compile(r"(utm_\w+|gclid|fbclid|msclkid|srsltid)=")


@dataclass(frozen=True)
class Query:
    text: str
    region: str = WORLD
    safesearch: SafeSearch = "moderate"
    timelimit: TimeLimit | None = None
    news: bool = False

    @property
    def key(self) -> tuple[object, ...]:
        return self.text.casefold(), self.region, self.safesearch, self.timelimit, self.news

    def literal(self, commands: str) -> str:
        """Return the text, quoting each word whose first character an engine would take for a command."""
        pattern = rf'("[^"]*")|(?<!\S)([{re.escape(commands)}][^\s"]+)'
        return re.sub(pattern, lambda match: match[1] or f'"{match[2]}"', self.text)


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str
    date: Date | None = None
    source: str | None = None


def make_hit(
    title: str | None, url: str | None, snippet: str | None, date: str | None = None, source: str | None = None
) -> Hit | None:
    """Build a hit from an engine's raw fields. Return None if its address is not http or https."""
    url = re.sub(r"[\t\r\n]", "", INVISIBLE.sub("", url or "")).strip()  # As browsers and urlsplit read it.
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or len(url) > MAX_HIT_URL:
        return None
    return Hit(
        clip(one_line(title or "") or one_line(parts.hostname), 120),
        url,
        clip(one_line(snippet or ""), 600),
        iso_day(date),
        clip(one_line(source or ""), 40) or None,
    )


def distinct(hits: Iterable[Hit | None]) -> list[Hit]:
    """Keep the first hit for each page, however its address is spelt."""
    pages: dict[tuple[str, ...], Hit] = {}
    for hit in filter(None, hits):
        parts = urlsplit(hit.url)
        parameters = [pair for pair in parts.query.split("&") if pair and not TRACKING.match(pair)]
        pages.setdefault((parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), *parameters), hit)
    return list(pages.values())
