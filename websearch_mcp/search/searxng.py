"""A SearXNG instance: https://docs.searxng.org/dev/search_api.html"""

import re

from pydantic import Field

from websearch_mcp.errors import Blocked, RemoteError, SettingsError
from websearch_mcp.filters import PERIOD_NAMES, REGIONS
from websearch_mcp.runtime.json_client import Api, Shape, StatusError
from websearch_mcp.search.provider import Batch, Provider, page_after, with_retry_after
from websearch_mcp.search.query import Hit, Query, distinct, make_hit, with_image
from websearch_mcp.settings import ProviderSettings, Settings, Url

LABEL = "SearXNG"
RESOLUTION = re.compile(r"(\d{1,6})\s*[x×]\s*(\d{1,6})")
SAFESEARCH = {"off": 0, "moderate": 1, "strict": 2}


class SearXNGSettings(ProviderSettings):
    searxng_url: Url = ""


class Result(Shape):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    date: str | None = Field(None, alias="publishedDate")
    source: str | None = None
    img_src: str | None = None
    thumbnail: str | None = None
    thumbnail_src: str | None = None
    resolution: object = None


class Reply(Shape):
    results: list[Result]
    unresponsive_engines: list[object] | None = None


def build_params(query: Query, page: int) -> dict[str, str | int]:
    region = REGIONS.get(query.region)
    params: dict[str, str | int] = {
        "q": query.for_engine("!:<"),
        "format": "json",
        "categories": "general" if query.kind == "web" else query.kind,
        "language": f"{region.language}-{region.country.upper()}" if region else "all",
        "pageno": page,
        "safesearch": SAFESEARCH[query.safesearch],
    }
    if query.timelimit:
        params["time_range"] = PERIOD_NAMES[query.timelimit]
    return params


def with_scheme(url: str | None) -> str | None:
    """Some of its engines give an image's address as `//host/path`."""
    return f"https:{url}" if url and url.startswith("//") else url


def parse_hit(row: Result, query: Query) -> Hit | None:
    thumbnail = with_scheme(row.thumbnail_src or row.thumbnail)
    hit = make_hit(row.title, row.url, row.content, row.date, row.source, thumbnail)
    if query.kind != "images":
        return hit
    size = RESOLUTION.search(str(row.resolution))
    width, height = (int(size[1]), int(size[2])) if size else (None, None)
    return with_image(hit, with_scheme(row.img_src), width, height)


def parse(reply: Reply, query: Query, page: int) -> Batch:
    hits = distinct(parse_hit(row, query) for row in reply.results[:100])
    if not hits and reply.unresponsive_engines:
        raise RemoteError(LABEL, "got no answer from its own engines")
    return Batch(hits, page, has_more=bool(hits))


def explain(error: StatusError) -> RemoteError:
    if error.code == 403:
        return RemoteError(LABEL, "does not serve JSON", "add json to search.formats in its settings.yml")
    if error.code == 429:
        blocked = Blocked(LABEL, "is turning us away with its limiter", "add this address to its pass_ip list")
        return with_retry_after(blocked, error.headers)
    if 300 <= error.code < 400 or error.code == 404:
        return RemoteError(LABEL, error.cause, "check that SEARXNG_URL is its exact address")
    return error


class SearXNG(Provider):
    label = LABEL
    has_news = has_images = has_videos = True

    def __init__(self, settings: Settings, api: Api) -> None:
        super().__init__(settings, api)
        if not self.is_configured(settings):
            raise SettingsError("MCP_SEARCH_PROVIDERS names searxng, which needs SEARXNG_URL.")
        self._url = settings.of(SearXNGSettings).searxng_url.removesuffix("/search") + "/search"

    @classmethod
    def is_configured(cls, settings: Settings) -> bool:
        return bool(settings.of(SearXNGSettings).searxng_url)

    async def search(self, query: Query, after: Batch | None) -> Batch:
        page = page_after(after)
        params = build_params(query, page)
        try:
            reply = await self._api.call(LABEL, self._url, Reply, params=params, timeout=self._settings.search_timeout)
        except StatusError as error:
            raise explain(error) from None
        return parse(reply, query, page)
