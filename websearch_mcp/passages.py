"""Choosing the passages that answer a query: one pool and one budget for all pages."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from websearch_mcp.terms import terms
from websearch_mcp.text import clip
from websearch_mcp.windows import Section, Window, split_windows

WINDOW = 350
GAP = "[…]"
SATURATION, LENGTH_EFFECT = 1.2, 0.5  # BM25's k1 and b.
IN_HEADING = 0.6  # What a word counts for there, if it counts 1 in the window itself.
PHRASE = 0.5
NEIGHBOUR = 0.4
NOT_MAIN = 0.7
WORTHWHILE = 0.25  # Of the best score. Anything less would be padding.
SIMILAR = 0.8
MOST_MISSES = 40


@dataclass(frozen=True)
class Document:
    sections: Sequence[Section]
    overhead: int = 0  # The characters that it costs to name this source, if anything of it is quoted.
    weight: float = 1


def score_windows(query: str, documents: Sequence[Document], pages: list[list[Window]]) -> list[list[float]]:
    """BM25, in which a window also has the words of its heading, and shares in its neighbours' luck."""
    keep_all = not terms(query)  # Someone may look for "The Who".
    asked = terms(query, keep_all)
    wanted, phrases = set(asked), set(pairwise(asked))
    words = [[terms(window.text, keep_all) for window in page] for page in pages]
    pool = [found for page in words for found in page]
    holders = Counter(term for found in pool for term in wanted.intersection(found))
    rarity = {term: math.log(1 + (len(pool) - holders[term] + 0.5) / (holders[term] + 0.5)) for term in wanted}
    usual_length = sum(map(len, pool)) / max(len(pool), 1) or 1
    labels = {label for page in pages for window in page for label in (window.heading, window.header)}
    in_label = {label: wanted.intersection(terms(label, keep_all)) for label in labels}

    def score(window: Window, found: list[str]) -> float:
        counts: dict[str, float] = dict(Counter(filter(wanted.__contains__, found)))
        for term in in_label[window.heading] | in_label[window.header]:
            counts[term] = counts.get(term, 0) + IN_HEADING
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * max(len(found) / usual_length, 0.5))
        total = sum(rarity[term] * count * (SATURATION + 1) / (count + damping) for term, count in counts.items())
        if len(counts) > 1:
            total += PHRASE * sum(min(rarity[a], rarity[b]) for a, b in phrases.intersection(pairwise(found)))
        return total * (1 if window.main else NOT_MAIN)

    scores = []
    for document, page, page_words in zip(documents, pages, words, strict=True):
        own = [0, *map(score, page, page_words), 0]
        near = zip(own, own[1:], own[2:], strict=False)
        scores.append([document.weight * (this + NEIGHBOUR * max(before, after)) for before, this, after in near])
    return scores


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


def best_passages(query: str, documents: Sequence[Document], budget: int) -> list[str]:
    """An excerpt of each document, which may be empty. With the overheads of the others, they fit the budget."""
    pages = [split_windows(document.sections, min(WINDOW, max(budget // 4, 40))) for document in documents]
    scores = score_windows(query, documents, pages)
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
