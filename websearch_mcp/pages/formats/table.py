"""How each format is recognised, limited and read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from websearch_mcp.pages.page import Download, Page, Redirect

TEXT_TYPE = re.compile(r"text/.*|application/(.*[-+])?(json|ndjson|xml|yaml|toml|javascript|csv|sh|sql|tex|markdown)")
VAGUE_TYPE = re.compile(r"|.*(octet-stream|download|unknown|binary|pdf)")
BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
HTML_TAG = re.compile(rb"<(!doctype html|html|body)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Format:
    matches: Callable[[str, bytes], bool]  # Takes the media type and the first bytes.
    megabytes: int
    module: str  # Has a function `read`, and is imported only in a worker.

    def read(self, download: Download) -> Page | Redirect:
        page: Page | Redirect = import_module(f"{__package__}.{self.module}").read(download)
        return page


def is_pdf(media: str, head: bytes) -> bool:
    return head.lstrip().startswith(b"%PDF-")


def is_html(media: str, head: bytes) -> bool:
    if TEXT_TYPE.fullmatch(media):
        return media in ("text/html", "application/xhtml+xml")
    return bool(HTML_TAG.search(head)) and not BINARY.search(head)


def is_text(media: str, head: bytes) -> bool:
    return bool(TEXT_TYPE.fullmatch(media)) or not BINARY.search(head)


FORMATS = [Format(is_pdf, 30, "pdf"), Format(is_html, 10, "html.read"), Format(is_text, 10, "plain")]


def may_be_readable(media: str) -> bool:
    """Whether a body of this media type is worth downloading."""
    return bool(TEXT_TYPE.fullmatch(media) or VAGUE_TYPE.fullmatch(media))


def choose_format(media: str, head: bytes) -> Format | None:
    return next((each for each in FORMATS if each.matches(media, head)), None)
