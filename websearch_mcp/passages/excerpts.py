"""Collects the pieces that are quoted from each page, within one budget."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from websearch_mcp.document.blocks import Paragraph
from websearch_mcp.document.prices import PRICE
from websearch_mcp.document.pruning import Pruning
from websearch_mcp.document.sentences import ENDS_SENTENCE, LEADS_ON
from websearch_mcp.document.writer import RULE
from websearch_mcp.passages.index import Index, IndexedPage
from websearch_mcp.passages.terms import words

FIXED_COST = 150  # Characters. Without it, a short line would win for being short.
MOST_NOTICE_PIECES = 3
JOINT = f"\n\n{RULE}\n"


@dataclass(eq=False)
class Candidate:
    page: IndexedPage
    pieces: list[int]
    windows: dict[int, float]  # How much of each window's gain it has.
    gain: float = 0  # Of keeping all these pieces, beyond the gains of their windows.
    identity: object = None  # Candidates that have the same say the same.
    breaks_bound: bool = False  # Then it is written after the rest of its page.


def window_candidate(index: Index, number: int, breaks_bound: bool) -> Candidate:
    """A window comes with what it leads on to, and with the price of the record that it is in."""
    page, position = index.places[number]
    window = page.windows[position]
    pieces = list(window.numbers)
    if window.text.endswith(LEADS_ON) and position + 1 < len(page.windows):
        pieces += page.windows[position + 1].numbers
    if record := window.record:
        prices = (n for n, piece in enumerate(page.pieces) if record in piece.path and PRICE.search(piece.text))
        pieces += islice(prices, 1)
    # The same words are new under another label, or about another subject of the question.
    identity = " ".join(window.text.lower().split()), *page.labels[position][-1:], page.covered[position]
    return Candidate(page, pieces, {number: 1}, identity=identity, breaks_bound=breaks_bound)


def sentence_candidates(index: Index, whole: Candidate, share: float) -> Iterator[Candidate]:
    """Yield the sentence of a window of prose that has the most of the question, unless it leads on to the next."""
    [number], page = whole.windows, whole.page
    window = index.windows[number]
    if isinstance(window.first.block, Paragraph) and not window.record and len(window.numbers) > 1:
        worth = {n: index.share(page.find(words(page.pieces[n].text)), index.weights) for n in window.numbers}
        best = max(worth, key=worth.__getitem__)
        text = page.pieces[best].text
        if worth[best] and ENDS_SENTENCE.search(text[-12:]) and not text.endswith(LEADS_ON):
            yield replace(whole, pieces=[best], windows={number: share})


def notices(page: IndexedPage) -> Iterator[int]:
    pieces = enumerate(page.pieces)
    return (number for number, piece in pieces if piece.block and any(each.kind == "notice" for each in piece.path))


class Excerpts:
    def __init__(self, budget: int, gains: Mapping[int, float]) -> None:
        self.left = budget
        self._gains = gains
        self._shares: dict[int, float] = {}  # Of each window's gain that is kept.
        self._prunings: dict[IndexedPage, dict[bool, Pruning]] = {}  # By `breaks_bound`.
        self._said: dict[object, dict[int, float]] = {}  # The windows of the first candidate with each identity.

    @property
    def pages(self) -> list[IndexedPage]:
        """In the order in which they were first quoted."""
        return list(self._prunings)

    def _new_pieces(self, candidate: Candidate) -> set[int]:
        return set(candidate.pieces).difference(
            *(each.kept for each in self._prunings.get(candidate.page, {}).values())
        )

    def rate(self, candidate: Candidate) -> float:
        """Estimate what a candidate gains for each character."""
        page, new = candidate.page, self._new_pieces(candidate)
        gain = candidate.gain + sum(
            self._gains.get(n, 0) * max(share - self._shares.get(n, 0), 0) for n, share in candidate.windows.items()
        )
        size = sum(page.pieces[number].size for number in new) + (page not in self._prunings) * page.document.overhead
        return gain / (size + FIXED_COST) if new else 0

    def keep(self, candidate: Candidate, room: int) -> bool:
        """Keep a candidate if it is new and fits. The first of a page brings that page's corrections."""
        page, pieces = candidate.page, self._new_pieces(candidate)
        own = self._prunings.get(page, {})
        pruning = own.get(candidate.breaks_bound) or Pruning(page.pieces, title=page.document.title)
        if own:
            overhead = 0 if pruning.kept else len(JOINT)
        else:
            overhead = page.document.overhead
            pieces.update(islice(notices(page), MOST_NOTICE_PIECES))
        is_repeat = self._said.get(candidate.identity, candidate.windows).keys() != candidate.windows.keys()
        if not pieces or is_repeat or (cost := pruning.cost(pieces) + overhead) > room:
            return False
        pruning.keep(pieces)
        self._prunings[page] = own | {candidate.breaks_bound: pruning}
        self.left -= cost
        self._shares |= {n: max(share, self._shares.get(n, 0)) for n, share in candidate.windows.items()}
        if candidate.identity:
            self._said.setdefault(candidate.identity, candidate.windows)
        return True

    def write(self, page: IndexedPage) -> str:
        own = self._prunings[page]
        return JOINT.join(own[breaks_bound].write() for breaks_bound in sorted(own))
