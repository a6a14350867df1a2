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
from websearch_mcp.errors import ToolError, Unreachable, UnsupportedFormat
from websearch_mcp.search.query import Query
from websearch_mcp.tools.fetch_page import read_page
from websearch_mcp.tools.findings import Findings
from websearch_mcp.tools.tool import Reply
from websearch_mcp.tools.toolbox import Toolbox

IMAGE = "https://www.python.org/static/img/python-logo.png"
PDF = "https://www.rfc-editor.org/rfc/rfc9309.pdf"
SITES = {
    "Stack Exchange": "https://stackoverflow.com/questions/11227809",
    "YouTube": "https://www.youtube.com/watch?v=jNQXAC9IVRw",
    "GitHub": "https://github.com/python/cpython/blob/main/LICENSE",
    "arXiv": "https://arxiv.org/abs/1706.03762",
    "Hacker News": "https://news.ycombinator.com/item?id=1",
}
NO_RESULTS = "A common query had no results. Check MCP_REGION and the provider's own settings."
NOT_REFUSED = "This should have been refused. Check whether a proxy or filter answers."


@dataclass(frozen=True)
class Case:
    tool: str
    label: str
    arguments: dict[str, object] = field(default_factory=dict)
    refusal: type[ToolError] | None = None  # The error of a case that is meant to fail.


CASES = [
    Case("fetch_page", "a page", {"url": "https://example.com/"}),
    Case("fetch_page", "a PDF", {"url": PDF}),
    Case("fetch_page", "an unknown host", {"url": "https://no-such-host.invalid/"}, Unreachable),
    Case("fetch_page", "an image", {"url": IMAGE}, UnsupportedFormat),
    *(Case("fetch_page", name, {"url": url}) for name, url in SITES.items()),
    Case("research", "a question", {"query": "how tall is the Eiffel Tower"}),
    Case("weather_forecast", "Open-Meteo", {"city": "Berlin", "days": 1}),
    Case("bundesliga_table", "OpenLigaDB"),
    Case("bundesliga_team", "OpenLigaDB", {"team": "Bayern"}),
    Case("search_home", "Home Assistant", {"query": "zone.home"}),
    Case("entity_history", "Home Assistant", {"entity": "zone.home", "hours": 1}),
    Case("person_events", "Home Assistant", {"hours": 1}),
    Case("search_documents", "embeddings and Qdrant", {"query": "summary"}),
]


def shortcoming(reply: Reply) -> str | None:
    """Return what is wrong with a reply that is not an error, if anything is."""
    if isinstance(reply, Findings) and not reply.results:
        return NO_RESULTS
    if isinstance(reply, Findings) and all(source.unread for source in reply.results):
        return "No page could be read. Check the network, or raise MCP_RESEARCH_PAGE_TIMEOUT."
    return None


async def find_problem(case: Case, toolbox: Toolbox) -> str | None:
    settings = toolbox.settings
    try:
        if case.tool == "web_search":
            query = Query("python programming", settings.region, settings.safesearch)
            return (
                None if await toolbox.context.search.probe(case.label, query, settings.request_timeout) else NO_RESULTS
            )
        if case.label in SITES:
            page = await read_page(SITES[case.label], toolbox.context)
            return page.note if page.is_fallback else None
        reply = await toolbox.call(case.tool, case.arguments)
    except ToolError as error:
        expected = case.refusal and isinstance(error, case.refusal)
        return None if expected else settings.redact(str(error))
    return NOT_REFUSED if case.refusal else shortcoming(reply)


async def doctor(toolbox: Toolbox) -> int:
    searches = "web_search" in toolbox.tools or "research" in toolbox.tools
    providers = list(toolbox.context.search.status()) if searches else []
    cases = [Case("web_search", name) for name in providers]
    cases += [case for case in CASES if case.tool in toolbox.tools]
    print(
        f"websearch-mcp {__version__}, ddgs {version('ddgs')}, Python {platform.python_version()}, "
        f"{platform.system()}, {'a' if getproxies().keys() - {'no'} else 'no'} proxy\n"
        f"{toolbox.context.ranker.status()['reason']}\n"
        f"MCP_BROWSER is {'on' if toolbox.context.reader.browser.program else 'off'}.\n"
    )
    passed: dict[str, list[bool]] = {}
    async with aclosing(toolbox):
        for case in cases:
            started = time.monotonic()
            problem = await find_problem(case, toolbox)
            label = f"{case.tool}: {case.label}" + ", which should be refused" * bool(case.refusal)
            milliseconds = (time.monotonic() - started) * 1000
            print(f"{'FAIL' if problem else 'ok':4} {milliseconds:6.0f} ms  {label}. {problem or ''}".rstrip())
            passed.setdefault(case.tool, []).append(problem is None)
    print()
    for tool, results in passed.items():
        print(f"{tool}: {sum(results)} of {len(results)} passed")
    return 0 if all(map(all, passed.values())) else 1
