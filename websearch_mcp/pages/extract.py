"""From bytes to a page. This runs in a worker, and its libraries are imported only there."""

from importlib import import_module
from urllib.parse import unquote, urlsplit

from websearch_mcp.pages.formats.table import Format
from websearch_mcp.pages.page import Download, Page, Redirect, site
from websearch_mcp.text import clip, one_line

MAX_TITLE = 150


def load_libraries() -> None:
    import_module("websearch_mcp.pages.formats.html.read")


def extract(form: Format, download: Download) -> Page | Redirect:
    url, page = download.url, form.read(download)
    if isinstance(page, Redirect):
        return page
    file_name = unquote(urlsplit(url).path.rpartition("/")[2])
    return Page(
        url, clip(one_line(page.title) or one_line(file_name) or site(url), MAX_TITLE), page.date, page.sections
    )
