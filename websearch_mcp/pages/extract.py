"""From bytes to a page. This runs in a worker, and its libraries are imported only there."""

from importlib import import_module
from urllib.parse import unquote, urlsplit

from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.page import Download, Page, Redirect, site
from websearch_mcp.text import INVISIBLE, clip, one_line
from websearch_mcp.windows import Section

MAX_TITLE = 150


def load_libraries() -> None:
    for name in ("w3lib.encoding", "websearch_mcp.pages.html"):
        import_module(name)


def read_plain(url: str, text: str) -> Page:
    if "\0" in text[:1000]:
        raise Unreadable(site(url), "sent a binary file, which has no text to read")
    if not (text := INVISIBLE.sub("", text).replace("\r\n", "\n").strip("\n").rstrip()):
        raise Unreadable(site(url), "sent an empty page", "try another source")
    return Page(url, "", None, [Section(text)])


def extract(download: Download) -> Page | Redirect:
    from w3lib.encoding import html_to_unicode

    from websearch_mcp.pages.html import read_html

    url, body = download.url, bytes(download.body)
    if download.format == "pdf":
        from websearch_mcp.pages.pdf import read_pdf

        page: Page | Redirect = read_pdf(url, body)
    else:
        _, text = html_to_unicode(download.content_type, body)
        page = read_html(url, text) if download.format == "html" and "\0" not in text[:1000] else read_plain(url, text)
    if isinstance(page, Redirect):
        return page
    file_name = unquote(urlsplit(url).path.rpartition("/")[2])
    return Page(
        url, clip(one_line(page.title) or one_line(file_name) or site(url), MAX_TITLE), page.date, page.sections
    )
