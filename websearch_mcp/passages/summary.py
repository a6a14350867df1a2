"""Summarises a page by its own words: the opening, each section's heading and leading sentence, and the ending."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from websearch_mcp.document.blocks import Block, Item, Paragraph
from websearch_mcp.document.markdown import write
from websearch_mcp.passages.excerpt import Excerpt
from websearch_mcp.passages.index import Document
from websearch_mcp.passages.sentences import ENDS_SENTENCE, sentences
from websearch_mcp.passages.split import Window, split_windows
from websearch_mcp.text import clip

WINDOW = 300
HEADINGS_SHARE = 0.6
SHORTEST_SENTENCE, LONGEST_SENTENCE = 40, 300
MOST_TRIED = 400

Choice = dict[int, list[Block]]


def is_prose(window: Window) -> bool:
    return window.type is Paragraph and len(window.text) > 60 and bool(ENDS_SENTENCE.search(window.text))


def leading_sentence(window: Window, longest: int) -> list[Block]:
    """Return the first whole sentence of a window, past any caption or label above it."""
    block = window.blocks[0]
    if not isinstance(block, Paragraph | Item):
        return window.blocks
    parts = [part.strip() for part in sentences(str(block.text))]
    first = next((part for part in parts if len(part) > SHORTEST_SENTENCE / 2 and ENDS_SENTENCE.search(part)), parts[0])
    return (
        [Paragraph(clip(first, longest))]
        if isinstance(block, Paragraph)
        else [Item(clip(first, longest), block.marker or "-")]
    )


def spread(numbers: list[int]) -> Iterator[int]:
    """Yield numbers in an order of which every start covers the whole list evenly."""
    seen, step = set(), 1 << len(numbers).bit_length()
    while step:
        yield from (numbers[at] for at in range(0, len(numbers), step) if at not in seen)
        seen |= set(range(0, len(numbers), step))
        step //= 2


class Summary:
    def __init__(self, document: Document, room: int) -> None:
        main = [section for section in document.sections if section.role == "main"]
        self._windows = split_windows(main, min(WINDOW, max(room // 5, 40)))
        self._excerpt, self._left = Excerpt(self._windows, document.title), room

    def _add(self, choice: Choice, most: float) -> bool:
        choice = {number: blocks for number, blocks in choice.items() if not self._excerpt.is_whole(number)}
        cost = self._excerpt.cost(choice) if choice else 0
        if cost > min(most, self._left):
            return False
        self._left -= cost
        self._excerpt.chosen |= choice
        return True

    def _whole(self, numbers: Sequence[int]) -> Choice:
        return {number: self._windows[number].blocks for number in numbers}

    def _add_headings(self) -> list[int]:
        """Add the headings level by level while they fit, and return those that were added."""
        levels: dict[int, list[int]] = {}
        for number, window in enumerate(self._windows):
            if not window.blocks:
                levels.setdefault(window.headings[-1].level, []).append(number)
        spare, added = self._left * (1 - HEADINGS_SHARE), list[int]()
        for _, numbers in sorted(levels.items()):
            if len(numbers) < MOST_TRIED and self._add(self._whole(numbers), self._left - spare):
                added += numbers
            elif len(added) < 3:
                tried = list(spread(numbers))[:MOST_TRIED]
                added += [number for number in tried if self._add(self._whole([number]), self._left - spare)]
        return sorted(added)

    def blocks(self) -> list[Block]:
        windows, everything = self._windows, range(len(self._windows))
        if sum(len(window.text) for window in windows) < self._left and self._add(self._whole(everything), self._left):
            return self._excerpt.blocks(self._excerpt.chosen)
        texts = [n for n in everything if windows[n].blocks]
        prose = [number for number in texts if is_prose(windows[number])] or texts
        self._add(self._whole(prose[:1]), self._left)
        self._add(self._whole(prose[-1:]), self._left / 5)
        headings = self._add_headings()
        firsts = []
        for start, end in pairwise([*headings, len(windows)]):
            own = [number for number in range(start, min(end, start + 8)) if windows[number].blocks]
            firsts += [next((number for number in own[:3] if is_prose(windows[number])), own[0])] if own else []
        longest = min(max(self._left * 3 // (2 * len(firsts) + 1), SHORTEST_SENTENCE * 2), LONGEST_SENTENCE)
        others = [number for number in prose if not windows[number].goes_on]
        for number in [*list(spread(firsts))[:MOST_TRIED], *list(spread(others))[:MOST_TRIED]]:
            if number not in self._excerpt.chosen and self._left > SHORTEST_SENTENCE:
                self._add({number: leading_sentence(windows[number], longest)}, LONGEST_SENTENCE * 2)
        return self._excerpt.blocks(self._excerpt.chosen)


def summaries(documents: Sequence[Document], budget: int) -> dict[int, str]:
    """Return the Markdown of each document's summary, by its position, in an equal share of the budget."""
    rooms = (budget // len(documents) - document.overhead for document in documents)
    written = (write(Summary(document, room).blocks(), True) for document, room in zip(documents, rooms, strict=True))
    return {position: text for position, text in enumerate(written) if text}
