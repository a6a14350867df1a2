"""The reply of `research`, and how sources and their passages are fitted into its budget."""

from dataclasses import dataclass, replace
from datetime import date as Date

from websearch_mcp.markdown import escape_line_starts
from websearch_mcp.pages.page import DateKind
from websearch_mcp.text import WEB_TEXT, clip, inert, link, today

SNIPPET = 250
MAX_TITLE = 80


@dataclass(frozen=True)
class Source:
    title: str
    url: str
    date: Date | None
    content: str = ""
    unread: str = ""  # Why the content is only the search engine's snippet.
    date_kind: DateKind | None = None  # None for a date that the search engine gave.
    note: str = ""  # What the page's reader had to say, such as that only a part of it was read.

    def render(self, number: int) -> str:
        dated = " ".join(str(part) for part in (self.date_kind, self.date) if part)
        about = "; ".join(filter(None, [dated, self.unread and f"snippet only: {self.unread}", self.note.rstrip(".")]))
        heading = f"\n\n## {number}. {link(clip(self.title, MAX_TITLE), self.url)}" + (f" ({about})" if about else "")
        return f"{heading}\n{self.content}"

    def size(self) -> int:
        return len(self.render(10))


@dataclass(frozen=True)
class Findings:
    query: str
    provider: str  # Empty if the query named its own pages.
    notes: list[str]
    results: list[Source]
    cached: bool = False

    def render(self) -> str:
        searched = f"Searched {self.provider}." if self.provider else ""
        repeated = "Cached: repeating this call will not change it." if self.cached else ""
        opening = " ".join(filter(None, [today(), searched, repeated, *self.notes, WEB_TEXT if self.results else ""]))
        return opening + "".join(source.render(number) for number, source in enumerate(self.results, 1))

    def room(self, budget: int) -> int:
        """Return the characters that are left for sources."""
        return budget - len(replace(self, results=[]).render()) - len(f" {WEB_TEXT}")

    def noting(self, sentence: str, budget: int) -> "Findings":
        """Add a note, shortened if the notes would leave too little of the budget."""
        spare = self.room(budget) - budget // 3
        return replace(self, notes=[*self.notes, clip(sentence, spare)]) if spare > 30 else self


def as_text(snippet: str) -> str:
    return escape_line_starts(inert(snippet))


def fit_snippets(sources: list[Source], room: int) -> list[Source]:
    """Keep as many sources as fit, each with an equal share of what their headings leave."""
    kept = []
    for source in sources:
        size = replace(source, content="").size()
        if size <= room:
            kept.append(source)
            room -= size
    share = min(room // max(len(kept), 1), SNIPPET)
    return [replace(source, content=clip(as_text(source.content), share) if share > 20 else "") for source in kept]
