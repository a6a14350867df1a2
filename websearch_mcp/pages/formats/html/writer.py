"""Turns marked blocks into sections of Markdown, each of which knows the headings that it stands under."""

import re
from collections import Counter
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser

from websearch_mcp.markdown import outside_code_spans
from websearch_mcp.pages.formats.html import furniture
from websearch_mcp.pages.formats.html.blocks import CODE, LINK, Block, Box
from websearch_mcp.pages.formats.html.links import Links
from websearch_mcp.pages.formats.html.marks import Marks, clickable
from websearch_mcp.pages.formats.html.walker import write_down
from websearch_mcp.passages import Section
from websearch_mcp.text import inert, link

WRAPPER_NAMES = frozenset("head header heading headline title hero intro".split())
LONGEST_SUBTITLE = 300
LONGEST_RECORD, MOST_RECORD_BLOCKS = 350, 25
MAX_ANCHORS = 20_000
PLACEHOLDER = "\x06"


def write_block(block: Block, links: Links | None) -> str:
    """Write a block with its text made inert, and with the links that `links` gives an address."""
    if block.kind == "code":
        return block.marked
    if links:
        links.credit(block)
    written: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        target = links.address(block, match[1], match[2]) if links else None
        if not target:
            return match[1]
        label = match[1].replace(CODE, "").replace("\\|", "|")
        markdown = link(label, target)
        written.append(markdown.replace("|", "\\|") if block.kind == "table" else markdown)
        return PLACEHOLDER

    text = LINK.sub(set_aside, block.marked) if block.links else block.marked
    text = outside_code_spans(inert, text.replace(CODE, "`"))
    if not written:
        return text
    # Before a link, an exclamation mark would make it an image, and a backslash would undo it.
    parts = re.sub(f"([!\\\\]){PLACEHOLDER}", rf"\1 {PLACEHOLDER}", text).split(PLACEHOLDER)
    return "".join(part + following for part, following in zip(parts, [*written, ""], strict=True))


def find_records(marks: Marks) -> dict[Block, Box]:
    """Map each block to the small box that it shares with others, such as a product's card or a label and its value."""
    repeated: set[Box] = set()
    for box in marks.boxes:
        if len(box.children) > 1:
            alike = Counter(child.kind for child in box.children)
            repeated.update(child for child in box.children if alike[child.kind] > 1)

    def is_record(box: Box) -> bool:
        is_small = box.end - box.start < MOST_RECORD_BLOCKS and marks.length(box) < LONGEST_RECORD
        return box in repeated and is_small and box.tag not in ("p", "ul", "ol")

    return {block: box for box in marks.outermost(is_record) for block in marks.blocks[box.start : box.end]}


def joint(before: Block, block: Block, records: dict[Block, Box]) -> str:
    """Return what separates two blocks. The items of a list, and the lines of a record, have no empty line between."""
    if {before.kind, block.kind} - {"text", "item"}:
        return "\n\n"
    in_one_record = block in records and records[block] is records.get(before)
    return "\n" if in_one_record or before.kind == block.kind == "item" else "\n\n"


def only_wraps(marks: Marks, box: Box, heading: int) -> bool:
    """Whether a box holds a heading and at most its subtitle, and not the text that the heading is about."""
    below = marks.blocks[heading + 1 : min(box.end, heading + 5)]
    if all(block.hidden or block.level or block.plain.lower() in ("[edit]", "edit") for block in below):
        return box.end <= heading + 5
    is_wrapper = box.tag in ("header", "hgroup", "summary") or furniture.names(box) & WRAPPER_NAMES
    return bool(is_wrapper) and marks.length.between(heading + 1, box.end) < LONGEST_SUBTITLE


@dataclass
class Trail:
    """The headings in force, each with the position at which its part of the page ends."""

    headings: list[tuple[Block, int]] = field(default_factory=list)

    def advance(self, marks: Marks, number: int) -> bool:
        """Move to a block. Return whether a heading ended there with no other to take its place."""
        block, count = marks.blocks[number], len(self.headings)
        self.headings = [(heading, end) for heading, end in self.headings if end > number]
        has_ended = len(self.headings) < count
        if block.level:
            self.headings = [pair for pair in self.headings if pair[0].level < block.level]
        return has_ended

    def end_at(self, number: int) -> None:
        self.headings = [(heading, min(end, number)) for heading, end in self.headings]

    def add(self, marks: Marks, number: int) -> None:
        box = marks.blocks[number].box
        while box.parent and only_wraps(marks, box, number):
            box = box.parent
        self.headings.append((marks.blocks[number], box.end))

    def texts(self) -> tuple[str, ...]:
        return tuple(inert(heading.plain) for heading, _ in self.headings)


def is_menu(block: Block) -> bool:
    return clickable(block) > len(block.words) * 0.6 or bool(furniture.ACTION.fullmatch(block.plain))


def write_sections(marks: Marks, links: Links, skipped: int | None) -> tuple[list[Section], dict[str, int]]:
    """Return the sections, and for each id in the main content its offset there."""
    runs: list[tuple[bool, bool, tuple[str, ...], list[str]]] = []
    anchors: dict[str, int] = {}
    records = find_records(marks)
    landmarks = {box.start for box in marks.boxes if box.tag != "header" and furniture.is_landmark(box)}
    main_trail, side_trail = Trail(), Trail()
    offset, before = -2, None
    for number, block in enumerate(marks.blocks):
        is_main = marks.main[number]
        if not marks.visible[number] and not is_main:
            continue
        # A heading beside the content covers neither the next footer or menu, nor what follows the content.
        if is_main or number in landmarks:
            side_trail.end_at(number)
        trail = main_trail if is_main else side_trail
        in_menu = not is_main and is_menu(block)
        has_ended = trail.advance(marks, number)
        if number == skipped:
            anchors |= dict.fromkeys(block.ids, offset + 2)
            continue
        if has_ended or not runs or runs[-1][:2] != (is_main, in_menu):
            runs.append((is_main, in_menu, trail.texts(), []))
            before = None
        gap = joint(before, block, records) if before else "\n\n"
        text = write_block(block, links if is_main else None)
        runs[-1][3].extend([gap, text])
        if is_main:
            if block.ids and len(anchors) < MAX_ANCHORS:
                anchors |= {name: offset + len(gap) for name in block.ids if name not in anchors and len(name) < 200}
            offset += len(gap) + len(text)
        if block.level:
            trail.add(marks, number)
        before = block
    sections = [Section("".join(parts[1:]), is_main, headings, in_menu) for is_main, in_menu, headings, parts in runs]
    return sections, anchors


def write_fragment(url: str, source: str) -> str:
    """Write all of a piece of HTML, such as a post from an API, as Markdown."""
    transcript = write_down(LexborHTMLParser(source))
    marks = Marks(transcript, [not block.hidden for block in transcript.blocks], None)
    sections, _ = write_sections(marks, Links(url, "", transcript.blocks), None)
    return "\n\n".join(section.text for section in sections)
