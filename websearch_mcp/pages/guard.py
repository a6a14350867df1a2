"""Finds the IP addresses of a host, and refuses it unless the address policy allows them all."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import ip_address

from websearch_mcp.domains import ascii_host
from websearch_mcp.errors import Forbidden, Unreachable
from websearch_mcp.pages.address import Address, Policy, literal
from websearch_mcp.runtime.proxy import LOCAL_NAME, is_loopback
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.text import clip

LOOK_UP_BEHIND_PROXY_SECONDS = 2


def look_up(host: str, port: int) -> list[Address]:
    """Resolve a name. IPv4 comes first, because a machine may have an IPv6 address that leads nowhere."""
    with suppress(OSError, UnicodeError):
        found = dict.fromkeys(ip_address(row[4][0]) for row in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        return sorted(found, key=lambda address: address.version)
    return []


async def checked_addresses(policy: Policy, host: str, port: int, behind_proxy: bool) -> list[Address]:
    """Return the addresses to connect to. Behind a proxy, which resolves names itself, there may be none."""
    who, name = clip(host, 80), ascii_host(host)
    is_listed = policy.lists(host, port) or policy.lists(name, port)
    address = literal(name)
    addresses = [address] if address else []
    if not addresses and not (is_listed and behind_proxy):
        # Behind a proxy, this machine may have no DNS at all.
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_UP_BEHIND_PROXY_SECONDS if behind_proxy else None):
                addresses = await in_thread(look_up, name, port)
    private = [str(address) for address in addresses if not policy.allows(address, port)]
    sounds_local = not addresses and (LOCAL_NAME.fullmatch(name) if behind_proxy else is_loopback(name))
    if not is_listed and (private or sounds_local):
        which = f" ({private[0]})" if private and private[0] != who else ""
        raise Forbidden(who, f"is a private address{which}", "to read it, add it to MCP_FETCH_ALLOW_HOSTS")
    if not addresses and not behind_proxy:
        raise Unreachable(who, "is an unknown host", "check the spelling and the network")
    return addresses
