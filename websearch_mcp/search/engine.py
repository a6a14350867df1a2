"""A provider that reads an engine's results page.

`ddgs` has these engines too, but it rewrites their addresses (`c%23` becomes `c#`) and hides their status codes.
"""

from abc import abstractmethod
from typing import Any, NamedTuple

from websearch_mcp.errors import Inconclusive
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.search.provider import Batch, page_after
from websearch_mcp.search.query import Hit, Query, distinct, make_hit
from websearch_mcp.search.scraper import Response, ScrapedProvider, blocked, check_status, parse_html


class Layout(NamedTuple):
    """The XPaths of a results page. `title`, `link` and `snippet` start from a result."""

    result: str
    title: str
    link: str
    snippet: str
    no_results: str = "false()"
    refusal: str = "false()"


class Engine(ScrapedProvider):
    layout: Layout

    @abstractmethod
    async def request(self, query: Query, page: int) -> Response:
        """Ask for one page of results."""

    def unwrap(self, href: str) -> str | None:
        """Return the address that a result's link leads to, or None for an advert."""
        return href

    def nothing_usable(self) -> Inconclusive:
        return Inconclusive(self.label, "gave nothing usable, which may be a block")

    async def search(self, query: Query, after: Batch | None) -> Batch:
        number = page_after(after)
        response = await self.request(query, number)
        return await in_thread(self.parse, response.status, response.body, number)

    def parse(self, status: int, body: bytes, number: int = 1) -> Batch:
        check_status(self.label, status)
        page = parse_html(body)
        hits = distinct(map(self._parse_hit, page.xpath(self.layout.result)))
        if not hits and page.xpath(self.layout.refusal):
            raise blocked(self.label)
        if not hits and not page.xpath(self.layout.no_results):
            raise self.nothing_usable()
        return Batch(hits, number, has_more=bool(hits))

    def _parse_hit(self, result: Any) -> Hit | None:
        return make_hit(
            title=result.xpath(f"string({self.layout.title})"),
            url=self.unwrap(result.xpath(f"string({self.layout.link})")),
            snippet=result.xpath(f"string({self.layout.snippet})"),
        )
