"""A page once it is written down: a flat list of Markdown blocks, and the tree of elements that hold them."""

import re
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Literal

Attributes = dict[str, str | None]
Kind = Literal["text", "heading", "item", "code", "table"]
PageKind = Literal["thread", "product", "article", "other"]

# Until a block is written out, its links and inline code stand between control characters, which no page text holds.
LINK = re.compile("\x01([^\x01-\x03]*)\x02([^\x03]*)\x03")
CODE = "\x04"


def mark_link(label: str, href: str) -> str:
    return f"\x01{label}\x02{href}\x03"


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


@dataclass(eq=False, slots=True)
class Block:
    kind: Kind
    marked: str
    box: Box
    hidden: bool = False
    is_control: bool = False  # It has no words outside buttons and form fields.
    ids: tuple[str, ...] = ()  # The fragments of an address that lead here.
    notes: tuple[str, ...] = ()  # The fragments that its footnote marks lead to.
    plain: str = field(init=False)
    links: list[tuple[str, str]] = field(init=False)  # Labels and addresses.
    linked: int = field(init=False)  # Characters in links.

    def __post_init__(self) -> None:
        self.links = LINK.findall(self.marked)
        self.plain, self.linked = self.marked.replace(CODE, "`"), 0
        if self.links:
            self.plain = LINK.sub(itemgetter(1), self.plain)
            self.linked = sum(len(label) for label, _ in self.links)

    @property
    def unlinked(self) -> int:
        return len(self.plain) - self.linked

    @property
    def level(self) -> int:
        """A heading's level, and 0 for any other block."""
        return self.plain.index(" ") if self.kind == "heading" else 0

    @property
    def words(self) -> str:
        """The text without a heading's mark."""
        return self.plain[self.level :].strip()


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

    blocks: list[Block]
    boxes: list[Box]  # Each after its parent, so the first is the root.
    times: list[Time]
