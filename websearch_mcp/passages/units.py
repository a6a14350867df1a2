"""Lists the ways to quote a window: alone, or with the list, code, table or section that it is in or introduces."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from websearch_mcp.document.blocks import Block, Code, Item, Table
from websearch_mcp.passages.sentences import LEADS_ON, sentences
from websearch_mcp.passages.split import Window
from websearch_mcp.text import clip

Shape = Literal["passage", "list", "names", "table", "code", "section", "headings", "numbered headings"]

SHAPES: dict[type[Block], Shape] = {Item: "list", Table: "table", Code: "code"}
NUMBERED = re.compile(r"\W*(?:[^\W\d]+\.? )?#?\d{1,2}\b(?!\.\d)")
LONGEST_NAME = 90
MOST_ITEMS = 40
MOST_LED = 3


@dataclass(eq=False)
class Unit:
    shape: Shape
    choice: dict[int, list[Block]]  # The windows to quote, each whole or in a short form.
    span: range  # The windows that speak for it, which include those that introduce it.


def leads_on(window: Window, following: Window) -> bool:
    """Whether a window is a heading, a lead-in or a question, and the next is what it promises."""
    is_within = following.headings[: len(window.headings)] == window.headings
    is_open = (not window.blocks or window.text.endswith(LEADS_ON)) and is_within
    return (is_open or window.text.endswith(":")) and following.section.role == window.section.role


def item_name(item: Item) -> Item:
    """Shorten a list item to its first line or sentence."""
    first = next(sentences(item.text), "")
    name = re.split(r"(?<=\S{3})(?::| [–—-]) ", first, maxsplit=1)[0] if len(first) > LONGEST_NAME else first
    short = clip(name, LONGEST_NAME)
    return item if short == item.text else replace(item, text=short if short.endswith("…") else f"{short} …")


class Units:
    def __init__(self, windows: list[Window]) -> None:
        self._windows = windows
        self._series: dict[int, range] = {}
        self._sections: dict[int, range] = {}  # By the id of the heading.
        siblings: dict[tuple[int, int, bool], list[int]] = defaultdict(list)
        for number, window in enumerate(windows):
            self._series[window.series] = range(self._series.get(window.series, [number])[0], number + 1)
            for heading in window.headings:
                self._sections[id(heading)] = range(self._sections.get(id(heading), [number])[0], number + 1)
            if not window.blocks and window.section.role == "main":
                *above, own = window.headings
                siblings[id(above[-1]) if above else 0, own.level, bool(NUMBERED.match(own.text))].append(number)
        runs = ((key[2], items) for key, items in siblings.items() if 2 < len(items) <= MOST_ITEMS)
        self._runs = [self._heading_run(items, is_numbered) for is_numbered, items in runs]

    def around(self, numbers: Iterable[int]) -> Iterator[Unit]:
        """Yield the units of these windows, each once."""
        numbers = list(numbers)
        near = {self._windows[n].series for number in numbers for n in (number, number + 1) if n < len(self._windows)}
        headings = {id(heading) for number in numbers for heading in self._windows[number].headings[-2:]}
        yield from (Unit("passage", self._whole([number]), range(number, number + 1)) for number in numbers)
        for series in sorted(near):
            yield from self._of_series(self._series[series])
        for span in sorted((self._sections[heading] for heading in headings), key=lambda span: span.start):
            if len(span) <= MOST_ITEMS and self._windows[span.start].section.role == "main":
                yield Unit("section", self._whole(span), span)
        yield from (run for run in self._runs if any(number in run.span for number in numbers))

    def _whole(self, numbers: Iterable[int]) -> dict[int, list[Block]]:
        """Choose these windows, and what the last of them leads on to."""
        chosen = list(numbers)
        for number in range(chosen[-1], min(chosen[-1] + MOST_LED, len(self._windows) - 1)):
            if not leads_on(self._windows[number], self._windows[number + 1]):
                break
            chosen.append(number + 1)
        return {number: self._windows[number].blocks for number in chosen}

    def _of_series(self, numbers: range) -> Iterator[Unit]:
        first = self._windows[numbers.start]
        if first.type not in SHAPES or first.section.role == "menu" or len(numbers) > MOST_ITEMS * 5:
            return
        is_introduced = numbers.start and self._windows[numbers.start - 1].headings == first.headings
        span = range(numbers.start - bool(is_introduced), numbers.stop)
        yield Unit(SHAPES[first.type], self._whole(numbers), span)
        names: dict[int, list[Block]] = {
            number: [item_name(item) for item in items if isinstance(item, Item) and not item.parents]
            for number, items in ((number, self._windows[number].blocks) for number in numbers)
        }
        if len(numbers) > 1 and any(names.values()):
            yield Unit("names", {number: items for number, items in names.items() if items}, span)

    def _heading_run(self, items: list[int], is_numbered: bool) -> Unit:
        """Three or more headings of one level under the same heading may be a list."""
        *above, _ = self._windows[items[0]].headings
        start = items[0]
        while start and list(self._windows[start - 1].headings) == above:
            start -= 1
        span = range(start, self._sections[id(self._windows[items[-1]].headings[-1])].stop)
        choice = {number: self._windows[number].blocks for number in items}
        return Unit("numbered headings" if is_numbered else "headings", choice, span)
