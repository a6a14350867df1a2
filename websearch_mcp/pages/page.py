"""What passes between the download, the worker and the tools."""

from dataclasses import dataclass
from datetime import date as Date
from urllib.parse import urlsplit

from websearch_mcp.passages.split import Section
from websearch_mcp.text import clip


def site(url: str) -> str:
    """What an error calls the place."""
    return clip(urlsplit(url).hostname or "", 80)


@dataclass(frozen=True)
class Download:
    url: str
    content_type: str
    body: bytearray


@dataclass(frozen=True)
class Redirect:
    """From a Location header or a meta refresh, and not yet checked."""

    base: str
    target: str


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    date: Date | None
    sections: list[Section]

    @property
    def content(self) -> str:
        return "\n\n".join(section.text for section in self.sections if section.main)

    def size(self) -> int:
        return 1000 + len(self.url) + sum(200 + section.text.__sizeof__() for section in self.sections)
