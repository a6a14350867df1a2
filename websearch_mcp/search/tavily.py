"""Tavily's search API: https://docs.tavily.com/documentation/api-reference/endpoint/search"""

from email.utils import parsedate

from pydantic import BaseModel

from websearch_mcp.errors import Blocked, RemoteError, SettingsError
from websearch_mcp.filters import REGIONS
from websearch_mcp.runtime.json_client import Api, StatusError
from websearch_mcp.search.provider import Batch, Provider, with_retry_after
from websearch_mcp.search.query import Query, distinct, make_hit
from websearch_mcp.settings import Settings

URL = "https://api.tavily.com/search"
LABEL = "Tavily"
MAX_QUERY = 400
MAX_RESULTS = 20


class Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published_date: str | None = None

    @property
    def date(self) -> str | None:
        """News is dated in the style of e-mail."""
        parts = parsedate(self.published_date)
        return "{:04}-{:02}-{:02}".format(*parts) if parts else self.published_date


class Reply(BaseModel):
    results: list[Result]


def build_body(query: Query, count: int) -> dict[str, object]:
    body: dict[str, object] = {
        "query": query.text[:MAX_QUERY],
        "max_results": min(count, MAX_RESULTS),
        "topic": "news" if query.kind == "news" else "general",
    }
    if query.timelimit:
        body["time_range"] = query.timelimit
    if query.sites.include:
        body["include_domains"] = query.sites.include
    if query.sites.exclude:
        body["exclude_domains"] = query.sites.exclude
    if query.region in REGIONS and query.kind == "web":
        body["country"] = REGIONS[query.region].name
    if query.safesearch == "strict":  # Only enterprise plans accept the field at all.
        body["safe_search"] = True
    return body


def explain(error: StatusError) -> RemoteError:
    if error.code == 401:
        return RemoteError(LABEL, "did not accept the key", "check TAVILY_API_KEY")
    if error.code in (432, 433):
        return RemoteError(LABEL, "says that the plan's limit is used up", "raise the limit or wait for it to reset")
    if error.code == 429:
        return with_retry_after(Blocked(LABEL, "is limiting our requests"), error.headers)
    detail = error.detail("detail", "error") or error.detail("error")
    # Its message may repeat the query, so it is kept out of the cause, which /health shows.
    return RemoteError(LABEL, f"answered with HTTP {error.code}", f"it says: {detail}") if detail else error


class Tavily(Provider):
    label = LABEL
    has_news = True

    def __init__(self, settings: Settings, api: Api) -> None:
        if not settings.tavily_api_key:
            raise SettingsError("MCP_SEARCH_PROVIDERS names tavily, which needs TAVILY_API_KEY.")
        self._settings = settings
        self._api = api

    async def search(self, query: Query, after: Batch | None) -> Batch:
        # Always the most that a call could want, because the cache is not keyed by the count.
        body = build_body(query, max(self._settings.max_num_results, 10))
        headers = {"Authorization": f"Bearer {self._settings.tavily_api_key}"}
        timeout = self._settings.search_timeout
        try:
            reply = await self._api.call(LABEL, URL, Reply, body=body, headers=headers, timeout=timeout)
        except StatusError as error:
            raise explain(error) from None
        return Batch(
            distinct(make_hit(row.title, row.url, row.content, row.date, excerpt=row.content) for row in reply.results)
        )

    def ignores(self, query: Query) -> list[str]:
        filters = {
            "region": query.kind == "news" and query.region in REGIONS,
            f"words past {MAX_QUERY} characters": len(query.text) > MAX_QUERY,
        }
        return [name for name, ignored in filters.items() if ignored]
