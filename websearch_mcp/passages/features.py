"""The named signals by which a window is scored. Each is a column, with a value for every window of the index."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, pairwise

from websearch_mcp.document.blocks import Code, Table
from websearch_mcp.document.inline import marks_of
from websearch_mcp.document.sentences import LEADS_ON
from websearch_mcp.passages.bm25 import Bm25
from websearch_mcp.passages.index import Index, IndexedPage, Term
from websearch_mcp.passages.question import Question
from websearch_mcp.passages.windows import Window

Columns = dict[str, Sequence[float]]

AROUND, NEAR_WORDS = 3, 7
DIGIT, NAME = re.compile(r"\d"), re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


def link_share(page: IndexedPage, window: Window) -> float:
    pieces = [page.pieces[number] for number in window.numbers]
    linked = sum(
        min(mark.end, piece.end) - max(mark.start, piece.start)
        for piece in pieces
        for mark in marks_of(piece.source)
        if mark.url and mark.end > piece.start and mark.start < piece.end
    )
    return min(linked / (len(window.text) + 1), 1)


def is_series(window: Window) -> bool:
    return isinstance(window.first.block, Table | Code) or window.path[-1].kind == "list"


def layout_features(index: Index) -> Columns:
    """Return the signals that are the same for every part of a question."""
    windows = index.windows
    return {
        "page_length": [math.log(len(page.windows)) for page, _ in index.places],
        "position": [number / len(page.windows) for page, number in index.places],
        "opens_section": [
            not n or page.windows[n - 1].section is not page.windows[n].section for page, n in index.places
        ],
        "aside": [window.first.role != "main" for window in windows],
        "links": [link_share(page, page.windows[number]) for page, number in index.places],
        "series": list(map(is_series, windows)),
        "code": [isinstance(window.first.block, Code) for window in windows],
        "digits": [bool(DIGIT.search(window.text)) for window in windows],
        "record": [window.path[-1].kind == "record" for window in windows],
        "bare_label": [window.first.block is None and len(window.numbers) == 1 for window in windows],
        "asks": [window.text.endswith(("?", "？")) for window in windows],
    }


def beside(index: Index, column: Sequence[float]) -> list[float]:
    """Give each window the better value of its neighbours, if they are in its section."""
    best = [0.0] * len(column)
    for number, (first, second) in enumerate(pairwise(index.windows)):
        if first.section is second.section:
            best[number], best[number + 1] = max(best[number], column[number + 1]), column[number]
    return best


def page_best(index: Index, column: Sequence[float]) -> list[float]:
    edges = pairwise(accumulate((len(page.windows) for page in index.pages), initial=0))
    return [best for start, end in edges if start < end for best in [max(column[start:end])] * (end - start)]


def terms_around(page: IndexedPage, position: int, reach: int) -> frozenset[Term]:
    return page.covered[position].union(*page.terms[max(position - reach, 0) : position + reach + 1])


def terms_by_numbers(page: IndexedPage, position: int) -> Iterator[frozenset[Term]]:
    """For each number in a window that is not the question's own, yield the terms that stand near it."""
    found = page.words[position] if page.terms[position] else []
    for place, word in enumerate(found):
        if word[0].isdigit() and word not in page.held:
            yield frozenset(page.find(found[max(place - NEAR_WORDS, 0) : place + NEAR_WORDS]))


def label_precision(page: IndexedPage, position: int, asked: frozenset[Term]) -> float:
    """Return the share of the words of a window's nearest label that the question has."""
    terms = page.in_label[position] & asked
    return min(len(terms) / len(page.label_words[page.labels[position][-1]]), 1) if terms else 0


def word_features(index: Index, part: Question, bm25: Bm25) -> Columns:
    """Return the signals of how well each window's words match a part of the question."""
    asked = index.held.intersection(part.words)  # A word that no page has can tell no two windows apart.
    relative, share = bm25.among_pages(asked), cache(partial(index.share, whole=asked))
    names = (NAME.findall(window.text) if part.wants_name else () for window in index.windows)
    return {
        "bm25": relative,
        "bm25_beside": beside(index, relative),
        "bm25_of_page": page_best(index, relative),
        "bm25_within_page": bm25.within_page(asked),
        "coverage": [share(page.covered[number]) for page, number in index.places],
        "coverage_by_count": [len(page.covered[number] & asked) / max(len(asked), 1) for page, number in index.places],
        "coverage_beside": [share(terms_around(page, number, 1)) for page, number in index.places],
        "coverage_around": [share(terms_around(page, number, AROUND)) for page, number in index.places],
        "label_coverage": [share(page.in_label[number]) for page, number in index.places],
        "label_precision": [label_precision(page, number, asked) for page, number in index.places],
        "outer_coverage": [share(page.in_outer[number]) for page, number in index.places],
        "page_coverage": [share(page.held) for page, _ in index.places],
        "asked_number": [part.wants_number and bool(DIGIT.search(window.text)) for window in index.windows],
        "asked_number_coverage": [
            part.wants_number and max(map(share, terms_by_numbers(page, number)), default=0)
            for page, number in index.places
        ],
        "asked_series": [part.wants_list and is_series(window) for window in index.windows],
        "asked_name": [any(name.lower() not in part.words for name in found) for found in names],
    }


def meaning_features(index: Index, logits: Mapping[int, float]) -> Columns:
    """Return what the model says of each window. One that it has not read counts as a poor one of those that it has."""
    order = sorted(logits, key=logits.__getitem__, reverse=True)
    best, poor = logits[order[0]], logits[order[len(order) * 3 // 4]]
    ranks = {number: rank for rank, number in enumerate(order, 1)}
    numbers = range(len(index.windows))
    behind = [logits.get(number, poor) - best for number in numbers]
    closeness = [math.exp(value / 3) * (number in logits) for number, value in enumerate(behind)]
    leads = {n + 1: logit - poor for n, logit in logits.items() if index.windows[n].text.endswith(LEADS_ON)}
    return {
        "logit": behind,
        "logit_of_lead": [leads.get(number, 0) for number in numbers],
        "logit_rank": [math.log(ranks.get(number, len(order))) for number in numbers],
        "unread": [number not in logits for number in numbers],
        "logit_closeness": closeness,
    }
