"""Writes the windows chosen from one page, in page order, with their headings and leads."""

import re
from bisect import bisect

from websearch_mcp.markdown import escape_line_starts, outside_code_spans
from websearch_mcp.passages.split import ENDS_SENTENCE, Window
from websearch_mcp.text import clip, inert

GAP = "[…]"
GAPS = re.compile(r" ?\[…\](?:\s*\[…\])+")
IN_SERIES = ("item", "rows", "code")
MOST_HEADINGS = 4
LONGEST_HEADING = 100
SHORT_HEADING = 25  # One as short as "Pros" or "Step 2" says little without the heading above it.
# Not even in code may a line look like the heading of one of our sources.
LIKE_A_SOURCE = re.compile(r"(#+ *\d+\.) (?=\[)")


def safe(text: str) -> str:
    """Escape a piece of a page, which may have lost the context that made it harmless."""
    return outside_code_spans(inert, escape_line_starts(text))


def unlike_a_source(text: str) -> str:
    return LIKE_A_SOURCE.sub(r"\1\\ ", text)


def write_heading(window: Window, before: Window | None) -> str:
    """Write the heading and the place of a window, unless the window before has the same."""
    is_new_place = window.section.place and not (before and before.section.place == window.section.place)
    place = f"[{window.section.place}]" if is_new_place else ""
    shown = before.headings if before else ()
    if window.headings == shown and window.kind != "heading":
        return place
    if not window.headings:
        # Without this, the text would seem to stand under the heading before it.
        return "\n".join(filter(None, ["### (Elsewhere on the page)", place]))
    *outer, own = (heading.lstrip("# ") for heading in window.headings)
    if outer and len(own) < SHORT_HEADING and window.headings[-2] not in shown:
        own = f"{clip(outer[-1], LONGEST_HEADING // 2)} > {own}"
    text = clip(own, 300 if window.kind == "heading" else LONGEST_HEADING)
    return "\n".join(filter(None, [unlike_a_source(f"### {safe(text)}"), place]))


def write_body(window: Window, text: str, lead: str, group: str, after_gap: bool) -> str:
    """Write a window below its lead and its group's row. `after_gap` marks that earlier items or rows are left out."""
    if window.kind == "rows":
        header_start = 0 if lead.startswith("|") else lead.find("\n|") + 1
        lead, header = lead[: max(header_start - 1, 0)], lead[header_start:]
        lines = [header, group, f"| {GAP} |" * after_gap, text if text.startswith("|") else f"| {text}"]
        text = outside_code_spans(inert, "\n".join(filter(None, lines)))
    else:
        text = f"{GAP}\n" * after_gap + (text if window.kind == "code" else safe(text))
    return unlike_a_source("\n".join(filter(None, [safe(lead), text])))


def is_same_block(first: Window | None, second: Window | None) -> bool:
    return first is not None and second is not None and (first.block, first.lead) == (second.block, second.lead)


def join_gaps(gaps: re.Match[str]) -> str:
    if "\n" in gaps[0]:
        return ("" if gaps.string.endswith("\n", 0, gaps.start()) else "\n\n") + GAP
    return f" {GAP}" if gaps[0].startswith(" ") else GAP


