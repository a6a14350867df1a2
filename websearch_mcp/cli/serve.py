"""Serves HTTP."""

import errno
import os
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

from websearch_mcp import __version__
from websearch_mcp.errors import SettingsError
from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.settings import Settings
from websearch_mcp.text import quoted
from websearch_mcp.tools.toolbox import SHUTDOWN_SECONDS, Toolbox
from websearch_mcp.transport.access import UNGUARDED, is_unguarded

AppFactory = Callable[[Dispatcher], Any]


def listen(settings: Settings) -> socket.socket:
    """Bind the socket. uvicorn does not, so that a failure is one line and the banner has the real port."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        address = socket.getaddrinfo(settings.host, settings.port, family)[0][4]
        if is_unguarded(settings, str(address[0])):
            raise SettingsError(UNGUARDED)
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        if code in (errno.EADDRINUSE, errno.EACCES):
            state = "already in use" if code == errno.EADDRINUSE else "not open to this user"
            raise SettingsError(f"Port {settings.port} is {state}. Choose another with --port or MCP_PORT.") from None
        raise SettingsError(
            f"MCP_HOST or --host is {quoted(settings.host)}, which is no address of this machine."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve_http(toolbox: Toolbox, create_app: AppFactory, env_file: Path | None) -> None:
    import uvicorn

    listener = listen(toolbox.settings)
    port = listener.getsockname()[1]
    address = toolbox.settings.model_copy(update={"port": port}).address
    app = create_app(Dispatcher(toolbox))
    app.state.env_file = env_file  # For the setup page's stdio configuration.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,  # Longer than clients and load balancers keep theirs, so that they close first.
        timeout_graceful_shutdown=int(SHUTDOWN_SECONDS) + 1,
    )
    print(
        f"{toolbox.settings.app_name} {__version__} is at {address}\n"
        f"Tools: {', '.join(toolbox.tools)}\n"
        "Next: open that address in a browser, and click Add to LM Studio. Ctrl-C stops the server."
    )
    uvicorn.Server(config).run([listener])


def serve_with_reload(env_file: Path | None) -> None:
    """Restart the process on every edit. On Windows, uvicorn's own reloader picks a loop that cannot start workers."""
    import watchfiles

    package = Path(__file__).parents[1]
    watched = [package, package.parent / "mcp_http_sse_server.py", *filter(None, [env_file])]
    os.environ["MCP_ENVIRONMENT"] = "production"
    print("Restarting on every edit.")
    watchfiles.run_process(*watched, target="mcp_http_sse_server.main")
