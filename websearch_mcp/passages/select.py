"""Chooses the units that add the most chance of holding the answer for their length, and stops when none adds much."""

import math
import re
from dataclasses import dataclass, field
from functools import partial
from heapq import nlargest
from itertools import accumulate

from websearch_mcp.document.markdown import write
from websearch_mcp.passages.demand import Chances, demands
from websearch_mcp.passages.excerpt import Excerpt
from websearch_mcp.passages.index import Index, IndexedPage
from websearch_mcp.passages.repeats import Quoted
from websearch_mcp.passages.score import Part
from websearch_mcp.passages.units import Unit, Units

ASKS_FOR_UNIT = re.compile(
    r"\b(top \w+|best|largest|biggest|list|liste|what (are|were|comes?)|which \w+s|types|kinds|ways|tips|levels|each"
    r"|options|methods|examples?|reasons|benefits|all the|steps?|commands|schritte|étapes|pasos|features|fix"
    r"|how (to|do|can|should)|ingredients|requirements|instructions|guide|tutorial|checklist|recipe|install|set ?up)\b",
    re.IGNORECASE,
)
FIXED_COST = 150  # Characters. Without it, a short line would win for being short.
# What a unit must gain for each character, once a reply has its usual length. It rises with the square of the length.
# Chances by words are far less sure, so stopping as early would lose answers.
LEAST_GAIN, LEAST_GAIN_BY_WORDS = 3.1e-5, 1e-6
USUAL_LENGTH, USUAL_BUDGET = 2000, 4000
USUAL_TERMS, LEAST_TERMS = 5.5, 4.7  # The usual length grows with the root of the number of terms.
FURTHER_DEMAND = 0.3  # What each further part of a question adds to the usual length.
CHARACTERS_A_CANDIDATE, MOST_CANDIDATES = 80, 200


@dataclass(eq=False)
class Source:
    page: IndexedPage
    start: int  # Of its windows, in the index.
    excerpt: Excerpt
    taken: dict[int, Unit] = field(default_factory=dict)  # For each quoted window, the unit that it came with.

    def overhead(self) -> int:
        return 0 if self.taken else self.page.document.overhead

    def new_in(self, unit: Unit) -> list[int]:
        """List the windows of a unit that are not quoted yet, or only in a shorter form."""
        return [n for n in unit.choice if n not in self.taken or self.taken[n].shape.holds < unit.shape.holds]


Offer = tuple[Source, Unit]


class Selection:
    def __init__(self, index: Index, budget: int) -> None:
        self._index, self.left = index, budget
        self._wants_unit = bool(ASKS_FOR_UNIT.search(index.query))
        self._offers: list[Offer] = []
        self._quoted = Quoted()
        self._sources: list[Source] = []  # In the order in which they were first quoted.

    def offer(self, chances: Chances, most: int) -> None:
        """Consider the units around the likeliest windows."""
        likeliest = sorted(n for n in nlargest(most, range(len(chances)), key=chances.__getitem__) if chances[n])
        for start, page in zip(self._index.starts, self._index.pages, strict=False):
            if own := [number - start for number in likeliest if 0 <= number - start < len(page.windows)]:
                source = Source(page, start, Excerpt(page.windows, page.document.title))
                units = Units(page.windows).around(own, partial(self._index.worth, page))
                self._offers += [(source, unit) for unit in units if sum(unit.sizes.values()) <= self.left]

    def _rate(self, source: Source, unit: Unit, sums: list[float], longest: int) -> float:
        """Return what a unit gains for each character. `sums` are the running totals of the chances."""
        new, start, size = source.new_in(unit), source.start, source.overhead()
        needs_all = unit.shape.when_asked if self._wants_unit else unit.shape.otherwise
        whole, *items = (sums[start + span.stop] - sums[start + span.start] for span in (unit.span, *unit.items))
        gain = needs_all * (whole - sum(sorted(items)[-2:]))
        for number in new:
            before = source.taken.get(number)
            chance = sums[start + number + 1] - sums[start + number]
            gain += chance * (unit.shape.holds - (before.shape.holds if before else 0))
            size += unit.sizes[number] - (before.sizes[number] if before else 0)
        return gain / (max(size, 0) + FIXED_COST) if new and size <= longest else 0

    def take_best(self, chances: Chances, longest: int, least: float = 0) -> bool:
        """Take the unit with the best rate, if that is above the least. Return whether one was taken."""
        sums = [0, *accumulate(chances)]
        rates = {offer: self._rate(*offer, sums, longest) for offer in self._offers}
        for offer in sorted(rates, key=rates.__getitem__, reverse=True):
            if rates[offer] <= least:
                break
            self._offers.remove(offer)
            if self._take(*offer):
                return True
        return False

    def _take(self, source: Source, unit: Unit) -> bool:
        choice = {number: unit.choice[number] for number in source.new_in(unit)}
        texts = [(source.page, number) for number, blocks in choice.items() if blocks]
        if texts and all(place in self._quoted for place in texts):
            return False
        cost = source.excerpt.cost(choice) + source.overhead()
        if cost > self.left:
            return False
        self.left -= cost
        self._sources += [] if source.taken else [source]
        source.excerpt.chosen |= choice
        source.taken |= dict.fromkeys(choice, unit)
        for place in texts if unit.shape.holds == 1 else ():
            self._quoted.add(place)
        return True

    def written(self) -> dict[int, str]:
        return {
            self._index.pages.index(source.page): write(source.excerpt.blocks(source.excerpt.chosen), is_compact=True)
            for source in self._sources
        }


def select(index: Index, parts: list[Part], budget: int) -> dict[int, str]:
    """Return the Markdown for each page that has any, by its position. The page with the best answer comes first."""
    wanted, selection, scale = demands(index, parts), Selection(index, budget), max(budget, USUAL_BUDGET)
    chances = [sum(each) for each in zip(*wanted, strict=True)]
    selection.offer(chances, min(scale // CHARACTERS_A_CANDIDATE, MOST_CANDIDATES))
    # Each demand gets its best unit, within its share of the room, before any gets a second.
    for waiting, demand in zip(range(len(wanted), 0, -1), wanted, strict=True):
        if not selection.take_best(demand, selection.left // waiting):
            selection.take_best(demand, selection.left)
    usual = USUAL_LENGTH * scale / USUAL_BUDGET * (1 + FURTHER_DEMAND * (len(wanted) - 1))
    usual *= math.sqrt(max(len(set(parts[0].terms)), LEAST_TERMS) / USUAL_TERMS)
    least = (LEAST_GAIN if any(part.logits for part in parts) else LEAST_GAIN_BY_WORDS) * USUAL_BUDGET / scale
    while selection.take_best(chances, selection.left, least * ((budget - selection.left) / usual) ** 2):
        pass
    return selection.written()
