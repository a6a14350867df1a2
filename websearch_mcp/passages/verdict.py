"""Judges whether the pages answer a question at all, and names the telling words that they lack."""

import re
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from websearch_mcp.passages.index import Index
from websearch_mcp.passages.score import Part, weighed
from websearch_mcp.passages.terms import FUNCTION_WORDS, is_unspaced, words
from websearch_mcp.text import listed, quoted

MOST_MISSING = 4
LEADERS = 5


class Signs(NamedTuple):
    """What tells a question with no answer from one that has one. The weights have the same shape."""

    always: float
    missing: float  # The share of the question, by rarity, that no page has.
    missing_number: float  # A number, a version or a name from code is among that.
    coverage: float  # The most of the question that one of the likeliest windows has.
    phrases: float  # The share of its pairs of words that the pages have side by side.
    length: float
    logit: float  # The model's best.
    lead: float  # Of that over its fifth best.


BY_WORDS = Signs(0, 3, 1, -3, 0, 0, 0, 0)
BY_MEANING = Signs(0, 3, 1, -3, 0, 0, -0.3, 0)


@dataclass(frozen=True)
class Verdict:
    is_weak: bool
    missing: list[str]  # Words of the query, as it has them.
    language: str  # That of the pages, if the query is in another.

    def warning(self) -> str:
        """Return the sentences for the reply's opening line, if any are needed."""
        language = f"The text is in {self.language}, and the query is not" if self.language else ""
        if not self.is_weak:
            return f"{language}." if language else ""
        lacking = f"it never mentions {listed([quoted(word) for word in self.missing], 'or')}" if self.missing else ""
        advice = "Ask in that language" if language else "Try other words, or say that it was not found"
        return f"This may not answer the query: {language.lower()[:1] + language[1:] or lacking or 'nothing matches it well'}. {advice}."


def missing_words(index: Index, text: str) -> list[str]:
    """List the words that no page has. A number counts only beside its neighbour, as a version stands by its name."""
    held = frozenset().union(*(page.held for page in index.pages))
    tokens = [token.strip(".,;:!?\"'()[]") for token in text.split()]
    missing = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        own, terms = words(token), index.terms_of(token)
        if not terms or FUNCTION_WORDS.issuperset(own):
            continue
        is_name = bool(re.search(r"\d|_", token)) and not is_unspaced(own[0])
        if not held.issuperset(terms) or (is_name and not index.has_phrase(*own)):
            missing.append(token)
        elif (
            is_name and re.fullmatch(r"v?[\d.]+", token) and (name := words(before)) and name[-1] not in FUNCTION_WORDS
        ):
            if not (index.has_phrase(*name, *own) or (after and index.has_phrase(*own, *words(after)))):
                missing.append(f"{before} {token}")
    return list(dict.fromkeys(missing))


def find_signs(index: Index, part: Part) -> Signs:
    terms = set(part.terms)
    whole = sum(index.rarity[term] for term in terms) or 1
    held = frozenset().union(*(page.held for page in index.pages))
    leaders = nlargest(LEADERS, part.possible(), key=part.scores.__getitem__)
    covered = (terms & page.in_title.union(page.counts[number]) for page, number in map(index.locate, leaders))
    pairs = [pair for pair in pairwise(words(part.text)) if FUNCTION_WORDS.isdisjoint(pair)]
    logits = nlargest(LEADERS, part.logits.values()) or [0]
    return Signs(
        1,
        sum(index.rarity[term] for term in terms - held) / whole,
        any(re.search(r"\d|_", word) for word in missing_words(index, part.text)),
        max((sum(map(index.rarity.__getitem__, each)) for each in covered), default=0) / whole,
        (sum(index.has_phrase(*pair) for pair in pairs) + 0.5) / (len(pairs) + 1),
        min(len(terms), 12) / 12,
        logits[0],
        logits[0] - logits[-1],
    )


def doubt(index: Index, part: Part) -> float:
    """Return a number that is above 0 if the pages probably do not answer this part."""
    return weighed(BY_MEANING if part.logits else BY_WORDS, find_signs(index, part)) if any(part.chances()) else 1


def other_language(index: Index) -> str:
    """Name the language of the pages, if none is in that of the query and they lack half of its words."""
    languages = [page.language for page in index.pages if page.windows]
    held = frozenset().union(*(page.held for page in index.pages))
    is_foreign = languages and index.query_language not in languages and len(held) * 2 <= len(index.rarity)
    return max(languages, key=languages.count) if is_foreign else ""


def judge(index: Index, parts: list[Part]) -> Verdict:
    language = other_language(index)
    is_weak = sum(doubt(index, part) for part in parts) > 0
    missing = missing_words(index, index.query) if is_weak and not language else []
    return Verdict(is_weak, missing[:MOST_MISSING], language)
