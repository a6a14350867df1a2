"""Groups a page's blocks into sections, each of which knows the headings that it stands under."""

from collections import Counter
from dataclasses import dataclass, field

from websearch_mcp.document.blocks import Anchors, Block, Heading, Paragraph, Role, Section
from websearch_mcp.document.inline import join
from websearch_mcp.pages.formats.html import furniture
from websearch_mcp.pages.formats.html.layout import Box, TextBlock
from websearch_mcp.pages.formats.html.links import Links
from websearch_mcp.pages.formats.html.marks import Marks, clickable

WRAPPER_NAMES = frozenset("head header heading headline title hero intro".split())
LONGEST_SUBTITLE = 300
LONGEST_RECORD, MOST_RECORD_BLOCKS = 350, 25


def find_records(marks: Marks) -> dict[TextBlock, Box]:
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

    headings: list[tuple[TextBlock, int]] = field(default_factory=list)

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

    def in_force(self) -> tuple[Heading, ...]:
        return tuple(Heading(heading.plain, heading.level) for heading, _ in self.headings)


def is_menu(block: TextBlock) -> bool:
    return clickable(block) > len(block.plain) * 0.6 or bool(furniture.ACTION.fullmatch(block.plain))


def find_sections(marks: Marks, links: Links, skipped: int | None) -> list[Section]:
    """Group the visible blocks, without the one at `skipped`. The lines of a record become one paragraph."""
    sections: list[Section] = []
    run: list[Block] = []
    records = find_records(marks)
    landmarks = {box.start for box in marks.boxes if box.tag != "header" and furniture.is_landmark(box)}
    main_trail, side_trail = Trail(), Trail()
    record = None
    anchors: Anchors = ()
    for number, block in enumerate(marks.blocks):
        is_main = marks.main[number]
        if not marks.visible[number] and not is_main:
            continue
        # A heading beside the content covers neither the next footer or menu, nor what follows the content.
        if is_main or number in landmarks:
            side_trail.end_at(number)
        trail = main_trail if is_main else side_trail
        role: Role = "main" if is_main else "menu" if is_menu(block) else "aside"
        has_ended = trail.advance(marks, number)
        if number == skipped:
            anchors = block.content.anchors
            continue
        if has_ended or not sections or sections[-1].role != role:
            run = []
            sections.append(Section(run, role, trail.in_force()))
        content = links.apply(block, is_main)
        if anchors and is_main:
            content.anchors, anchors = anchors + content.anchors, ()
        last = run[-1] if run and record and record is records.get(block) else None
        if isinstance(last, Paragraph) and isinstance(content, Paragraph) and last.is_quoted == content.is_quoted:
            run[-1] = Paragraph(join([last.text, content.text], "\n"), last.is_quoted, last.anchors + content.anchors)
        else:
            run.append(content)
        if block.level:
            trail.add(marks, number)
        record = records.get(block)
    return sections
