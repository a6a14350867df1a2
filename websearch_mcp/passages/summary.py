"""Summarises a page in its own words: the opening, each section's heading and leading sentence, and the ending."""

from collections.abc import Iterable, Iterator, Sequence

from websearch_mcp.document.blocks import Block, Code, Heading, Item, Paragraph, Table
from websearch_mcp.document.cutting import cut, longest_start, main_blocks, size, unfold
from websearch_mcp.document.markdown import write, write_block
from websearch_mcp.passages.excerpt import LEVEL, gap_like, joined, quotable
from websearch_mcp.passages.index import Document
from websearch_mcp.passages.score import REFERENCES_HEADING
from websearch_mcp.passages.sentences import ENDS_SENTENCE, sentences
from websearch_mcp.passages.split import with_numbered_headings
from websearch_mcp.text import clip

OPENING_SHARE, ENDING_SHARE, HEADINGS_SHARE = 0.12, 0.1, 0.65
SHORTEST_PROSE = 60
SHORTEST_SENTENCE, LONGEST_SENTENCE = 90, 300
MOST_TRIED = 500


def is_prose(block: Block) -> bool:
    if not isinstance(block, Paragraph | Item) or len(block.text) < SHORTEST_PROSE:
        return False
    return any(map(ENDS_SENTENCE.search, sentences(block.text[: LONGEST_SENTENCE * 2])))


def leading(block: Block, longest: int, shortest: int = SHORTEST_PROSE) -> Block:
    """Return a text's first sentences, or the first lines of a table or of code."""
    if isinstance(block, Table | Code):
        start = cut(block, 0, longest_start(block, longest))
        return start if size(start) >= size(block) else joined(start, gap_like(block), "\n")
    kept = ""
    for sentence in sentences(block.text[: longest * 2]):
        if len(kept) >= shortest or (len(kept) > SHORTEST_PROSE and len(kept) + len(sentence) > longest):
            break
        kept += sentence
    return Paragraph(clip(kept.strip(), longest))


def spread(numbers: Sequence[int]) -> Iterator[int]:
    """Yield numbers in an order of which every start covers the whole sequence evenly."""
    order = sorted(range(len(numbers)), key=lambda position: f"{position:024b}"[::-1])
    return (numbers[position] for position in order[:MOST_TRIED])


def without_references(blocks: Iterable[Block]) -> Iterator[Block]:
    level = 0
    for block in blocks:
        if isinstance(block, Heading) and (not level or block.level <= level):
            level = block.level if REFERENCES_HEADING.match(block.text) else 0
        if not level:
            yield block


class Summary:
    def __init__(self, blocks: Sequence[Block], room: int) -> None:
        self._blocks, self._room, self._left = blocks, room, room
        self._chosen: dict[int, Block] = {}

    def _add(self, number: int, block: Block, spare: float = 0) -> None:
        cost = len(write_block(block := quotable(block))) + 2
        if number not in self._chosen and cost <= self._left - spare:
            self._chosen[number], self._left = block, self._left - cost

    def _add_headings(self) -> list[int]:
        """Add the headings level by level while they fit. Return those that were added."""
        headings = {number: block for number, block in enumerate(self._blocks) if isinstance(block, Heading)}
        spare = self._left * (1 - HEADINGS_SHARE)
        for depth, level in enumerate(sorted({heading.level for heading in headings.values()})):
            numbers = [number for number, heading in headings.items() if heading.level == level]
            fits = sum(size(headings[number]) + 5 for number in numbers) <= self._left - spare
            for number in spread(numbers) if fits or len(headings.keys() & self._chosen) < 3 else ():
                self._add(
                    number, Heading(clip(headings[number].text, LONGEST_SENTENCE // 2), LEVEL + min(depth, 1)), spare
                )
        return sorted(headings.keys() & self._chosen)

    def blocks(self) -> list[Block]:
        blocks = self._blocks
        texts = [number for number, block in enumerate(blocks) if not isinstance(block, Heading)]
        prose = [number for number in texts if is_prose(blocks[number])]
        ends = prose or texts
        for number, share in zip([*ends[:1], *ends[-1:]], (OPENING_SHARE, ENDING_SHARE), strict=False):
            longest = max(int(self._room * share), SHORTEST_SENTENCE) if len(ends) > 1 else self._left - 20
            self._add(number, leading(blocks[number], longest, longest))
        headings, firsts, prose_numbers = self._add_headings(), [], set(prose)
        for start, end in zip(headings, [*headings[1:], len(blocks)], strict=False):
            own = [number for number in range(start, min(end, start + 10)) if not isinstance(blocks[number], Heading)]
            firsts += [next((number for number in own if number in prose_numbers), own[0])] if own else []
        longest = min(max(self._left * 5 // (4 * len(firsts) + 1), SHORTEST_SENTENCE), LONGEST_SENTENCE)
        # With few headings, the first sentences of paragraphs from all over the page stand in for theirs.
        for number in [*spread(firsts), *(spread(ends) if len(firsts) < 5 else ())]:
            self._add(number, leading(blocks[number], longest))
        return [self._chosen[number] for number in sorted(self._chosen)]


def summarise(document: Document, room: int) -> str:
    """Return a page's Markdown if it fits, and otherwise that of its summary."""
    blocks = [part for block in main_blocks(document.sections) for part in unfold(block, room // 2)]
    if sum(map(size, blocks)) < room:
        below = (Heading(each.text, max(each.level, LEVEL)) if isinstance(each, Heading) else each for each in blocks)
        if len(whole := write(map(quotable, below), is_compact=True)) <= room:
            return whole
    return write(Summary(with_numbered_headings(list(without_references(blocks))), room).blocks(), is_compact=True)


def summaries(documents: Sequence[Document], budget: int) -> dict[int, str]:
    """Return each document's summary, by its position, in an equal share of the budget."""
    written = (summarise(document, budget // len(documents) - document.overhead) for document in documents)
    return {position: text for position, text in enumerate(written) if text}
