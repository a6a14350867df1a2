"""Requests to the engines that have no API, made with `primp`, which imitates a browser's handshake."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urljoin, urlsplit

from websearch_mcp.domains import is_within
from websearch_mcp.errors import Blocked, RemoteError, TimedOut, Unreachable
from websearch_mcp.runtime.json_client import Api
from websearch_mcp.runtime.proxy import find_proxy
from websearch_mcp.runtime.tasks import Lazy, in_thread
from websearch_mcp.search.provider import Provider, with_retry_after
from websearch_mcp.search.query import Query
from websearch_mcp.settings import Settings

if TYPE_CHECKING:
    import primp

# Left to itself primp picks a version and a system at random, and engines treat some of those as bots.
PROFILE = "chrome_153"
SYSTEM = "windows"
MAX_REPLY_BYTES = 2_000_000
MAX_REDIRECTS = 3
BLOCKING_STATUSES = (403, 418, 429)
NAVIGATION = {"upgrade-insecure-requests": "1", "sec-fetch-user": "?1"}  # A page's scripts send neither.
SCRIPT = {
    "accept": "*/*",
    "sec-fetch-site": "same-origin",
    "sec-fetch-mode": "cors",
    "sec-fetch-dest": "empty",
    "priority": "u=1, i",
}


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes


def blocked(who: str) -> Blocked:
    return Blocked(who, "is blocking this address for now")


def unrecognised(who: str, detail: str) -> RemoteError:
    cause = f"sent a page that this server does not recognise ({detail})"
    return RemoteError(who, cause, "try again later, and update websearch-mcp if it lasts")


def check_status(who: str, status: int) -> None:
    if status >= 400:
        raise RemoteError(who, f"answered with HTTP {status}")


def network_error(who: str, error: BaseException) -> RemoteError:
    """Translate an error of primp, which has no separate type for a bad certificate."""
    import primp

    if isinstance(error, primp.TimeoutError):
        return TimedOut(who, "did not answer in time")
    advice = "check the network connection and proxy, and SSL_CERT_FILE if the proxy signs certificates"
    return Unreachable(who, "could not be reached", advice)


def parse_html(body: bytes) -> Any:
    from lxml import etree

    # The prefix gives an empty body a root.
    return etree.HTML(b"<html>" + body, etree.HTMLParser(encoding="utf-8"))


def with_class(name: str) -> str:
    """Write the XPath condition for an element of this class."""
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


def build_client(profile: str = PROFILE) -> "primp.AsyncClient":
    import primp

    try:
        client = primp.AsyncClient(impersonate=profile, impersonate_os=SYSTEM, follow_redirects=False)
    except primp.BuilderError:  # Each release of primp has only the recent versions.
        client = primp.AsyncClient(impersonate="chrome", impersonate_os=SYSTEM, follow_redirects=False)
    # A request can add to the client's headers, but cannot remove one.
    client.headers = {name: value for name, value in client.headers.items() if name not in NAVIGATION}
    return client


class Scraper:
    """One browser identity, with its cookies, which an engine sees for the life of the process."""

    def __init__(self, who: str) -> None:
        self._who = who
        self._client = Lazy(build_client)

    async def prepare(self) -> None:
        await self._client.get()

    async def get(
        self, url: str, params: Mapping[str, str] | None = None, headers: Mapping[str, str] = NAVIGATION, **options: Any
    ) -> Response:
        """Send a GET, and follow redirects within the engine's host. Yahoo sets its cookies in that way."""
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._send("GET", url, params=params, headers=headers, **options)
            target = self._redirect(url, response, within=urlsplit(url).netloc)
            if target is None:
                return response
            url, params = target, None
        raise RemoteError(self._who, f"redirected more than {MAX_REDIRECTS} times")

    async def fetch(self, url: str, params: Mapping[str, str]) -> Response:
        """Send a GET as a script on the engine's home page does."""
        return await self.get(url, params, SCRIPT | {"referer": urljoin(url, "/")})

    async def submit(self, url: str, form: Mapping[str, str], method: str = "POST") -> Response:
        """Post a form from the engine's own page, or send it as an address that was typed. No redirect is followed."""
        host = urlsplit(url).netloc
        if method == "GET":
            response = await self._send(method, url, params=form, headers=NAVIGATION)
        else:
            body = urlencode(form).encode()
            headers = NAVIGATION | {
                "content-length": str(len(body)),  # Over HTTP/2, primp leaves it out.
                "cache-control": "max-age=0",
                "content-type": "application/x-www-form-urlencoded",
                "origin": f"https://{host}",
                "sec-fetch-site": "same-origin",
                "referer": f"https://{host}/",
            }
            response = await self._send(method, url, content=body, headers=headers)
        self._redirect(url, response, within=host.partition(".")[2])
        return response

    def _redirect(self, url: str, response: Response, within: str) -> str | None:
        """Return where a response redirects to. Outside the domain is an error: that host must not see the query."""
        if not 300 <= response.status < 400 or "location" not in response.headers:
            return None
        try:
            target = urljoin(url, response.headers["location"])
        except ValueError:
            raise unrecognised(self._who, f"HTTP {response.status}") from None
        # primp reads a backslash as a slash, so it could find another host in the address than we do.
        if not target.startswith("https://") or "\\" in target or not is_within(target, [within]):
            raise RemoteError(self._who, "redirected the search to another host, which was not asked")
        return target

    async def _send(self, method: str, url: str, **options: Any) -> Response:
        await in_thread(find_proxy, url)  # It refuses a kind of proxy that primp would go around in silence.
        client = await self._client.get()
        import primp

        body = bytearray()
        try:
            async with await client.request(method, url, stream=True, **options) as response:
                headers = response.headers
                if response.status_code in BLOCKING_STATUSES:
                    raise with_retry_after(blocked(self._who), headers)
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise unrecognised(self._who, "far too large")
        except primp.PrimpError as error:
            raise network_error(self._who, error) from None
        return Response(response.status_code, headers, bytes(body))


class ScrapedProvider(Provider):
    scraped = True

    def __init__(self, settings: Settings, api: Api) -> None:
        super().__init__(settings, api)
        self._scraper = Scraper(self.label)

    async def prepare(self, query: Query) -> None:
        await self._scraper.prepare()
