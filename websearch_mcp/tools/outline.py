"""Writes the outline of a page, and finds the part of it that a heading or a fragment names."""

import re
from urllib.parse import unquote

from websearch_mcp.pages.page import Heading, Page
from websearch_mcp.passages.terms import prefix, words
from websearch_mcp.text import clip, inert

LONGEST_ENTRY = 50
SHORTEST_SECTION = 200  # A shorter one is shown with what follows it.
MORE = "; and 99999 more"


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


def find_heading(page: Page, name: str) -> Heading | None:
    """Return the heading that has all the words of a name, and the fewest others."""
    asked = words(name.replace("_", " "))
    if name.endswith("…"):  # It was copied from the outline, and its last word may be cut.
        asked = asked[:-1]
    stems = set(map(prefix, asked))

    def difference(heading: Heading) -> tuple[bool, bool, int]:
        own = words(heading.text.replace("_", " "))
        return not stems <= set(map(prefix, own)), not set(asked) <= set(own), len(own)

    best = min(page.headings, key=difference, default=None) if asked else None
    return best if best and not difference(best)[0] else None


def find_section(page: Page, name: str, length: int) -> tuple[int, int] | None:
    """Return where the section with this heading starts and ends. A PDF's page may be named as "page 3"."""
    heading = find_heading(page, name)
    if not heading:
        number = re.fullmatch(r"(?:page|p\.?)?\W*(\d+)", name, re.IGNORECASE)
        start = page.anchors.get(f"page={number[1]}" if number else name.lstrip("#"))
        return None if start is None else (start, length)
    later = (each for each in page.headings if each.start > heading.start + SHORTEST_SECTION)
    return heading.start, next((each.start for each in later if each.level <= heading.level), length)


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
