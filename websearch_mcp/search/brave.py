"""Brave's results page: https://search.brave.com/"""

from websearch_mcp.search.engine import Engine, Layout
from websearch_mcp.search.query import Query
from websearch_mcp.search.scraper import Response, with_class

URL = "https://search.brave.com/search"


class Brave(Engine):
    label = "Brave"
    is_default = True
    has_region = False
    layout = Layout(
        result="//div[@data-type='web']",
        title=f".//a/div[{with_class('title')}]",
        link=f".//a[div[{with_class('title')}]]/@href",
        snippet=f".//div[{with_class('content')}]",
        no_results="//*[@id='bad-results-info-banner']",
    )

    async def request(self, query: Query, page: int) -> Response:
        params = {"q": query.for_engine(), "source": "web"}
        if query.timelimit:
            params["tf"] = f"p{query.timelimit}"
        if page > 1:
            params["offset"] = str(page - 1)
        return await self._scraper.get(URL, params, cookies={"safesearch": query.safesearch, "useLocation": "0"})
