"""The engines that we reach through the public API of `ddgs`: https://pypi.org/project/ddgs/"""

import math
import traceback
from functools import partial
from typing import TYPE_CHECKING, Any

from websearch_mcp.errors import Inconclusive, RemoteError, TimedOut, Unreachable
from websearch_mcp.runtime.json_client import BAD_CERTIFICATE, Api, causes
from websearch_mcp.runtime.tasks import Lazy, in_thread
from websearch_mcp.search.provider import Batch, Provider, page_after
from websearch_mcp.search.query import Hit, Query, distinct, make_hit
from websearch_mcp.settings import Settings

if TYPE_CHECKING:
    from ddgs import DDGS

# To ddgs, the word "strict" is an error, or worse: it turns Brave's filter off.
SAFESEARCH = {"strict": "on", "moderate": "moderate", "off": "off"}


def network_error(who: str, error: Exception) -> RemoteError:
    """An error of primp, the HTTP client beneath `ddgs`, which tells its causes only in its message."""
    import primp

    if isinstance(error, primp.TimeoutError):
        return TimedOut(who, "did not answer in time")
    if "certificate" in repr(error).lower():
        return Unreachable(who, BAD_CERTIFICATE, "if a proxy signs it, name that authority in SSL_CERT_FILE")
    return Unreachable(who, "could not be reached", "check the network connection and proxy, then try again")


def parse_row(row: dict[str, Any]) -> Hit | None:
    fields = (row.get("title"), row.get("href") or row.get("url"), row.get("body"), row.get("date"), row.get("source"))
    return make_hit(*(field if isinstance(field, str) else None for field in fields))


def build_client(timeout: float) -> "DDGS":
    from ddgs import DDGS

    return DDGS(timeout=math.ceil(timeout))


class Engine(Provider):
    scraped = True

    def __init__(self, settings: Settings, api: Api) -> None:
        # A new object is a new browser identity, so they are kept; but Brave's safesearch cookie sticks to one.
        self._clients = {level: Lazy(partial(build_client, settings.search_timeout)) for level in SAFESEARCH}

    async def prepare(self, query: Query) -> None:
        await self._clients[query.safesearch].get()

    async def search(self, query: Query, after: Batch | None) -> Batch:
        client = await self._clients[query.safesearch].get()
        rows = await in_thread(self._ask, client, query, page_after(after))
        if hits := distinct(map(parse_row, rows)):
            return Batch(hits, page_after(after), has_more=True)
        raise Inconclusive(self.label, "gave nothing usable, which may be a block")

    def _ask(self, client: "DDGS", query: Query, page: int) -> list[dict[str, Any]]:
        import primp
        from ddgs.exceptions import DDGSException

        try:
            return (client.news if query.news else client.text)(
                query.literal("!"),
                backend=self.label.lower(),
                region=query.region,
                safesearch=SAFESEARCH[query.safesearch],
                timelimit=query.timelimit,
                page=page,
                max_results=None,
            )
        except DDGSException as error:
            # ddgs hands on an engine's exception as the argument of its own.
            for cause in causes(error.args[0] if isinstance(error.args[0], Exception) else error):
                if isinstance(cause, primp.PrimpError):
                    # These frames are in a cycle, and would keep the reply's socket until a garbage collection.
                    traceback.clear_frames(cause.__traceback__)
                    raise network_error(self.label, cause) from None
            return []


class Brave(Engine):
    label = "Brave"
    has_region = False


class Yahoo(Engine):
    label = "Yahoo"
    has_region = has_strict = False


class Startpage(Engine):
    label = "Startpage"
    has_region = False  # Its language stays English.


class Mojeek(Engine):
    label = "Mojeek"
    has_timelimit = False


class DuckDuckGoNews(Engine):
    label = "DuckDuckGo"
