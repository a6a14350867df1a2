"""Estimates, for a question, the chance that each window is the one that answers it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from websearch_mcp.document.blocks import Code, Item, Table
from websearch_mcp.passages.index import Index, IndexedPage, Term
from websearch_mcp.passages.split import Window

SATURATION, LENGTH_EFFECT = 1.2, 0.5  # BM25's k1 and b.
IN_TITLE = 0.45
PHRASE = 0.45
OTHER_PARTS = 0.2  # What a word of another part of the question counts for.
OPENING_WINDOWS = 3
WEIGHT_EFFECT = 4  # The power of a document's weight.
REFERENCES_HEADING = re.compile(
    r"[\d. ]*(references|citations|notes and references|footnotes|sources|bibliography|works cited|see also|weblinks"
    r"|external links|further reading|einzelnachweise|literatur|références|referencias|примечания|参考文献)\b.{0,8}$",
    re.IGNORECASE,
)
CITATION = re.compile(r"^\S+ (?:\^|↑|Jump up)|\bRetrieved (?:[A-Z]\w+ )?\d|\bISBN [\d-]{10}|\bdoi: ?10\.")
ASKS_FOR_NUMBER = re.compile(
    r"\bhow (?!to|do|can|is|are|should)\w+|\b(when|year|date|price|cost|rate|percent\w*|number|max\w*|size|weight)s?\b",
    re.IGNORECASE,
)
DIGIT = re.compile(r"\d")


class Evidence(NamedTuple):
    """What speaks for a window. The weights have the same shape."""

    words: float  # Its BM25 score, as a share of the best.
    coverage: float  # The share of the question that it has, with its labels and its page's title.
    heading: float  # The share of the question in its heading and its lead.
    beside: float  # The better `words` of its neighbours.
    page: float  # The best `words` of its page.
    page_coverage: float
    rank: float  # Its page's place among the hits.
    opening: float
    structured: float  # It is part of a list, a table or code.
    number: float  # It has the digits that the question asks for.
    aside: float
    noise: float  # It is a menu or a reference.


BY_WORDS = Evidence(4.2, 4.6, 0.8, 2.0, 1.9, 1.0, -0.35, 1.35, 1.1, 2.8, -2.3, -1.2)


@dataclass
class Part:
    """A part of the question, and what is known of each window for it. Windows are numbered through all pages."""

    text: str
    terms: list[Term]
    evidence: list[Evidence]
    scores: list[float]  # Logarithms of the odds.
    logits: dict[int, float]  # The model's, for the windows that it read.

    def possible(self) -> list[int]:
        return [number for number, score in enumerate(self.scores) if score > -math.inf]

    def chances(self) -> list[float]:
        """Return each window's chance. Without the model, only one that has a word or is beside one has any."""
        matching = [n for n in self.possible() if n in self.logits or self.evidence[n].words or self.evidence[n].beside]
        best = max((self.scores[number] for number in matching), default=0)
        odds = {number: math.exp(self.scores[number] - best) for number in matching}
        total = sum(odds.values()) or 1
        return [odds.get(number, 0) / total for number in range(len(self.scores))]


def weighed(weights: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(mul, weights, values)))


def is_noise(window: Window, query: str) -> bool:
    """Whether a window is in a menu, or in a list of references that the query does not ask for."""
    headings = [heading.text for heading in window.headings if REFERENCES_HEADING.match(heading.text)]
    if headings:
        return not any(heading.lower() in query.lower() for heading in headings)
    return window.section.role == "menu" or (window.type is Item and bool(CITATION.search(window.text)))


def bm25(index: Index, page: IndexedPage, rarity: dict[Term, float], asked: list[Term]) -> Iterator[float]:
    phrases = set(pairwise(asked))
    for counts, terms in zip(page.counts, page.terms, strict=True):
        if not counts:
            yield 0
            continue
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * max(len(terms) / index.usual_length, 0.5))
        found = phrases.intersection(pairwise(terms)) if len(counts) > 1 else ()
        counts = dict.fromkeys(page.in_title, IN_TITLE) | counts
        total = sum(rarity[term] * count * (SATURATION + 1) / (count + damping) for term, count in counts.items())
        yield total + PHRASE * sum(min(rarity[first], rarity[second]) for first, second in found)


def find_evidence(index: Index, text: str, asked: list[Term]) -> Iterator[Evidence]:
    rarity = {term: value * (1 if term in asked else OTHER_PARTS) for term, value in index.rarity.items()}
    scores = [list(bm25(index, page, rarity, asked)) for page in index.pages]
    best = max(max(row, default=0) for row in scores) or 1
    # A word that no page has can tell no two windows apart.
    whole = sum(rarity[term] for term in frozenset().union(*(page.held for page in index.pages))) or 1
    wants_number = bool(ASKS_FOR_NUMBER.search(text))

    def share(terms: frozenset[Term]) -> float:
        return sum(map(rarity.__getitem__, terms)) / whole

    for rank, (page, own) in enumerate(zip(index.pages, scores, strict=True)):
        of_page = max(own, default=0) / best, share(page.held), math.log(1 + rank)
        windows, before = page.windows, 0
        for number, window in enumerate(windows):
            is_content = window.section.role == "main" and bool(window.blocks)
            labels = page.in_label(window.context).union(*(page.in_label(each.text) for each in window.headings[-1:]))
            yield Evidence(
                own[number] / best,
                share(page.in_title.union(page.counts[number])),
                share(labels),
                max((own[n] for n in page.neighbours(number)), default=0) / best,
                *of_page,
                is_content * OPENING_WINDOWS / (OPENING_WINDOWS + before),
                window.type in (Item, Table, Code),
                wants_number and bool(DIGIT.search(window.text)),
                window.section.role != "main",
                is_noise(window, index.query),
            )
            before += is_content


def priors(index: Index) -> Iterator[float]:
    """Yield what each window's score starts from. A heading is quoted with its text, so it needs no score."""
    for page in index.pages:
        prior = WEIGHT_EFFECT * math.log(page.document.weight)
        for window, following in zip(page.windows, [*page.windows[1:], None], strict=False):
            has_text = following and following.blocks and following.headings == window.headings
            yield -math.inf if has_text and not window.blocks else prior


def score_words(index: Index, text: str) -> Part:
    asked = index.terms_of(text)
    evidence = list(find_evidence(index, text, asked))
    scores = [prior + weighed(BY_WORDS, each) for prior, each in zip(priors(index), evidence, strict=True)]
    return Part(text, asked, evidence, scores, {})
