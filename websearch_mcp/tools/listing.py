"""The reply of `web_search`: every hit in the engine's order, with its passages or its snippet."""

from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from textwrap import indent

from websearch_mcp.document.markdown import bare_url, escape, link
from websearch_mcp.search.query import Hit, Result
from websearch_mcp.text import clip
from websearch_mcp.tools import wording
from websearch_mcp.tools.findings import WEAK_SOURCES
from websearch_mcp.tools.gathering import Outcome
from websearch_mcp.tools.quoting import Citation, cite

HIT_LENGTH = 340  # Of a hit's line and its snippet, in a list for which no page was read.
SHORT_HIT_LENGTH = 220  # Beside other hits that were read.
WHOLE = 10_000
SHORTEST_SNIPPET = 80


@dataclass(frozen=True)
class Listing(Citation, Result):
    """A hit. `content` is its page's passages, and `snippet` is the engine's."""

    is_quoted: bool = False  # Whether it bears on the query, by its content or else by its snippet.

    @classmethod
    def of(cls, hit: Hit, outcome: Outcome, quoted: Citation | None, is_news: bool) -> "Listing":
        citation = quoted or cite(hit, outcome)
        is_snippet = bool(citation.unread) and not citation.is_excerpt
        # News is in the order of the engine's dates, so those are shown.
        day, kind = (hit.date, None) if is_news and hit.date else (citation.date, citation.date_kind)
        return replace(
            listed_hit(hit),
            date=day,
            date_kind=kind,
            content="" if is_snippet else citation.content,
            unread=citation.unread,
            note=citation.note,
            is_excerpt=citation.is_excerpt,
            is_quoted=quoted is not None,
        )


@lru_cache(maxsize=256)  # Copying five hits is much of the cost of a cached list.
def listed_hit(hit: Hit) -> Listing:
    return Listing(**{each.name: getattr(hit, each.name) for each in fields(Result)})


@lru_cache(maxsize=256)  # Escaping is most of the rest.
def render_hit(number: int, hit: Listing, about: str, length: int) -> str:
    """Write a hit's line, and below it its passages, or else as much of its snippet as keeps it within `length`."""
    heading = f"{number}. {link(hit.title, hit.image or hit.url)}"
    if hit.image:
        size = f" ({hit.width}x{hit.height})" if hit.width and hit.height else ""
        return f"{heading}{size}\n   From {bare_url(hit.url)}"
    about = ", ".join(filter(None, [hit.source, about]))
    heading += f" ({escape(about)})" if about else ""
    snippet = clip(hit.snippet, max(length - len(heading), SHORTEST_SNIPPET)) if length else ""
    # The indent keeps a page's own list from passing for further hits.
    text = indent(wording.without_source_lines(hit.content or escape(snippet)), " " * len(f"{number}. "))
    return f"{heading}\n{text}" if text else heading


@dataclass(frozen=True)
class Results:
    query: str
    results: list[Listing]
    provider: str
    cached: bool
    notes: list[str]
    match: wording.Match | None = None  # None if no page was read.
    unanswered: list[str] = field(default_factory=list)  # The parts of the query with no answer, if another has one.
    best: int | None = None  # The number of the hit that answers best.
    filters: list[str] = field(default_factory=list)  # The arguments that narrowed the search.

    def render(self) -> str:
        notes = [wording.CACHED if self.cached else "", *self.notes]
        if not self.results:
            return wording.reply([*notes, wording.no_results(self.provider, self.query, self.filters)], "")
        hits = [self._render_hit(number, hit) for number, hit in enumerate(self.results, 1)]
        return wording.reply([f"Results from {self.provider}.", *notes], "\n\n".join(hits), self._closing())

    def _closing(self) -> str:
        if any(hit.image for hit in self.results):
            return wording.SHOW_IMAGES
        advice = wording.advice(self.match, self.unanswered, self.filters)
        return f"{wording.best_result(self.best)} {advice}" if self.best else advice

    def _render_hit(self, number: int, hit: Listing) -> str:
        if hit.is_quoted:
            text = render_hit(number, hit, hit.about(), WHOLE)
            return wording.with_source(text, hit.url) if self.match == "good" else text
        if self.match is None:
            length = HIT_LENGTH
        elif hit.unread or (self.match == "weak" and number <= WEAK_SOURCES):
            length = SHORT_HIT_LENGTH
        else:
            length = 0
        # A page that was not read may hold what the others lack.
        about = hit.about() if self.match == "weak" else wording.dated(hit.date, hit.date_kind)
        return render_hit(number, hit, about, length)
