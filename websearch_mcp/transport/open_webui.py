"""Open WebUI's external search engine and external page loader: https://docs.openwebui.com/"""

import asyncio
import logging
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_jsonable_python
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from websearch_mcp.errors import BadArguments, Busy, ToolError
from websearch_mcp.pages.page import Page
from websearch_mcp.tools.arguments import ToolArguments, Words, between
from websearch_mcp.tools.fetch_page import read_page
from websearch_mcp.tools.toolbox import MAX_IN_FLIGHT, Toolbox
from websearch_mcp.transport.http import json_response, read_input, while_connected

logger = logging.getLogger(__name__)

MAX_COUNT = 8  # The most pages that `research` reads.
MAX_URLS = 20  # Open WebUI's own batch size.
MAX_PAGE_LENGTH = 200_000


class Search(ToolArguments):
    query: Words = Field(description="Search words")
    count: Annotated[int, between(1, MAX_COUNT)] = Field(5, description="How many results")


def read_urls(body: object) -> list[object]:
    urls = body.get("urls") if isinstance(body, dict) else None
    if isinstance(urls, str):
        return [urls]
    if not isinstance(urls, list):
        raise BadArguments('The body must be like {"urls": ["https://example.org/"]}.')
    if len(urls) > MAX_URLS:
        raise BadArguments(f"urls must list at most {MAX_URLS} addresses, but it has {len(urls)}.")
    return urls


def as_document(source: str, page: Page) -> dict[str, object]:
    # Open WebUI stores the metadata in its vector database, which may refuse a null.
    metadata: dict[str, object] = {"source": source, "title": page.title}
    if page.date:
        metadata["date"] = str(page.date)
    content = page.content
    if len(content) > MAX_PAGE_LENGTH:
        metadata["truncated"] = True
    return {"page_content": content[:MAX_PAGE_LENGTH], "metadata": metadata}


class OpenWebUI:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._settings = toolbox.settings
        self._loading = 0

    def routes(self) -> list[Route]:
        return [
            Route("/open-webui/search", self.search, methods=["POST"]),
            Route("/open-webui/load", self.load, methods=["POST"]),
        ]

    async def search(self, request: Request) -> Response:
        """Answer with each page's best passages as its snippet, or with the engine's if `research` is off."""
        asked = Search.read(await read_input(request, self._settings.request_timeout), {})
        if "research" not in self._toolbox.tools and "web_search" in self._toolbox.tools:
            call = self._toolbox.call("web_search", {"query": asked.query, "max_results": asked.count})
            text = "snippet"
        else:
            call = self._toolbox.call("research", {"query": asked.query, "depth": asked.count})
            text = "content"
        data = to_jsonable_python(await while_connected(request, call))
        rows = data["results"][: asked.count]
        return json_response([{"link": row["url"], "title": row["title"], "snippet": row[text]} for row in rows])

    async def load(self, request: Request) -> Response:
        self._toolbox.find("fetch_page")  # With that tool off, no caller may choose what is read.
        urls = read_urls(await read_input(request, self._settings.request_timeout))
        if self._loading + len(urls) > MAX_IN_FLIGHT:
            raise Busy(f"The server loads at most {MAX_IN_FLIGHT} pages at once. Try again in a few seconds.")
        self._loading += len(urls)
        try:
            return json_response(await while_connected(request, self._load_all(urls)))
        finally:
            self._loading -= len(urls)

    async def _load_all(self, urls: list[object]) -> list[dict[str, object]]:
        return await asyncio.gather(*map(self._load_one, urls))

    async def _load_one(self, url: object) -> dict[str, object]:
        """Return a page's document. That of a failure has no text, so the reason cannot be quoted as the page."""
        source = url if isinstance(url, str) else ""
        tool = self._toolbox.find("fetch_page")
        try:
            arguments: Any = tool.arguments.read({"url": url}, tool.defaults(self._settings))
            return as_document(source, await read_page(arguments.url, self._toolbox.context))
        except ToolError as error:
            reason = self._settings.redact(str(error))
        except Exception:
            logger.exception("Loading a page failed")
            reason = "Loading failed because of a fault in this server, whose log says more."
        return {"page_content": "", "metadata": {"source": source, "error": reason}}
