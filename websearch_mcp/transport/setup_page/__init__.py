"""The page that a browser gets at /. Anyone may see it, so it holds no secret and lists no tool.

Its style and scripts are sent inside it, so that it needs no other route that is open without the token.
"""

import base64
import hashlib
from dataclasses import replace
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse

from websearch_mcp import __version__
from websearch_mcp.runtime.proxy import is_loopback
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.settings import find_env_file
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.transport.clients import (
    CLIENTS,
    SERVER_NAME,
    TOKEN,
    Server,
    Snippet,
    configuration,
    lmstudio_link,
    stdio_command,
)

SCRIPTS = ("dom.js", "server.js", "status.js", "connect.js", "form.js", "reply.js", "main.js")
POLICY = "default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
FORWARDING_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
RUN_CONFIG = (
    "This app starts a server of its own, so it needs the paths of an installation on its computer. "
    "In the project's folder there, run one of these, and paste what it prints into"
)
PROGRAMS = {"After make run:": ".venv/bin/websearch-mcp", "With uv:": "uv run --extra rerank websearch-mcp"}


@cache
def read_file(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def hash_source(code: str) -> str:
    digest = hashlib.sha256(code.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def public_url(request: Request) -> str:
    scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else request.url.scheme
    url = str(request.base_url.replace(scheme=scheme)).rstrip("/")
    # LM Studio may resolve localhost to ::1, where we do not listen.
    return url.replace("://localhost:", "://127.0.0.1:")


def is_local(request: Request) -> bool:
    if any(header in request.headers for header in FORWARDING_HEADERS):
        return False
    peer = request.client.host if request.client else ""
    return is_loopback(peer) and is_loopback(request.url.hostname or "")


def paragraph(text: str, style: str) -> str:
    return f'<p class="{style}">{escape(text)}</p>' if text else ""


def code_block(snippet: Snippet, title: str) -> str:
    fields = {"where": snippet.where, "text": snippet.text, "title": title}
    return Template(read_file("snippet.html")).substitute({name: escape(text) for name, text in fields.items()})


def client_section(name: str, server: Server, command: list[str] | None) -> str:
    client, introduction = CLIENTS[name], ""
    if "http" in client.transports:
        snippets = configuration(name, server)
        if url := client.settings(server).get("url"):  # These values go into a form, one at a time.
            snippets.append(Snippet("The URL alone:", url))
    elif command:
        snippets = configuration(name, replace(server, command=command))
    else:
        introduction = f"{RUN_CONFIG} {client.where}"
        snippets = [Snippet(way, f"{program} config {name}") for way, program in PROGRAMS.items()]
    return Template(read_file("client.html")).substitute(
        name=name,
        use=client.use,
        title=escape(client.title),
        warning=paragraph(client.warning(server), "notice"),
        introduction=paragraph(introduction, ""),
        snippets="".join(code_block(snippet, client.title) for snippet in snippets),
        note=paragraph(client.reach(server), "quiet"),
    )


def render(request: Request, toolbox: Toolbox) -> HTMLResponse:
    settings = toolbox.settings
    server = Server(public_url(request), needs_token=bool(settings.auth_token))
    # The command has this machine's paths, which are not for every visitor to see.
    command = None
    if is_local(request) and not server.needs_token:
        env_file = getattr(request.app.state, "env_file", None)
        command = stdio_command(find_env_file(env_file))
    sections = {"tools": "", "search": ""}
    for name, client in CLIENTS.items():
        sections[client.use] += client_section(name, server, command)

    style = read_file("style.css")
    script = "\n".join(map(read_file, SCRIPTS))
    page = Template(read_file("page.html")).substitute(
        name=escape(settings.app_name),
        version=__version__,
        url=escape(server.url),
        link=escape(lmstudio_link(server)),
        server_name=SERVER_NAME,
        placeholder=TOKEN,
        request_timeout=settings.request_timeout,
        token_hidden="" if server.needs_token else "hidden",
        tool_clients=sections["tools"],
        search_clients=sections["search"],
        style=style,
        script=script,
    )
    policy = f"{POLICY}; style-src {hash_source(style)}; script-src {hash_source(script)}; frame-ancestors 'none'"
    headers = {"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
    return HTMLResponse(page, headers=headers)


async def setup_page(request: Request, toolbox: Toolbox) -> HTMLResponse:
    return await in_thread(render, request, toolbox)
