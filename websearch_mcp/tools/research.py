"""research: search, read the best pages at once, and keep only the passages that answer."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from websearch_mcp.document.page import Page
from websearch_mcp.domains import ANYWHERE
from websearch_mcp.errors import BadArguments, Busy, RemoteError, ToolError
from websearch_mcp.filters import WORLD
from websearch_mcp.pages.address import MAX_URL
from websearch_mcp.passages.question import Question, parse
from websearch_mcp.search.query import Hit, Query
from websearch_mcp.search.several import MAX_QUERIES
from websearch_mcp.text import counted
from websearch_mcp.tools import wording
from websearch_mcp.tools.addresses import ADDRESS, split_addresses
from websearch_mcp.tools.arguments import (
    MAX_QUERY,
    Period,
    RegionCode,
    SafeLevel,
    SiteList,
    ToolArguments,
    Unlisted,
    between,
    read_text,
    search_defaults,
    several,
)
from websearch_mcp.tools.findings import Findings
from websearch_mcp.tools.gathering import Gathering, Outcome, describe_filters
from websearch_mcp.tools.quoting import Quoting, cite
from websearch_mcp.tools.tool import Annotations, Context, Tool

MAX_ADDRESSES = 5
MOST_NAMED_FAILURES = 3


def read_question(value: object) -> str:
    """Read a query, whose addresses do not count towards its length."""
    if isinstance(value, str) and len(value) <= MAX_URL and len(ADDRESS.sub("", value)) <= MAX_QUERY:
        return read_text(value, MAX_URL)
    return read_text(value, MAX_QUERY)


class Arguments(ToolArguments):
    query: Annotated[tuple[str, ...], several(read_question)] = Field(description="The question, or search words")
    site: SiteList = Field(ANYWHERE, description="Only these domains, comma-separated; -domain excludes")
    depth: Annotated[int, between(1, 8)] = Field(5, description="Pages to read, 1 to 8")
    timelimit: Period = Field(None, description="Last day, week, month or year: d, w, m or y")
    region: Unlisted[RegionCode] = Field(WORLD, description="Such as us-en or de-de")
    safesearch: Unlisted[SafeLevel] = Field("moderate", description="off, moderate or strict")


def wants_summary(questions: list[Question]) -> bool:
    return all(question.wants_summary for question in questions)


def describe_failures(outcomes: dict[Hit, Outcome]) -> str:
    busy = sum(isinstance(outcome, Busy) for outcome in outcomes.values())
    if busy:
        return f"This server is busy, and left {counted(busy, 'page')} unread."
    failed = [f"{error.who} {error.cause}" for error in outcomes.values() if isinstance(error, RemoteError)]
    more = [f"and {len(failed) - MOST_NAMED_FAILURES} more"] if len(failed) > MOST_NAMED_FAILURES else []
    return f"Not read: {'; '.join(failed[:MOST_NAMED_FAILURES] + more)}." if failed else ""


def with_failures(findings: Findings, gathering: Gathering, budget: int) -> Findings:
    failures = describe_failures(gathering.outcomes)
    # In a very short reply, a hit that failed is not worth the room, but an address that was asked for is.
    return findings.noting(failures, budget) if failures and (budget >= 1000 or not findings.provider) else findings


async def from_addresses(
    findings: Findings, gathering: Gathering, questions: list[Question], context: Context
) -> Findings:
    budget, quoting = context.settings.research_length, Quoting(context)
    pages = {hit: page for hit, page in gathering.outcomes.items() if isinstance(page, Page)}
    findings = with_failures(findings, gathering, budget)
    if not wants_summary(questions):
        findings = findings.quoting(await quoting.passages(pages, questions, findings.room(budget)))
    if findings.results:
        return findings
    findings = findings.noting(wording.SUMMARY, budget)
    return replace(findings, results=await quoting.summaries(pages, findings.room(budget)))


async def from_search(
    findings: Findings, gathering: Gathering, questions: list[Question], context: Context
) -> Findings:
    budget, first = context.settings.research_length, gathering.outcomes
    if not first:
        nothing = wording.no_results(findings.provider, findings.query, findings.filters)
        return replace(findings, match="weak").noting(nothing, budget)
    quoting = Quoting(context, gathering.timely, findings.filters)
    found = with_failures(findings, gathering, budget)
    quotes = await quoting.passages(first, questions, found.room(budget))
    if quotes.verdict.is_weak and (further := await gathering.read_more()):
        # The first pages are known not to answer, so they are not ranked again.
        more = with_failures(findings, gathering, budget)
        others = await quoting.passages(further, questions, more.room(budget), earlier=first)
        if others.citations and not others.verdict.is_weak:
            found, quotes = more, others
    found = found.quoting(quotes)
    if found.results:
        return found
    return found.listing([cite(hit, outcome) for hit, outcome in first.items()], budget)


async def find(arguments: Arguments, context: Context) -> tuple[Findings, bool]:
    """Return the findings, and whether their provider lets them be kept."""
    asked, budget = "; ".join(arguments.query), context.settings.research_length
    urls, words = split_addresses(arguments.query)
    questions = list(map(parse, words))
    filters = Query("", arguments.region, arguments.safesearch, arguments.timelimit, sites=arguments.site)
    gathering = Gathering(questions, filters, arguments.depth, context)
    notes = [f"Only the first {MAX_ADDRESSES} of the {len(urls)} addresses were read."] * (len(urls) > MAX_ADDRESSES)
    if not (urls and wants_summary(questions)):
        context.ranker.warm()
    if urls:
        await gathering.read_addresses(urls[:MAX_ADDRESSES])
        failures = [outcome for outcome in gathering.outcomes.values() if isinstance(outcome, ToolError)]
        if len(failures) < len(gathering.outcomes):
            findings = Findings(asked, "", notes, [], cached=asked in context.notes and context.settings.cache_ttl > 0)
            return await from_addresses(findings, gathering, questions, context), True
        if wants_summary(questions):
            raise failures[0]
        notes.append(f"{failures[0]} The other words were searched for.")
        gathering.outcomes.clear()
    elif not words:
        raise BadArguments("The address in the query must be a plain http or https address, with no password.")

    answer, searched = await gathering.search_and_read(), "; ".join(question.text for question in questions)
    cached = answer.cached and (searched in context.notes or not answer.hits)
    findings = Findings(searched, answer.provider, [], [], cached, filters=describe_filters(filters, context.settings))
    for note in filter(None, [*notes, *wording.stale_years(questions), *answer.notes, gathering.news_failure]):
        findings = findings.noting(note, budget)
    return await from_search(findings, gathering, questions[:MAX_QUERIES], context), answer.may_be_kept


async def run(arguments: Arguments, context: Context) -> Findings:
    findings, may_be_kept = await find(arguments, context)
    if findings.results and may_be_kept:
        context.notes.add(findings.query, findings.render())
    return findings


TOOL = Tool(
    "research", wording.RESEARCH, Arguments, run, search_defaults, Annotations("Research on the web", is_read_only=True)
)
