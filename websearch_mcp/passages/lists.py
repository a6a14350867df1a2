"""Finds the lists in a page, which answer only when they are whole: bullets, steps, tables, and runs of headings."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from websearch_mcp.passages.split import Window, level, sentences
from websearch_mcp.text import clip

ASKS_FOR_ITEMS = re.compile(
    r"\b(top \w+|best|largest|biggest|list|liste|what (are|were)|which \w+s (are|were|do|can)|types|kinds|ways|tips"
    r"|options|methods|examples|reasons|benefits|all the|steps?|schritte|étapes|pasos)\b",
    re.IGNORECASE,
)
ASKS_FOR_DETAILS = re.compile(
    r"\b(how (to|do|can|should)|features|ingredients|requirements|instructions|guide|tutorial|checklist|plan|schedule"
    r"|recipe|install|set ?up|specs)\b",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"#+ \W*(?:[^\W\d]+\.? )?#?\d{1,2}\b(?!\.\d)")
LONGEST_NAME = 90
MOST_ITEMS = 40


@dataclass(eq=False)
class Listing:
    """Positions among a page's windows."""

    items: list[int]  # Where each item starts.
    windows: range  # All of the list.
    opening: int  # Where the heading or text that introduces it starts.
    is_numbered: bool


def item_name(window: Window) -> str:
    """Shorten a list item to its first line or sentence."""
    first = next(sentences(window.text.partition("\n")[0], len(window.text) + 4))
    name = re.split(r"(?<=\S{3})(?::| [–—-]) ", first, maxsplit=1)[0] if len(first) > LONGEST_NAME else first
    short = clip(name, LONGEST_NAME)
    return short if short == window.text or short.endswith("…") else f"{short} …"


def find_block_lists(windows: list[Window]) -> list[Listing]:
    found = []
    for (kind, _), group in groupby(range(len(windows)), lambda n: (windows[n].kind, windows[n].block)):
        numbers = list(group)
        items = [number for number in numbers if windows[number].starts_item or kind == "rows"]
        if kind in ("item", "rows") and items and not windows[items[0]].section.is_menu:
            is_numbered = windows[items[0]].text[0].isdigit()
            start = numbers[0]
            is_introduced = start and windows[start - 1].headings == windows[start].headings
            found.append(Listing(items, range(start, numbers[-1] + 1), start - bool(is_introduced), is_numbered))
    return found


def find_heading_lists(windows: list[Window]) -> list[Listing]:
    """Find three or more headings of one level under the same heading. If some are numbered, they are the list."""
    siblings: dict[tuple[tuple[str, ...], int, bool], list[int]] = defaultdict(list)
    for number, window in enumerate(windows):
        if window.kind == "heading" and window.section.main:
            is_numbered = bool(NUMBERED.match(window.headings[-1]))
            siblings[window.headings[:-1], level(window.headings[-1]), is_numbered].append(number)
    found = []
    for (above, _, is_numbered), items in siblings.items():
        if 2 < len(items) <= MOST_ITEMS:
            start, end, last = items[0], items[-1] + 1, windows[items[-1]].headings[-1]
            while end < len(windows) and last in windows[end].headings:
                end += 1
            opening = start
            while opening and windows[opening - 1].headings == above:
                opening -= 1
            found.append(Listing(items, range(start, end), opening, is_numbered))
    return found


def find_lists(windows: list[Window]) -> list[Listing]:
    return find_block_lists(windows) + find_heading_lists(windows)
