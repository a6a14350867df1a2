"""research: search, read the best pages at once, and keep only the passages that answer."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Annotated

from pydantic import Field

from websearch_mcp.errors import RemoteError, ToolError
from websearch_mcp.pages.page import Page, site
from websearch_mcp.passages import Document, best_passages
from websearch_mcp.passages.split import Section
from websearch_mcp.passages.terms import terms
from websearch_mcp.runtime.tasks import discard
from websearch_mcp.search.chain import PAGE_SIZE
from websearch_mcp.search.query import Hit, Query, distinct
from websearch_mcp.search.recency import drop_stale_year, freshness, wants_news
from websearch_mcp.text import inert
from websearch_mcp.tools.arguments import Period, ToolArguments, Words, between
from websearch_mcp.tools.findings import Findings, Source, fit_snippets
from websearch_mcp.tools.tool import Context, Tool

NEWS_SECONDS = 1.5  # On top of the wait for its turn.
NEWS_HEAD_START = 0.1
LATE_NEWS = 3
MOST_RANKED = 1_000_000  # Characters of one page.
FRESH_BONUS = 0.6


class Arguments(ToolArguments):
    query: Words = Field(description="The question, or search words")
    depth: Annotated[int, between(1, 8)] = Field(5, description="Pages to read, 1 to 8")
    timelimit: Period = Field(None, description="Last day, week, month or year: d, w, m or y")


def rank_hits(text: str, lists: list[list[Hit]], timely: bool) -> list[Hit]:
    """By the share of the query's words that a hit shows, then by the engine's order, and perhaps by age."""
    wanted = set(terms(text))

    def score(hit: Hit, position: int) -> float:
        shown = wanted.intersection(terms(f"{hit.title} {hit.snippet}"))
        return len(shown) / max(len(wanted), 1) + 2 / (position + 4) + timely * FRESH_BONUS * freshness(hit.date)

    scored = [(score(hit, position), hit) for hits in lists for position, hit in enumerate(hits)]
    return distinct(hit for _, hit in sorted(scored, key=lambda pair: -pair[0]))


def opening_of(page: Page) -> list[Section]:
    starts = accumulate((len(section.text) for section in page.sections), initial=0)
    pairs = zip(starts, page.sections, strict=False)
    return [replace(part, text=part.text[: MOST_RANKED - start]) for start, part in pairs if start < MOST_RANKED]


class Research:
    def __init__(self, query: Query, depth: int, context: Context) -> None:
        self._query, self._depth, self._context = query, depth, context
        self._timely = bool(query.timelimit) or wants_news(query.text)
        self._deadline = time.monotonic() + context.settings.request_timeout
        self._steps = 0
        self._outcomes: dict[Hit, Page | RemoteError | None] = {}  # None for news that came too late to be read.

    def _seconds(self, share: float) -> float:
        return (self._deadline - time.monotonic()) * share

    def _report(self, message: str) -> None:
        self._steps += 1
        if self._context.progress:
            self._context.progress(self._steps, self._depth + 1, message)

    async def gather(self) -> Findings:
        self._context.workers.warm()
        # The text search is started first, so that it has the first turn at the engine.
        search = asyncio.create_task(self._context.search.search(self._query, PAGE_SIZE, self._seconds(0.75)))
        news = asyncio.create_task(self._search_news())
        try:
            answer = await search
            self._report(f"Searched {answer.provider}")
            await asyncio.wait([news], timeout=NEWS_HEAD_START)
            hits = rank_hits(self._query.text, [answer.hits, news.result() if news.done() else []], self._timely)
            self._outcomes = dict.fromkeys(hits[: self._depth])
            late = [] if news.done() else [self._add_late(news)]
            await asyncio.gather(*map(self._read, self._outcomes), *late)
        finally:
            discard(search)
            discard(news)
        return Findings(self._query.text, answer.provider, answer.notes, [])

    async def _search_news(self) -> list[Hit]:
        if self._timely and self._context.search.has_news:
            with suppress(ToolError):
                query = replace(self._query, news=True)
                return (await self._context.search.search(query, PAGE_SIZE, self._seconds(0.75))).hits
        return []

    async def _add_late(self, news: asyncio.Task[list[Hit]]) -> None:
        """News that missed the start takes the places that are left, and beyond those offers its snippets."""
        settings = self._context.settings
        patience = min(settings.search_interval + NEWS_SECONDS, settings.research_page_timeout, self._seconds(0.5))
        await asyncio.wait([news], timeout=patience)
        known = len(self._outcomes)
        hits = distinct([*self._outcomes, *rank_hits(self._query.text, [news.result() if news.done() else []], True)])
        self._outcomes |= dict.fromkeys(hits[known : max(known + LATE_NEWS, self._depth)])
        await asyncio.gather(*map(self._read, hits[known : self._depth]))

    async def _read(self, hit: Hit) -> None:
        seconds = min(self._context.settings.research_page_timeout, round(self._seconds(0.8), 1))
        try:
            self._outcomes[hit] = await self._context.reader.read(hit.url, seconds)
        except RemoteError as error:
            self._outcomes[hit] = error
        self._report(f"Finished with {site(hit.url)}")

    async def quote(self, findings: Findings) -> Findings:
        """The findings with their sources: passages of the pages that were read, and snippets of those that failed."""
        if not self._outcomes:
            return replace(findings, notes=[*findings.notes, "There are no results. Try fewer words or filters."])
        budget = self._context.settings.research_length
        hits, failed, sources, texts = [], [], [], []
        for hit, outcome in self._outcomes.items():
            cause = outcome.cause if isinstance(outcome, RemoteError) else ""
            hits.append(Source(hit.title, hit.url, hit.date, hit.snippet, inert(cause)))
            if isinstance(outcome, Page):
                sources.append(Source(hit.title, outcome.url, outcome.date or hit.date))
                texts.append(opening_of(outcome))
            elif outcome is None:
                sources.append(Source(hit.title, hit.url, hit.date, unread="news"))
                texts.append([Section(inert(hit.snippet or hit.title))])
            else:
                failed.append(hits[-1])

        snippets = fit_snippets(failed, findings.room(budget) // 2)
        room = findings.room(budget) - sum(source.size() for source in snippets)
        documents = [
            Document(text, source.size(), 1 + self._timely * FRESH_BONUS * freshness(source.date))
            for source, text in zip(sources, texts, strict=True)
        ]
        passages = await self._context.workers.run(best_passages, self._query.text, documents, room)
        if quoted := [replace(source, content=text) for source, text in zip(sources, passages, strict=True) if text]:
            return replace(findings, results=quoted + snippets)
        why = "Nothing in the pages matches the query" if sources else "No page could be read"
        findings = replace(findings, notes=[*findings.notes, f"{why}, so these are only the search hits."])
        return replace(findings, results=fit_snippets(hits, findings.room(budget)))


async def run(arguments: Arguments, context: Context) -> Findings:
    text, year = drop_stale_year(arguments.query)
    settings = context.settings
    research = Research(
        Query(text, settings.region, settings.safesearch, arguments.timelimit), arguments.depth, context
    )
    findings = await research.gather()
    if year:
        findings = replace(findings, notes=[f"Left out {year}, since the query asks what is current.", *findings.notes])
    findings = await research.quote(findings)
    if findings.results:
        context.notes.add(text, findings.render())
    return findings


TOOL = Tool(
    "research",
    "Answer a question from the web: searches, reads the best pages, and returns the key passages with sources. "
    "First choice for facts and news. query alone is enough.",
    Arguments,
    run,
)
