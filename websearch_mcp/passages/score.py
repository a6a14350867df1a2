"""Estimates, for a question, the chance that each window is the one that answers it."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import mul
from typing import NamedTuple

from websearch_mcp.document.blocks import Code, Item, Table
from websearch_mcp.document.inline import marks_of
from websearch_mcp.passages.index import Index, IndexedPage, Term, weight_of
from websearch_mcp.passages.split import Window
from websearch_mcp.passages.terms import words

SATURATION, LENGTH_EFFECT = 1.2, 0.5  # BM25's k1 and b.
IN_TITLE = 0.45
PHRASE = 0.45
OTHER_PARTS = 0.2  # What a word of another part of the question counts for.
OPENING_WINDOWS = 3
SHORTEST_STATEMENT = 70
LEAST_WORDS = 0.1  # Of the best score. A window with less only shares a common word.
NOISE = -5  # What a menu or a reference starts from.
# A page is off the topic if none of its windows has this much of the question, or this share of what the best has.
LEAST_COVERAGE, LEAST_SHARE_OF_BEST = 0.25, 0.45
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
ASKS_FOR_NAME = re.compile(r"\b(who|whom|which|where|name|best)\b", re.IGNORECASE)
DIGIT, NAME = re.compile(r"\d"), re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


class Evidence(NamedTuple):
    """What speaks for a window. The weights have the same shape."""

    words: float  # Its BM25 score, as a share of the best.
    log_words: float
    coverage: float  # The share of the question that it has, with its labels and its page's title.
    heading: float  # The share of the question in its heading and its lead.
    beside: float  # The better `words` of its neighbours.
    page: float  # The best `words` of its page.
    page_coverage: float
    rank: float  # Its page's place among the hits.
    opening: float
    structured: float  # It is part of a list, a table or code.
    number: float  # It has the digits that the question asks for.
    name: float  # It has a name that is not in the question, which asks for one.
    aside: float


# Fitted by benchmarks/fit.py.
BY_WORDS = Evidence(1.78, 2.09, 3.64, 0.52, 1.86, 1.3, 0.69, -0.29, 1.47, 1.36, 2.69, 1.23, -2.72)


@dataclass
class Part:
    """A part of the question, and what is known of each window for it. Windows are numbered through all pages."""

    text: str
    terms: list[Term]
    evidence: list[Evidence]
    scores: list[float]  # Logarithms of the odds.
    matching: set[int]  # The windows that may be quoted for it.
    logits: dict[int, float]  # The model's, for the windows that it read.
    rarities: dict[Term, float] = field(default_factory=dict)  # In the language, of the terms that no page has.

    def possible(self) -> list[int]:
        return [number for number, score in enumerate(self.scores) if score > -math.inf]

    def chances(self, temperature: float = 1) -> dict[int, float]:
        matching = [number for number in self.possible() if number in self.matching]
        best = max((self.scores[number] for number in matching), default=0)
        odds = {number: math.exp((self.scores[number] - best) / temperature) for number in matching}
        total = sum(odds.values())
        return {number: each / total for number, each in odds.items()}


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
    whole = sum(rarity[term] for term in index.held) or 1
    wants_number, wants_name = bool(ASKS_FOR_NUMBER.search(text)), bool(ASKS_FOR_NAME.search(text))
    own_words = set(words(text))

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
                math.log(own[number] / best + 0.05),
                share(page.terms_at(number)),
                share(labels),
                max((own[n] for n in page.neighbours(number)), default=0) / best,
                *of_page,
                is_content * OPENING_WINDOWS / (OPENING_WINDOWS + before),
                window.type in (Item, Table, Code),
                wants_number and bool(DIGIT.search(window.text)),
                wants_name and any(name.lower() not in own_words for name in NAME.findall(window.text)),
                window.section.role != "main",
            )
            before += is_content


def bare_headings(windows: list[Window]) -> Iterator[Window]:
    """Yield the headings that say something alone: a sentence, a linked headline, or one of a list of them."""
    for _, alike in groupby(windows, lambda window: not window.blocks and window.headings[-1].level):
        run = list(alike)
        for window in run if not run[0].blocks else ():
            text = window.headings[-1].text
            if (
                len(run) > min(2, len(windows) - 1)
                or len(text) >= SHORTEST_STATEMENT
                or any(mark.url for mark in marks_of(text))
            ):
                yield window


def priors(index: Index) -> Iterator[float]:
    """Yield what each window's score starts from. Most headings are quoted only with the text below them."""
    for page in index.pages:
        bare, prior = set(bare_headings(page.windows)), WEIGHT_EFFECT * math.log(page.document.weight)
        for window in page.windows:
            yield prior + NOISE * is_noise(window, index.query) if window.blocks or window in bare else -math.inf


def on_topic(index: Index, asked: list[Term], evidence: list[Evidence]) -> Iterator[int]:
    """Yield the windows that match the question or are beside one that does, unless their page is off the topic."""
    weights = {term: weight_of(term) for term in asked}

    def best_share(page: IndexedPage) -> float:
        sets = {page.terms_at(number) for number in range(len(page.windows))}
        return max((sum(weights.get(term, 0) for term in terms) for terms in sets), default=0)

    found = list(map(best_share, index.pages))
    least = min(max(LEAST_COVERAGE * sum(weights.values()), LEAST_SHARE_OF_BEST * max(found)), max(found))
    for (start, end), count in zip(pairwise(index.starts), found, strict=True):
        yield from (
            n for n in range(start, end) if count >= least and max(evidence[n].words, evidence[n].beside) > LEAST_WORDS
        )


def without_noise(index: Index, scores: list[float], numbers: Iterable[int]) -> set[int]:
    """Leave out the menus and references among some windows, unless one of them is the best."""
    best = max(scores, default=0)
    return {n for n in numbers if scores[n] == best or not is_noise(index.windows[n][1], index.query)}


def score_words(index: Index, text: str) -> Part:
    asked = index.terms_of(text)
    evidence = list(find_evidence(index, text, asked))
    scores = [prior + weighed(BY_WORDS, each) for prior, each in zip(priors(index), evidence, strict=True)]
    return Part(text, asked, evidence, scores, without_noise(index, scores, on_topic(index, asked, evidence)), {})
