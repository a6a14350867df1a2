"""A SearXNG instance: https://docs.searxng.org/dev/search_api.html"""

from pydantic import BaseModel, Field

from websearch_mcp.errors import Blocked, RemoteError, SettingsError
from websearch_mcp.filters import REGIONS
from websearch_mcp.runtime.json_client import Api, StatusError
from websearch_mcp.search.provider import Batch, Provider, page_after
from websearch_mcp.search.query import Query, distinct, make_hit
from websearch_mcp.settings import Settings

LABEL = "SearXNG"
TIME_RANGES = {"d": "day", "w": "week", "m": "month", "y": "year"}
SAFESEARCH = {"off": 0, "moderate": 1, "strict": 2}


class Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    date: str | None = Field(None, alias="publishedDate")
    source: str | None = None


class Reply(BaseModel):
    results: list[Result]
    unresponsive_engines: list[object] | None = None


def build_params(query: Query, page: int) -> dict[str, str | int]:
    region = REGIONS.get(query.region)
    params: dict[str, str | int] = {
        "q": query.literal("!:<"),
        "format": "json",
        "categories": "news" if query.news else "general",
        "language": f"{region.language}-{region.country.upper()}" if region else "all",
        "pageno": page,
        "safesearch": SAFESEARCH[query.safesearch],
    }
    if query.timelimit:
        params["time_range"] = TIME_RANGES[query.timelimit]
    return params


def parse(reply: Reply, page: int) -> Batch:
    hits = distinct(make_hit(row.title, row.url, row.content, row.date, row.source) for row in reply.results[:100])
    if not hits and reply.unresponsive_engines:
        raise RemoteError(LABEL, "got no answer from its own engines")
    return Batch(hits, page, has_more=bool(hits))


def explain(error: StatusError) -> RemoteError:
    if error.code == 403:
        return RemoteError(LABEL, "does not serve JSON", "add json to search.formats in its settings.yml")
    if error.code == 429:
        return Blocked(LABEL, "is turning us away with its limiter", "add this address to its pass_ip list")
    if 300 <= error.code < 400 or error.code == 404:
        return RemoteError(LABEL, error.cause, "check that SEARXNG_URL is its exact address")
    return error


class SearXNG(Provider):
    label = LABEL
    has_news = True

    def __init__(self, settings: Settings, api: Api) -> None:
        if not settings.searxng_url:
            raise SettingsError("MCP_SEARCH_PROVIDERS names searxng, which needs SEARXNG_URL.")
        self._url = settings.searxng_url.removesuffix("/search") + "/search"
        self._timeout = settings.search_timeout
        self._api = api

    async def search(self, query: Query, after: Batch | None) -> Batch:
        page = page_after(after)
        try:
            reply = await self._api.call(
                LABEL, self._url, Reply, params=build_params(query, page), timeout=self._timeout
            )
        except StatusError as error:
            raise explain(error) from None
        return parse(reply, page)
