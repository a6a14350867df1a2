"""DuckDuckGo's videos, through `ddgs`: https://pypi.org/project/ddgs/

This is the one search in which `ddgs` passes the addresses on unchanged.
"""

import math
import re
import traceback
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from websearch_mcp.errors import Inconclusive, RemoteError
from websearch_mcp.runtime.json_client import causes
from websearch_mcp.runtime.proxy import find_proxy
from websearch_mcp.runtime.tasks import Lazy, in_thread
from websearch_mcp.search.duckduckgo_feeds import COMMANDS, LABEL, MAX_QUERY
from websearch_mcp.search.engine import NOTHING_USABLE
from websearch_mcp.search.provider import Batch
from websearch_mcp.search.query import Hit, Query, distinct, make_hit
from websearch_mcp.search.scraper import network_error

if TYPE_CHECKING:
    from ddgs import DDGS

BACKEND = "duckduckgo"
SAFESEARCH = {"strict": "on", "moderate": "moderate", "off": "off"}  # To ddgs, the word "strict" is an error.
FIELDS = ("title", "content", "description", "published", "publisher")  # In the order of make_hit's arguments.


def parse_row(row: dict[str, Any]) -> Hit | None:
    values = [row.get(name) for name in FIELDS]
    return make_hit(*(value if isinstance(value, str) else None for value in values))


def build_client(timeout: float) -> "DDGS":
    from ddgs import DDGS

    return DDGS(timeout=math.ceil(timeout))


def ask(client: "DDGS", query: Query, page: int) -> list[dict[str, Any]]:
    import primp
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException

    # Given a backend that it has disabled, ddgs would send the query to all its others.
    if BACKEND not in ENGINES.get("videos", {}):
        raise RemoteError(LABEL, "has no video search in this version of ddgs", "update ddgs and websearch-mcp")
    # ddgs follows redirects, so no command may be left that could lead to another site.
    plain = replace(query, text=re.sub(f"[{re.escape(COMMANDS)}]", " ", query.text))
    try:
        return client.videos(
            plain.for_engine(COMMANDS, MAX_QUERY),
            backend=BACKEND,
            region=query.region,
            safesearch=SAFESEARCH[query.safesearch],
            timelimit=query.timelimit,
            page=page,
            max_results=None,
        )
    except DDGSException as error:
        # ddgs hands on an engine's exception as the argument of its own.
        original = error.args[0] if isinstance(error.args[0], Exception) else error
        for cause in causes(original):
            if isinstance(cause, primp.PrimpError):
                # These frames are in a cycle, and would keep the reply's socket until a garbage collection.
                traceback.clear_frames(cause.__traceback__)
                raise network_error(LABEL, cause) from None
        return []


class Videos:
    def __init__(self, timeout: float) -> None:
        self._client = Lazy(partial(build_client, timeout))  # A new object would be a new browser identity.

    async def prepare(self) -> None:
        await self._client.get()

    async def search(self, query: Query, page: int) -> Batch:
        client = await self._client.get()
        await in_thread(find_proxy, "https://duckduckgo.com/")  # It refuses a proxy that ddgs would go around.
        rows = await in_thread(ask, client, query, page)
        hits = distinct(map(parse_row, rows))
        if not hits:  # ddgs reports a block and an empty search alike.
            raise Inconclusive(LABEL, NOTHING_USABLE)
        return Batch(hits, page, has_more=True)
