"""websearch-mcp config: a client's configuration on stdout, and where it goes on stderr."""

import sys
from pathlib import Path

from websearch_mcp.settings import Settings
from websearch_mcp.transport.clients import CLIENTS, TOKEN, Server, configuration


def stdio_command(env_file: Path | None) -> list[str]:
    """Return the command with absolute paths, since a desktop app has another folder and a short PATH."""
    program = Path(__file__).parents[2] / "mcp_http_sse_server.py"
    return [sys.executable, str(program), "--stdio", *(["--env-file", str(env_file)] if env_file else [])]


def print_config(client: str, settings: Settings, stdio: bool, env_file: Path | None) -> None:
    command = stdio_command(env_file) if stdio or client == "claude-desktop" else None
    text = configuration(client, Server(settings.address, bool(settings.auth_token), command))
    print(text)
    print(CLIENTS[client], file=sys.stderr)
    if TOKEN in text:
        print(f"Replace {TOKEN} with your token.", file=sys.stderr)
    elif settings.auth_token and not command:
        print("Its form has no place for MCP_AUTH_TOKEN, so add that header in a proxy.", file=sys.stderr)
