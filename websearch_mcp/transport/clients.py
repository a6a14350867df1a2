"""How each app is told about this server."""

import base64
import ipaddress
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote, urlsplit

from websearch_mcp.errors import SettingsError
from websearch_mcp.runtime.proxy import is_loopback

SERVER_NAME = "duckduckgo-search"
TOKEN = "YOUR_MCP_AUTH_TOKEN"  # The real one is never printed.
NO_TOKEN = (
    "This app cannot send a token, so this server will refuse it. "
    "Add the Authorization header in a proxy, or run a second server with no MCP_AUTH_TOKEN."
)
FROM_ELSEWHERE = (
    "If the app runs in Docker, the host is host.docker.internal. If it runs on another machine, write this "
    "machine's address, and add that to MCP_ALLOWED_HOSTS. Another machine, or Docker on Linux, also needs "
    "MCP_HOST=0.0.0.0, which opens this server to your network. Then set MCP_AUTH_TOKEN, or "
    "MCP_ALLOW_UNAUTHENTICATED=true if you trust everyone there."
)


@dataclass(frozen=True)
class Server:
    url: str
    needs_token: bool
    command: list[str] | None = None  # When given, the client starts the server itself, and talks over stdio.

    @property
    def headers(self) -> dict[str, object]:
        return {"headers": {"Authorization": f"Bearer {TOKEN}"}} if self.needs_token else {}

    @property
    def entry(self) -> dict[str, object]:
        if self.command:
            return {"command": self.command[0], "args": self.command[1:]}
        return {"type": "http", "url": self.url, **self.headers}

    def key(self, variable: str) -> dict[str, str]:
        return {variable: TOKEN} if self.needs_token else {}


@dataclass(frozen=True)
class Snippet:
    """Text to copy, and where it goes."""

    where: str
    text: str


@dataclass(frozen=True)
class Client:
    title: str
    where: str
    settings: Callable[[Server], dict[str, Any]]
    use: Literal["tools", "search"] = "tools"  # Tools are written as JSON, and a search engine as variables.
    transports: tuple[Literal["http", "stdio"], ...] = ("http",)
    sends_token: bool = True
    where_for_stdio: str = ""  # If it differs.
    second_file: Callable[[Server], Snippet] | None = None

    def warning(self, server: Server) -> str:
        return NO_TOKEN if server.needs_token and not self.sends_token else ""

    def reach(self, server: Server) -> str:
        """Say how an app that is itself a server, and so is often in a container, can reach a loopback address."""
        on_loopback = is_loopback(urlsplit(server.url).hostname or "")
        return FROM_ELSEWHERE if on_loopback and "stdio" not in self.transports else ""


def mcp_json(server: Server) -> dict[str, Any]:
    return {"mcpServers": {SERVER_NAME: server.entry}}


def llama_cpp(server: Server) -> dict[str, Any]:
    return mcp_json(server) if server.command else {"url": f"{server.url}/mcp", **server.headers}


def lmstudio_bionic(server: Server) -> dict[str, Any]:
    if server.command:
        return {"name": SERVER_NAME, **server.entry}
    authentication = "Bearer Token" if server.needs_token else "None"
    return {"name": SERVER_NAME, "url": server.url, "authentication": authentication, **server.key("token")}


def opencode(server: Server) -> dict[str, Any]:
    remote = {"type": "remote", "url": server.url, **server.headers}
    local = {"type": "local", "command": server.command}
    return {"mcp": {"servers": {SERVER_NAME: local if server.command else remote}}}


def open_webui_auth(server: Server) -> dict[str, str]:
    return {"auth_type": "bearer" if server.needs_token else "none", **server.key("key")}


def open_webui_search(server: Server) -> dict[str, str]:
    return {
        "ENABLE_WEB_SEARCH": "true",
        "WEB_SEARCH_ENGINE": "external",
        "EXTERNAL_WEB_SEARCH_URL": f"{server.url}/open-webui/search",
        **server.key("EXTERNAL_WEB_SEARCH_API_KEY"),
        "BYPASS_WEB_SEARCH_WEB_LOADER": "true",
        "WEB_LOADER_ENGINE": "external",
        "EXTERNAL_WEB_LOADER_URL": f"{server.url}/open-webui/load",
        **server.key("EXTERNAL_WEB_LOADER_API_KEY"),
    }


def open_webui_searxng(server: Server) -> dict[str, str]:
    return {"ENABLE_WEB_SEARCH": "true", "WEB_SEARCH_ENGINE": "searxng", "SEARXNG_QUERY_URL": f"{server.url}/search"}


def librechat_yaml(server: Server) -> Snippet:
    """LibreChat refuses a search server at a private address unless it is listed, as host:port."""
    url = urlsplit(server.url)
    host, port = url.hostname or "", url.port or (443 if url.scheme == "https" else 80)
    hosts = [f"[{host}]" if ":" in host else host, *["host.docker.internal"] * is_loopback(host)]
    lines = ["webSearch:", "  searchProvider: searxng"]
    if not is_public_ip(host):  # It rejects such an entry.
        lines.append(f"  allowedAddresses: {json.dumps([f'{each}:{port}' for each in hosts])}")
    where = "In librechat.yaml, where allowedAddresses must hold the URL's host and port. It also needs a scraper."
    return Snippet(where, "\n".join(lines))


