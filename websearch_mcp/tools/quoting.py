"""Finds the passages in the hits that `web_search` or `research` has read, and names their sources."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import date as Date
from functools import partial

from websearch_mcp.document.blocks import Paragraph
from websearch_mcp.document.markdown import escape, link
from websearch_mcp.document.nesting import nest
from websearch_mcp.document.packed import Packed
from websearch_mcp.document.page import DateKind, Page
from websearch_mcp.document.tree import Section
from websearch_mcp.domains import without_tracking
from websearch_mcp.errors import Busy, RemoteError
from websearch_mcp.passages.answer import Passages, Request
from websearch_mcp.passages.index import Document
from websearch_mcp.passages.question import Question
from websearch_mcp.passages.summary import summaries
from websearch_mcp.passages.verdict import Verdict
from websearch_mcp.readers.download import site
from websearch_mcp.search.query import Hit
from websearch_mcp.search.recency import freshness
from websearch_mcp.text import clip
from websearch_mcp.tools import wording
from websearch_mcp.tools.gathering import FRESH_BONUS, Outcome
from websearch_mcp.tools.tool import Context

SNIPPET_WEIGHT = 0.8
MAX_TITLE = 80
OUT_OF_TIME = "This server is too busy, or the pages are too long, to choose passages in time. Try again in a minute."


@dataclass(frozen=True)
class Citation:
    """A source as a reply names it, with the Markdown that is quoted from it."""

    title: str
    url: str
    date: Date | None = None
    content: str = ""
    unread: str = ""  # Why only the search engine's text is known.
    date_kind: DateKind | None = None  # None for a date that the search engine gave.
    note: str = ""  # What the page's reader had to say, such as that only a part of it was read.
    is_excerpt: bool = False  # Whether the engine's text is its longer excerpt, and not its snippet.

    def about(self) -> str:
        """Return its date, and what a reader of `content` must know."""
        instead = "search engine's excerpt" if self.is_excerpt else "snippet"
        unread = self.unread and f"{instead} only: {self.unread}"
        return "; ".join(filter(None, [wording.dated(self.date, self.date_kind), unread, self.note.rstrip(".")]))

    def render(self, number: int) -> str:
        about = self.about()
        heading = f"## {number}. {link(clip(self.title, MAX_TITLE), self.url)}"
        return f"{heading}{about and f' ({escape(about)})'}\n{self.content}".rstrip()

    def size(self) -> int:
        """Return the characters that it takes in a reply, with the line breaks around it."""
        return len(self.render(10)) + len("\n\n\n")


@dataclass(frozen=True)
class Quotes:
    citations: dict[Hit, Citation]  # For each hit that has passages. The best comes first.
    verdict: Verdict
    best: Hit | None = None  # The one that clearly answers best.


def cite(hit: Hit, outcome: Outcome) -> Citation:
    if isinstance(outcome, Page):
        day, kind = outcome.dated or (hit.date, None)
        title = outcome.title if hit.title == site(hit.url) else hit.title
        return Citation(title, without_tracking(outcome.url), day, date_kind=kind, note=outcome.note)
    why = "this server was too busy to read it" if outcome else "not read"
    return Citation(hit.title, hit.url, hit.date, unread=outcome.cause if isinstance(outcome, RemoteError) else why)


def snippet_of(hit: Hit) -> list[Section]:
    return [Section([Paragraph(hit.snippet or hit.title)])]


def read_excerpt(url: str, excerpt: str) -> Packed:
    """Parse a provider's excerpt, which is Markdown. This runs in a worker."""
    from websearch_mcp.readers.markdown import read_markdown

    return Packed(nest([Section(read_markdown(url, excerpt).blocks)]))


async def rank(
    questions: Sequence[Question], documents: list[Document], budget: int, context: Context, filters: Sequence[str] = ()
) -> Passages:
    """Rank documents. The excerpts leave room for what a reply must add if the match is not good."""
    request = Request(questions, documents, budget, partial(wording.added_length, filters=filters))
    return await context.ranker.passages(request, context.deadline)


@dataclass(frozen=True)
class Quoting:
    context: Context
    timely: bool = False  # Whether fresher sources count for more.
    filters: Sequence[str] = ()

    async def passages(
        self, outcomes: Mapping[Hit, Outcome], questions: Sequence[Question], budget: int, earlier: Iterable[Hit] = ()
    ) -> Quotes:
        """Find the passages that answer. With their citations, they fit the budget.

        The snippets of `earlier` hits cannot be quoted. They keep one stray page from deciding the search's language.
        """
        background = [Document(snippet_of(hit), weight=0) for hit in earlier]
        async with self._documents(outcomes) as (cited, documents):
            found = await rank(questions, documents + background, budget, self.context, self.filters)
        best = None if found.best is None else cited[found.best][0]
        return Quotes(with_content(cited, found.excerpts), found.verdict, best)

    async def summaries(self, outcomes: Mapping[Hit, Outcome], budget: int) -> list[Citation]:
        async with self._documents(outcomes) as (cited, documents):
            found = await self.context.workers.run_first(summaries, documents, budget)
        return list(with_content(cited, found).values())

    @asynccontextmanager
    async def _documents(
        self, outcomes: Mapping[Hit, Outcome]
    ) -> AsyncIterator[tuple[list[tuple[Hit, Citation]], list[Document]]]:
        """Yield each source once, with its text, and limit the time for what is done with them."""
        by_url: dict[str, tuple[Hit, Citation]] = {}
        for hit, outcome in outcomes.items():
            citation = replace(cite(hit, outcome), is_excerpt=bool(hit.excerpt) and not isinstance(outcome, Page))
            by_url.setdefault(citation.url, (hit, citation))
        cited = list(by_url.values())
        try:
            async with self.context.deadline.timeout():
                yield cited, [await self._document(hit, outcomes[hit], citation) for hit, citation in cited]
        except TimeoutError:
            raise Busy(OUT_OF_TIME) from None

    async def _document(self, hit: Hit, outcome: Outcome, citation: Citation) -> Document:
        """Return a hit's text: its page, or failing that what the engine sent."""
        weight = 1 + self.timely * FRESH_BONUS * freshness(citation.date)
        if isinstance(outcome, Page):
            return Document(outcome.sections, citation.size(), weight, outcome.title, citation.date, hit.timestamp)
        text: Iterable[Section] = snippet_of(hit)
        if hit.excerpt:
            text = await self.context.workers.run_first(read_excerpt, hit.url, hit.excerpt)
        return Document(text, citation.size(), weight * SNIPPET_WEIGHT, hit.title, citation.date, hit.timestamp)


def with_content(cited: list[tuple[Hit, Citation]], excerpts: dict[int, str]) -> dict[Hit, Citation]:
    chosen = [(*cited[position], text) for position, text in excerpts.items()]
    return {hit: replace(citation, content=text) for hit, citation, text in chosen}
