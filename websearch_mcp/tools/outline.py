"""Writes the outline of a page, and finds the part of it that a heading or a fragment names."""

import re
from urllib.parse import unquote

from websearch_mcp.pages.page import Heading, Page
from websearch_mcp.passages.terms import fold, is_unspaced, words
from websearch_mcp.text import clip, inert

LONGEST_ENTRY = 50
SHORTEST_SECTION = 200  # A shorter one is shown with what follows it.
MORE = "; and 99999 more"
HEADING_WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+(?:\+\+|(?<=\b\w)#)?")  # 2.1.0, C++ and C# are each one word.
SHORTEST_STEM, LONGEST_ENDING = 4, 3
LINE_NUMBER = re.compile(r"L([1-9]\d{0,6})(?:[-C].*)?")  # As GitHub writes it: L700, or L700-L705.


def write_outline(headings: list[Heading], room: int) -> str:
    """List the headings down to the deepest level at which they all fit, or else the first of the top level."""
    chosen: list[str] = []
    for level in sorted({heading.level for heading in headings}):
        texts = list(
            dict.fromkeys(inert(clip(heading.text, LONGEST_ENTRY)) for heading in headings if heading.level <= level)
        )
        if len(chosen) > 2 and len("; ".join(texts)) > room:
            break
        chosen = texts
    text = "; ".join(chosen)
    if len(text) <= room:
        return text
    count = text.count("; ", 0, max(room - len(MORE), 0))
    return "; ".join([*chosen[:count], f"and {len(chosen) - count} more"]) if count else ""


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


def find_heading(page: Page, name: str) -> Heading | None:
    """Return the heading that has all the words of a name, and the fewest others."""
    asked = heading_words(name)
    if name.endswith("…"):  # It was copied from the outline, and its last word may be cut.
        asked = asked[:-1]

    def difference(heading: Heading) -> tuple[bool, bool, int]:
        own = heading_words(heading.text)
        return own != asked, not set(asked) <= set(own), len(own)

    matching = [heading for heading in page.headings if asked and has_words(heading_words(heading.text), asked)]
    return min(matching, key=difference, default=None)


def find_section(page: Page, name: str, length: int) -> tuple[int, int] | None:
    """Return where the section with this heading starts and ends. A PDF's page may be named as "page 3"."""
    heading = find_heading(page, name)
    if not heading:
        number = re.fullmatch(r"(?:page|p\.?)?\W*(\d+)", name, re.IGNORECASE)
        start = page.anchors.get(f"page={number[1]}" if number else name.lstrip("#"))
        return None if start is None else (start, length)
    later = (each for each in page.headings if each.start > heading.start + SHORTEST_SECTION)
    return heading.start, next((each.start for each in later if each.level <= heading.level), length)


def find_line(page: Page, content: str, fragment: str) -> int | None:
    """Return where the line that a fragment names starts, if the page is a file of code."""
    named = LINE_NUMBER.fullmatch(fragment)
    if not (named and content.startswith("```") and len(page.spans) == 1):
        return None
    code, number = page.spans[0], int(named[1])
    lines = content[code.start : code.end].split("\n", number - 1)
    return code.end - len(lines[-1]) if len(lines) == number else None


def find_fragment(page: Page, fragment: str) -> int | None:
    """Return where an address's fragment leads: to an id, or else to the heading that it was made from."""
    name = unquote(fragment.partition(":~:")[0])
    for key in (name, fragment, f"user-content-{name}"):
        if key in page.anchors:
            return page.anchors[key]
    asked = words(name.replace("_", " "))
    return next(
        (heading.start for heading in page.headings if asked and words(heading.text.replace("_", " ")) == asked), None
    )
