"""A file on GitHub, as its raw text. GitHub's other pages read well as they are."""

import re
from dataclasses import replace
from urllib.parse import SplitResult

from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.formats.table import Sample, choose_format, refuse_unreadable
from websearch_mcp.pages.page import Download, Page
from websearch_mcp.pages.visit import Visit

SERVICE = "GitHub"
FILE = re.compile(r"/([^/]+/[^/]+)/(?:blob|raw)/([^/]+/.+)")


def match(address: SplitResult) -> str | None:
    """Return the address of the raw file."""
    found = FILE.fullmatch(address.path) if address.hostname in ("github.com", "www.github.com") else None
    return f"https://raw.githubusercontent.com/{found[1]}/{found[2]}" if found else None


def parse(url: str, download: Download) -> Page:
    sample = Sample.of(download.url, download.content_type, download.body[:2048])
    refuse_unreadable(sample)
    page = choose_format(sample).read(download)
    if not isinstance(page, Page):
        raise Unreadable(SERVICE, "sent no file")
    return replace(page, url=url)


async def read(url: str, raw_url: str, visit: Visit) -> Page:
    reply = await visit.ask(SERVICE, raw_url)
    return await visit.parse(url, parse, url, reply.as_download())
