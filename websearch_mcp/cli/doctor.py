"""websearch-mcp doctor: try the real services, and say what to do about each failure.

People paste its output into bug reports, so it prints no reply, and nothing that names their house or network.
"""

import platform
import time
from contextlib import aclosing
from dataclasses import dataclass, field
from importlib.metadata import version
from urllib.request import getproxies

from websearch_mcp import __version__
from websearch_mcp.errors import ToolError
from websearch_mcp.search.chain import provider_names
from websearch_mcp.tools.findings import Findings
from websearch_mcp.tools.tool import Reply
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.tools.web_search import Results

IMAGE = "https://www.python.org/static/img/python-logo.png"
PDF = "https://www.rfc-editor.org/rfc/rfc9309.pdf"


@dataclass(frozen=True)
class Case:
    tool: str
    label: str
    arguments: dict[str, object] = field(default_factory=dict)
    refusals: tuple[str, ...] = ()  # For a case that is meant to fail: the error must say one of these.
    provider: str = ""


CASES = [
    Case("fetch_page", "a page", {"url": "https://example.com/"}),
    Case("fetch_page", "a PDF", {"url": PDF}),
    Case("fetch_page", "an unknown host", {"url": "https://no-such-host.invalid/"}, ("unknown host", "the proxy")),
    Case("fetch_page", "an image", {"url": IMAGE}, ("an image",)),
    Case("research", "a question", {"query": "how tall is the Eiffel Tower"}),
    Case("weather_forecast", "Open-Meteo", {"city": "Berlin", "days": 1}),
    Case("bundesliga_table", "OpenLigaDB"),
    Case("bundesliga_team", "OpenLigaDB", {"team": "Bayern"}),
    Case("search_home", "Home Assistant", {"query": "sun"}),
    Case("entity_history", "Home Assistant", {"entity": "zone.home", "hours": 1}),
    Case("person_events", "Home Assistant", {"hours": 1}),
    Case("search_documents", "embeddings and Qdrant", {"query": "summary"}),
]


def shortcoming(reply: Reply) -> str | None:
    """A reply can be honest and still show that something is broken."""
    if isinstance(reply, Results | Findings) and not reply.results:
        return "A common query had no results. Check MCP_REGION and the provider's own settings."
    if isinstance(reply, Findings) and all(source.unread for source in reply.results):
        return "No page could be read. Check the network, or raise MCP_RESEARCH_PAGE_TIMEOUT."
    return None


async def find_problem(case: Case, toolbox: Toolbox) -> str | None:
    try:
        if case.provider:
            alone = Toolbox(toolbox.settings.model_copy(update={"search_providers": (case.provider,), "tools": ()}))
            async with aclosing(alone):
                reply = await alone.call(case.tool, case.arguments)
        else:
            reply = await toolbox.call(case.tool, case.arguments)
    except ToolError as error:
        return None if any(words in str(error) for words in case.refusals) else str(error)
    return (
        "This should have been refused. Check whether a proxy or filter answers."
        if case.refusals
        else shortcoming(reply)
    )


async def doctor(toolbox: Toolbox) -> int:
    searches = "web_search" in toolbox.tools or "research" in toolbox.tools
    providers = provider_names(toolbox.settings) if searches else []
    cases = [Case("web_search", name, {"query": "python programming"}, provider=name) for name in providers]
    cases += [case for case in CASES if case.tool in toolbox.tools]
    print(
        f"websearch-mcp {__version__}, ddgs {version('ddgs')}, Python {platform.python_version()}, "
        f"{platform.system()}, {'a' if getproxies().keys() - {'no'} else 'no'} proxy\n"
    )
    passed: dict[str, list[bool]] = {}
    async with aclosing(toolbox):
        for case in cases:
            started = time.monotonic()
            problem = await find_problem(case, toolbox)
            label = f"{case.tool}: {case.label}" + (
                ", refused as it should be" if case.refusals and not problem else ""
            )
            milliseconds = (time.monotonic() - started) * 1000
            print(f"{'FAIL' if problem else 'ok':4} {milliseconds:6.0f} ms  {label}. {problem or ''}".rstrip())
            passed.setdefault(case.tool, []).append(problem is None)
    print()
    for tool, results in passed.items():
        print(f"{tool}: {sum(results)} of {len(results)} passed")
    return 0 if all(map(all, passed.values())) else 1
