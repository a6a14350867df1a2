"""Parallel's search, which needs no key: https://docs.parallel.ai/integrations/mcp/search-mcp"""

from uuid import uuid4

from websearch_mcp.runtime.json_client import Api, Shape, parse_json
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.search.hosted_mcp import call_tool
from websearch_mcp.search.provider import Batch, Provider, batch_of
from websearch_mcp.search.query import Query, excerpt_hit
from websearch_mcp.settings import Settings

URL = "https://search.parallel.ai/mcp"
LABEL = "Parallel"
MAX_KEYWORDS = 200


class Result(Shape):
    url: str
    title: str | None = None
    publish_date: str | None = None
    excerpts: list[str] | None = None


class Reply(Shape):
    results: list[Result]


def build_arguments(query: Query, session: str) -> dict[str, object]:
    keywords = query.for_engine(longest=MAX_KEYWORDS)
    return {"objective": query.for_engine(), "search_queries": [keywords], "session_id": session}


def parse(text: str, query: Query) -> Batch:
    rows = parse_json(LABEL, Reply, text).results[:100]
    hits = [excerpt_hit(query, row.title, row.url, "\n\n".join(row.excerpts or []), row.publish_date) for row in rows]
    return batch_of(LABEL, hits)


class Parallel(Provider):
    label = LABEL
    is_default = is_fallback = True
    allows_caching = False  # Its terms forbid reusing results.
    has_strict = has_region = has_timelimit = False

    def __init__(self, settings: Settings, api: Api) -> None:
        super().__init__(settings, api)
        self._session = uuid4().hex  # Its quota is counted by this, and its terms forbid evading the quota.

    async def search(self, query: Query, after: Batch | None) -> Batch:
        arguments = build_arguments(query, self._session)
        text = await call_tool(self._api, LABEL, URL, "web_search", arguments, self._settings.search_timeout)
        return await in_thread(parse, text, query)
