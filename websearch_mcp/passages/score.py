"""Scores windows by the words that they share with a query."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from websearch_mcp.passages.split import Document, Window
from websearch_mcp.passages.terms import terms

SATURATION, LENGTH_EFFECT = 1.2, 0.5  # BM25's k1 and b.
IN_HEADING = 0.6  # What a word counts for there, if it counts 1 in the window itself.
PHRASE = 0.5
NEIGHBOUR = 0.4
NOT_MAIN = 0.7


def score_windows(query: str, documents: Sequence[Document], pages: list[list[Window]]) -> list[list[float]]:
    """Score with BM25, counting a window's heading too, and add 40% of the better adjacent window's score."""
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
