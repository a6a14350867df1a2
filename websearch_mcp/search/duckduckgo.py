"""DuckDuckGo's page for browsers without JavaScript: https://html.duckduckgo.com/html/

The request is ours because `ddgs` drops safesearch, damages titles and addresses, and calls a block "no results".
"""

from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from websearch_mcp.errors import Blocked, RemoteError
from websearch_mcp.runtime.json_client import Api
from websearch_mcp.runtime.tasks import Lazy, in_thread
from websearch_mcp.search.ddgs_engines import DuckDuckGoNews, network_error
from websearch_mcp.search.provider import Batch, Provider, page_after
from websearch_mcp.search.query import Hit, Query, distinct, make_hit
from websearch_mcp.settings import Settings

if TYPE_CHECKING:
    import primp

URL = "https://html.duckduckgo.com/html/"
LABEL = "DuckDuckGo"
SAFESEARCH = {"strict": "1", "moderate": "-1", "off": "-2"}
MAX_PAGE_BYTES = 2_000_000
UNRECOGNISED = "sent a page that this server does not recognise"


def build_form(query: Query, after: Batch | None) -> dict[str, str]:
    filters = {"kl": query.region, "kp": SAFESEARCH[query.safesearch], "df": query.timelimit or ""}
    return filters | (dict(after.next_form) if after else {"q": query.literal("!\\"), "b": ""})


def with_class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


def unwrap(href: str) -> str | None:
    """Where a link really leads. An advert leads to DuckDuckGo's own click counter, and gives None."""
    try:
        parts = urlsplit(href)
    except ValueError:
        return None
    if parts.hostname in (None, "duckduckgo.com") and parts.path == "/l/":
        href = parse_qs(parts.query.replace("+", "%2B")).get("uddg", [""])[0]
    return None if href.startswith("https://duckduckgo.com/y.js") else href


def parse_hit(result: Any) -> Hit | None:
    return make_hit(
        title=result.xpath(f"string(.//a[{with_class('result__a')}])"),
        url=unwrap(result.xpath(f"string(.//a[{with_class('result__a')}]/@href)")),
        snippet=result.xpath(f"string(.//*[{with_class('result__snippet')}])"),
        date=result.xpath(f"string(.//*[{with_class('result__extras__url')}]/span[not(@class)])"),
    )


def parse(status: int, body: bytes, number: int = 1) -> Batch:
    from lxml import etree

    # The page echoes the query, so match elements and never words. The prefix gives an empty body a root.
    page: Any = etree.HTML(b"<html>" + body, etree.HTMLParser(encoding="utf-8"))
    results = page.xpath(f"//div[{with_class('web-result')} and not({with_class('result--ad')})]")
    if hits := distinct(map(parse_hit, results)):
        fields = page.xpath("(//form[.//input[@value='Next']])[last()]//input[@name]")
        form = tuple((field.get("name"), field.get("value", "")) for field in fields)
        return Batch(hits, number, bool(form), form)
    blocked = Blocked(LABEL, "is blocking this address for now")
    if status in (403, 418, 429) or page.xpath("//form[@id='challenge-form']"):
        raise blocked
    if page.xpath(f"//*[{with_class('result--no-result')}]"):
        return Batch([], number)
    if status == 202:
        raise blocked
    raise RemoteError(LABEL, f"{UNRECOGNISED} (HTTP {status})", "try again later, and update websearch-mcp if it lasts")


def build_client() -> "primp.AsyncClient":
    import primp

    return primp.AsyncClient(impersonate="chrome", follow_redirects=False)


class DuckDuckGo(Provider):
    label = LABEL
    scraped = has_news = True

    def __init__(self, settings: Settings, api: Api) -> None:
        self._client = Lazy(build_client)
        self._news = DuckDuckGoNews(settings, api)

    async def prepare(self, query: Query) -> None:
        await (self._news.prepare(query) if query.news else self._client.get())

    async def search(self, query: Query, after: Batch | None) -> Batch:
        if query.news:
            return await self._news.search(query, after)
        client = await self._client.get()
        import primp

        body = bytearray()
        try:
            async with await client.post(URL, data=build_form(query, after), stream=True) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_PAGE_BYTES:
                        raise RemoteError(LABEL, f"{UNRECOGNISED} (far too large)")
        except primp.PrimpError as error:
            raise network_error(LABEL, error) from None
        return await in_thread(parse, response.status_code, bytes(body), page_after(after))
