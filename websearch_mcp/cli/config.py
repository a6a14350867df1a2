"""websearch-mcp config: a client's configuration on stdout, and where it goes on stderr."""

import sys
from pathlib import Path
from textwrap import indent

from websearch_mcp.settings import Settings
from websearch_mcp.transport.clients import CLIENTS, TOKEN, Server, configuration, stdio_command


def print_config(name: str, settings: Settings, stdio: bool, env_file: Path | None) -> None:
    client = CLIENTS[name]
    command = stdio_command(env_file) if stdio or "http" not in client.transports else None
    server = Server(settings.address, bool(settings.auth_token), command)
    first, *others = configuration(name, server)
    print(first.text)
    for other in others:  # As comments, so that the output can still be appended to the first file.
        print(indent(f"{other.where}\n{other.text}", "# "))
    print(f"{client.title}: {first.where}", file=sys.stderr)
    if TOKEN in first.text:
        print(f"Replace {TOKEN} with your token.", file=sys.stderr)
    for note in filter(None, [client.warning(server), client.reach(server)]):
        print(note, file=sys.stderr)
