"""What a page shows: a flat list of text blocks, and the tree of boxes that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from websearch_mcp.document.blocks import Block, Code, Heading, Item, Table, texts_of
from websearch_mcp.document.inline import Mark, marks_of

Attributes = dict[str, str | None]
PageKind = Literal["thread", "product", "article", "other"]


@dataclass(eq=False, slots=True)
class Box:
    """A block-level element. It holds the blocks from `start` up to `end`."""

    tag: str
    attributes: Attributes
    parent: "Box | None"
    start: int
    end: int = 0
    children: list["Box"] = field(default_factory=list)
    controls: int = 0  # Buttons and form fields, those of its children included.
    kind: str = field(init=False)  # Its tag and first class, which boxes from one template share.
    names: frozenset[str] | None = None  # Kept by `furniture.names`.

    def __post_init__(self) -> None:
        first_class = (self.attributes.get("class") or "").strip().partition(" ")[0]
        self.kind = f"{self.tag}.{first_class.rstrip('0123456789')}"


def link_marks(text: str) -> Iterator[Mark]:
    """Yield a mark for each link, also where inline code divides it into several."""
    link = None
    for mark in marks_of(text):
        if (
            link
            and link.url == mark.url
            and link.is_struck == mark.is_struck
            and not text[link.end : mark.start].strip(" ")
        ):
            link = link._replace(end=mark.end)
            continue
        if link:
            yield link
        link = mark if mark.url else None
    if link:
        yield link


class TextBlock:
    """A block, with its place in the page and its measures. Its links' addresses are still as the page has them."""

    def __init__(
        self, content: Block, box: Box, hidden: bool, is_control: bool = False, notes: tuple[str, ...] = ()
    ) -> None:
        self.content, self.box, self.hidden = content, box, hidden
        self.is_control = is_control  # It has no words outside buttons and form fields.
        self.notes = notes  # The fragments that its footnote marks lead to.
        self.level = content.level if isinstance(content, Heading) else 0
        self.is_item = isinstance(content, Item) and bool(content.marker)
        self.is_data = isinstance(content, Table | Code)
        texts = list(texts_of(content))
        self.plain = " ".join(texts)
        self.links = [(text[link.start : link.end], link.url) for text in texts for link in link_marks(text)]
        self.linked = sum(len(label) for label, _ in self.links) if self.links else 0
        self.unlinked = len(self.plain) - self.linked


@dataclass(frozen=True)
class Time:
    """A date that an element states."""

    value: str
    attributes: Attributes
    position: int  # Of its block.
    href: str  # Of the link around it.
    label: str  # The text just before it.


@dataclass
class Transcript:
    """Everything that a page shows."""

    blocks: list[TextBlock]
    boxes: list[Box]  # Each after its parent, so the first is the root.
    times: list[Time]
