"""Finds the passages that answer a query: split, score by words, rerank by meaning, select."""

from collections.abc import Sequence

from websearch_mcp.passages.excerpt import Excerpt
from websearch_mcp.passages.meaning import Model, rescore
from websearch_mcp.passages.score import score_windows
from websearch_mcp.passages.select import select_windows
from websearch_mcp.passages.split import Document, Section, cut_sections, split_windows

__all__ = ["Document", "Section", "best_passages"]

WINDOW = 350
# Among several documents, one is off the topic if it has less of the query than this, or than this share of the best's.
LEAST_COVERAGE, LEAST_SHARE_OF_BEST = 0.25, 0.45


def window_size(budget: int) -> int:
    return min(WINDOW, max(budget // 4, 40))


def best_passages(query: str, documents: Sequence[Document], budget: int, model: Model | None = None) -> list[str]:
    """Return an excerpt of each document, which may be empty. With their overheads, the excerpts fit the budget."""
    pages = [split_windows(document.sections, window_size(budget)) for document in documents]
    scored = score_windows(query, documents, pages)
    if len(scored) > 1:
        least = max(LEAST_COVERAGE, LEAST_SHARE_OF_BEST * max(each.coverage for each in scored))
        for each in scored:
            each.scores = each.scores if each.coverage >= least else [0] * len(each.scores)
    scores = rescore(query, documents, scored, model) if model else [each.scores for each in scored]
    return select_windows(query, documents, pages, scores, budget)


def opening_passages(documents: Sequence[Document], budget: int) -> list[str]:
    """Return the start of each document's main content, in an equal share of the budget."""
    share, excerpts = budget // len(documents), []
    for document in documents:
        opening = cut_sections([section for section in document.sections if section.main], share * 3)
        excerpt, room = Excerpt(split_windows(opening, window_size(share))), share - document.overhead
        for number in range(len(excerpt.windows)):
            room -= excerpt.add(number)
            if room < 0:
                excerpt.remove(number)
                break
        excerpts.append(excerpt.render())
    return excerpts
