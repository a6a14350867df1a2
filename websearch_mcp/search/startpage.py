"""Startpage's results page: https://www.startpage.com/

Since August 2026 it is reported to ask for a proof of work first, which this server does not give.
"""

from websearch_mcp.errors import Inconclusive
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.search.engine import Engine, Layout
from websearch_mcp.search.query import Query
from websearch_mcp.search.scraper import Response, parse_html, with_class

HOME = "https://www.startpage.com/"
URL = "https://www.startpage.com/sp/search"
SAFESEARCH = {"strict": "heavy", "moderate": "moderate", "off": "none"}
FIXED_FIELDS = {"cat": "web", "t": "device", "segment": "organic", "language": "english", "lui": "english"}
ADVERTS = ("https://www.google.com/aclk", "https://www.googleadservices.com/")


def parse_token(home: bytes) -> str:
    return str(parse_html(home).xpath("string(//form[@id='search']//input[@name='sc']/@value)"))


class Startpage(Engine):
    label = "Startpage"
    has_region = False
    layout = Layout(result=f"//div[{with_class('result')}][a]", title=".//h2", link="a/@href", snippet=".//p")

    async def request(self, query: Query, page: int) -> Response:
        home = await self._scraper.get(HOME)
        token = await in_thread(parse_token, home.body)
        form = FIXED_FIELDS | {"query": query.for_engine(), "sc": token, "qadf": SAFESEARCH[query.safesearch]}
        if query.timelimit:
            form["with_date"] = query.timelimit
        if page > 1:
            form["page"] = str(page)
        return await self._scraper.submit(URL, form)

    def unwrap(self, href: str) -> str | None:
        return None if href.startswith(ADVERTS) else href

    def nothing_usable(self) -> Inconclusive:
        cause = "gave nothing usable, and probably wants a proof of work that this server cannot give"
        return Inconclusive(self.label, cause, "if it lasts, take startpage out of MCP_SEARCH_PROVIDERS")
