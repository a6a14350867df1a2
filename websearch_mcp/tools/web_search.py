"""web_search: titles, addresses and snippets."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator, Field

from websearch_mcp.filters import WORLD, SafeSearch, read_region, read_safesearch
from websearch_mcp.search.query import Hit, Query
from websearch_mcp.settings import Settings
from websearch_mcp.text import WEB_TEXT, clip, inert, link, quoted, today
from websearch_mcp.tools.arguments import Flag, Period, ToolArguments, Words, between
from websearch_mcp.tools.tool import Context, Tool

HIT_LENGTH = 365
SHORTEST_SNIPPET = 80


class Arguments(ToolArguments):
    query: Words = Field(description="Search words")
    max_results: Annotated[int, between(1, 1000)] = Field(5, description="How many")
    all_results: Flag = Field(False, description="As many as allowed")
    region: Annotated[str, BeforeValidator(read_region)] = Field(WORLD, description="Such as us-en or de-de")
    safesearch: Annotated[SafeSearch, BeforeValidator(read_safesearch)] = Field(
        "moderate", description="off, moderate or strict"
    )
    timelimit: Period = Field(None, description="Last day, week, month or year: d, w, m or y")


def defaults(settings: Settings) -> dict[str, object]:
    count = min(settings.default_num_results, settings.max_num_results)
    return {"max_results": count, "region": settings.region, "safesearch": settings.safesearch}


@lru_cache(maxsize=256)  # Escaping is most of what a cached search costs.
def render_hit(number: int, hit: Hit, length: int = HIT_LENGTH) -> str:
    about = ", ".join(str(part) for part in (hit.source, hit.date) if part)
    heading = f"{number}. {link(hit.title, hit.url)}" + (f" ({inert(about)})" if about else "")
    snippet = inert(clip(hit.snippet, max(length - len(heading), SHORTEST_SNIPPET)))
    return f"{heading}\n   {snippet}" if snippet else heading


@dataclass(frozen=True)
class Results:
    query: str
    results: list[Hit]
    provider: str
    cached: bool
    notes: list[str]

    def render(self) -> str:
        opening = [today()]
        if self.results:
            opening.append(f"Results from {self.provider}.")
        else:
            opening.append(f"{self.provider} has no results for {quoted(self.query)}. Try fewer words or filters.")
        if self.cached:
            opening.append("Cached: repeating this search will not change it.")
        opening += [*self.notes, WEB_TEXT] if self.results else self.notes
        return "\n\n".join([" ".join(opening), *(render_hit(*pair) for pair in enumerate(self.results, 1))])


async def run(arguments: Arguments, context: Context) -> Results:
    settings = context.settings
    cap = settings.max_num_results
    safesearch: SafeSearch = "strict" if settings.safesearch == "strict" else arguments.safesearch
    answer = await context.search.search(
        Query(arguments.query, arguments.region, safesearch, arguments.timelimit),
        count=cap if arguments.all_results else min(arguments.max_results, cap),
        # The chain knows better than the toolbox why time ran out, so it has to finish first.
        seconds=settings.request_timeout * 0.95,
    )
    capped = arguments.max_results > cap and not arguments.all_results
    notes = [*answer.notes, f"This server gives at most {cap} results."] if capped else answer.notes
    return Results(arguments.query, answer.hits, answer.provider, answer.cached, notes)


TOOL = Tool(
    "web_search",
    "List web links with short snippets. Use it to find a site or see what is out there; to answer a question, "
    "use research. query alone is enough.",
    Arguments,
    run,
    defaults,
)
