"""Scores windows by BM25, in which a term also counts for something in a window's labels and its page's title."""

from collections.abc import Iterator, Mapping

from websearch_mcp.passages.index import Index, IndexedPage, Term

# k1, b and the average length. That is in characters, since a script with no spaces has many more terms.
SATURATION, LENGTH_EFFECT, AVERAGE_WINDOW = 1.2, 0.5, 210
IN_LABEL, IN_OUTER_LABEL, IN_TITLE = 0.7, 0.3, 0.45  # What a word counts for there, if it counts 1 in the window.


def saturated_counts(page: IndexedPage) -> Iterator[dict[Term, float]]:
    for window, terms, nearest, outer in zip(page.windows, page.terms, page.in_label, page.in_outer, strict=True):
        counts: dict[Term, float] = dict.fromkeys(outer, IN_OUTER_LABEL) | dict.fromkeys(nearest, IN_LABEL)
        for term in terms:
            counts[term] = counts.get(term, 0) + 1
        if counts:
            counts = dict.fromkeys(page.in_title, IN_TITLE) | counts
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * max(len(window.text) / AVERAGE_WINDOW, 0.5))
        yield {term: count / (count + damping) for term, count in counts.items()}


class Bm25:
    """Each method gives every window's score as a share of the best."""

    def __init__(self, index: Index) -> None:
        self._counts = {page: list(saturated_counts(page)) for page in index.pages}
        self._among_pages = dict.fromkeys(index.pages, index.weights)
        self._within_page = {page: index.weigh([page]) for page in index.pages}

    def among_pages(self, terms: frozenset[Term]) -> list[float]:
        """A page's subject is rare among all pages, and so tells them apart."""
        return self._relative(terms, self._among_pages)

    def within_page(self, terms: frozenset[Term]) -> list[float]:
        """A page's subject counts for little, so the other terms decide."""
        return self._relative(terms, self._within_page)

    def _relative(self, terms: frozenset[Term], weights: Mapping[IndexedPage, Mapping[Term, float]]) -> list[float]:
        scores = [
            sum(weights[page][term] * count for term, count in counts.items() if term in terms)
            for page, windows in self._counts.items()
            for counts in windows
        ]
        best = max(scores, default=0) or 1
        return [score / best for score in scores]
