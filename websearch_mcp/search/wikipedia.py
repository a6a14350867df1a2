"""Wikipedia's search API: https://www.mediawiki.org/wiki/API:Search"""

import asyncio
import re
from urllib.parse import quote

from websearch_mcp.domains import is_within, read_sites
from websearch_mcp.errors import RemoteError
from websearch_mcp.filters import REGIONS
from websearch_mcp.runtime.json_client import Api, Shape, StatusError
from websearch_mcp.search.provider import Batch, Provider, limited, with_retry_after
from websearch_mcp.search.query import Query, distinct, make_hit, without_highlights
from websearch_mcp.settings import Settings

LABEL = "Wikipedia"
MAX_QUERY = 300
EDITIONS = {"nb": "no"}  # Where an edition is not named by its language's code.
TYPED_SITE = re.compile(r"(?<![^\s(])-?site:\S+", re.IGNORECASE)
WEB_OPERATOR = re.compile(r"\b(?:filetype|ext|inurl|intext|inbody|before|after):\S", re.IGNORECASE)


class Article(Shape):
    title: str
    snippet: str = ""


class Found(Shape):
    search: list[Article]


class Reply(Shape):
    query: Found | None = None  # An error comes with status 200, and without this.


def edition(query: Query) -> str:
    """Return the address of the Wikipedia in the region's language."""
    language = REGIONS[query.region].language if query.region in REGIONS else "en"
    return f"https://{EDITIONS.get(language, language)}.wikipedia.org"


def typed_sites_allow(text: str, url: str) -> bool:
    """Whether the `site:` operators in a query's text leave this address in."""
    operators = " ".join(TYPED_SITE.findall(text))
    try:
        return read_sites(operators).allows(url)
    except ValueError:
        return False


def build_params(query: Query, count: int) -> dict[str, str | int]:
    # Wikipedia would take a leading ! for NOT, and the operator for a word to find.
    text = TYPED_SITE.sub("", query.literal("!")).strip()
    return {"action": "query", "list": "search", "srsearch": text, "srlimit": count, "format": "json"}


def parse(reply: Reply, base: str) -> Batch:
    if reply.query is None:
        raise RemoteError(LABEL, "could not run this search")
    hits = []
    for article in reply.query.search:
        path = quote(article.title.replace(" ", "_"), safe="/:,()!*;@$")
        # Its timestamp is the last edit, which says nothing about the age of the facts, so a hit has no date.
        hits.append(make_hit(article.title, f"{base}/wiki/{path}", without_highlights(article.snippet)))
    return Batch(distinct(hits))


class Wikipedia(Provider):
    label = LABEL
    is_default = is_fallback = True
    covers_web = has_strict = False

    def __init__(self, settings: Settings, api: Api) -> None:
        super().__init__(settings, api)
        self._one_at_a_time = asyncio.Lock()  # As its rules for clients ask.

    def cannot_apply(self, query: Query) -> str | None:
        base = edition(query)
        filters = {
            "a time limit": query.timelimit,
            "MCP_BLOCKED_SITES": is_within(base, self._settings.blocked_sites),
            "the choice of sites": not query.sites.allows(base) or not typed_sites_allow(query.text, base),
            "a web engine's operators": WEB_OPERATOR.search(query.text),
            f"a query of more than {MAX_QUERY} characters": len(query.literal("!")) > MAX_QUERY,
        }
        impossible = [name for name, applies in filters.items() if applies]
        return impossible[0] if impossible else super().cannot_apply(query)

    async def search(self, query: Query, after: Batch | None) -> Batch:
        base = edition(query)
        params = build_params(query, self.most_results)
        timeout = self._settings.search_timeout
        try:
            async with self._one_at_a_time:
                reply = await self._api.call(LABEL, f"{base}/w/api.php", Reply, params=params, timeout=timeout)
        except StatusError as error:
            if error.code not in (403, 429):
                raise
            advice = (
                "" if self._settings.contact else "set MCP_CONTACT, since Wikipedia limits clients that give no contact"
            )
            raise with_retry_after(limited(LABEL, advice), error.headers) from None
        return parse(reply, base)
