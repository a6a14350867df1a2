"""DuckDuckGo's page for browsers without JavaScript: https://html.duckduckgo.com/html/

The request is ours because `ddgs` drops safesearch, damages titles and addresses, and calls a block "no results".
"""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.search.duckduckgo_feeds import COMMANDS, LABEL, MAX_QUERY, SAFESEARCH, search_feed
from websearch_mcp.search.duckduckgo_videos import search_videos
from websearch_mcp.search.provider import Batch, page_after
from websearch_mcp.search.query import Hit, Query, distinct, make_hit
from websearch_mcp.search.scraper import ScrapedProvider, blocked, check_status, parse_html, unrecognised, with_class

URL = "https://html.duckduckgo.com/html/"


def build_form(query: Query, after: Batch | None) -> dict[str, str]:
    filters = {"kl": query.region, "kp": SAFESEARCH[query.safesearch], "df": query.timelimit or ""}
    if after:
        return filters | dict(after.next_form)
    return filters | {"q": query.for_engine(COMMANDS, MAX_QUERY), "b": ""}


def unwrap(href: str) -> str | None:
    """Return the address that a link leads to, or None for an advert, which leads to a click counter."""
    try:
        parts = urlsplit(href)
    except ValueError:
        return None
    if parts.hostname in (None, "duckduckgo.com") and parts.path == "/l/":
        parameters = parse_qs(parts.query.replace("+", "%2B"))  # A plus here is not a space.
        href = parameters.get("uddg", [""])[0]
    return None if href.startswith("https://duckduckgo.com/y.js") else href


def parse_hit(result: Any) -> Hit | None:
    return make_hit(
        title=result.xpath(f"string(.//a[{with_class('result__a')}])"),
        url=unwrap(result.xpath(f"string(.//a[{with_class('result__a')}]/@href)")),
        snippet=result.xpath(f"string(.//*[{with_class('result__snippet')}])"),
        date=result.xpath(f"string(.//*[{with_class('result__extras__url')}]/span[not(@class)])"),
    )


def parse(status: int, body: bytes, number: int = 1) -> Batch:
    # The page echoes the query, so match elements and never words.
    page = parse_html(body)
    results = page.xpath(f"//div[{with_class('web-result')} and not({with_class('result--ad')})]")
    hits = distinct(map(parse_hit, results))
    if hits:
        fields = page.xpath("(//form[.//input[@value='Next']])[last()]//input[@name]")
        form = tuple((field.get("name"), field.get("value", "")) for field in fields)
        return Batch(hits, number, bool(form), form)
    if page.xpath("//form[@id='challenge-form']"):
        raise blocked(LABEL)
    # SearXNG, which asks the same page, also takes a 303 for an empty result.
    if status == 303 or page.xpath(f"//*[{with_class('result--no-result')}]"):
        return Batch([], number)
    if status == 202:
        raise blocked(LABEL)
    check_status(LABEL, status)
    raise unrecognised(LABEL, f"HTTP {status}")


class DuckDuckGo(ScrapedProvider):
    label = LABEL
    is_default = has_news = has_images = has_videos = True

    async def search(self, query: Query, after: Batch | None) -> Batch:
        number = page_after(after)
        if query.kind == "videos":
            return await search_videos(self._scraper, query, number)
        if query.kind in ("news", "images"):
            return await search_feed(self._scraper, query, number)
        # primp cannot put a POST's headers in a browser's order, so only a later page, which needs one, is posted.
        response = await self._scraper.submit(URL, build_form(query, after), "POST" if after else "GET")
        return await in_thread(parse, response.status, response.body, number)

    def ignores(self, query: Query) -> list[str]:
        return [f"words past {MAX_QUERY} characters"] if len(query.literal(COMMANDS)) > MAX_QUERY else []
