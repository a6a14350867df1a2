"""Measures and cuts blocks. An offset counts the characters of their text, and none of their Markdown."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby, zip_longest

from websearch_mcp.document import inline
from websearch_mcp.document.blocks import Block, Code, Heading, Item, Paragraph, Row, Section, Table
from websearch_mcp.document.markdown import write_block, write_header, write_row

SEPARATOR = 2  # What the space after a block or a cell counts for.
BREAKS = ("\n", ". ", "。", " ")


def row_sizes(rows: Iterable[Row]) -> Iterator[int]:
    # A table may have a million rows, so no Python code runs for each.
    return map(SEPARATOR.__add__, map(len, map((" " * SEPARATOR).join, rows)))


def size(block: Block) -> int:
    """Measure a block. A header does not count above rows, because every part of the table repeats it."""
    return (sum(row_sizes(block.rows or [block.header])) if isinstance(block, Table) else len(block.text)) + SEPARATOR


def cut(block: Block, start: int, end: int) -> Block:
    """Return the part of a block between two offsets. Of a table, that is the rows which end there."""
    if isinstance(block, Table):
        ends = list(accumulate(row_sizes(block.rows[: end // SEPARATOR])))
        return Table(block.header, block.rows[bisect(ends, start) : bisect(ends, end)])
    text = inline.cut(block.text, start, end)
    if isinstance(block, Code):
        return Code(text.removesuffix("\n"), block.language)
    if start and isinstance(block, Item) and block.marker:
        return Item(text, "", (*block.parents, block.marker))
    return Paragraph(text) if start and isinstance(block, Heading) else replace(block, text=text)


def longest_start(block: Block, room: int) -> int:
    """Return the last offset after a row, a line, a sentence or a word, up to which the Markdown fits. It may be 0."""
    start = cut(block, 0, room)
    ends = list(accumulate(row_sizes(start.rows))) if isinstance(start, Table) else range(1, len(start.text) + 1)
    while count := bisect(ends, room, key=lambda end: len(write_block(cut(start, 0, end)))):
        end = ends[count - 1]
        if not isinstance(start, Table):
            found = (at + len(mark) for mark in BREAKS if (at := start.text.rfind(mark, end // 4, end)) > 0)
            end = next(found, end)
        if len(write_block(cut(start, 0, end))) <= room:  # Less text can need more escaping.
            return end
        ends = ends[: count // 2]
    return 0


def as_record(header: Row, row: Row) -> Paragraph:
    pairs = zip_longest(header, row, fillvalue="")
    return Paragraph(inline.join((inline.join(filter(None, pair), ": ") for pair in pairs if pair[1]), "\n"))


def unfold(block: Block, room: int) -> Iterator[Block]:
    """Yield a block. A table's row that does not fit below its header becomes lines of "heading: value"."""
    if not isinstance(block, Table):
        yield block
        return
    room -= len(write_header(block)) + 1
    if not block.rows:
        yield block if room > 0 else replace(as_record((), block.header), anchors=block.anchors)
        return

    def surely_fit(rows: Sequence[Row]) -> bool:
        """Whether rows fit even if all of their text needs escaping."""
        return max(row_sizes(rows)) * 4 < room and inline.Marked not in map(type, chain.from_iterable(rows))

    def fits(row: Row) -> bool:
        return surely_fit([row]) or len(write_row(row)) <= room

    if surely_fit(block.rows):
        yield block
        return
    anchors = block.anchors
    for is_table, rows in groupby(block.rows, fits):
        for part in [Table(block.header, list(rows))] if is_table else [as_record(block.header, row) for row in rows]:
            part.anchors, anchors = anchors, ()
            yield part


def main_blocks(sections: Iterable[Section]) -> Iterator[Block]:
    """Yield the main content, with a label where another place begins, such as a PDF's page."""
    place = ""
    for section in sections:
        if section.role == "main" and section.blocks:
            if section.place and section.place != place:
                yield Paragraph(f"[{section.place}]", anchors=section.blocks[0].anchors)
            place = section.place
            yield from section.blocks


def between(sections: Iterable[Section], start: int, stop: int) -> Iterator[Section]:
    """Yield what stands between two offsets."""
    offset = 0
    for section in sections:
        kept = []
        for block in section.blocks:
            end = offset + size(block)
            if end > start and offset < stop:
                kept.append(
                    block if start <= offset and end <= stop else cut(block, max(start - offset, 0), stop - offset)
                )
            offset = end
        if kept:
            yield replace(section, blocks=kept)
