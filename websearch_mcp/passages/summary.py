"""Summarises a page in its own words: the opening, each section's heading and leading sentence, and the ending."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise, starmap

from websearch_mcp.document.blocks import Code, Paragraph, Table
from websearch_mcp.document.pieces import Piece, cut_at, split, whole_pieces
from websearch_mcp.document.pruning import Pruning
from websearch_mcp.document.sentences import ENDS_SENTENCE
from websearch_mcp.document.writer import is_heading
from websearch_mcp.passages.index import Document
from websearch_mcp.passages.windows import REFERENCES_HEADING

OPENING_SHARE, ENDING_SHARE, HEADINGS_SHARE = 0.12, 0.1, 0.65
SHORTEST_PROSE = 60
SHORTEST_SENTENCE, LONGEST_SENTENCE = 90, 300
MOST_TRIED, MOST_LOOKED_AT, MOST_AT_AN_END = 500, 10, 3


def start_of(piece: Piece, length: int) -> list[Piece]:
    """List the first sentences, rows or lines of a leaf, up to about this length."""
    start, rest = cut_at(piece, piece.offset + max(length, LONGEST_SENTENCE) * 2)
    parts = split(start or piece, longest=LONGEST_SENTENCE)
    return (parts[:-1] if rest and not isinstance(piece.block, Table) else parts) or parts


def is_prose(start: Sequence[Piece]) -> bool:
    """Whether the start of a leaf has a whole sentence, however short."""
    return isinstance(start[0].block, Paragraph) and any(ENDS_SENTENCE.search(each.text[-20:]) for each in start)


def spread(numbers: Sequence[int]) -> Iterator[int]:
    """Yield numbers in an order of which every start covers the whole sequence evenly."""
    order = sorted(range(len(numbers)), key=lambda position: f"{position:024b}"[::-1])
    return (numbers[position] for position in order[:MOST_TRIED])


class Summary:
    """Chooses among a page's labels and leaves, which it knows by their positions in `wholes`."""

    def __init__(self, wholes: Sequence[Piece], room: int, title: str) -> None:
        self._wholes, self._room = wholes, room
        texts = [number for number, piece in enumerate(wholes) if piece.block]
        labels = {number: piece.path[-1] for number, piece in enumerate(wholes) if not piece.block}
        self._headings = [number for number, own in labels.items() if is_heading(own) and own.kind != "tab"]
        starts = [start_of(whole, 0) for whole in wholes]
        self._prose = {number for number in texts if is_prose(starts[number])}
        self._ends = sorted(self._prose) or texts
        for number in {*self._ends[:1], *self._ends[-1:]}:
            starts[number] = start_of(wholes[number], room)
        # For each whole piece, the numbers of its first small ones.
        self._spans = list(starmap(range, pairwise(accumulate(map(len, starts), initial=0))))
        self._pruning = Pruning(list(chain.from_iterable(starts)), room, title)

    def _leading(self, number: int, length: float) -> list[int]:
        """List the first pieces of a leaf, with about this length. One that is short or has a colon brings the next."""
        pieces, span = self._pruning.pieces, self._spans[number]
        end = span.start + 1
        while end < len(pieces):
            taken = pieces[end].offset - pieces[span.start].offset
            is_short = taken < SHORTEST_PROSE and isinstance(pieces[end - 1].block, Paragraph) and pieces[end].block
            fits = end in span and taken + pieces[end].size <= length
            if not (is_short or fits or self._leads_on(end - 1)):
                break
            end += 1
        return list(range(span.start, end))

    def _leads_on(self, number: int) -> bool:
        piece = self._pruning.pieces[number]
        return not isinstance(piece.block, Table | Code) and piece.text.endswith(":")

    def _add(self, number: int, length: float) -> None:
        """Keep the start of a leaf. If it is in a list with a lead-in, the next few items go with it."""
        chosen, path = self._leading(number, length), self._wholes[number].path
        while chosen and (self._leads_on(chosen[-1]) or not self._pruning.keep(chosen)):
            del chosen[len(chosen) * 3 // 4 :]
        if not chosen:
            return
        lists = [section for section in path if section.kind == "list" and section.label]
        for later in range(number + 1, min(number + MOST_LOOKED_AT, len(self._wholes))) if lists else ():
            whole = self._wholes[later]
            if lists[0] not in whole.path or whole.stop - self._wholes[number].offset > LONGEST_SENTENCE:
                break
            self._pruning.keep(self._spans[later][:1])

    def _add_end(self, numbers: list[int], share: float) -> None:
        """Keep the start of the first of some leaves, and of the next if that was little, as a byline is."""
        length, before = max(self._room * share, SHORTEST_SENTENCE), self._pruning.length
        for number in numbers[:MOST_AT_AN_END]:
            if (used := self._pruning.length - before) < length / 2:
                self._add(number, length - used)

    def _add_headings(self) -> list[int]:
        """Add the headings level by level while they fit. Return those that were added."""
        pruning, added = self._pruning, list[int]()
        pruning.budget = pruning.length + (self._room - pruning.length) * HEADINGS_SHARE
        depths = {number: sum(map(is_heading, self._wholes[number].path)) for number in self._headings}
        for depth in sorted(set(depths.values())):
            numbers = [number for number in self._headings if depths[number] == depth]
            fits = sum(self._wholes[number].size + 5 for number in numbers) <= pruning.budget - pruning.length
            if fits or len(added) < 3:
                added += [number for number in spread(numbers) if pruning.keep(self._spans[number])]
        pruning.budget = self._room
        return sorted(added)

    def _first_text(self, start: int, end: int) -> int | None:
        """Return the first leaf between two positions that is prose or has a lead-in, or else the very first."""
        own = [number for number in range(start, min(end, start + MOST_LOOKED_AT)) if self._wholes[number].block]
        telling = (n for n in own if n in self._prose or self._wholes[n - 1].text.endswith(":"))
        return next(telling, own[0] if own else None)

    def write(self) -> str:
        ends, pruning = self._ends, self._pruning
        self._add_end(ends, OPENING_SHARE if len(ends) > 1 else 1)
        self._add_end(ends[:0:-1], ENDING_SHARE)
        bounds = pairwise([*self._add_headings(), len(self._wholes)])
        firsts = [first for start, end in bounds if (first := self._first_text(start, end)) is not None]
        share = min((self._room - pruning.length) / max(len(firsts), 1), LONGEST_SENTENCE)
        # With few headings, the first sentences of paragraphs from all over the page stand in for theirs.
        for number in [*spread(firsts), *(spread(ends) if len(firsts) < 5 else ())]:
            self._add(number, 0 if number in self._prose else share)
        return pruning.write()


def summarise(document: Document, room: int) -> str:
    """Return a page's Markdown if it fits, and otherwise that of its summary."""
    wholes = whole_pieces(document.sections, room // 2, only_main=True)
    pruning = Pruning(wholes, room, document.title)
    if wholes and wholes[-1].stop < room and pruning.keep(range(len(wholes))):
        return pruning.write()
    told = [piece for piece in wholes if not any(REFERENCES_HEADING.match(each.label) for each in piece.path)]
    return Summary(told, room, document.title).write()


def summaries(documents: Sequence[Document], budget: int) -> dict[int, str]:
    """Return each document's summary, by its position, in an equal share of the budget."""
    written = (summarise(document, budget // len(documents) - document.overhead) for document in documents)
    return {position: text for position, text in enumerate(written) if text}
