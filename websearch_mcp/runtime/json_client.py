"""The HTTP client for JSON APIs. It turns their failures into `RemoteError`s."""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from pydantic import BaseModel, ConfigDict, ValidationError

from websearch_mcp.errors import RemoteError, TimedOut, Unreachable
from websearch_mcp.runtime.tasks import Lazy, in_thread
from websearch_mcp.text import clip, one_line

if TYPE_CHECKING:
    import httpx2

Parsed = TypeVar("Parsed", bound=BaseModel)
MAX_REPLY_BYTES = 32_000_000  # The states of a very large house.
NOT_UNDERSTOOD = "sent an answer that could not be understood"
BAD_CERTIFICATE = "has a certificate that cannot be verified"


class Shape(BaseModel):
    """The shape of a service's JSON. Its validator is built on first use, which keeps the server's start quick."""

    model_config = ConfigDict(defer_build=True)


class Options(TypedDict, total=False):
    params: Mapping[str, Any] | None
    body: Mapping[str, Any] | None
    headers: Mapping[str, str] | None
    timeout: float | None


class StatusError(RemoteError):
    """A response with a status other than 200. A caller may catch it to give better advice."""

    def __init__(self, who: str, code: int, headers: Mapping[str, str], body: bytes) -> None:
        if code in (401, 403):
            super().__init__(who, f"refused access (HTTP {code})", "check its key or token in the settings")
        elif code == 429:
            super().__init__(who, "is limiting our requests (HTTP 429)", "try again later")
        else:
            super().__init__(who, f"answered with HTTP {code}", "try again later" if code >= 500 else "")
        self.code = code
        self.headers = headers
        self.body = body

    def detail(self, *path: str) -> str:
        """Return the service's own message, if its JSON has one at this path."""
        try:
            found = json.loads(self.body)
            for key in path:
                found = found[key]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        return clip(one_line(found), 200).rstrip(".") if isinstance(found, str) else ""


def parse_json(who: str, shape: type[Parsed], content: str | bytes) -> Parsed:
    try:
        return shape.model_validate_json(content)
    except ValidationError:
        raise RemoteError(who, NOT_UNDERSTOOD) from None


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error and each error that led to it."""
    while error is not None:
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__


def is_bad_certificate(error: BaseException) -> bool:
    return any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes(error))


def build_client(user_agent: str) -> "httpx2.AsyncClient":
    import h2.connection  # noqa: F401  Here, so that it is not loaded on the event loop.
    import httpx2

    from websearch_mcp.runtime.proxy_transport import ProxyTransport

    return httpx2.AsyncClient(transport=ProxyTransport(), timeout=None, headers={"User-Agent": user_agent})


class Api:
    def __init__(self, timeout: float, user_agent: str) -> None:
        self._timeout = timeout
        self._client = Lazy(partial(build_client, user_agent))

    @asynccontextmanager
    async def talking_to(self, who: str, timeout: float | None = None) -> AsyncIterator["httpx2.AsyncClient"]:
        """Yield the client under a deadline. Library errors are replaced, since they hold addresses and headers."""
        client = await self._client.get()
        import httpx2
        from h2.exceptions import H2Error

        try:
            async with asyncio.timeout(timeout or self._timeout):
                yield client
        except TimeoutError:
            raise TimedOut(who, "did not answer in time", "try again in a minute") from None
        except (ValidationError, httpx2.DecodingError, H2Error):
            raise RemoteError(who, NOT_UNDERSTOOD) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            if is_bad_certificate(error):
                raise Unreachable(who, BAD_CERTIFICATE, "name its authority in SSL_CERT_FILE") from None
            raise Unreachable(who, "could not be reached", "check its address and the network") from None

    async def send(self, who: str, url: str, **request: Unpack[Options]) -> tuple[Mapping[str, str], bytes]:
        """Send a GET, or with `body` a POST. A redirect could leak a key, so none is followed."""
        params, body, headers = request.get("params"), request.get("body"), request.get("headers")
        async with (
            self.talking_to(who, request.get("timeout")) as client,
            client.stream("POST" if body else "GET", url, params=params, json=body, headers=headers) as response,
        ):
            content = bytearray()
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise RemoteError(who, "sent an answer that is too large")
        if response.status_code != 200:
            raise StatusError(who, response.status_code, response.headers, bytes(content[:10_000]))
        return response.headers, bytes(content)

    async def call(self, who: str, url: str, shape: type[Parsed], **request: Unpack[Options]) -> Parsed:
        """Send a request, and parse the reply."""
        _, content = await self.send(who, url, **request)
        return await in_thread(parse_json, who, shape, content)

    async def aclose(self) -> None:
        if self._client.value:
            await self._client.value.aclose()
