"""A page's main content by offset: its outline, and the part of it that a heading or a fragment names."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable
from itertools import accumulate
from urllib.parse import unquote

from websearch_mcp.document.blocks import Block, Code, Heading, Section
from websearch_mcp.document.cutting import SEPARATOR, main_blocks, size, unfold
from websearch_mcp.document.markdown import escape
from websearch_mcp.passages.terms import fold, is_unspaced, words
from websearch_mcp.text import clip

LONGEST_ENTRY = 50
SHORTEST_SECTION = 200  # A shorter one is shown with what follows it.
MORE = "; and 999999 more"
HEADING_WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+(?:\+\+|(?<=\b\w)#)?")  # 2.1.0, C++ and C# are each one word.
SHORTEST_STEM, LONGEST_ENDING = 4, 3
LINE_NUMBER = re.compile(r"L([1-9]\d{0,6})(?:[-C].*)?")  # As GitHub writes it: L700, or L700-L705.


def first_entries(texts: list[str], room: int) -> list[str]:
    """Write as many of the texts as fit in a list."""
    written = []
    for entry in map(escape, texts):
        room -= len(entry)
        if room < 0:
            break
        written.append(entry)
        room -= len("; ")
    return written


def write_outline(headings: Collection[Heading], room: int) -> str:
    """List the headings down to the deepest level at which they all fit, or else the first of the top level."""
    entries = [(heading.level, clip(heading.text, LONGEST_ENTRY)) for heading in headings]
    chosen: list[str] = []
    for deepest in sorted({level for level, _ in entries}):
        texts = list(dict.fromkeys(text for level, text in entries if level <= deepest))
        if len(chosen) > 2 and len(first_entries(texts, room)) < len(texts):
            break
        chosen = texts
    shown = first_entries(chosen, room)
    if len(shown) < len(chosen) and (shown := first_entries(chosen, room - len(MORE))):
        shown.append(f"and {len(chosen) - len(shown)} more")
    return "; ".join(shown)


def heading_words(text: str) -> list[str]:
    return HEADING_WORD.findall(fold(text))


def is_form_of(asked: str, own: str) -> bool:
    """Whether a word that was asked for means a word of a heading: Example and Examples, or 2.1 and 2.1.0."""
    if asked[0].isdigit():
        return f"{own}.".startswith(f"{asked}.")
    if is_unspaced(asked):
        return asked in own
    stem = max(SHORTEST_STEM, min(len(asked), len(own)) - LONGEST_ENDING)
    return asked[:stem] == own[:stem]


def has_words(own: list[str], asked: list[str]) -> bool:
    """Whether a heading has all the words that were asked for, with the numbers in the same order."""
    later_words = iter(own)
    return all(any(is_form_of(word, each) for each in (later_words if word[0].isdigit() else own)) for word in asked)


class Content:
    """The blocks of the main content, with the offset of each. `room` is the most that a table's row may take."""

    def __init__(self, sections: Iterable[Section], room: int) -> None:
        self.row_room = room
        self.blocks = [part for block in main_blocks(sections) for part in unfold(block, room)]
        *self.starts, end = accumulate(map(size, self.blocks), initial=0)
        self.length = max(end - SEPARATOR, 0)
        located = list(zip(self.starts, self.blocks, strict=True))
        self.headings = {start: block for start, block in located if isinstance(block, Heading)}
        self._anchors = {name: start for start, block in reversed(located) for name in block.anchors}

    def block_at(self, offset: int) -> Block:
        """Return the block at an offset. In the space between two, that is the later one."""
        return self.blocks[bisect(self.starts, offset + SEPARATOR) - 1]

    def _find_heading(self, name: str) -> int | None:
        """Return where the heading is that has all the words of a name, and the fewest others."""
        asked = heading_words(name)
        if name.endswith("…"):  # It was copied from the outline, and its last word may be cut.
            asked = asked[:-1]
        own = {start: heading_words(heading.text) for start, heading in self.headings.items()}

        def difference(start: int) -> tuple[bool, bool, int]:
            return own[start] != asked, not set(asked) <= set(own[start]), len(own[start])

        return min((start for start in own if asked and has_words(own[start], asked)), key=difference, default=None)

    def find_section(self, name: str) -> tuple[int, int] | None:
        """Return where the section with this heading starts and ends. A PDF's page may be named as "page 3"."""
        start = self._find_heading(name)
        if start is None:
            number = re.fullmatch(r"(?:page|p\.?)?\W*(\d+)", name, re.IGNORECASE)
            start = self._anchors.get(f"page={number[1]}" if number else name.lstrip("#"))
            return None if start is None else (start, self.length)
        level = self.headings[start].level
        ends = (at for at, heading in self.headings.items() if at > start + SHORTEST_SECTION and heading.level <= level)
        return start, next(ends, self.length)

    def find_fragment(self, fragment: str) -> int | None:
        """Return where a fragment leads: to a line of a file of code, an id, or the heading that it was made from."""
        match LINE_NUMBER.fullmatch(fragment), self.blocks:
            case re.Match() as line, [Code(text=code)]:
                lines = code.split("\n", int(line[1]) - 1)
                return len(code) - len(lines[-1]) if len(lines) == int(line[1]) else None
        name = unquote(fragment.partition(":~:")[0])
        for key in (name, fragment, f"user-content-{name}"):
            if key in self._anchors:
                return self._anchors[key]
        asked = words(name)
        return next((start for start, heading in self.headings.items() if asked and words(heading.text) == asked), None)
