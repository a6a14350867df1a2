"""Chooses the proxy for a request."""

import re
import socket
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass

from websearch_mcp.errors import Unreachable

SCHEMES = ("http", "https", "socks5", "socks5h")
LOCAL_NAME = re.compile(r"[^.]*|.*\.(localhost|local|localdomain|internal|lan|home|home\.arpa)")
ADVICE = "check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY, or the system's proxy settings"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def matches_no_proxy(url: SplitResult, entry: str) -> bool:
    """Match the forms of a NO_PROXY entry that urllib lacks: a range, a wildcard and a URL."""
    host = url.hostname or ""
    with suppress(ValueError):
        return ip_address(host) in ip_network(entry, strict=False)
    if entry == "*" or entry.startswith("*."):
        return host.endswith(entry[1:])
    return entry.rstrip("/") in (f"{url.scheme}://{host}", f"{url.scheme}://{url.netloc}")


def is_direct(url: SplitResult, no_proxy: str) -> bool:
    host = url.hostname or ""
    # Servers print 0.0.0.0 as their address, and to a proxy it would mean the proxy's own machine.
    if is_loopback(host) or host in ("0.0.0.0", "::"):
        return True
    if any(matches_no_proxy(url, entry.strip()) for entry in no_proxy.lower().split(",")):
        return True
    return bool(proxy_bypass(url.netloc.rpartition("@")[2]))


def check_proxy(proxy: str) -> str:
    """Return a proxy's address with its scheme. The errors leave it out, because it may hold a password."""
    address = proxy if "://" in proxy else f"http://{proxy}"
    if address.partition("://")[0].lower() not in SCHEMES:
        raise Unreachable("The proxy", "is not an http, https or socks5 proxy", ADVICE)
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.hostname and parts.port != 0:
            return address
    raise Unreachable("The proxy", "has no valid host and port", ADVICE)


def is_local(url: SplitResult) -> bool:
    """Whether an address is on the user's own network."""
    host = (url.hostname or "").rstrip(".")
    with suppress(ValueError):
        return not ip_address(host).is_global
    if LOCAL_NAME.fullmatch(host):
        return True
    # The public services all look like this. The local DNS need not learn their names, and a tunnel hides a token.
    if url.scheme == "https" and not url.port:
        return False
    with suppress(OSError, UnicodeError):
        return not all(ip_address(row[4][0]).is_global for row in socket.getaddrinfo(host, None))
    return False


def find_proxy(url: str, is_service: bool = False) -> str | None:
    """Return the proxy that the environment or the system names for an address. This can block.

    A service on the user's own network gets none, since the proxy would see its token.
    """
    parts = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_direct(parts, proxies.get("no", "")) or (is_service and is_local(parts)):
        return None
    return check_proxy(proxy.strip())
