"""Chooses the units that add the most chance of holding the answer for their length, and stops when none adds much."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import accumulate

from websearch_mcp.document.blocks import Block, Paragraph
from websearch_mcp.document.markdown import write
from websearch_mcp.passages.excerpt import Excerpt
from websearch_mcp.passages.index import Index
from websearch_mcp.passages.score import Part
from websearch_mcp.passages.sentences import sentences
from websearch_mcp.passages.split import Window, text_of
from websearch_mcp.passages.terms import words
from websearch_mcp.passages.units import Shape, Unit, Units

ASKS_FOR_UNIT = re.compile(
    r"\b(top \w+|best|largest|biggest|list|liste|what (are|were|comes?)|which \w+s|types|kinds|ways|tips|levels|each"
    r"|options|methods|examples?|reasons|benefits|all the|steps?|commands|code|schritte|étapes|pasos|features"
    r"|how (to|do|can|should)|ingredients|requirements|instructions|guide|tutorial|checklist|recipe|install|set ?up)\b",
    re.IGNORECASE,
)
ASKS_FOR_OPINION = re.compile(r"\b(best|top \d+|recommend\w*|worth it|should i (buy|get|choose))\b", re.IGNORECASE)
# How often the answer needs the whole unit around the window that matches: for any question, and one that asks for a unit.
WHOLE: dict[Shape, tuple[float, float]] = {
    "passage": (0, 0),
    "list": (0.3, 1),
    "names": (0.1, 0.5),
    "table": (0.15, 0.6),
    "code": (0.5, 1.5),
    "section": (0.1, 0.6),
    "headings": (0, 0.1),
    "numbered headings": (0.02, 0.4),
}
FIXED_COST = 300  # Without it, a short line would win for being short.
LEAST_GAIN = 0.06  # For a whole budget's worth of characters.
USUAL_BUDGET = 4000
TERM_SHARE, TERM_DAMPING = 0.3, 0.5
GOOD_SOURCE = 0.02
SHORT_SENTENCE = 6  # Words. What a shorter one says depends on where it stands.
SIGN = re.compile(r"[<>=+−%$€£✓✗]|(?<!\w)[-–](?=[\d$€£])")

Chances = list[float]


def with_terms_heard(index: Index, part: Part) -> Chances:
    """Raise the best windows that have a word of the question which the likeliest ones lack, for it may decide."""
    chances = part.chances()
    counts = [counts for page in index.pages for counts in page.counts]
    raised, total = list(chances), sum(index.rarity[term] for term in set(part.terms)) or 1
    for term in set(part.terms):
        holders = [number for number, held in enumerate(counts) if term in held]
        held = sum(chances[number] for number in holders)
        for number in holders if held else ():
            raised[number] += TERM_SHARE * index.rarity[term] / total * chances[number] * (held**-TERM_DAMPING - 1)
    return raised


def by_source(index: Index, chances: Chances) -> Iterator[Chances]:
    """Yield the chances within each good source, since a question of opinion has an answer in each."""
    for start, page in zip(index.starts, index.pages, strict=False):
        own = range(start, start + len(page.windows))
        share = sum(chances[own.start : own.stop])
        if share > GOOD_SOURCE:
            yield [chance / share**0.7 / 2 if number in own else 0 for number, chance in enumerate(chances)]


def statements(page: int, window: Window) -> set[tuple[object, ...]]:
    """Return what a window says, sentence by sentence. Any other word or order of words is another statement."""
    found: set[tuple[object, ...]] = set()
    place = (page, window.context, *(heading.text for heading in window.headings[-1:]))
    for sentence in sentences(window.text):
        said = [word for word in words(sentence) if word not in ("a", "an", "the")]
        stands_alone = window.type is Paragraph and len(said) >= SHORT_SENTENCE
        found.add((*(() if stands_alone else place), *said, *SIGN.findall(sentence)))
    return found


@dataclass(eq=False)
class Offer:
    page: int
    unit: Unit
    sizes: dict[int, int]  # About the characters that each of its windows takes.


class Selection:
    def __init__(self, index: Index, budget: int) -> None:
        self._index, self.left = index, budget
        self._wants_unit = bool(ASKS_FOR_UNIT.search(index.query))
        self.excerpts = [Excerpt(page.windows, page.document.title) for page in index.pages]
        self._order: dict[int, None] = {}
        self._said: dict[tuple[object, ...], list[tuple[int, int]]] = defaultdict(list)

    def offers(self, chances: Chances, most: int) -> list[Offer]:
        likeliest = {
            number for number in nlargest(most, range(len(chances)), key=chances.__getitem__) if chances[number]
        }
        found = []
        for place, (start, page) in enumerate(zip(self._index.starts, self._index.pages, strict=False)):
            own = sorted(number - start for number in likeliest if 0 <= number - start < len(page.windows))
            for unit in Units(page.windows).around(own) if own else ():
                sizes = {n: estimate(page.windows[n], blocks) for n, blocks in unit.choice.items()}
                found.append(Offer(place, unit, sizes))
        return [offer for offer in found if sum(offer.sizes.values()) <= self.left]

    def _new(self, offer: Offer) -> list[int]:
        excerpt, choice = self.excerpts[offer.page], offer.unit.choice
        is_upgrade = lambda n: choice[n] is excerpt.windows[n].blocks and not excerpt.is_whole(n)
        return [number for number in choice if number not in excerpt.chosen or is_upgrade(number)]

    def gain_and_size(self, offer: Offer, sums: list[float]) -> tuple[float, int]:
        """`sums` are the running totals of the chances."""
        new, excerpt, start = self._new(offer), self.excerpts[offer.page], self._index.starts[offer.page]
        whole = (start + number for number in new if offer.unit.choice[number] is excerpt.windows[number].blocks)
        gain = sum(
            sums[number + 1] - sums[number]
            for number in whole
            if self._index.windows[number][1].blocks or offer.unit.shape == "passage"
        )
        spoken_for = sums[start + offer.unit.span.stop] - sums[start + offer.unit.span.start]
        gain += WHOLE[offer.unit.shape][self._wants_unit] * spoken_for * bool(new)
        return gain, sum(offer.sizes[number] for number in new) + self._overhead(offer.page)

    def _overhead(self, page: int) -> int:
        return 0 if self.excerpts[page].chosen else self._index.pages[page].document.overhead

    def take_best(self, offers: list[Offer], sums: list[float], least: float, longest: int) -> bool:
        """Add the offer that gains the most for each character, if it gains this much. Return whether one did."""
        rated = [(offer, *self.gain_and_size(offer, sums)) for offer in offers]
        rates = {
            offer: gain / (size + FIXED_COST) for offer, gain, size in rated if size <= min(longest, self.left + 30)
        }
        for offer in sorted(rates, key=rates.__getitem__, reverse=True):
            if rates[offer] <= least:
                break
            offers.remove(offer)
            if self._add(offer):
                return True
        return False

    def _add(self, offer: Offer) -> bool:
        excerpt, new = self.excerpts[offer.page], self._new(offer)
        said = {number: statements(offer.page, excerpt.windows[number]) for number in new}
        if any(said.values()) and all(self._is_repeat(offer.page, number, said[number]) for number in new):
            return False
        choice = {number: offer.unit.choice[number] for number in new}
        cost = excerpt.cost(choice) + self._overhead(offer.page)
        if cost > self.left:
            return False
        self.left -= cost
        self._order.setdefault(offer.page)
        excerpt.chosen |= choice
        for number in filter(excerpt.is_whole, new):
            for statement in said[number]:
                self._said[statement].append((offer.page, number))
        return True

    def written(self) -> dict[int, str]:
        """Return the Markdown of each page, in the order in which they were first chosen."""
        excerpts = ((page, self.excerpts[page]) for page in self._order)
        return {page: write(excerpt.blocks(excerpt.chosen), is_compact=True) for page, excerpt in excerpts}

    def _is_repeat(self, page: int, number: int, said: set[tuple[object, ...]]) -> bool:
        """Whether every sentence was quoted already, about the same subject."""
        return all(any(self._has_same_subject(page, number, *at) for at in self._said.get(each, ())) for each in said)

    def _has_same_subject(self, page: int, number: int, quoted_page: int, quoted_number: int) -> bool:
        own, other = self._index.pages[page], self._index.pages[quoted_page]
        window, quoted = own.windows[number], other.windows[quoted_number]
        if own is other:
            return window.section.role != "main" or (window.headings[-1:], window.lead) == (
                quoted.headings[-1:],
                quoted.lead,
            )
        # Titles differ between copies of one story. Two subjects each have a word of the query that the other lacks.
        first, second = own.in_title.union(own.counts[number]), other.in_title.union(other.counts[quoted_number])
        return first <= second or second <= first


def estimate(window: Window, blocks: list[Block]) -> int:
    return sum(len(text_of(block)) + 2 for block in blocks) or len(window.headings[-1].text) + 6


def select(index: Index, parts: list[Part], budget: int) -> dict[int, str]:
    """Each part of the question, or each source of an opinion, gets its best unit before any gets a second."""
    shares = [with_terms_heard(index, part) for part in parts]
    if len(shares) == 1 and ASKS_FOR_OPINION.search(index.query):
        shares += by_source(index, shares[0])
    chances = list(map(sum, zip(*shares, strict=True)))
    selection = Selection(index, budget)
    offers = selection.offers(chances, max(budget, USUAL_BUDGET) // 80)
    for share in shares:
        selection.take_best(offers, [0, *accumulate(share)], 0, budget)
    sums = [0, *accumulate(chances)]
    while selection.take_best(offers, sums, LEAST_GAIN / max(budget, USUAL_BUDGET), budget):
        pass
    return selection.written()
