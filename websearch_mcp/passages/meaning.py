"""Scores the best windows again by their meaning, and merges that with their scores by words."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from websearch_mcp.passages.score import Scored, opening_bonuses, standing
from websearch_mcp.passages.split import Document, Window
from websearch_mcp.passages.terms import may_be_english, words

CANDIDATES = 96
PAGE_SHARE = 0.3
LEADERS = 5  # If one of the best few by words is in a language that the model lacks, it is not used.
TEMPERATURE = 7.0  # A window whose logit is this much below the best keeps 1/e of the model's share.
REJECTED = 10.0  # A window whose logit is this much below the best is padding, whatever words it shares.
WORDS_SHARE = 0.4


class Model(Protocol):
    is_multilingual: bool

    def logits(self, query: str, texts: Iterable[str]) -> Iterator[float]:
        """Yield how well each text answers the query, and stop when time is up."""


def as_passage(document: Document, window: Window) -> str:
    labels = [document.title, *(heading.lstrip("# ") for heading in window.headings[-2:]), window.lead, window.group]
    return "\n".join(filter(None, [*(label[:150] for label in labels), window.text]))


def find_candidates(query: str, scored: list[Scored]) -> list[tuple[float, int, int]]:
    """Order the windows for the model. On a good page, one that shares no word with the query has a chance too."""
    found = []
    for page, each in enumerate(scored):
        bonus = PAGE_SHARE * max(each.scores, default=0)
        for number, (window, score) in enumerate(zip(each.windows, each.scores, strict=True)):
            if score or (bonus and window.text and window.section.main):
                found.append((-score - bonus * window.section.main, page, number))
    return sorted(found)


def rescore(query: str, documents: Sequence[Document], scored: list[Scored], model: Model) -> list[list[float]]:
    """Return the merged scores. Windows that the model does not reach, or cannot read, keep their scores by words."""
    scores = [list(each.scores) for each in scored]
    ranked = find_candidates(query, scored)
    best = ranked[:CANDIDATES]
    if not model.is_multilingual:
        # An English model misjudges other languages, and its scores cannot be set beside scores by words.
        is_english = may_be_english(words(query)) and all(scored[page].may_be_english for _, page, _ in best[:LEADERS])
        best = [each for each in best if is_english and scored[each[1]].may_be_english]
    texts = (as_passage(documents[page], scored[page].windows[number]) for _, page, number in best)
    logits = list(model.logits(query, texts))
    if len(logits) < 2:
        return scores
    top_score, top_logit = max(max(row, default=0) for row in scores), max(logits)
    # The windows that were not reached keep only their share by words, so they come after those that the model likes.
    scores = [[WORDS_SHARE * score / top_score for score in row] for row in scores]
    bonuses = [opening_bonuses(each.windows) for each in scored]
    for (_, page, number), logit in zip(best, logits, strict=False):
        if logit < top_logit - REJECTED:
            scores[page][number] = 0
            continue
        place = standing(scored[page].windows[number], query) * bonuses[page][number] * documents[page].weight
        scores[page][number] += (1 - WORDS_SHARE) * math.exp((logit - top_logit) / TEMPERATURE) * place
    return scores
