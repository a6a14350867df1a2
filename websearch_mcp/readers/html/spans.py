"""Finds the runs of blocks that become nodes of a page's tree: cards, posts, terms, tabs and headings' scopes."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from websearch_mcp.document.blocks import Item
from websearch_mcp.document.nesting import is_name
from websearch_mcp.document.prices import PRICE
from websearch_mcp.document.tree import Kind, Role
from websearch_mcp.readers.html import boilerplate
from websearch_mcp.readers.html.layout import Box, Layout, PrefixSums
from websearch_mcp.readers.html.visibility import TAB_PANEL

WRAPPER_NAMES = frozenset("head header heading headline title hero intro".split())
LONGEST_SUBTITLE = 300
SMALL_RECORD, LONGEST_CARD, MOST_RECORD_BLOCKS = 350, 1000, 25
LONGEST_NAME, LONGEST_KICKER = 120, 150
FIGURE = re.compile(r"\W?\d")
NO_RECORDS = {"p", "ul", "ol", "dl", "dt", "dd", "details"}


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind
    label: range = range(0)  # The positions of the blocks that are its label.
    is_small: bool = False  # Its lines are one paragraph.
    role: Role = "main"
    is_post: bool = False  # A link in its label leads to a profile, and is not worth its address.


def only_wraps(page: Layout, box: Box, heading: int) -> bool:
    """Whether a box holds a heading and at most its subtitle, and not the text that the heading is about."""
    below = page.blocks[heading + 1 : min(box.end, heading + 5)]
    if all(block.hidden or block.level or block.text.lower() in ("[edit]", "edit") for block in below):
        return box.end <= heading + 5
    is_wrapper = box.tag in ("header", "hgroup", "summary") or boilerplate.names(box) & WRAPPER_NAMES
    return bool(is_wrapper) and page.length.between(heading + 1, box.end) < LONGEST_SUBTITLE


def precedes_subheading(page: Layout, box: Box, heading: int) -> bool:
    """Whether a box has little after a heading, and a lower heading follows it, as "Pros" does a product's name."""
    following = (
        n for n in range(box.end, min(box.end + 10, len(page.blocks))) if page.main[n] and page.blocks[n].level
    )
    lower = next(following, None)
    if lower is None or page.blocks[lower].level <= page.blocks[heading].level:
        return False
    return page.length.between(heading + 1, lower) < LONGEST_SUBTITLE


def scope_of(page: Layout, heading: int) -> Box:
    """Return the box with which a heading's part of the page ends."""
    box = page.blocks[heading].box
    while box.parent and (only_wraps(page, box, heading) or precedes_subheading(page, box, heading)):
        box = box.parent
    return box


def as_record(page: Layout, box: Box, scopes: dict[int, Box]) -> Span | None:
    """Return the span of a box that repeats, if it is about one thing, such as a product or a label and its value."""
    shown = [number for number in range(box.start, box.end) if page.visible[number]]
    headings = [number for number in shown if number in scopes]
    is_small = page.length(box) < SMALL_RECORD
    if len(shown) < 2 or len(headings) > 1 or any(child.tag == "dt" for child in box.children):
        return None
    opens_with_figure = is_small and bool(FIGURE.match(page.blocks[shown[0]].text))
    is_card = box.tag in ("li", "article") or bool(box.attributes.get("class")) or opens_with_figure

    def may_be_label(number: int) -> bool:
        """Whether a block is the first, or in a card has only a price or a date before it."""
        return number == shown[0] or (is_card and page.length.between(box.start, number) < LONGEST_KICKER)

    if headings:
        [name] = headings
        has_price = any(PRICE.search(block.text) for block in page.blocks[box.start : name])
        is_own = scopes[name].end <= box.end or has_price
        if not (is_own and may_be_label(name) and (is_small or is_card)) or name == page.title:
            return None
        return Span(box.start, box.end, "record", range(name, name + 1), is_small)
    holds_records = len(box.children) > 1 and all(
        child.end - child.start > 1 and child.selector == box.children[0].selector for child in box.children
    )
    is_item = isinstance(page.blocks[shown[0]].content, Item)
    if holds_records or (is_item and any(page.blocks[number].is_item for number in shown[1:])):
        return None
    names = [n for n in shown if may_be_label(n) and not page.blocks[n].is_data and is_name(page.blocks[n].text)]
    linked = [n for n in names if page.blocks[n].linked > len(page.blocks[n].text) * 0.8]
    first = page.blocks[shown[0]].text
    if linked and (linked[0] == shown[0] or PRICE.search(first)):
        return Span(box.start, box.end, "record", range(linked[0], linked[0] + 1), is_small)
    is_named = names[:1] == shown[:1] and len(first) <= LONGEST_NAME
    return Span(box.start, box.end, "record", range(shown[0], shown[0] + is_named), True) if is_small else None


def find_records(page: Layout, scopes: dict[int, Box]) -> Iterator[Span]:
    repeated = {box for alike in page.repeats for box in alike}
    end = 0
    for box in page.boxes:
        if 1 < box.end - box.start < MOST_RECORD_BLOCKS and box.start >= end and box in repeated:
            is_possible = box.tag not in NO_RECORDS and page.length(box) < LONGEST_CARD
            is_menu = page.link_share(box) > 0.8 and not any(page.main[box.start : box.end])
            if (
                is_possible
                and not is_menu
                and TAB_PANEL not in box.attributes
                and (span := as_record(page, box, scopes))
            ):
                end = span.end if span.is_small else end
                yield span


def find_terms(box: Box) -> Iterator[Span]:
    """Yield each run of <dt> in a box, with the <dd> after it."""
    runs = [list(run) for _, run in groupby(box.children, lambda child: child.tag)]
    for terms, definitions in pairwise(runs):
        if terms[0].tag == "dt" and definitions[0].tag == "dd":
            yield Span(terms[0].start, definitions[-1].end, "term", range(terms[0].start, terms[-1].end))


def find_spans(page: Layout) -> list[Span]:
    """List the spans by where they start, the outer before the inner."""
    scopes = {n: scope_of(page, n) for n, block in enumerate(page.blocks) if block.level and page.visible[n]}
    spans = [Span(start, end, "record", range(author, author + 1), is_post=True) for start, end, author in page.posts]
    authors = {author for _, _, author in page.posts}
    spans += [span for span in find_records(page, scopes) if authors.isdisjoint(range(span.start, span.end))]
    spans += [Span(notice.start, notice.stop, "notice", is_small=True) for notice in page.notices]
    scope_boxes, main = set(scopes.values()), PrefixSums(page.main)
    for box in page.boxes[1:]:
        if TAB_PANEL in box.attributes and box.start and page.blocks[box.start - 1].text.endswith(":"):
            spans.append(Span(box.start - 1, box.end, "tab", range(box.start - 1, box.start)))
        elif box.tag == "details" and box.children and (summary := box.children[0]).tag == "summary":
            spans.append(Span(box.start, box.end, "tab", range(summary.start, summary.start + 1)))
        elif box.tag == "dl" or (box.parent and box.parent.tag == "dl"):
            spans += find_terms(box)
        if not main(box) and box.tag != "header" and boilerplate.is_landmark(box):
            spans.append(Span(box.start, box.end, "scope", role="aside"))
        elif box in scope_boxes:
            spans.append(Span(box.start, box.end, "scope"))
    return sorted(spans, key=lambda span: (span.start, -span.end))
