"""Estimates, for a part of a question, the probability that each window is the one that answers it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import islice, zip_longest
from typing import Protocol

from websearch_mcp.document.tree import Section
from websearch_mcp.passages.bounds import Bound
from websearch_mcp.passages.features import Columns, meaning_features
from websearch_mcp.passages.index import Index, word_count
from websearch_mcp.passages.question import Question
from websearch_mcp.passages.terms import words
from websearch_mcp.passages.weights import Features, Weights

BATCH = 8
LOGIT_WEIGHT = 0.3  # What a logit adds to a score by words, while the model is still reading.
ACROSS_LANGUAGES = 3  # So many times more windows are read when words cannot tell which are likely.
LONGEST_LABEL = 100
LEAST_BM25 = 0.1  # A window with less, and no better neighbour, only shares a common word.
LEAST_TERMS = 0.45  # A page is off the topic if no window has this share of the most terms that any window has.
# A window whose logit is this far below the best is padding: if it shares words with the question, and if it does not.
REJECTED, REJECTED_WITHOUT_WORDS = 13, 7
# Too few labelled questions teach these, so they are set here. Each is added to a window's score.
MENU = -5
WITHIN_BOUND = 2.5
DOCUMENT_WEIGHT, HIT_RANK = 4, -0.1  # Times the logarithm of a page's weight, and of its place among the hits.


class Model(Protocol):
    is_multilingual: bool

    def logits(self, pairs: Iterable[tuple[str, str]]) -> Iterator[float]:
        """Yield how well each text answers its question, and stop when time is up."""

    def rarity(self, word: str) -> float:
        """Return 0 for a common word of the language, and up to 1 for a name or a technical term."""


def softmax(scores: Sequence[float], temperature: float = 1) -> list[float]:
    best = max(scores)
    odds = [math.exp((score - best) / temperature) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


def bound_agreements(index: Index, bound: Bound) -> list[int]:
    """Compare each window with a bound. One in a record is judged by all of that."""
    texts = defaultdict(list)
    for window in index.windows:
        texts[window.record or window].append(window.text)
    agreements = {whole: bound.agreement("\n".join(own), isinstance(whole, Section)) for whole, own in texts.items()}
    return [agreements[window.record or window] for window in index.windows]


class Ranking:
    """The scores of all windows for one part. They are logarithms of odds."""

    def __init__(self, index: Index, part: Question, features: Columns, weights: Weights) -> None:
        self.part = part
        self._by_words = features
        self.agreements = bound_agreements(index, part.bound) if part.bound else [0] * len(index.windows)
        of_page = {
            page: DOCUMENT_WEIGHT * math.log(page.document.weight) + HIT_RANK * math.log(rank)
            for rank, page in enumerate(index.pages, 1)
            if page.windows
        }
        self._priors = [
            of_page[page] + MENU * is_menu + WITHIN_BOUND * agreement
            for (page, _), is_menu, agreement in zip(index.places, index.menus, self.agreements, strict=True)
        ]
        self.reset(weights)

    def reset(self, weights: Weights) -> None:
        """Score the windows by their words alone."""
        self.features = dict(self._by_words)
        self.logits: dict[int, float] = {}  # The model's, for the windows that it has read.
        self.scores = self.weigh(weights.window)

    def weigh(self, weights: Mapping[str, float]) -> list[float]:
        scores = self._priors
        for name, weight in weights.items():
            scores = [score + weight * value for score, value in zip(scores, self.features[name], strict=True)]
        return scores

    def best(self, count: int) -> list[int]:
        return nlargest(count, range(len(self.scores)), key=self.scores.__getitem__)

    def matching(self, index: Index) -> list[int]:
        """List the windows that may be quoted. On a short page, the others would be likely only for lack of rivals."""
        telling = set(self.part.words) - index.stop_words or set(self.part.words)
        most = {
            page: max((word_count(telling & terms) for terms in set(page.covered)), default=0) for page in index.pages
        }
        on_topic = {page for page, count in most.items() if count >= LEAST_TERMS * max(most.values())}
        best_score, best_logit = max(self.scores), max(self.logits.values(), default=0)

        def matches(number: int) -> bool:
            page, position = index.places[number]
            bm25 = max(self.features["bm25"][number], self.features["bm25_beside"][number])
            has_words = bm25 > LEAST_BM25 and page in on_topic
            is_aside = page.windows[position].first.role != "main"
            is_stray = is_aside and telling.isdisjoint(page.in_label[position].union(page.terms[position]))
            if (index.menus[number] or is_stray) and self.scores[number] < best_score:
                return False
            if number in self.logits:
                return best_logit - self.logits[number] <= (REJECTED if has_words else REJECTED_WITHOUT_WORDS)
            return has_words

        return list(filter(matches, range(len(self.scores))))


def as_passage(index: Index, number: int) -> str:
    """Write a window for the model, below its nearest label and the question's words that it has only further out.

    The rest of its page's title and of its other labels would take time to read, and improve nothing.
    """
    page, position = index.places[number]
    title, text = page.document.title, page.windows[position].text
    labels = (label for label in reversed(page.labels[position]) if not (label in title or text.startswith(label)))
    nearest = next(labels, "")
    own = {*page.terms[position], *page.find(words(nearest))}
    outer = dict.fromkeys(" ".join([title, *page.labels[position][:-1]]).split())
    context = " ".join(word for word in outer if not own.issuperset(page.find(words(word))))
    return "\n".join(filter(None, [context[:LONGEST_LABEL], nearest[:LONGEST_LABEL], text]))


def worth_reading(ranking: Ranking, most: int, margin: float) -> Iterator[int]:
    """Yield the likeliest windows by their words, while they could rival the best answer that the model has found."""
    for number in ranking.best(most):
        answers = (ranking.scores[read] + LOGIT_WEIGHT * logit for read, logit in ranking.logits.items() if logit > 0)
        if ranking.scores[number] < max(answers, default=-math.inf) - margin:
            return
        yield number


def read_likeliest(index: Index, rankings: list[Ranking], model: Model, stop: Features) -> None:
    """Have the model read each part's windows, the likeliest first, until it is sure or its time is up."""
    most = int(stop["most_read"]) * (ACROSS_LANGUAGES if index.is_across_languages else 1)
    queues = {ranking: worth_reading(ranking, most // len(rankings), stop["read_margin"]) for ranking in rankings}
    while True:
        # The parts take turns, in case the time runs out.
        batches = ([(ranking, number) for number in islice(queue, BATCH)] for ranking, queue in queues.items())
        turns = [turn for row in zip_longest(*batches) for turn in row if turn]
        logits = list(model.logits((ranking.part.text, as_passage(index, number)) for ranking, number in turns))
        for (ranking, number), logit in zip(turns, logits, strict=False):
            ranking.logits[number] = logit
        if not logits or len(logits) < len(turns):
            return


def rank_by_meaning(index: Index, rankings: list[Ranking], model: Model, weights: Weights) -> bool:
    """Score the windows again with what the model says. Return whether it had time to read some for each part."""
    read_likeliest(index, rankings, model, weights.stop)
    if not all(ranking.logits for ranking in rankings):
        return False
    for ranking in rankings:
        ranking.features |= meaning_features(index, ranking.logits)
        ranking.scores = ranking.weigh(weights.window)
    return True
