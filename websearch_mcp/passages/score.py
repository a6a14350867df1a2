"""Scores windows by the words that they share with a query, with BM25 and what is known of their place."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from websearch_mcp.passages.split import Document, Window
from websearch_mcp.passages.terms import (
    FUNCTION_WORDS,
    OTHER_WORDS,
    english_stemmer,
    is_unspaced,
    may_be_english,
    prefix,
    words,
)

SATURATION, LENGTH_EFFECT = 1.2, 0.5  # BM25's k1 and b.
# What a word counts for in each place, if it counts 1 in the window itself.
IN_LEAD, IN_HEADING, IN_OUTER_HEADING, IN_TITLE = 0.7, 0.7, 0.3, 0.45
RAREST = 0.4
PAIR = 0.4  # In a script with no spaces, one word makes several pairs of characters, so each counts for less.
PHRASE = 0.45
NEIGHBOUR = 0.35
OPENING, OPENING_WINDOWS = 0.4, 3
LATER_SOURCE = 0.02
NOT_MAIN, MENU, REFERENCE = 0.7, 0.15, 0.3
REFERENCES_HEADING = re.compile(
    r"#+ [\d. ]*(references|citations|notes and references|sources|bibliography|works cited|see also|external links"
    r"|further reading|einzelnachweise|weblinks|literatur|références|referencias|примечания|参考文献)\b.{0,8}$",
    re.IGNORECASE,
)
CITATION = re.compile(
    r"^(?:- |\d+\. )(?:\^|↑|Jump up)|\bRetrieved \d|\bRetrieved [A-Z]\w+ \d|\bISBN [\d-]{10}|\bdoi: ?10\."
)
AMOUNT = re.compile(r"[$€£¥₹] ?\d|\d ?[€£]")  # A price is seldom called one.
HOW_MUCH = re.compile(r"\bhow much (?=is|are|does|do)\b", re.IGNORECASE)
# The pieces of "isn't" and "what's" are rare in a page, so they would outweigh the query's real words.
CONTRACTION = re.compile(r"\b\w+n['’]t\b|(?<=\w)['’](?:s|m|d|re|ve|ll)\b", re.IGNORECASE)
SAMPLED_WORDS = 2000


class Matcher:
    """Finds a query's terms in texts of one language. A term is the position of a word in the query."""

    def __init__(self, query: str, is_english: bool) -> None:
        asked = words(CONTRACTION.sub(" ", HOW_MUCH.sub("price ", query))) or words(query)
        common = FUNCTION_WORDS if is_english else FUNCTION_WORDS | OTHER_WORDS
        self._ignored = common if set(asked) - common else frozenset()  # Someone may ask for "The Who".
        asked = [word for word in asked if word not in self._ignored]
        self._stem = english_stemmer() if is_english else prefix
        self._terms = {self._stem(word): asked.index(word) for word in reversed(asked)}
        self._starts = {word[:2] for word in asked}  # Stemming is slow, and no other word can match.
        self.asked = [self._terms[self._stem(word)] for word in asked]
        self.weights = {term: PAIR if is_unspaced(word) else 1 for term, word in zip(self.asked, asked, strict=True)}

    def find(self, found: list[str]) -> list[int | None]:
        """Return the term that each word matches, leaving out function words."""
        kept = (word for word in found if word not in self._ignored)
        return [self._terms.get(self._stem(word)) if word[:2] in self._starts else None for word in kept]


@dataclass
class Scored:
    """A document's windows and their scores."""

    windows: list[Window]
    scores: list[float]
    may_be_english: bool
    coverage: float = 0  # The share of the query in the window that has the most of it.


def standing(window: Window, query: str) -> float:
    """Return the factor by which a menu, a reference or other text outside the main content is demoted."""
    if window.section.is_menu:
        return MENU
    headings = [heading for heading in window.headings if REFERENCES_HEADING.match(heading)]
    if headings or (window.kind == "item" and CITATION.search(window.text)):
        is_asked_for = any(heading.lstrip("# ").lower() in query.lower() for heading in headings)
        return 1 if is_asked_for else REFERENCE
    return 1 if window.section.main else NOT_MAIN


