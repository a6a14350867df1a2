"""Finds the passages of some pages that answer a question. This runs in a worker, or in the model's process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from websearch_mcp.passages.bm25 import Bm25
from websearch_mcp.passages.features import layout_features, word_features
from websearch_mcp.passages.index import Document, Index
from websearch_mcp.passages.question import MOST_PARTS, Question
from websearch_mcp.passages.ranking import Model, Ranking, rank_by_meaning
from websearch_mcp.passages.selection import select
from websearch_mcp.passages.verdict import Verdict, doubt, judge
from websearch_mcp.passages.weights import Weights, load_weights, weights_name

WINDOW, SHORTEST_WINDOW = 300, 20


def says_nothing(verdict: Verdict) -> int:
    return 0


@dataclass(frozen=True)
class Request:
    """With their overheads, the excerpts fit the budget, less the characters that the reply spends on its verdict."""

    questions: Sequence[Question]
    documents: Sequence[Document]
    budget: int
    verdict_length: Callable[[Verdict], int] = says_nothing


@dataclass(frozen=True)
class Passages:
    excerpts: dict[int, str]  # The Markdown for each document that has any, by its position. The best comes first.
    verdict: Verdict
    best: int | None = None  # The position of the document that clearly answers best, if one does.


def build_index(questions: Sequence[Question], documents: Sequence[Document], size: int = WINDOW) -> Index:
    asked = [word for question in questions for word in question.words]
    return Index("\n".join(question.text for question in questions), asked, documents, size)


def rank_by_words(index: Index, questions: Sequence[Question], weights: Weights) -> list[Ranking]:
    parts = [part for question in questions for part in question.parts(index.has_phrase)]
    layout, bm25 = layout_features(index), Bm25(index)
    return [
        Ranking(index, part, layout | word_features(index, part, bm25), weights)
        for part in (parts if len(parts) <= MOST_PARTS else questions)
    ]


def is_clear_best(index: Index, rankings: list[Ranking], position: int) -> bool:
    """Whether the first source is plainly the best. One that is first only for being newer may be beside the point."""
    ranking, *other_parts = rankings
    best_page, _ = index.places[ranking.best(1)[0]]
    return not other_parts and (index.pages[position] is best_page or ranking.part.names_present)


def best_passages(request: Request, choose_model: Callable[[bool], Model | None] = lambda is_english: None) -> Passages:
    """`choose_model` is told whether the call is in English."""
    questions, documents, budget = request.questions, request.documents, request.budget
    room = budget - min((document.overhead for document in documents if document.weight), default=0)
    index = build_index(questions, documents, min(WINDOW, max(room // 4, SHORTEST_WINDOW)))
    if not index.windows:
        return Passages({}, Verdict(True))
    weights = load_weights()[weights_name(has_model=False, is_english=index.is_english)]
    rankings = rank_by_words(index, questions, weights)
    if model := choose_model(index.is_english):
        by_meaning = load_weights()[weights_name(has_model=True, is_english=not model.is_multilingual)]
        if rank_by_meaning(index, rankings, model, by_meaning):
            weights = by_meaning
        else:
            model = None
    doubts = {ranking: doubt(index, ranking, model, weights) for ranking in rankings}
    verdict = judge(index, doubts, model, weights)
    excerpts = select(index, doubts, weights, budget - request.verdict_length(verdict))
    first = next(iter(excerpts), None)
    is_clear = first is not None and verdict.is_sure and is_clear_best(index, rankings, first)
    return Passages(excerpts, verdict, first if is_clear else None)
