"""Chooses the proxy for a request."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from websearch_mcp.errors import Unreachable

SCHEMES = ("http", "https", "socks5", "socks5h")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def find_proxy(url: str) -> str | None:
    """Return the proxy that the environment or the system names for an address. On macOS and Windows this can block."""
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    if proxy.partition("://")[0].lower() not in SCHEMES:
        raise Unreachable("The proxy", "is not an http, https or socks5 proxy", "check HTTPS_PROXY and HTTP_PROXY")
    return proxy
