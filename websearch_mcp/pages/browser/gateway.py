"""An HTTP proxy on loopback, through which the browser makes every connection. It applies the address policy."""

import asyncio
import base64
import re
from asyncio import StreamReader, StreamWriter
from contextlib import closing, suppress
from urllib.parse import unquote, urlsplit

from websearch_mcp.errors import Forbidden, RemoteError, ToolError, Unreachable
from websearch_mcp.pages.address import Policy
from websearch_mcp.pages.guard import checked_addresses
from websearch_mcp.runtime.proxy import find_proxy
from websearch_mcp.runtime.tasks import discard, in_thread

MAX_BYTES = 50_000_000
MAX_CONNECTIONS = 500
REFUSAL = b"HTTP/1.1 502 Refused\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
HOP_HEADER = re.compile(r"(proxy-[\w-]+|connection|keep-alive):", re.IGNORECASE)


class Gateway:
    """Serves one page. Its connections end when its event loop does."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._bytes = self._connections = 0
        self.failures: dict[str, RemoteError] = {}  # By host.

    @property
    def is_spent(self) -> bool:
        """Whether a limit has kept the page from loading all that it asked for."""
        return self._bytes >= MAX_BYTES or self._connections > MAX_CONNECTIONS

    async def serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        self._connections += 1
        with (
            closing(writer),
            suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError),
        ):
            request, *headers = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
            method, target, _ = request.split(" ")
            url = f"https://{target}/" if method == "CONNECT" else target
            try:
                await self._forward(method, url, target, headers, reader, writer)
            except ToolError as error:
                if isinstance(error, RemoteError):
                    self.failures[urlsplit(url).hostname or ""] = error
                writer.write(REFUSAL)

    async def _forward(
        self, method: str, url: str, target: str, headers: list[str], reader: StreamReader, writer: StreamWriter
    ) -> None:
        headers = [header for header in headers if not HOP_HEADER.match(header)]
        remote_reader, remote_writer, credentials = await self._connect(url)
        with closing(remote_writer):
            if method == "CONNECT" and credentials is None:
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = re.sub(r"^http://[^/]*", "", target) if credentials is None else target
                closes = [] if method == "CONNECT" else ["Connection: close"]
                lines = [f"{method} {path} HTTP/1.1", *headers, *closes, *(credentials or []), "", ""]
                remote_writer.write("\r\n".join(lines).encode("latin-1"))
            # Only one plain request is passed on, since a second on this connection could be for another host.
            stated = (header.partition(":")[2] for header in headers if header.lower().startswith("content-length:"))
            sending = asyncio.create_task(
                self._copy(reader, remote_writer, MAX_BYTES if method == "CONNECT" else int(next(stated, 0)))
            )
            try:
                await self._copy(remote_reader, writer, MAX_BYTES)
            finally:
                discard(sending)

    async def _connect(self, url: str) -> tuple[StreamReader, StreamWriter, list[str] | None]:
        """Connect to a checked address, or to the user's proxy. For a proxy, also return the headers that it needs."""
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or 80
        if self._connections > MAX_CONNECTIONS:
            raise Forbidden(host, "makes too many connections")
        self._policy.check_site(url)
        proxy = await in_thread(find_proxy, url)
        addresses = await checked_addresses(self._policy, host, port, behind_proxy=bool(proxy))
        if not proxy:
            for address in addresses[:3]:
                with suppress(OSError):
                    return *await asyncio.open_connection(str(address), port), None
            raise Unreachable(host, "could not be reached", "try another source")
        via = urlsplit(proxy)
        if via.scheme not in ("http", "https"):
            raise Unreachable(host, "needs the browser, which cannot use a SOCKS proxy", "try another source")
        login = base64.b64encode(f"{unquote(via.username or '')}:{unquote(via.password or '')}".encode()).decode()
        is_secure = via.scheme == "https"
        streams = await asyncio.open_connection(via.hostname, via.port or (443 if is_secure else 80), ssl=is_secure)
        return *streams, [f"Proxy-Authorization: Basic {login}"] if via.username else []

    async def _copy(self, reader: StreamReader, writer: StreamWriter, most: int) -> None:
        while most > 0 and self._bytes < MAX_BYTES and (chunk := await reader.read(min(most, 65536))):
            most, self._bytes = most - len(chunk), self._bytes + len(chunk)
            writer.write(chunk)
            await writer.drain()
