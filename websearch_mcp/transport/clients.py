"""How each MCP client is told about this server."""

import base64
import json
from dataclasses import dataclass
from urllib.parse import quote

from websearch_mcp.errors import SettingsError

SERVER_NAME = "duckduckgo-search"
TOKEN = "YOUR_MCP_AUTH_TOKEN"  # The real one is never printed.
CLIENTS = {
    "lmstudio": "LM Studio: Program > Install > Edit mcp.json, which is ~/.lmstudio/mcp.json.",
    "claude-desktop": "Claude Desktop: Settings > Developer > Edit Config, which is claude_desktop_config.json.",
    "opencode": "OpenCode: opencode.json. Version 1 has no servers level, so put the entry straight under mcp.",
    "open-webui": "Open WebUI: Admin Settings > External Tools. From Docker, the host is host.docker.internal.",
    "home-assistant": "Home Assistant: add the Model Context Protocol integration. From another machine, set MCP_HOST "
    "and MCP_ALLOWED_HOSTS, and use this machine's address.",
}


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


def configuration(client: str, server: Server) -> str:
    data: dict[str, object]
    if client in ("lmstudio", "claude-desktop"):
        data = {"mcpServers": {SERVER_NAME: server.entry}}
    elif client == "opencode":
        remote = {"type": "remote", "url": server.url, **server.headers}
        local = {"type": "local", "command": server.command}
        data = {"mcp": {"servers": {SERVER_NAME: local if server.command else remote}}}
    elif server.command:
        raise SettingsError(f"{client} connects only over HTTP, so leave out --stdio.")
    elif client == "open-webui":
        key = {"auth_type": "bearer", "key": TOKEN} if server.needs_token else {"auth_type": "none"}
        data = {"type": "mcp", "url": f"{server.url}/mcp", **key}
    else:
        data = {"url": f"{server.url}/mcp"}
    return json.dumps(data, indent=2)


def lmstudio_link(server: Server) -> str:
    config = base64.b64encode(json.dumps(server.entry).encode()).decode()
    return f"lmstudio://add_mcp?name={SERVER_NAME}&config={quote(config, safe='')}"
