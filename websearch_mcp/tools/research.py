"""research: search, read the best pages at once, and keep only the passages that answer."""

import asyncio
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator, Field

from websearch_mcp.domains import ANYWHERE
from websearch_mcp.errors import BadArguments, Busy, RemoteError, ToolError
from websearch_mcp.filters import WORLD
from websearch_mcp.pages.address import MAX_URL
from websearch_mcp.pages.page import Page, site
from websearch_mcp.passages import Document, Section, opening_passages
from websearch_mcp.passages.split import cut_sections
from websearch_mcp.search.query import Hit, Query
from websearch_mcp.search.recency import drop_stale_year, freshness
from websearch_mcp.text import counted, inert
from websearch_mcp.tools.addresses import ADDRESS, asks_for_whole, split_addresses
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
)
from websearch_mcp.tools.findings import Findings, Source, as_text, fit_snippets
from websearch_mcp.tools.gathering import FRESH_BONUS, Gathering, Outcome
from websearch_mcp.tools.tool import Context, Tool

MOST_RANKED = 1_000_000  # Characters of one page.
SNIPPET_WEIGHT = 0.8
MOST_NAMED_FAILURES = 3
BUSY = "this server was too busy to read it"


def read_question(value: object) -> str:
    """Read a query, whose addresses do not count towards its length."""
    if isinstance(value, str) and len(value) <= MAX_URL and len(ADDRESS.sub("", value)) <= MAX_QUERY:
        return read_text(value, MAX_URL)
    return read_text(value, MAX_QUERY)


class Arguments(ToolArguments):
    query: Annotated[str, BeforeValidator(read_question)] = Field(description="The question, or search words")
    site: SiteList = Field(ANYWHERE, description="Only these domains, comma-separated; -domain excludes")
    depth: Annotated[int, between(1, 8)] = Field(5, description="Pages to read, 1 to 8")
    timelimit: Period = Field(None, description="Last day, week, month or year: d, w, m or y")
    region: Unlisted[RegionCode] = Field(WORLD, description="Such as us-en or de-de")
    safesearch: Unlisted[SafeLevel] = Field("moderate", description="off, moderate or strict")


def why_unread(outcome: Outcome) -> str:
    if isinstance(outcome, Page):
        return ""
    if isinstance(outcome, RemoteError):
        return inert(outcome.cause)
    return BUSY if outcome else "news"


def as_source(hit: Hit, outcome: Outcome, timely: bool) -> tuple[Source, Document]:
    """Return how a hit is named in the reply, and its text: the page, or failing that the snippet."""
    if isinstance(outcome, Page):
        day, kind = outcome.dated or (hit.date, None)
        title = outcome.title if hit.title == site(hit.url) else hit.title
        source = Source(title, outcome.url, day, date_kind=kind, note=outcome.note)
        document = Document(cut_sections(outcome.sections, MOST_RANKED), title=outcome.title)
    else:
        source = Source(hit.title, hit.url, hit.date, unread=why_unread(outcome))
        document = Document([Section(as_text(hit.snippet or hit.title))], weight=SNIPPET_WEIGHT, title=hit.title)
    weight = document.weight * (1 + timely * FRESH_BONUS * freshness(source.date))
    return source, replace(document, overhead=source.size(), weight=weight)


def describe_failures(outcomes: dict[Hit, Outcome]) -> str:
    busy = sum(isinstance(outcome, Busy) for outcome in outcomes.values())
    if busy:
        return f"This server is busy, and left {counted(busy, 'page')} unread."
    failed = [inert(f"{error.who} {error.cause}") for error in outcomes.values() if isinstance(error, RemoteError)]
    more = [f"and {len(failed) - MOST_NAMED_FAILURES} more"] if len(failed) > MOST_NAMED_FAILURES else []
    return f"Not read: {'; '.join(failed[:MOST_NAMED_FAILURES] + more)}." if failed else ""


