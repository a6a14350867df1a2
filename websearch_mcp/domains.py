"""Reads domains as people write them, and matches addresses against them."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

import idna


def ascii_host(host: str) -> str:
    """Return a host as DNS sees it: in lower case and punycode, with no final dot."""
    try:
        return (host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()).rstrip(".")
    except UnicodeError:
        return host.lower()


def read_domain(text: str) -> str:
    """Return the domain in `example.org`, `*.example.org` or `https://www.example.org/page`."""
    host = re.split(r"[/?#:]", text.strip().split("://", 1)[-1])[0]
    domain = ascii_host(host.lstrip("*.")).removeprefix("www.")
    if not re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*", domain):
        raise ValueError("must list domains such as example.org")
    return domain


def is_within(url: str, domains: Iterable[str]) -> bool:
    """Whether an address is on one of these domains, or on a subdomain of one."""
    host = ascii_host(unquote(urlsplit(url).hostname or ""))
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)
