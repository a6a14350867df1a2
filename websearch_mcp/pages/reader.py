"""From an address to a page: the cache, the redirects, and the deadline."""

import asyncio
import logging
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from websearch_mcp.errors import Forbidden, RemoteError, TimedOut, Unreadable, WorkerFailed
from websearch_mcp.pages.address import Policy, normalise_url
from websearch_mcp.pages.body import Body
from websearch_mcp.pages.extract import extract
from websearch_mcp.pages.page import Page, Redirect, site
from websearch_mcp.runtime.cache import Cache, Clock
from websearch_mcp.runtime.pool import Workers
from websearch_mcp.runtime.tasks import Lazy
from websearch_mcp.settings import Settings
from websearch_mcp.text import counted

if TYPE_CHECKING:
    from websearch_mcp.pages.download import Downloader

logger = logging.getLogger(__name__)

MAX_REDIRECTS = 5
MAX_LARGE_DOWNLOADS = 3
CACHE_BYTES = 48_000_000


def build_downloader(policy: Policy) -> "Downloader":
    from websearch_mcp.pages.download import Downloader

    return Downloader(policy)


def follow(redirect: Redirect) -> str:
    try:
        return normalise_url(urljoin(redirect.base, redirect.target))
    except ValueError:
        raise Forbidden(site(redirect.base), "redirected to something that is not a plain web address") from None


class Reader:
    def __init__(self, settings: Settings, clock: Clock, workers: Workers) -> None:
        self.workers = workers
        self._downloader = Lazy(partial(build_downloader, Policy(settings.fetch_allow_hosts)))
        self._cache = Cache(settings.cache_ttl, CACHE_BYTES, Page.size, clock)
        self._large = asyncio.Semaphore(MAX_LARGE_DOWNLOADS)

    async def read(self, url: str, seconds: float) -> Page:
        url = follow(Redirect(url, url))  # A search hit has not been checked yet.
        try:
            async with asyncio.timeout(seconds):
                return await self._cache.get(url, partial(self._load, url))
        except TimeoutError:
            raise TimedOut(site(url), f"timed out after {counted(seconds, 'second')}", "try another source") from None

    async def _load(self, url: str) -> Page:
        self.workers.warm()
        for _ in range(MAX_REDIRECTS + 1):
            found = await self._visit(url)
            if isinstance(found, Page):
                self._cache.put(found.url, found)  # Replies show the final address, so that is asked for next.
                return found
            url = follow(found)
        raise RemoteError(site(url), f"redirected more than {MAX_REDIRECTS} times", "try another source")

    async def _visit(self, url: str) -> Page | Redirect:
        downloader = await self._downloader.get()
        with closing(Body(self._large)) as body:
            found = await downloader.get(url, body)
            try:
                return found if isinstance(found, Redirect) else await self.workers.run(extract, *found)
            except WorkerFailed as error:
                logger.debug("Reading %r failed: %s", url, error.detail)
                raise Unreadable(site(url), "sent a page that could not be read", "try another source") from None
