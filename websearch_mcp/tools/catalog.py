"""Every tool, and what turns it on. A tool's file is imported only when the tool is offered."""

import logging
from importlib import import_module
from typing import NamedTuple

from websearch_mcp.errors import SettingsError
from websearch_mcp.settings import Settings
from websearch_mcp.text import listed, quoted
from websearch_mcp.tools.tool import Tool

logger = logging.getLogger(__name__)


class Entry(NamedTuple):
    needs: tuple[str, ...] = ()  # The settings without which it cannot run.
    usual: bool = True  # Whether "default" in MCP_TOOLS includes it.
    package: str = "tools"


HOUSE = ("HA_URL", "HA_TOKEN")
CATALOG = {
    "web_search": Entry(),
    "fetch_page": Entry(),
    "research": Entry(),
    "weather_forecast": Entry(usual=False, package="home"),
    "bundesliga_table": Entry(usual=False, package="home"),
    "bundesliga_team": Entry(usual=False, package="home"),
    "search_home": Entry(HOUSE, package="home"),
    "entity_history": Entry(HOUSE, package="home"),
    "person_events": Entry((*HOUSE, "CAMERAS_JSON"), package="home"),
    "search_documents": Entry(("QDRANT_URL", "QDRANT_TENANTS", "EMBEDDING_URL", "EMBEDDING_MODEL"), package="home"),
}


def missing(name: str, settings: Settings) -> list[str]:
    return [variable for variable in CATALOG[name].needs if not getattr(settings, variable.lower())]


def load_tool(name: str) -> Tool:
    tool: Tool = import_module(f"websearch_mcp.{CATALOG[name].package}.{name}").TOOL
    return tool


def chosen_tools(settings: Settings) -> list[Tool]:
    able = [name for name in CATALOG if not missing(name, settings)]
    groups = {"all": able, "default": [name for name in able if CATALOG[name].usual]}
    names: list[str] = []
    for name in settings.tools or ("default",):
        if name not in groups and name not in CATALOG:
            raise SettingsError(f"MCP_TOOLS names {quoted(name)}; the choices are {', '.join([*groups, *CATALOG])}.")
        if name in CATALOG and name not in able:
            raise SettingsError(f"MCP_TOOLS names {name}, which needs {listed(missing(name, settings))}.")
        names += groups.get(name, [name])
    if settings.qdrant_url and "search_documents" not in able:
        logger.warning("%s", how_to_turn_on("search_documents", settings))
    return [load_tool(name) for name in dict.fromkeys(names)]


def how_to_turn_on(name: str, settings: Settings) -> str:
    needed = missing(name, settings)
    steps = [f"set {listed(needed)}"] if needed else []
    if "all" not in settings.tools and not (CATALOG[name].usual and "default" in settings.tools):
        steps.append(f"set MCP_TOOLS={','.join([*settings.tools, name])}")
    return f"The tool {name} is off. To turn it on, {', '.join(steps)} and restart the server."
