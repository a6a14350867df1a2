"""Choosing the passages that answer a query: one pool and one budget for all pages."""

import re
from bisect import bisect
from collections.abc import Sequence

from websearch_mcp.passages.split import Document, Window
from websearch_mcp.passages.terms import terms
from websearch_mcp.text import clip

GAP = "[…]"
WORTHWHILE = 0.25  # Of the best score. Anything less would be padding.
SIMILAR = 0.8
MOST_MISSES = 40


class Excerpt:
    """The windows chosen from one page, which are always written in page order."""

    def __init__(self, windows: list[Window]) -> None:
        self.windows = windows
        self.chosen: list[int] = []

    def cost(self, number: int) -> int:
        at = bisect(self.chosen, number)
        before = self.chosen[at - 1] if at else None
        cost = len(self._write(before, number))
        for after in self.chosen[at : at + 1]:
            cost += len(self._write(number, after)) - len(self._write(before, after))
        return cost

    def add(self, number: int) -> None:
        self.chosen.insert(bisect(self.chosen, number), number)

    def render(self) -> str:
        return "".join(map(self._write, [None, *self.chosen], self.chosen)).lstrip()

    def _write(self, before: int | None, number: int) -> str:
        """A window, with whatever the reader needs to get to it from the one chosen before."""
        window, previous = self.windows[number], None if before is None else self.windows[before]
        follows = number == (0 if before is None else before + 1)
        same_part = previous is not None and previous.heading is window.heading
        if previous and same_part and window.header and previous.header is window.header:
            return ("\n" if follows else f"\n| {GAP} |\n") + window.text
        heading = "" if same_part else re.sub("^#+", "###", clip(window.heading, 80 if window.text else 300))
        text = "\n".join(filter(None, [heading, window.header, window.text]))
        if follows:
            return ("\n\n" if heading or (previous and previous.joint == "\n\n") else window.joint) + text
        return f"\n\n{GAP}" + ("\n" if heading or window.header or text.startswith("```") else " ") + text


def is_repeat(words: set[str], earlier: list[set[str]]) -> bool:
    """Two texts that differ in a number are different facts, however alike they are."""
    for other in earlier:
        if len(words & other) >= SIMILAR * len(words) and not any(word[0].isdigit() for word in words - other):
            return True
    return False


def select(
    documents: Sequence[Document], pages: list[list[Window]], scores: list[list[float]], budget: int
) -> list[str]:
    """Fill the budget with the best windows, and return each document's excerpt."""
    ranked = sorted(
        (-score, page, number) for page, row in enumerate(scores) for number, score in enumerate(row) if score
    )
    excerpts = list(map(Excerpt, pages))
    earlier: list[set[str]] = []
    misses = 0
    for negated, page, number in ranked:
        if -negated < -ranked[0][0] * WORTHWHILE or misses > MOST_MISSES:
            break
        excerpt, window = excerpts[page], pages[page][number]
        cost = excerpt.cost(number) + (0 if excerpt.chosen else documents[page].overhead)
        words = set(terms(window.text or window.heading, keep_all=True))
        if cost > budget:
            misses += 1
        elif not is_repeat(words, earlier[-200:]):
            excerpt.add(number)
            earlier.append(words)
            budget -= cost
    return [excerpt.render() for excerpt in excerpts]
