"""The page that a browser gets at /. Anyone may see it, so it holds no secret and lists no tool."""

import base64
import hashlib
import re
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse

from websearch_mcp import __version__
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.transport.clients import CLIENTS, Server, configuration, lmstudio_link


@cache
def load_template() -> tuple[Template, str]:
    """The page, and a policy under which only its own script and style can run."""
    page = files(__package__).joinpath("setup_page.html").read_text(encoding="utf-8")
    policy = "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    for tag, code in re.findall(r"<(script|style)>(.*?)</\1>", page, re.DOTALL):
        policy += f"; {tag}-src 'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
    return Template(page), f"{policy}; frame-ancestors 'none'"


def client_section(client: str, server: Server) -> str:
    title, where = CLIENTS[client].split(": ", 1)
    # This client needs a command with paths from this machine, which are not for every visitor to see.
    stdio = client == "claude-desktop"
    text = f"websearch-mcp config {client}" if stdio else configuration(client, server)
    how = f"{where} Paste what this command prints:" if stdio else where
    return f'<details><summary>{title}</summary><p>{escape(how)}</p><pre tabindex="0">{escape(text)}</pre></details>'


async def setup_page(request: Request, toolbox: Toolbox) -> HTMLResponse:
    template, policy = await in_thread(load_template)
    scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else request.url.scheme
    # LM Studio may resolve localhost to ::1, where we do not listen.
    url = str(request.base_url.replace(scheme=scheme)).rstrip("/").replace("://localhost:", "://127.0.0.1:")
    server = Server(url, needs_token=bool(toolbox.settings.auth_token))
    providers = ", ".join(f"{name} {state['state']}" for name, state in toolbox.context.search.status().items())
    page = template.substitute(
        name=escape(toolbox.settings.app_name),
        version=__version__,
        url=escape(url),
        providers=providers,
        link=escape(lmstudio_link(server)),
        token_hidden="" if server.needs_token else "hidden",
        clients="\n".join(client_section(client, server) for client in CLIENTS),
    )
    headers = {"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
    return HTMLResponse(page, headers=headers)
