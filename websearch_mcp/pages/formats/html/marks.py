"""Holds which blocks are marked as main content, and measures the boxes of a page."""

from collections.abc import Callable, Iterable
from itertools import accumulate

from websearch_mcp.pages.formats.html.layout import Box, TextBlock, Transcript

PROSE = 70  # A block with more characters than this outside its links is running text.


def prose(block: TextBlock) -> int:
    """Count the characters of running text, code and tables."""
    is_text = block.unlinked > PROSE or block.is_data
    return block.unlinked if is_text and not block.is_control else 0


def length(block: TextBlock) -> int:
    return len(block.plain)


def clickable(block: TextBlock) -> int:
    return len(block.plain) if block.is_control else block.linked


class Tally:
    """The sum of a measure over the blocks of any box."""

    def __init__(self, amounts: Iterable[int]) -> None:
        self._sums = [0, *accumulate(amounts)]
        self.total = self._sums[-1]

    def __call__(self, box: Box) -> int:
        return self.between(box.start, box.end)

    def between(self, start: int, end: int) -> int:
        return self._sums[end] - self._sums[start]


def find_visible(blocks: list[TextBlock]) -> list[bool]:
    """Mark the visible blocks. On a page that shows next to nothing, also mark those that scripts would reveal."""
    visible = [block for block in blocks if not block.hidden]
    hidden = [block for block in blocks if block.hidden and "javascript" not in block.plain[:200].lower()]
    seen, unseen = sum(map(prose, visible)), sum(map(prose, hidden))
    is_bare = sum(block.unlinked for block in visible if not block.level) < 30
    is_revealed = not visible or (is_bare and unseen) or (seen < 300 and unseen > 5 * seen + 200)
    revealed = set(hidden) if is_revealed else set()
    return [not block.hidden or block in revealed for block in blocks]


class Marks:
    """At first, every visible block is main content."""

    def __init__(self, transcript: Transcript, visible: list[bool], title: int | None) -> None:
        self.blocks, self.boxes, self.times = transcript.blocks, transcript.boxes, transcript.times
        self.visible = visible
        self.main = list(visible)
        self.title = title  # The position of the title's heading.
        self.length, self.clickable, self.prose = self.tally(length), self.tally(clickable), self.tally(prose)

    def tally(self, measure: Callable[[TextBlock], int]) -> Tally:
        """Measure the blocks that are marked now."""
        return Tally(measure(block) if is_main else 0 for block, is_main in zip(self.blocks, self.main, strict=True))

    def mark(self, start: int, end: int) -> None:
        self.main[start:end] = self.visible[start:end]

    def unmark(self, start: int, end: int) -> None:
        self.main[start:end] = [False] * (end - start)

    def has_title(self, box: Box) -> bool:
        return self.title is not None and box.start <= self.title < box.end

    def text(self, start: int, end: int) -> str:
        return " ".join(block.plain for block in self.blocks[start:end])

    def link_share(self, box: Box) -> float:
        return self.clickable(box) / (self.length(box) or 1)

    def outermost(self, matches: Callable[[Box], bool]) -> list[Box]:
        """List the matching boxes that are in no other matching box."""
        found: list[Box] = []
        for box in self.boxes[1:]:
            is_inside = found and box.start < found[-1].end
            if box.start < box.end and not is_inside and matches(box):
                found.append(box)
        return found
