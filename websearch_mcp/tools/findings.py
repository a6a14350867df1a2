"""The reply of `research`, and how sources and their passages are fitted into its budget."""

from dataclasses import dataclass, replace
from datetime import date as Date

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

    def render(self, number: int) -> str:
        about = "; ".join(filter(None, [str(self.date or ""), self.unread and f"snippet only: {self.unread}"]))
        heading = f"\n\n## {number}. {link(clip(self.title, MAX_TITLE), self.url)}" + (f" ({about})" if about else "")
        return f"{heading}\n{self.content}"

    def size(self) -> int:
        return len(self.render(10))


@dataclass(frozen=True)
class Findings:
    query: str
    provider: str
    notes: list[str]
    results: list[Source]

    def render(self) -> str:
        opening = " ".join([today(), f"Searched {self.provider}.", *self.notes, WEB_TEXT])
        sources = "".join(source.render(number) for number, source in enumerate(self.results, 1))
        return opening + sources if sources else opening.removesuffix(f" {WEB_TEXT}")

    def room(self, budget: int) -> int:
        return budget - len(replace(self, results=[]).render()) - len(f" {WEB_TEXT}")


def fit_snippets(sources: list[Source], room: int) -> list[Source]:
    """As many as fit, each with an equal share of what their headings leave."""
    kept = []
    for source in sources:
        if (size := replace(source, content="").size()) <= room:
            kept.append(source)
            room -= size
    share = min(room // max(len(kept), 1), SNIPPET)
    return [replace(source, content=clip(inert(source.content), share) if share > 20 else "") for source in kept]
