"""One guarded request: only to an address that was checked, and only as much of it as we could use."""

import asyncio
import re
import socket
import ssl
from contextlib import aclosing, suppress
from functools import partial
from ipaddress import ip_address

import httpx2

from websearch_mcp import __version__
from websearch_mcp.errors import Forbidden, RemoteError, Unreachable, Unreadable, UnsupportedFormat
from websearch_mcp.pages.address import LOCAL_NAME, Address, Policy, literal
from websearch_mcp.pages.body import Body
from websearch_mcp.pages.formats.table import Format, choose_format, may_be_readable
from websearch_mcp.pages.page import Download, Redirect, site
from websearch_mcp.runtime.json_client import BAD_CERTIFICATE, causes, is_bad_certificate
from websearch_mcp.runtime.proxy import find_proxy, is_loopback
from websearch_mcp.runtime.tasks import Lazy, in_thread

HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; websearch-mcp/{__version__})",
    "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,text/*;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
SNIFFED_BYTES = 1024
LOOK_UP_BEHIND_PROXY_SECONDS = 2
CONNECT_SECONDS = 3
MEDIA = {"image": "an image", "video": "a video", "audio": "a sound file", "font": "a font"}
STATUSES = {
    401: ("needs a login", "try another source"),
    403: ("refused access", "try another source"),
    404: ("has no such page", "check the address or search for it"),
    410: ("has removed this page", "try another source"),
    429: ("is limiting our requests", "try again later or use another source"),
}


def not_text(who: str, media: str) -> UnsupportedFormat:
    what = MEDIA.get(media.split("/")[0], "an archive" if re.search("zip|tar|compressed", media) else "a file")
    return UnsupportedFormat(who, f"sent {what} ({media or 'of no stated type'}), which has no text to read")


def explain_status(who: str, response: httpx2.Response) -> RemoteError:
    code = response.status_code
    if response.headers.get("cf-mitigated") == "challenge":
        return RemoteError(who, f"sent a bot challenge (HTTP {code})", "try another source")
    cause, advice = STATUSES.get(code, ("answered with an error", "try another source"))
    return RemoteError(who, f"{cause} (HTTP {code})", advice)


def explain_failure(who: str, error: Exception) -> RemoteError:
    found = list(causes(error))
    if is_bad_certificate(error):
        return Unreachable(who, BAD_CERTIFICATE, "try another source")
    if isinstance(error, httpx2.ProxyError):
        return Unreachable(who, "could not be reached through the proxy", "check the address")
    if any(isinstance(cause, ConnectionRefusedError) for cause in found):
        return Unreachable(who, "refused the connection", "check the address")
    if any(isinstance(cause, ssl.SSLError) for cause in found):
        return Unreachable(who, "could not make a secure connection", "try another source")
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return Unreachable(who, "could not be reached", "check the address and the network")
    return Unreachable(who, "sent a broken reply", "try again or use another source")


def look_up(host: str, port: int) -> list[Address]:
    """IPv4 first, because a machine may have an IPv6 address that leads nowhere."""
    with suppress(OSError, UnicodeError):
        found = dict.fromkeys(ip_address(row[4][0]) for row in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        return sorted(found, key=lambda address: address.version)
    return []


def build_transport(proxy: str | None) -> httpx2.AsyncHTTPTransport:
    # The pool is keyed by address, so a kept connection would skip the certificate check of a second name.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx2.AsyncHTTPTransport(proxy=proxy, limits=limits)


class Downloader:
    """It uses a transport with no client, and so keeps no cookies and follows nothing by itself."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._transports: dict[str | None, Lazy[httpx2.AsyncHTTPTransport]] = {}

    async def get(self, url: str, body: Body) -> tuple[Format, Download] | Redirect:
        who = site(url)
        try:
            async with aclosing(await self._open(httpx2.URL(url), who)) as response:
                if response.has_redirect_location:
                    return Redirect(url, response.headers["location"])
                if not response.is_success:
                    raise explain_status(who, response)
                return await read_response(url, response, body)
        except (httpx2.InvalidURL, UnicodeError):
            raise Unreachable(who, "is not a valid address") from None
        except (httpx2.HTTPError, OSError) as error:
            raise explain_failure(who, error) from None

    async def _open(self, url: httpx2.URL, who: str) -> httpx2.Response:
        proxy = await in_thread(find_proxy, str(url))
        transport = await self._transports.setdefault(proxy, Lazy(partial(build_transport, proxy))).get()
        addresses = await self._checked_addresses(url, who, behind_proxy=bool(proxy))
        if proxy:
            return await transport.handle_async_request(httpx2.Request("GET", url, headers=HEADERS))

        async def ask(address: Address, connect_seconds: float | None) -> httpx2.Response:
            # Connecting to the checked address leaves no room for a second DNS answer.
            extensions = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": connect_seconds}}
            headers = {"Host": url.netloc.decode(), **HEADERS}
            request = httpx2.Request("GET", url.copy_with(host=str(address)), headers=headers, extensions=extensions)
            return await transport.handle_async_request(request)

        for address in addresses[:-1][:2]:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await ask(address, CONNECT_SECONDS)
        return await ask(addresses[:3][-1], None)

    async def _checked_addresses(self, url: httpx2.URL, who: str, behind_proxy: bool) -> list[Address]:
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        listed = self._policy.lists(host, port) or self._policy.lists(url.host, port)
        addresses = [address] if (address := literal(host)) else []
        if not addresses and not (listed and behind_proxy):
            # Behind a proxy, this machine may have no DNS at all.
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_UP_BEHIND_PROXY_SECONDS if behind_proxy else None):
                    addresses = await in_thread(look_up, host, port)
        if not addresses and not behind_proxy and not is_loopback(host):
            raise Unreachable(who, "is an unknown host", "check the spelling and the network")
        private = [str(address) for address in addresses if not self._policy.allows(address, port)]
        if not listed and (private or (not addresses and LOCAL_NAME.fullmatch(host.rstrip(".")))):
            which = f" ({private[0]})" if private and private[0] != who else ""
            raise Forbidden(who, f"is a private address{which}", "to read it, add it to MCP_FETCH_ALLOW_HOSTS")
        return addresses


async def read_response(url: str, response: httpx2.Response, body: Body) -> tuple[Format, Download]:
    content_type = response.headers.get("content-type", "")
    media = match[0] if (match := re.match(r"[\w.+-]{1,20}/[\w.+-]{1,80}", content_type.lower())) else ""
    if not may_be_readable(media):
        raise not_text(site(url), media)
    declared = response.headers.get("content-length", "")

    def checked_format() -> Format:
        if not (form := choose_format(media, bytes(body.data[:SNIFFED_BYTES]))):
            raise not_text(site(url), media)
        if max(len(body.data), int(declared) if declared.isdecimal() else 0) > form.megabytes * 1_000_000:
            raise Unreadable(site(url), f"sent a page that is too large (over {form.megabytes} MB)")
        return form

    async for chunk in response.aiter_bytes():
        await body.add(chunk)
        if len(body.data) >= SNIFFED_BYTES:
            checked_format()
        await asyncio.sleep(0)  # One piece of a bomb inflates to many chunks, with no other pause between them.
    return checked_format(), Download(url, content_type, body.data)
