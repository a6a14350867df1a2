"""Says what a question needs: one set of chances for each part of it, or for each source of an opinion."""

import re
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise, starmap

from websearch_mcp.passages.index import Index
from websearch_mcp.passages.score import Part

ASKS_FOR_OPINION = re.compile(
    r"\b(best(?! way| time| practice)|top \d+|recommend\w*|worth it|should (i|we) (buy|get|choose))\b", re.IGNORECASE
)
TAIL_SHARE, TAIL_TEMPERATURE = 0.15, 2.5
FOLLOWING, LEADERS = (0.08, 0.04, 0.02), 10
TERM_SHARE = 0.8
GOOD_SOURCE = 0.12  # Its best chance, as a share of the best of all.

Chances = list[float]  # For each window of the index.


def chances_of(index: Index, part: Part) -> Chances:
    """Return the fitted chances, with a share for each way in which they are known to be too sure."""
    chances, fitted = [0.0] * len(index.windows), part.chances()
    for number, chance in part.chances(TAIL_TEMPERATURE).items():
        chances[number] = (1 - TAIL_SHARE) * fitted[number] + TAIL_SHARE * chance
    # The text after a match goes on about its subject without naming it again.
    for number in nlargest(LEADERS, fitted, key=fitted.__getitem__):
        _, window = index.windows[number]
        for later, share in zip(range(number + 1, len(chances)), FOLLOWING, strict=False):
            _, following = index.windows[later]
            chances[later] += share * fitted[number] * following.is_beside(window)
    # A word that the likeliest windows lack may be the one that decides, so its best holders are raised.
    counts = [counts for page in index.pages for counts in page.counts]
    for term in set(part.terms):
        holders = [number for number in fitted if term in counts[number]]
        held = sum(fitted[number] for number in holders)
        for number in holders if held else ():
            chances[number] += TERM_SHARE * index.share([term], part.terms) * fitted[number] * (held**-0.5 - 1)
    return chances


def by_source(index: Index, part: Part) -> Iterator[Chances]:
    """Yield the chances within each good source, the best first. Those of a poorer one add up to less than 1."""
    flat, chances = part.chances(TAIL_TEMPERATURE), chances_of(index, part)
    best = {page: max((flat.get(n, 0) for n in page), default=0) for page in starmap(range, pairwise(index.starts))}
    for page in sorted(best, key=best.__getitem__, reverse=True):
        if best[page] > GOOD_SOURCE * max(best.values()):
            total = sum(chances[page.start : page.stop]) * max(best.values()) / best[page]
            yield [chance / total if number in page else 0 for number, chance in enumerate(chances)]


def demands(index: Index, parts: list[Part]) -> list[Chances]:
    if len(parts) == 1 and ASKS_FOR_OPINION.search(index.query):
        return list(by_source(index, parts[0]))
    return [chances_of(index, part) for part in parts]
