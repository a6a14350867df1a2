"""Finds the passages that answer a query: split, score, select."""

from collections.abc import Sequence

from websearch_mcp.passages.score import score_windows
from websearch_mcp.passages.select import select
from websearch_mcp.passages.split import Document, Section, split_windows

__all__ = ["Document", "Section", "best_passages"]

WINDOW = 350


def best_passages(query: str, documents: Sequence[Document], budget: int) -> list[str]:
    """Return an excerpt of each document, which may be empty. With their overheads, the excerpts fit the budget."""
    pages = [split_windows(document.sections, min(WINDOW, max(budget // 4, 40))) for document in documents]
    return select(documents, pages, score_windows(query, documents, pages), budget)
