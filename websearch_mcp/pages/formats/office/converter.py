"""Turns the document model of anydoc into blocks: https://pypi.org/project/firecrawl-anydoc/"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import anydoc

from websearch_mcp.document.blocks import Block, Code, Heading, Item, Paragraph, Table, texts_of
from websearch_mcp.document.inline import Mark, join, marked, marks_of, strip, with_marks
from websearch_mcp.pages.formats.grid import Area, fill_merged, split_header

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}


def label(style: str, number: int) -> str:
    """Write an item's number in letters or in Roman numerals."""
    if style.endswith("alpha"):
        text = chr(ord("a") + (number - 1) % 26) * min((number + 25) // 26, 5)
    else:
        text, number = "", number % 4000
        for letters, value in (ROMAN | {"iv": 4, "i": 1}).items():
            text, number = text + letters * (number // value), number % value
    return f"{text.upper() if style.startswith('upper') else text}."


class Converter:
    def __init__(self, document: anydoc.Document) -> None:
        self._document = document
        self._notes = {note.id: f"[{number}]" for number, note in enumerate(document.notes, 1)}

    def read(self) -> Iterator[Block]:
        yield from self.blocks(self._document.blocks)
        for note in self._document.notes:
            yield Paragraph(join([self._notes[note.id], self.flat(note.blocks)], " "))

    def inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text" if inline.style:
                return marked(inline.text or "", is_code=inline.style.code, is_struck=inline.style.strike)
            case "link" if inline.target:
                text = join(map(self.inline, inline.content or ()))
                if not re.match("https?://", inline.target.value, re.IGNORECASE):
                    return text
                is_struck = any(mark.is_struck for mark in marks_of(text))
                return with_marks(text, [Mark(0, len(text), inline.target.value, is_struck=is_struck)])
            case "image" if inline.alt:
                return f" {inline.alt} "
            case "note_ref":
                return self._notes.get(inline.note_id or "", "")
            case "line_break":
                return "\n"
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
        return ""

    def flat(self, blocks: list[anydoc.Block]) -> str:
        """Return blocks as one line, for a cell or a note."""
        lines = []
        for block in self.blocks(blocks):
            if isinstance(block, Table):
                lines += [join(row, ", ") + ";" for row in (block.header, *block.rows) if any(row)]
            else:
                lines += [block.marker, block.text] if isinstance(block, Item) else texts_of(block)
        return join(filter(None, lines), " ")

    def blocks(self, blocks: Iterable[anydoc.Block], parents: tuple[str, ...] = ()) -> Iterator[Block]:
        for block in blocks:
            text = strip(join(map(self.inline, block.content or ())))
            if text and block.level:
                yield Heading(text, block.level, (block.anchor,) if block.anchor else ())
            elif text:
                yield Item(text, "", parents) if parents else Paragraph(text)
            elif items := block.list:
                yield from self.items(items, parents)
            elif table := block.table:
                yield from self.table(table)
            elif block.text:
                yield Paragraph(f"$${block.text}$$") if block.kind == "math" else Code(block.text, block.lang or "")
            for quoted in self.blocks(block.blocks or (), parents):
                yield replace(quoted, is_quoted=True) if isinstance(quoted, Paragraph) else quoted

    def items(self, items: anydoc.List, parents: tuple[str, ...]) -> Iterator[Block]:
        for number, item in enumerate(items.items, items.start):
            marker = f"{number}." if items.marker == "decimal" and not item.marker_label else "-"
            own = item.marker_label or ("" if items.marker in ("bullet", "decimal") else label(items.marker, number))
            for position, block in enumerate(self.blocks(item.blocks, (*parents, marker))):
                if position == 0 and isinstance(block, Item) and not block.marker:
                    block = Item(join(filter(None, (own, block.text)), " "), marker, parents)
                yield block

    def table(self, table: anydoc.Table) -> Iterator[Block]:
        grid = [[slot.cell for slot in row] for row in table.grid]
        cells = [(y, x, cell) for y, row in enumerate(grid) for x, cell in enumerate(row) if cell]
        if table.kind == "layout" or len(cells) == 1:
            yield from self.blocks(block for _, _, cell in cells for block in cell.blocks)
            return
        rows = [[self.flat(cell.blocks) if cell else "" for cell in row] for row in grid]
        merged = (Area(y, y + cell.row_span, x, x + cell.col_span) for y, x, cell in cells)
        fill_merged(rows, (area for area in merged if area.bottom - area.top + area.right - area.left > 2))
        if rows := list(filter(any, rows)):
            above, header, below = split_header(rows)
            yield from (Paragraph(join(filter(None, row), " ")) for row in above)
            yield Table(header, below)
