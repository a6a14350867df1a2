"""Drives a browser through Playwright, in a worker. Each page gets a new browser with an empty profile."""

import asyncio
import os
import time
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Browser, Error, Page, Request, Response, async_playwright

from websearch_mcp.errors import RemoteError, TimedOut, Unreadable
from websearch_mcp.pages.address import Policy
from websearch_mcp.pages.browser.gateway import Gateway
from websearch_mcp.pages.download import explain_status
from websearch_mcp.readers.download import Download, site
from websearch_mcp.runtime.deadline import Deadline
from websearch_mcp.text import counted

FLAGS = [
    "--blink-settings=imagesEnabled=false",
    "--autoplay-policy=user-gesture-required",
    "--js-flags=--max-old-space-size=512",
    # These close the ways around the gateway: loopback, DNS, and UDP.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
AWAITED = ("document", "script", "stylesheet", "xhr", "fetch")  # Streams and media have no end.
MAX_CHARACTERS = 10_000_000
STEADY_SECONDS = 0.5
CONTENT_SECONDS = 1  # To take the content of a page that is still loading.
EMPTY_SECONDS = 3  # How long a page that has stopped loading may still take to show some text.


class Traffic:
    """Records a page's open requests, the last address that it went to, and its status, which is 0 until it answers."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.url, self.status = "", 0
        self._open: set[Request] = set()
        self._last_end = time.monotonic()
        page.on("request", self._start)
        page.on("response", self._answer)
        page.on("requestfinished", self._end)
        page.on("requestfailed", self._end)

    @property
    def is_quiet(self) -> bool:
        return not self._open and time.monotonic() - self._last_end > STEADY_SECONDS

    def _is_navigation(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _start(self, request: Request) -> None:
        if self._is_navigation(request):
            self.url, self.status = request.url, 0
            self._open.clear()  # The requests of the page that is being left may never be reported as ended.
        if request.resource_type in AWAITED:
            self._open.add(request)

    def _answer(self, response: Response) -> None:
        if self._is_navigation(response.request):
            self.url, self.status = response.url, response.status

    def _end(self, request: Request) -> None:
        if request in self._open:
            self._open.remove(request)
            self._last_end = time.monotonic()


def explain_failure(url: str, status: int, gateway: Gateway) -> Exception:
    if refusal := gateway.failures.get(urlsplit(url).hostname or ""):
        return refusal
    if status:
        return explain_status(site(url), status, {})
    return RemoteError(site(url), "could not be shown in the browser", "try another source")


async def wait_until_settled(page: Page, traffic: Traffic) -> None:
    """Wait until no request is open and the text has stopped changing."""
    before, quiet_seconds = -1, 0.0
    while True:
        with suppress(Error):  # The page may be moving to another address.
            length = await page.evaluate("document.body.innerText.length")
            needed = STEADY_SECONDS if length > 200 else EMPTY_SECONDS
            if traffic.is_quiet and length == before and quiet_seconds >= needed:
                return
            before = length
        quiet_seconds = quiet_seconds + STEADY_SECONDS if traffic.is_quiet else 0
        await asyncio.sleep(STEADY_SECONDS)


async def load(browser: Browser, gateway: Gateway, user_agent: str, url: str, seconds: float) -> tuple[Download, bool]:
    context = await browser.new_context(user_agent=user_agent, accept_downloads=False, service_workers="block")
    page = await context.new_page()
    context.on("page", lambda popup: popup.close())
    traffic, is_settled = Traffic(page), False
    deadline = Deadline.after(seconds)
    try:
        async with deadline.timeout():
            # A page that keeps polling never comes to rest, so what it shows by then is taken.
            with suppress(TimeoutError):
                async with deadline.leaving(CONTENT_SECONDS).timeout():
                    with suppress(Error):  # A script may move on at once, and a failure shows in the status.
                        await page.goto(url, wait_until="domcontentloaded", timeout=0)
                    await wait_until_settled(page, traffic)
                    is_settled = not gateway.is_spent
            html = await page.content()
    except TimeoutError:
        cause = f"timed out after {counted(seconds, 'second')} in the browser"
        raise TimedOut(site(url), cause, "try another source") from None
    if not 200 <= traffic.status < 300:
        raise explain_failure(traffic.url or url, traffic.status, gateway)
    if len(html) > MAX_CHARACTERS:
        raise Unreadable(site(url), "sent a page that is too large (over 10 MB)")
    return Download(page.url, "text/html; charset=utf-8", html.encode(errors="replace")), is_settled


async def render(program: str, policy: Policy, user_agent: str, url: str, seconds: float) -> tuple[Download, bool]:
    gateway = Gateway(policy)
    server = await asyncio.start_server(gateway.serve, "127.0.0.1", 0)
    proxy = f"--proxy-server=http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox does not start as root.
    try:
        async with async_playwright() as playwright:
            flags = [proxy, f"--user-agent={user_agent}", *FLAGS]
            browser = await playwright.chromium.launch(
                executable_path=program, args=flags, chromium_sandbox=not is_root
            )
            try:
                return await load(browser, gateway, user_agent, url, seconds)
            finally:
                await browser.close()
    finally:
        server.close()