class Excerpt:
    def __init__(self, windows: list[Window]) -> None:
        self.windows = windows
        self.chosen: list[int] = []
        self.shortened: dict[int, str] = {}

    def add(self, number: int, shortened: str | None = None) -> int:
        """Add a window, or a short form of it. Return by how many characters that lengthens the excerpt."""
        if self.has(number):
            if shortened or number not in self.shortened:
                return 0
            return self.remove(number) + self.add(number)
        if shortened and shortened != self.windows[number].text:
            self.shortened[number] = shortened
        self.chosen.insert(bisect(self.chosen, number), number)
        return self._cost(number)

    def remove(self, number: int) -> int:
        """Remove a window. Return the change in length."""
        cost = self._cost(number)
        self.chosen.remove(number)
        self.shortened.pop(number, None)
        return -cost

    def has(self, number: int) -> bool:
        at = bisect(self.chosen, number)
        return at > 0 and self.chosen[at - 1] == number

    def render(self) -> str:
        text = "".join(map(self._between, [None, *self.chosen], [*self.chosen, None]))
        return GAPS.sub(join_gaps, text.lstrip())

    def _cost(self, number: int) -> int:
        at = bisect(self.chosen, number) - 1
        before = self.chosen[at - 1] if at else None
        after = self.chosen[at + 1] if at + 1 < len(self.chosen) else None
        with_it = self._between(before, number) + self._between(number, after)
        return len(with_it) - len(self._between(before, after))

    def _at(self, number: int | None) -> Window | None:
        return self.windows[number] if number is not None and 0 <= number < len(self.windows) else None

    def _between(self, before: int | None, number: int | None) -> str:
        """Close the window chosen before, and write the next one. None stands for either end of the excerpt."""
        goes_on = is_same_block(self._at(before), self._at(number))
        closing = "" if before is None or goes_on else self._mark_rest(before)
        return closing + ("" if number is None else self._write(before, number))

    def _mark_rest(self, number: int) -> str:
        """Mark a sentence, a list, a table or a piece of code that goes on, since it would otherwise look whole."""
        window, following = self.windows[number], number + 1
        if window.kind == "text":
            is_cut = is_same_block(window, self._at(following)) and self.windows[following].joint != "\n"
            return f" {GAP}" if is_cut and not ENDS_SENTENCE.search(window.text) else ""
        while number in self.shortened and self._is_rest_of_item(window, following):
            following += 1
        is_cut = window.kind in IN_SERIES and is_same_block(window, self._at(following))
        return (f"\n| {GAP} |" if window.kind == "rows" else f"\n{GAP}") if is_cut else ""

    def _is_rest_of_item(self, item: Window, number: int) -> bool:
        rest = self._at(number)
        return rest is not None and rest.kind == "item" and is_same_block(item, rest) and not rest.starts_item

    def _follows(self, before: int | None, number: int) -> bool:
        """Whether nothing was skipped but the window's own headings, or the rest of a shortened item."""
        window, start = self.windows[number], 0 if before is None else before + 1
        if before in self.shortened and is_same_block(self._at(before), window) and window.kind == "item":
            return all(self._is_rest_of_item(window, skipped) for skipped in range(start, number))
        return number - start < MOST_HEADINGS and all(
            skipped.kind == "heading" and skipped.headings[-1] in window.headings
            for skipped in self.windows[start:number]
        )

    def _write(self, before: int | None, number: int) -> str:
        """Write a window, with whatever the reader needs to get to it from the one chosen before."""
        window, previous = self.windows[number], self._at(before)
        follows, goes_on = self._follows(before, number), is_same_block(previous, window)
        after_gap = window.kind in IN_SERIES and is_same_block(self._at(number - 1), window) and not follows
        lead = "" if goes_on else window.lead
        has_group = window.text.startswith(window.group) or (previous and goes_on and previous.group == window.group)
        text = self.shortened.get(number, window.text)
        body = write_body(window, text, lead, "" if has_group else window.group, after_gap)
        heading = write_heading(window, previous)
        below_heading = previous is not None and previous.kind == "heading"
        if heading:  # A heading or a page number says by itself that another part begins.
            return ("\n" if below_heading else "\n\n") + "\n".join(filter(None, [heading, body]))
        if after_gap or (goes_on and window.kind == "rows"):
            return ("\n" if goes_on else "\n\n") + body
        if not follows:
            return f"\n\n{GAP} {body}" if window.kind == "text" else f"\n\n{GAP}\n{body}"
        ends_series = previous is not None and previous.kind in IN_SERIES and not goes_on
        return ("\n\n" if ends_series else window.joint) + body
