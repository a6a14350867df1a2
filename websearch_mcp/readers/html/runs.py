"""Gives a box to each card or post that a page writes as a run of siblings, with no element around it."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from websearch_mcp.document.nesting import is_caption
from websearch_mcp.document.prices import PRICE
from websearch_mcp.readers.html.boilerplate import names
from websearch_mcp.readers.html.layout import Box, TextBlock
from websearch_mcp.readers.html.threads import AUTHOR_NAMES

FEWEST_RUNS, LEAST_SHARE = 3, 0.7
PRICE_LINE, AUTHOR_LINE, LINKED_LINE, PLAIN_LINE = "price", "author", "link", "line"


def parts_of(box: Box) -> Iterator[Box]:
    """Yield a box's children, and a box with no tag for each block that stands between them."""
    position = box.start
    for child in box.children:
        yield from (Box("", {}, box, number, number + 1) for number in range(position, child.start))
        yield child
        position = child.end
    yield from (Box("", {}, box, number, number + 1) for number in range(position, box.end))


def is_line(part: Box, block: TextBlock) -> bool:
    return part.end == part.start + 1 and is_caption(block.content)


def shape_of(part: Box, block: TextBlock) -> str:
    """Return what the parts have in common that play one role in a template. Plain text has no shape."""
    if block.hidden:
        return ""
    named = part.selector if block.level or part.attributes.get("class") else ""
    if not is_line(part, block):
        return named
    if PRICE.search(block.text):
        return PRICE_LINE
    if names(part) & AUTHOR_NAMES:
        return AUTHOR_LINE
    return named or (LINKED_LINE if block.linked > block.unlinked else PLAIN_LINE)


def split_at(opener: str, shapes: list[str], headings: set[int]) -> list[range]:
    """Start a run at each part of one shape. It ends at a heading, unless that directly follows a price."""
    starts = [number for number, shape in enumerate(shapes) if shape == opener]
    longest = max(end - start for start, end in pairwise(starts))
    ends = [*starts[1:], min(starts[-1] + longest, len(shapes))]
    skipped = 1 + (opener == PRICE_LINE)
    return [
        range(start, next((number for number in range(start + skipped, end) if number in headings), end))
        for start, end in zip(starts, ends, strict=True)
    ]


def is_template(runs: list[range], shapes: list[str]) -> bool:
    """Whether most runs pair a price or an author with one other shape.

    Other short lines also recur, but often belong to what is before them, as a picture's caption does.
    """
    first, telling = runs[0], {PRICE_LINE, AUTHOR_LINE}
    once = [{shape for shape, count in Counter(shapes[n] for n in run[1:]).items() if count == 1} for run in runs]
    # If the last run lacks that shape, or it stands just before the first, the runs were cut in their middles.
    others = once[-1].difference(["", *shapes[max(first.start - len(first) + 1, 0) : first.start]])
    paired = others if shapes[first.start] in telling else others & telling
    return any(sum(shape in own for own in once) >= len(runs) * LEAST_SHARE for shape in paired)


def find_runs(parts: list[Box], blocks: list[TextBlock]) -> list[range]:
    """Find the runs that each open with a short line, such as a name, an author or a price."""
    shapes = [shape_of(part, blocks[part.start]) for part in parts]
    longer = {shape for shape, part in zip(shapes, parts, strict=True) if not is_line(part, blocks[part.start])}
    headings = {number for number, part in enumerate(parts) if blocks[part.start].level}
    openers = (shape for shape, count in Counter(shapes).items() if count >= FEWEST_RUNS and shape not in {"", *longer})
    runs = split_at(opener, shapes, headings) if (opener := next(openers, "")) else []
    return runs if runs and is_template(runs, shapes) else []


def wrap(parent: Box, parts: list[Box], blocks: list[TextBlock]) -> Box:
    box = Box("div", {"class": "run"}, parent, parts[0].start, parts[-1].end, [part for part in parts if part.tag])
    for part in parts:
        part.parent = box
        box.include(part)
        if not part.tag:
            blocks[part.start].box = box
    return box


def with_runs_wrapped(root: Box, blocks: list[TextBlock]) -> Iterator[Box]:
    """Yield a page's boxes and the new ones, each after its parent."""
    pending = [root]
    while pending:
        yield (box := pending.pop())
        if box.end - box.start >= FEWEST_RUNS * 2:
            parts = list(parts_of(box))
            added = [wrap(box, parts[run.start : run.stop], blocks) for run in find_runs(parts, blocks) if len(run) > 1]
            box.children = sorted([*added, *(c for c in box.children if c.parent is box)], key=lambda c: c.start)
        pending += reversed(box.children)
