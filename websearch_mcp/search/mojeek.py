"""Mojeek's results page: https://www.mojeek.com/"""

from websearch_mcp.filters import REGIONS
from websearch_mcp.search.engine import Engine, Layout
from websearch_mcp.search.query import Query
from websearch_mcp.search.scraper import Response

URL = "https://www.mojeek.com/search"
PAGE_SIZE = 10


class Mojeek(Engine):
    label = "Mojeek"
    has_timelimit = False
    layout = Layout(
        result="//ul[contains(@class, 'results')]/li",
        title=".//h2",
        link=".//h2/a/@href",
        snippet=".//p[@class='s']",
        refusal="//h1[.='403 - Forbidden']",  # It comes with status 200.
    )

    async def request(self, query: Query, page: int) -> Response:
        params = {"q": query.for_engine()}
        if query.safesearch == "strict":
            params["safe"] = "1"
        if page > 1:
            params["s"] = str((page - 1) * PAGE_SIZE + 1)
        region = REGIONS.get(query.region)
        cookies = {"arc": query.region[:2], "lb": region.language} if region else None
        return await self._scraper.get(URL, params, cookies=cookies)
