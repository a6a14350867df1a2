"""An httpx2 transport that chooses a proxy for each request.

httpx2's own choice ignores the system's bypass list, and would send a local request to the proxy, token included.
"""

from functools import partial

import httpx2

from websearch_mcp.runtime.proxy import find_proxy
from websearch_mcp.runtime.tasks import Lazy, in_thread


class ProxyTransport(httpx2.AsyncBaseTransport):
    def __init__(self) -> None:
        self._transports: dict[str | None, Lazy[httpx2.AsyncHTTPTransport]] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy = await in_thread(find_proxy, str(request.url), is_service=True)
        if proxy not in self._transports:
            self._transports[proxy] = Lazy(partial(httpx2.AsyncHTTPTransport, proxy=proxy))
        transport = await self._transports[proxy].get()
        return await transport.handle_async_request(request)

    async def aclose(self) -> None:
        for transport in list(self._transports.values()):
            if transport.value:
                await transport.value.aclose()
