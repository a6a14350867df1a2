"""DuckDuckGo's videos. `ddgs` writes the request and reads the reply: https://github.com/deedy5/ddgs

It does not send the request, because its client follows any redirect and hides a block.
"""

from typing import TYPE_CHECKING

from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.search.duckduckgo_feeds import LABEL, NOT_THE_JSON, checked_body, get_token
from websearch_mcp.search.provider import Batch, batch_of
from websearch_mcp.search.query import Query, make_hit
from websearch_mcp.search.scraper import Scraper, unrecognised

if TYPE_CHECKING:
    from ddgs.engines.duckduckgo_videos import DuckduckgoVideos

SAFESEARCH = {"strict": "on", "moderate": "moderate", "off": "off"}


def offline_engine(token: str) -> "DuckduckgoVideos":
    from ddgs.engines.duckduckgo_videos import DuckduckgoVideos

    class Offline(DuckduckgoVideos):
        def __init__(self) -> None:
            """Build no HTTP client."""

        def _get_vqd(self, query: str) -> str:
            return token

    return Offline()


def parse(engine: "DuckduckgoVideos", body: bytes, page: int) -> Batch:
    try:
        rows = engine.extract_results(body.decode())
        hits = [make_hit(row.title, row.content, row.description, row.published, row.publisher) for row in rows]
    except (ValueError, TypeError, AttributeError, RecursionError):  # ddgs does not check the JSON's shape.
        raise unrecognised(LABEL, NOT_THE_JSON) from None
    if not hits and b'"results"' not in body:
        raise unrecognised(LABEL, NOT_THE_JSON)
    return batch_of(LABEL, hits, page, has_more=bool(hits))


async def search_videos(scraper: Scraper, query: Query, page: int) -> Batch:
    text, token = await get_token(scraper, query)
    engine = await in_thread(offline_engine, token)
    params = engine.build_payload(text, query.region, SAFESEARCH[query.safesearch], query.timelimit, page)
    response = await scraper.fetch(engine.search_url, params)
    return await in_thread(parse, engine, checked_body(response), page)