def is_public_ip(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_global
    return False


CLIENTS = {
    "lmstudio": Client(
        "LM Studio",
        "Program > Install > Edit mcp.json, which is ~/.lmstudio/mcp.json.",
        mcp_json,
        transports=("http", "stdio"),
    ),
    "lmstudio-bionic": Client(
        "LM Studio Bionic",
        "Connect Apps > Add New: choose Streamable HTTP, enter these values, save, and switch it on.",
        lmstudio_bionic,
        transports=("http", "stdio"),
        where_for_stdio="Connect Apps > Add New: choose STDIO, enter these values, save, and switch it on.",
    ),
    "llama-cpp": Client(
        "llama.cpp",
        "In its web UI, MCP Servers > Add New Server: enter these values. If the UI's address is not 127.0.0.1 or "
        "localhost, add it to MCP_ALLOWED_ORIGINS.",
        llama_cpp,
        transports=("http", "stdio"),
        where_for_stdio="Save this as mcp.json, and run llama-server --mcp-servers-config mcp.json. "
        "An older build lacks that option: leave out --stdio.",
    ),
    "jan": Client(
        "Jan",
        "Settings > MCP Servers > Add MCP Server: choose HTTP, enter these values, and switch it on.",
        lambda server: {"name": SERVER_NAME, **server.entry},
        transports=("http", "stdio"),
        where_for_stdio="Settings > MCP Servers > Add MCP Server: choose STDIO, enter these values, and switch it on.",
    ),
    "claude-desktop": Client(
        "Claude Desktop",
        "Settings > Developer > Edit Config, which is claude_desktop_config.json.",
        mcp_json,
        transports=("stdio",),
    ),
    "opencode": Client(
        "OpenCode",
        "In opencode.json. Version 1 has no servers level, so put the entry straight under mcp.",
        opencode,
        transports=("http", "stdio"),
    ),
    "open-webui": Client(
        "Open WebUI",
        "Admin Settings > Integrations: add a tool server of the type MCP.",
        lambda server: {"type": "mcp", "url": f"{server.url}/mcp", **open_webui_auth(server)},
    ),
    "open-webui-openapi": Client(
        "Open WebUI, by OpenAPI",
        "Admin Settings > Integrations: add a tool server of the type OpenAPI.",
        lambda server: {"type": "openapi", "url": server.url, "path": "openapi.json", **open_webui_auth(server)},
    ),
    "home-assistant": Client(
        "Home Assistant",
        "Add the Model Context Protocol integration, and enter this URL.",
        lambda server: {"url": f"{server.url}/mcp"},
        sends_token=False,
    ),
    "open-webui-search": Client(
        "Open WebUI",
        "Admin Settings > Web Search, or its environment before its first start. With the web loader bypassed, "
        "the model gets the best passages; without that, whole pages.",
        open_webui_search,
        use="search",
    ),
    "open-webui-searxng": Client(
        "Open WebUI, as SearXNG",
        "Admin Settings > Web Search, or its environment before its first start. It then reads the pages itself.",
        open_webui_searxng,
        use="search",
        sends_token=False,
    ),
    "librechat": Client(
        "LibreChat",
        "In its .env.",
        lambda server: {"SEARXNG_INSTANCE_URL": server.url, **server.key("SEARXNG_API_KEY")},
        use="search",
        second_file=librechat_yaml,
    ),
    "perplexica": Client(
        "Vane (Perplexica)",
        "The SearXNG URL in its settings, or its environment.",
        lambda server: {"SEARXNG_API_URL": server.url},
        use="search",
        sends_token=False,
    ),
    "anythingllm": Client(
        "AnythingLLM",
        "Choose SearXNG for the agent's web search skill, and enter this URL there or in its environment.",
        lambda server: {"AGENT_SEARXNG_API_URL": f"{server.url}/search"},
        use="search",
        sends_token=False,
    ),
}


def configuration(name: str, server: Server) -> list[Snippet]:
    client = CLIENTS[name]
    if server.command and "stdio" not in client.transports:
        raise SettingsError(f"{name} connects only over HTTP, so leave out --stdio.")
    settings = client.settings(server)
    if client.use == "search":
        text = "\n".join(f"{variable}={value}" for variable, value in settings.items())
    else:
        text = json.dumps(settings, indent=2)
    first = Snippet((server.command and client.where_for_stdio) or client.where, text)
    return [first, client.second_file(server)] if client.second_file else [first]


def stdio_command(env_file: Path | None) -> list[str]:
    """Return the command with absolute paths, since a desktop app has another folder and a short PATH."""
    program = Path(__file__).parents[2] / "mcp_http_sse_server.py"
    options = ["--env-file", str(env_file)] if env_file else []
    return [sys.executable, str(program), "--stdio", *options]


def lmstudio_link(server: Server) -> str:
    config = base64.b64encode(json.dumps(server.entry).encode()).decode()
    return f"lmstudio://add_mcp?name={SERVER_NAME}&config={quote(config, safe='')}"
