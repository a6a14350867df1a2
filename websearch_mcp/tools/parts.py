"""The reply of `fetch_page`, and how a part of a long page is fitted into its budget. The cutting runs in a worker."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date as Date

from websearch_mcp.document.blocks import Block, Code, Heading, Section, Table
from websearch_mcp.document.cutting import SEPARATOR, between, cut, longest_start, size
from websearch_mcp.document.inline import without_links
from websearch_mcp.document.markdown import bare_url, escape, joint, link, write, write_block, write_header
from websearch_mcp.document.packed import Packed
from websearch_mcp.errors import BadArguments
from websearch_mcp.pages.page import DateKind, Link, Page
from websearch_mcp.text import WEB_TEXT, clip, today
from websearch_mcp.tools.outline import Content, write_outline

OUTLINE_SHARE = 0.12  # Of the first part of a long page.
LONGEST_OPENING = 300  # About what the lines around the content take.


@dataclass(frozen=True)
class Part:
    title: str
    url: str
    date: Date | None
    content: str
    length: int
    next_start: int | None = None
    note: str = ""
    date_kind: DateKind | None = None
    outline: str = ""
    before: str = ""  # The header of the table that `content` starts in.
    after: str = ""  # Empty, because `content` closes its own code.
    links: list[Link] = field(default_factory=list)

    def render(self) -> str:
        opening = " ".join(filter(None, [today(), escape(self.note), WEB_TEXT]))
        dated = f" ({self.date_kind} {self.date})" if self.date else ""
        outline = f"\nSections: {self.outline}" if self.outline else ""
        listed = [f"- {link(each.text, each.url)}" for each in self.links]
        body = "\n".join(filter(None, [self.before, self.content.strip("\n"), *listed]))
        more = f"For more, call fetch_page with {'links=true and ' * bool(self.links)}start={self.next_start}."
        source = f"{write_block(Heading(self.title, 1))}\n{bare_url(self.url)}{dated}{outline}"
        return "\n\n".join(filter(None, [opening, source, body, more if self.next_start else ""]))

    def room(self, budget: int) -> int:
        """Return the characters that are left for content."""
        return budget - len(self.render()) - len("\n\n")

    def noting(self, sentence: str) -> "Part":
        return replace(self, note=f"{self.note} {sentence}".strip())


def empty_part(page: Page, budget: int) -> Part:
    spare = budget - 200
    title, url, note = clip(page.title, spare // 8), clip(bare_url(page.url), spare // 3), clip(page.note, spare // 4)
    return Part(title, url, page.date, "", 0, note=note, date_kind=page.dated.kind if page.dated else None)


def content_of(page: Page, budget: int) -> Content:
    return Content(page.sections, max(budget - LONGEST_OPENING, 0) // 2)


def blocks_from(content: Content, start: int, stop: int) -> Iterator[tuple[int, Block]]:
    """Yield each block from an offset on, with its own offset. The first may be the rest of a block."""
    for number in range(bisect(content.starts, start) - 1, bisect(content.starts, stop - 1)):
        offset, block = content.starts[number], content.blocks[number]
        if offset < start:
            end = offset + size(block)
            block = cut(block, start - offset, end)
            offset = start if isinstance(block, Code) else end - size(block)
            if end - start <= SEPARATOR:
                continue
        yield offset, block


def take(content: Content, start: int, stop: int, room: int) -> tuple[list[Block], int]:
    """Return the blocks that fit, and the offset after them. One is divided only if much room would be left over."""
    taken: list[tuple[int, Block]] = []
    left = room
    for offset, block in blocks_from(content, start, stop):
        left -= len(joint(taken[-1][1], block)) if taken else 0
        length = len(write_block(block)) if size(block) < room * 2 else room * 2
        if length <= left:
            taken.append((offset, block))
            left -= length
            continue
        never_fits = length > room and isinstance(block, Table | Code)
        end = longest_start(block, left) if left > room * (0.2 if never_fits else 0.75) else 0
        if not (end or taken or isinstance(block, Table)):  # An address is longer than the room.
            block = replace(block, text=without_links(block.text))
            end = longest_start(block, left) or 1
        if end:
            return [*(block for _, block in taken), cut(block, 0, end)], offset + end
        while len(taken) > 1 and isinstance(taken[-1][1], Heading) and left < room / 2:  # It goes with its text.
            offset, block = taken.pop()
            left += size(block)
        return [block for _, block in taken], offset
    return [block for _, block in taken], stop


def cut_part(part: Part, content: Content, start: int, stop: int, budget: int) -> Part:
    """Fill a part with the content from `start`, up to `stop` if that fits."""
    part = replace(part, length=content.length)
    blocks, end = take(content, start, stop, replace(part, next_start=stop % content.length).room(budget))
    if end < stop:
        if not start:
            part = with_outline(part, content, budget)
        blocks, end = take(content, start, stop, max(replace(part, next_start=content.length).room(budget), 1))
    text = write(blocks)
    if blocks and isinstance(blocks[0], Table) and start not in content.starts:
        part = replace(part, before=write_header(blocks[0]))
        text = text[len(part.before) + 1 :]
    if end >= content.length:
        return replace(part, content=text)
    # Parts end in the space before the next, so that a script can join them.
    following = content.blocks[bisect(content.starts, end) - 1]
    space = joint(blocks[-1], following) if blocks and end in content.starts else "\n" * (not text.endswith(" "))
    return replace(part, content=text + space, next_start=end)


def with_outline(part: Part, content: Content, budget: int) -> Part:
    headings = content.headings.values()
    outline = write_outline(headings, int(budget * OUTLINE_SHARE)) if len(headings) > 1 else ""
    advice = "; query or section finds a part" if outline else "; query finds a part" if budget >= 1000 else ""
    return replace(part, outline=outline).noting(f"The page has {content.length:,} characters{advice}.")


def read_part(page: Page, part: Part, budget: int, start: int = 0, section: str = "", fragment: str = "") -> Part:
    """Fill a part from an offset, a section or a fragment. For an unknown section, give the outline."""
    content = content_of(page, budget)
    if start >= content.length:
        raise BadArguments(f"The argument start is past the end of this page, which has {content.length} characters.")
    if section and (span := content.find_section(section)):
        return cut_part(part, content, *span, budget)
    if section and content.headings:
        part = replace(part, length=content.length).noting("No heading has those words. Choose one of its sections.")
        room = min(part.room(budget) - len("Sections: "), budget // 2)
        return replace(part, outline=write_outline(content.headings.values(), room))
    if section:
        part = part.noting("It has no headings, so this is the top.")
    elif fragment and (found := content.find_fragment(fragment)):
        part, start = part.noting("This starts at the address's #fragment."), min(found, content.length - 1)
    elif fragment and found is None and content.length > part.room(budget):
        part = part.noting("The #fragment was not found, so this is the top.")
    return cut_part(part, content, start, content.length, budget)


def find_section(page: Page, section: str, budget: int) -> tuple[Packed | None, int]:
    """Return the blocks of the section with this heading, if there is one, and the length of the page."""
    content = content_of(page, budget)
    span = content.find_section(section) if section else None
    return (Packed(between([Section(content.blocks)], *span)) if span else None), content.length


def whole_text(page: Page, longest: int) -> tuple[str, bool]:
    """Return as much of a page's Markdown as fits, and whether that is all of it."""
    content = content_of(page, longest)
    blocks, end = take(content, 0, content.length, longest)
    return write(blocks), end >= content.length
