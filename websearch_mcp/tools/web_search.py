"""web_search: the hits for a query, with the passages of the best of them that answer it."""

import logging
import math
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from websearch_mcp.domains import ANYWHERE
from websearch_mcp.errors import Busy, TimedOut, WorkerFailed
from websearch_mcp.filters import WORLD, SearchKind, read_kind
from websearch_mcp.passages.question import Question, parse
from websearch_mcp.search.chain import Answer
from websearch_mcp.search.query import Query
from websearch_mcp.search.several import MAX_QUERIES, search_all
from websearch_mcp.settings import Settings
from websearch_mcp.tools import wording
from websearch_mcp.tools.arguments import (
    Flag,
    Period,
    Queries,
    RegionCode,
    SafeLevel,
    SiteList,
    ToolArguments,
    Unlisted,
    between,
    search_defaults,
)
from websearch_mcp.tools.gathering import describe_filters, is_timely, read_first
from websearch_mcp.tools.listing import Listing, Results, listed_hit
from websearch_mcp.tools.quoting import Quoting
from websearch_mcp.tools.tool import Annotations, Context, Tool

logger = logging.getLogger(__name__)

TIME_SHARE = 0.75  # Of MCP_RESEARCH_PAGE_TIMEOUT, for reading and ranking together: 3 seconds by default.
LENGTH_SHARE = 0.75  # Of MCP_RESEARCH_LENGTH, for the passages. The other hits' lines need the rest.

Seconds = Annotated[float, AfterValidator(lambda seconds: max(1, seconds))]


class Arguments(ToolArguments):
    query: Queries = Field(description="The question, or search words")
    kind: Annotated[SearchKind, BeforeValidator(read_kind)] = Field("web", description="web, news or images")
    site: SiteList = Field(ANYWHERE, description="Only these domains, comma-separated; -domain excludes")
    max_results: Annotated[int, between(1, 1000)] = Field(5, description="How many")
    all_results: Flag = Field(False, description="Many links, no text")
    region: RegionCode = Field(WORLD, description="Such as us-en or de-de")
    safesearch: SafeLevel = Field("moderate", description="off, moderate or strict")
    timelimit: Period = Field(None, description="Last day, week, month or year: d, w, m or y")
    max_seconds: Unlisted[Seconds] = Field(
        math.inf, description="For a caller that waits less than MCP_REQUEST_TIMEOUT"
    )

    def queries(self) -> list[Query]:
        return [Query(text, self.region, self.safesearch, self.timelimit, self.site, self.kind) for text in self.query]


def defaults(settings: Settings) -> dict[str, object]:
    count = min(settings.default_num_results, settings.max_num_results)
    return search_defaults(settings) | {"max_results": count}


def hurried(context: Context, seconds: float) -> Context:
    return replace(context, deadline=context.deadline.within(seconds))


async def search(arguments: Arguments, context: Context) -> Answer:
    cap = context.settings.max_num_results
    count = cap if arguments.all_results else min(arguments.max_results, cap)
    answer = await search_all(context.search, arguments.queries(), count, context.deadline)
    capped = arguments.max_results > cap and not arguments.all_results
    notes = [*answer.notes, f"This server gives at most {cap} results."] if capped else answer.notes
    return replace(answer, hits=answer.hits[:count], notes=notes)


def as_list(answer: Answer, arguments: Arguments, settings: Settings) -> Results:
    asked, hits = "; ".join(arguments.query[:MAX_QUERIES]), list(map(listed_hit, answer.hits))
    filters = describe_filters(arguments.queries()[0], settings)
    return Results(asked, hits, answer.provider, answer.cached, answer.notes, filters=filters)


async def list_hits(arguments: Arguments, context: Context) -> Results:
    """Search, and read no page."""
    return as_list(await search(arguments, hurried(context, arguments.max_seconds)), arguments, context.settings)


async def with_passages(
    results: Results, answer: Answer, questions: list[Question], query: Query, context: Context
) -> Results:
    """Read the first hits, and put each one's passages beside it."""
    settings, is_news = context.settings, query.kind == "news"
    outcomes = await read_first(answer.hits, settings.search_depth, context)
    quoting = Quoting(context, timely=any(is_timely(question, query) for question in questions))
    try:
        quotes = await quoting.passages(outcomes, questions, int(settings.research_length * LENGTH_SHARE))
    except (Busy, WorkerFailed) as error:
        logger.debug("The hits were not ranked: %s", error)
        return replace(results, cached=False, notes=[*results.notes, wording.NOT_RANKED])
    return replace(
        results,
        results=[Listing.of(hit, outcomes[hit], quotes.citations.get(hit), is_news) for hit in answer.hits],
        # A page that was late may be read the next time.
        cached=results.cached and not any(isinstance(outcome, Busy | TimedOut) for outcome in outcomes.values()),
        notes=wording.doubts(quotes.verdict) + results.notes,
        match=wording.match(quotes.verdict),
        unanswered=quotes.verdict.unanswered,
        best=answer.hits.index(quotes.best) + 1 if quotes.best else None,
    )


async def run(arguments: Arguments, context: Context) -> Results:
    settings = context.settings
    wants_text = arguments.kind in ("web", "news") and not arguments.all_results
    if not (wants_text and settings.search_depth and context.reads_pages):
        return await list_hits(arguments, context)
    context.workers.warm()
    context.ranker.warm()
    context = hurried(context, arguments.max_seconds)
    questions = list(map(parse, arguments.query))
    arguments = arguments.model_copy(update={"query": tuple(question.text for question in questions)})
    answer = await search(arguments, context)
    results = as_list(replace(answer, notes=wording.stale_years(questions) + answer.notes), arguments, settings)
    if not answer.hits:
        return replace(results, match="weak")
    context = hurried(context, settings.research_page_timeout * TIME_SHARE)
    return await with_passages(results, answer, questions[:MAX_QUERIES], arguments.queries()[0], context)


TOOL = Tool(
    "web_search", wording.WEB_SEARCH, Arguments, run, defaults, Annotations("Search the web", is_read_only=True)
)
