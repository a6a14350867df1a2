"""The text of a PDF: https://pypdfium2.readthedocs.io/"""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.page import Download, Page, site
from websearch_mcp.passages.split import Section
from websearch_mcp.text import INVISIBLE, inert, iso_day

MAX_TEXT = 10_000_000
BULLET = re.compile(r"[•◦▪‣–*-] |\d{1,3}[.)] ")


def paragraphs(text: str) -> Iterator[str]:
    """A PDF has only lines. One that fills the column goes on in the next, and one that falls short ends."""
    # pdfium marks a hyphen that only breaks a line as U+FFFE. Dot leaders in a list of contents are noise.
    text = re.sub(r"(?: ?\.){5,}", " …", INVISIBLE.sub("", text.replace("\ufffe", "")))
    lines = [line for raw in text.splitlines() if (line := raw.strip())]
    column = sorted(map(len, lines))[len(lines) * 4 // 5] if lines else 0
    gathered: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        gathered.append(line)
        if len(line) < max(column * 0.8, 30) or not following or BULLET.match(following):
            yield inert(" ".join(gathered))
            gathered = []


def read(download: Download) -> Page:
    url, body = download.url, bytes(download.body)
    found: list[str] = []
    length = 0
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            about = document.get_metadata_dict()
            for page in document:
                with closing(page):
                    text = page.get_textpage().get_text_range()
                if (length := length + len(text)) > MAX_TEXT:
                    raise Unreadable(site(url), "sent a PDF that is too large (over 10 million characters)")
                found += paragraphs(text)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable(site(url), f"sent a PDF that is {'locked with a password' if locked else 'damaged'}") from None
    if not found:
        raise Unreadable(site(url), "sent a PDF with no text, which is probably scanned")
    created = re.sub(r"^(?:D:)?(\d{4})(\d\d)(\d\d).*", r"\1-\2-\3", about.get("CreationDate", ""))
    return Page(url, about.get("Title", ""), iso_day(created), [Section("\n\n".join(found))])