async def quote(findings: Findings, gathering: Gathering, query: str, context: Context) -> list[Source]:
    """Return the sources that have passages for the query, or with no query their openings."""
    pairs = [as_source(hit, outcome, gathering.timely) for hit, outcome in gathering.outcomes.items()]
    # Two hits may lead to one page, and an address that could not be read has no snippet.
    unique: dict[str, tuple[Source, Document]] = {}
    for source, document in pairs:
        if findings.provider or not source.unread:
            unique.setdefault(source.url, (source, document))
    sources, documents = zip(*unique.values(), strict=True)
    room = findings.room(context.settings.research_length)
    try:
        async with asyncio.timeout(gathering.seconds(0.9)):
            if query:
                passages = await context.ranker.passages(query, documents, room, gathering.seconds())
            else:
                passages = await context.workers.run_first(opening_passages, documents, room)
    except TimeoutError:
        raise Busy("This server is too busy to finish this call. Try again in a minute.") from None
    results = [replace(source, content=text) for source, text in zip(sources, passages, strict=True) if text]
    return sorted(results, key=lambda source: bool(source.unread))


async def from_addresses(findings: Findings, gathering: Gathering, query: str, context: Context) -> Findings:
    budget = context.settings.research_length
    if failures := describe_failures(gathering.outcomes):
        findings = findings.noting(failures, budget)
    if not asks_for_whole(query):
        if results := await quote(findings, gathering, query, context):
            return replace(findings, results=results)
        findings = findings.noting("Nothing in it matches the other words.", budget)
    findings = findings.noting("This is how it opens; fetch_page reads on.", budget)
    return replace(findings, results=await quote(findings, gathering, "", context))


async def from_search(findings: Findings, gathering: Gathering, context: Context) -> Findings:
    budget, outcomes = context.settings.research_length, gathering.outcomes
    if not outcomes:
        return findings.noting("There are no results. Try fewer words or filters.", budget)
    failures = describe_failures(outcomes)
    with_failures = findings.noting(failures, budget) if failures and budget >= 1000 else findings
    if results := await quote(with_failures, gathering, findings.query, context):
        return replace(with_failures, results=results)
    any_read = any(isinstance(outcome, Page) for outcome in outcomes.values())
    why = "Nothing in the pages matches the query" if any_read else "No page could be read"
    findings = findings.noting(f"{why}, so these are only the search hits.", budget)
    hits = [Source(hit.title, hit.url, hit.date, hit.snippet, why_unread(outcome)) for hit, outcome in outcomes.items()]
    return replace(findings, results=fit_snippets(hits, findings.room(budget)))


async def find(arguments: Arguments, context: Context) -> Findings:
    urls, words = split_addresses(arguments.query)
    text, year = drop_stale_year(words)
    query = Query(text, arguments.region, arguments.safesearch, arguments.timelimit, sites=arguments.site)
    gathering, notes = Gathering(query, arguments.depth, context), []
    if not asks_for_whole(words):
        context.ranker.warm()
    if urls:
        await gathering.read_addresses(urls)
        failures = [outcome for outcome in gathering.outcomes.values() if isinstance(outcome, ToolError)]
        if len(failures) < len(urls):
            is_repeat = arguments.query in context.notes and context.settings.cache_ttl > 0
            return await from_addresses(Findings(arguments.query, "", [], [], is_repeat), gathering, words, context)
        if asks_for_whole(words):
            raise failures[0]
        notes.append(f"{inert(str(failures[0]))} The other words were searched for.")
        gathering.outcomes.clear()
    elif not words:
        raise BadArguments("The address in the query must be a plain http or https address, with no password.")

    answer = await gathering.search_and_read()
    findings = Findings(text, answer.provider, [], [], answer.cached and (text in context.notes or not answer.hits))
    notes += [f"Left out {year}, since the query asks what is current."] if year else []
    for note in filter(None, [*notes, *answer.notes, gathering.news_failure]):
        findings = findings.noting(note, context.settings.research_length)
    return await from_search(findings, gathering, context)


async def run(arguments: Arguments, context: Context) -> Findings:
    findings = await find(arguments, context)
    if findings.results:
        context.notes.add(findings.query, findings.render())
    return findings


TOOL = Tool(
    "research",
    "Answer a question from the web: searches, reads the best pages, and returns the key passages with sources. "
    "First choice for facts and news. query alone is enough.",
    Arguments,
    run,
    search_defaults,
)