class Counts:
    """How often each term counts in each window of a document."""

    def __init__(self, query: str, document: Document, windows: list[Window]) -> None:
        found = [words(window.text) + ["price", "cost"] * bool(AMOUNT.search(window.text)) for window in windows]
        sample = [word for each, window in zip(found, windows, strict=True) if window.section.main for word in each]
        self.may_be_english = may_be_english(sample[:SAMPLED_WORDS])
        self._matcher = Matcher(query, self.may_be_english)
        self._in_label: dict[str, set[int]] = {}
        self.asked, self.weights = self._matcher.asked, self._matcher.weights
        self.terms = list(map(self._matcher.find, found))
        self.in_title = self._label(document.title)
        self.counts = list(map(self._count, windows, self.terms))

    def coverage(self) -> float:
        """Return the share of the query in the window that has the most of it, counting the title too."""
        found = (sum(self.weights[term] for term in self.in_title.union(counts)) for counts in self.counts)
        return max(found, default=0) / (sum(self.weights.values()) or 1)

    def _label(self, text: str) -> set[int]:
        if text not in self._in_label:
            self._in_label[text] = {term for term in self._matcher.find(words(text)) if term is not None}
        return self._in_label[text]

    def _count(self, window: Window, terms: list[int | None]) -> dict[int, float]:
        counts: dict[int, float] = dict(Counter(term for term in terms if term is not None))
        labels = [(heading, IN_OUTER_HEADING) for heading in window.headings[:-1]]
        labels += [(heading, IN_HEADING) for heading in window.headings[-1:]]
        labels += [(window.lead, IN_LEAD), (window.group, IN_LEAD)]
        around = {term: weight for label, weight in labels for term in self._label(label)}
        for term, weight in around.items():
            counts[term] = counts.get(term, 0) + weight
        return counts


def score_windows(query: str, documents: Sequence[Document], pages: list[list[Window]]) -> list[Scored]:
    """Score the windows of all documents in one pool. The documents are in the search engine's order."""
    counted = [Counts(query, document, windows) for document, windows in zip(documents, pages, strict=True)]
    pool = [terms for each in counted for terms in each.terms if terms]
    holders = Counter(term for terms in pool for term in set(terms))
    rarity = {
        term: weight * math.log(1 + (len(pool) - holders[term] + 0.5) / (holders[term] + 0.5))
        for each in counted
        for term, weight in each.weights.items()
    }
    usual_length = sum(map(len, pool)) / max(len(pool), 1) or 1

    def own_score(each: Counts, counts: dict[int, float], terms: list[int | None]) -> float:
        if not counts:
            return 0
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * max(len(terms) / usual_length, 0.5))
        counts = dict.fromkeys(each.in_title, IN_TITLE) | counts
        total = sum(rarity[term] * count * (SATURATION + 1) / (count + damping) for term, count in counts.items())
        phrases = set(pairwise(each.asked)).intersection(pairwise(terms)) if len(counts) > 1 else ()
        return total + PHRASE * sum(min(rarity[first], rarity[second]) for first, second in phrases)

    scored = []
    for position, (document, windows, each) in enumerate(zip(documents, pages, counted, strict=True)):
        own = [own_score(each, counts, terms) for counts, terms in zip(each.counts, each.terms, strict=True)]
        scores = with_place(query, windows, own)
        weight = document.weight / (1 + LATER_SOURCE * position)
        scored.append(Scored(windows, [score * weight for score in scores], each.may_be_english, each.coverage()))
    whole_words = {term for each in counted for term, weight in each.weights.items() if weight == 1 and holders[term]}
    if whole_words:
        raise_best_holder(max(sorted(whole_words), key=rarity.__getitem__), counted, scored)
    return scored


def raise_best_holder(term: int, counted: list[Counts], scored: list[Scored]) -> None:
    """Move the best window with the query's rarest word towards the top, which common words would otherwise fill."""
    score, page, number = max(
        (scored[page].scores[number], page, number)
        for page, each in enumerate(counted)
        for number, terms in enumerate(each.terms)
        if term in terms
    )
    top = max(max(each.scores, default=0) for each in scored)
    window = scored[page].windows[number]
    if standing(window, "") >= NOT_MAIN:
        scored[page].scores[number] += RAREST * (top - score)


def opening_bonuses(windows: list[Window]) -> list[float]:
    """Return the factor by which each window is favoured for being near the start of the main content."""
    factors, before = [], 0
    for window in windows:
        is_content = window.section.main and window.kind != "heading"
        factors.append(1 + OPENING * OPENING_WINDOWS / (OPENING_WINDOWS + before) if is_content else 1)
        before += is_content
    return factors


def with_place(query: str, windows: list[Window], own: list[float]) -> list[float]:
    """Add a share of the better adjacent score under the same heading, favour the opening, and demote menus."""
    scores, bonuses = [], opening_bonuses(windows)
    for number, window in enumerate(windows):
        beside = [n for n in (number - 1, number + 1) if 0 <= n < len(windows)]
        near = [
            own[n] for n in beside if windows[n].headings == window.headings and windows[n].section is window.section
        ]
        score = (own[number] + NEIGHBOUR * max(near, default=0)) * bonuses[number]
        is_last = number + 1 == len(windows)
        has_text_below = window.kind == "heading" and not is_last and windows[number + 1].headings == window.headings
        # The text under a heading is quoted with it, so only a heading with none needs a score.
        scores.append(0 if has_text_below or not score else score * standing(window, query))
    return scores
