"""The reply of `research`, and how its notes and sources are fitted into its budget."""

from dataclasses import dataclass, field, replace

from websearch_mcp.tools import wording
from websearch_mcp.tools.parts import shortened
from websearch_mcp.tools.quoting import Citation, Quotes

WEAK_SOURCES = 3  # More near misses would only feed the model's guesses.


@dataclass(frozen=True)
class Findings:
    query: str
    provider: str  # Empty if the query named its own pages.
    notes: list[str]
    results: list[Citation]
    cached: bool = False
    match: wording.Match = "good"
    missing: list[str] = field(default_factory=list)  # The telling words of the query that no page has.
    unanswered: list[str] = field(default_factory=list)  # The parts of the query with no answer, if another has one.
    filters: list[str] = field(default_factory=list)  # The arguments that narrowed the search.

    def render(self) -> str:
        return self._around("\n\n".join(source.render(number) for number, source in enumerate(self.results, 1)))

    def _around(self, web_text: str) -> str:
        searched = f"Searched {self.provider}." if self.provider and web_text else ""
        notes = [searched, wording.CACHED if self.cached else "", *self.notes]
        return wording.reply(notes, web_text, wording.advice(self.match, self.unanswered, self.filters))

    def room(self, budget: int) -> int:
        """Return the characters that are left for sources."""
        return budget - len(self._around("…"))

    def noting(self, sentence: str, budget: int) -> "Findings":
        """Add a note, shortened if the notes would leave too little of the budget."""
        spare = self.room(budget) - budget // 3
        return replace(self, notes=[*self.notes, shortened(sentence, spare)]) if spare > 30 else self

    def quoting(self, quotes: Quotes) -> "Findings":
        """Add passages, and what is to be said of their match."""
        verdict, results = quotes.verdict, list(quotes.citations.values())
        return replace(
            self,
            notes=wording.doubts(verdict) + self.notes,
            results=results[:WEAK_SOURCES] if verdict.is_weak else results,
            match=wording.match(verdict),
            missing=verdict.missing,
            unanswered=verdict.unanswered,
        )

    def listing(self, hits: list[Citation], budget: int) -> "Findings":
        """Add the lines of the first hits that fit. Their snippets are known not to answer."""
        room, kept = self.room(budget), []
        for hit in hits[:WEAK_SOURCES]:
            if hit.size() <= room:
                kept.append(hit)
                room -= hit.size()
        return replace(self, results=kept)
