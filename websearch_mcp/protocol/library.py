"""The resource and the prompt."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from websearch_mcp.tools.tool import Context


@dataclass(frozen=True)
class Resource:
    uri: str
    name: str
    description: str
    read: Callable[[Context], str]


@dataclass(frozen=True)
class Prompt:
    name: str
    description: str
    arguments: Mapping[str, str]  # Each is required, and has its description here.
    template: str


RESOURCES = [
    Resource(
        "research://session",
        "research-session",
        "What research has gathered since the server started, newest first. All of its MCP clients share it.",
        lambda context: context.notes.render(),
    )
]
PROMPTS = [
    Prompt(
        "fact_check",
        "Check a claim against the web, with citations.",
        {"claim": "The statement to check"},
        "Check this claim: {claim}\n\n"
        "Call the research tool with a neutral question about it, and once more for evidence against it. "
        "Then give one verdict: supported, contradicted, mixed or unverified. "
        "Cite the URL and quote the passage behind every point. With no source to cite, the verdict is unverified.",
    )
]
