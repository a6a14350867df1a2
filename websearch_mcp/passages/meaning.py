"""Has a cross-encoder read the likeliest windows, and scores all windows again with what it says."""

from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import zip_longest
from typing import NamedTuple, Protocol

from websearch_mcp.passages.index import Index
from websearch_mcp.passages.language import ENGLISH
from websearch_mcp.passages.score import Evidence, Part, priors, weighed

CANDIDATES = 96  # For all parts of a question together.
LEADERS = 5  # If one of the best few by words is in a language that the model lacks, it is not used.
LONGEST_LABEL = 150


class Model(Protocol):
    is_multilingual: bool

    def logits(self, pairs: Iterable[tuple[str, str]]) -> Iterator[float]:
        """Yield how well each text answers its question, and stop when time is up."""


class Reading(NamedTuple):
    """What the model says of a window. Logits are measured from the best. The weights have the same shape."""

    logit: float
    beside: float  # The better logit of its neighbours.
    page: float  # The best logit of its page.
    unread: float


BY_MEANING = Evidence(1, 1, 0, 0.5, 0, 1, -0.3, 1, 0.5, 2, -1, -1), Reading(0.5, 0, 0, 0)


def as_passage(index: Index, number: int) -> str:
    page, window = index.windows[number]
    labels = [page.document.title, *(heading.text for heading in window.headings[-2:]), window.context]
    return "\n".join(filter(None, [*(label[:LONGEST_LABEL] for label in dict.fromkeys(labels)), window.text]))


def read_candidates(index: Index, parts: list[Part], model: Model) -> None:
    """Give each part the logits of its best windows. The parts take turns, in case the time runs out."""

    def can_read(number: int) -> bool:
        return model.is_multilingual or index.windows[number][0].language == ENGLISH

    queues = []
    for part in parts:
        best = nlargest(CANDIDATES // len(parts), part.possible(), key=part.scores.__getitem__)
        # An English model misjudges other languages, and its scores cannot be set beside scores by words.
        if all(map(can_read, best[:LEADERS])) and (model.is_multilingual or index.query_language == ENGLISH):
            queues.append([(part, number) for number in filter(can_read, best)])
    turns = [turn for turns in zip_longest(*queues) for turn in turns if turn]
    logits = model.logits((part.text, as_passage(index, number)) for part, number in turns)
    for (part, number), logit in zip(turns, logits, strict=False):
        part.logits[number] = logit


def readings(index: Index, logits: dict[int, float]) -> Iterator[Reading]:
    """A window that was not read counts as a poor one of those that were."""
    ordered = sorted(logits.values())
    best, poor = ordered[-1], ordered[len(ordered) // 4]
    start = 0
    for page in index.pages:
        own = [logits.get(start + number, poor) - best for number in range(len(page.windows))]
        of_page = max(own, default=0)
        for number, logit in enumerate(own):
            beside = max((own[n] for n in page.neighbours(number)), default=logit)
            yield Reading(logit, beside, of_page, start + number not in logits)
        start += len(own)


def score_meaning(index: Index, parts: list[Part], model: Model) -> None:
    read_candidates(index, parts, model)
    for part in parts:
        if part.logits:
            known = zip(priors(index), part.evidence, readings(index, part.logits), strict=True)
            part.scores = [prior + weighed(BY_MEANING[0], a) + weighed(BY_MEANING[1], b) for prior, a, b in known]
