"""Yahoo's results page: https://search.yahoo.com/"""

import re
from urllib.parse import unquote

from websearch_mcp.search.engine import Engine, Layout
from websearch_mcp.search.query import Query
from websearch_mcp.search.scraper import Response, with_class

URL = "https://search.yahoo.com/search"
PAGE_SIZE = 7
TIME_LIMITS = ("d", "w", "m")
CLICK_COUNTER = re.compile(r"https?://r\.search\.yahoo\.com/.*?/RU=([^/]*)")
ADVERT = "https://www.bing.com/aclick?"


class Yahoo(Engine):
    label = "Yahoo"
    is_default = True
    is_flaky = True  # Its errors and empty pages are reported to pass at once.
    has_region = has_strict = False
    layout = Layout(
        result=f"//*[{with_class('algo-sr')} or {with_class('relsrch')}]",
        # Where the heading holds the link, it holds the site's name too, and only the link's label is the title.
        title=f"(.//div[{with_class('compTitle')}]//h3 | .//div[{with_class('compTitle')}]//h3//a/@aria-label)[last()]",
        link=f".//div[{with_class('compTitle')}]//a/@href",
        snippet=f".//div[{with_class('compText')}]",
        no_results=f"//div[{with_class('zrp')}]",
    )

    async def request(self, query: Query, page: int) -> Response:
        params = {"p": query.for_engine()}
        if query.timelimit in TIME_LIMITS:
            params["btf"] = str(query.timelimit)
        if page > 1:
            params["b"] = str((page - 1) * PAGE_SIZE + 1)
        return await self._scraper.get(URL, params)

    def unwrap(self, href: str) -> str | None:
        wrapped = CLICK_COUNTER.match(href)
        url = unquote(wrapped[1]) if wrapped else href
        return None if url.startswith(ADVERT) else url

    def ignores(self, query: Query) -> list[str]:
        ignored = super().ignores(query)
        return [*ignored, "time limit"] if query.timelimit not in (None, *TIME_LIMITS) else ignored
