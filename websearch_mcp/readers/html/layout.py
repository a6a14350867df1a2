"""What a page shows: a flat list of text blocks, and the tree of boxes that hold them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal

from websearch_mcp.document.blocks import Block, Code, Heading, Item, Table, texts_of
from websearch_mcp.document.inline import Mark, marks_of

Attributes = dict[str, str | None]
PageType = Literal["thread", "product", "article", "other"]

POST_TAGS = ("-comment", "-reply", "-answer", "-post", "-message")  # Endings of custom elements.
DATA = Table | Code
MAX_ANCESTORS = 50
PROSE = 70  # A block with more characters than this outside its links is running text.


@lru_cache(4096)
def selector_of(tag: str, classes: str | None) -> str:
    first_class = (classes or "").strip().partition(" ")[0]
    return f"{tag}.{first_class.rstrip('0123456789')}"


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
    has_picture: bool = False
    wordless_link: str = ""  # The first address in it that only a picture or an empty element links to.
    names: frozenset[str] | None = None  # Kept by `boilerplate.names`.

    @property
    def selector(self) -> str:
        """Its tag and first class, which boxes from one template share."""
        return selector_of(self.tag, self.attributes.get("class"))

    def include(self, child: "Box") -> None:
        """Count a child's controls, picture and wordless link as its own."""
        self.controls += child.controls
        self.has_picture |= child.has_picture
        self.wordless_link = self.wordless_link or child.wordless_link

    def ancestors(self) -> Iterator["Box"]:
        """Yield the nearest ones. Where tags are left open, a box may have thousands."""
        box = self
        for _ in range(MAX_ANCESTORS):
            if not box.parent:
                return
            box = box.parent
            yield box


def link_marks(text: str) -> list[Mark]:
    """List a mark for each link, also where inline code divides it into several."""
    links: list[Mark] = []
    for mark in marks_of(text):
        last = links[-1] if links else None
        if (
            last
            and last.url == mark.url
            and last.is_struck == mark.is_struck
            and not text[last.end : mark.start].strip(" ")
        ):
            links[-1] = last._replace(end=mark.end)
        elif mark.url:
            links.append(mark)
    return links


class TextBlock:
    """A block, with its place in the page and its measures. Its links' addresses are still as the page has them."""

    def __init__(
        self, content: Block, box: Box, hidden: int, is_control: bool = False, notes: tuple[str, ...] = ()
    ) -> None:
        self.content, self.box, self.hidden = content, box, hidden
        self.is_control = is_control  # It has no words outside buttons and form fields.
        self.notes = notes  # The fragments that its footnote marks lead to.
        self.level = content.level if isinstance(content, Heading) else 0
        self.is_item = isinstance(content, Item) and bool(content.marker)
        self.is_data = isinstance(content, DATA)
        texts = list(texts_of(content)) if isinstance(content, Table) else [content.text]
        self.text = " ".join(texts)
        self.links: list[tuple[str, str]] = []
        self.linked = 0
        for text in texts:
            for link in link_marks(text):
                self.links.append((text[link.start : link.end], link.url))
                self.linked += link.end - link.start
        self.unlinked = len(self.text) - self.linked


@dataclass(frozen=True)
class Time:
    """A date that an element states."""

    value: str
    attributes: Attributes
    position: int  # Of its block.
    href: str  # Of the link around it.
    label: str  # The text just before it.


def prose(block: TextBlock) -> int:
    """Count the characters of running text, code and tables."""
    is_text = block.unlinked > PROSE or block.is_data
    return block.unlinked if is_text and not block.is_control else 0


def length(block: TextBlock) -> int:
    return len(block.text)


def clickable(block: TextBlock) -> int:
    return len(block.text) if block.is_control else block.linked


class PrefixSums:
    """The sum of a measure over the blocks of any box."""

    def __init__(self, amounts: Iterable[int]) -> None:
        self._sums = [0, *accumulate(amounts)]
        self.total = self._sums[-1]

    def __call__(self, box: Box) -> int:
        return self._sums[box.end] - self._sums[box.start]

    def between(self, start: int, end: int) -> int:
        return self._sums[end] - self._sums[start]


def find_visible(blocks: list[TextBlock]) -> list[bool]:
    """Mark the visible blocks. On a page that shows next to nothing, also mark those that scripts would reveal."""
    visible = [block for block in blocks if not block.hidden]
    hidden = [block for block in blocks if block.hidden and "javascript" not in block.text[:200].lower()]
    seen, unseen = sum(map(prose, visible)), sum(map(prose, hidden))
    is_bare = sum(block.unlinked for block in visible if not block.level) < 30
    is_revealed = not visible or (is_bare and unseen) or (seen < 300 and unseen > 5 * seen + 200)
    # What is hidden within the revealed part stays so.
    depth = min((block.hidden for block in hidden if prose(block)), default=1)
    revealed = {block for block in hidden if block.hidden <= depth} if is_revealed else set()
    return [not block.hidden or block in revealed for block in blocks]


class Layout:
    """Everything that a page shows, and which of it is marked as main content. At first, all that is visible is."""

    def __init__(self, blocks: list[TextBlock], boxes: list[Box], times: list[Time], reveals: bool) -> None:
        self.blocks, self.times = blocks, times
        self.boxes = boxes  # Each after its parent, so the first is the root. No other is empty.
        self.visible = find_visible(blocks) if reveals else [not block.hidden for block in blocks]
        self.main = list(self.visible)
        self.title: int | None = None  # The position of the title's heading.
        self.notices: list[range] = []  # The positions of each of the page's own corrections and updates.
        self.posts: list[tuple[int, int, int]] = []  # Where each starts and ends, and the position of its author.
        self.length, self.clickable, self.prose = self.sums(length), self.sums(clickable), self.sums(prose)

    def __del__(self) -> None:
        for box in self.boxes:
            box.parent = None  # Without cycles, the boxes are freed at once and the collector seldom runs.

    @cached_property
    def repeats(self) -> list[list[Box]]:
        """Each group of siblings that come from one template."""
        groups: dict[tuple[Box, str], list[Box]] = {}
        for box in self.boxes:
            for child in box.children if len(box.children) > 1 else ():
                groups.setdefault((box, child.selector), []).append(child)
        return [group for group in groups.values() if len(group) > 1]

    def sums(self, measure: Callable[[TextBlock], int]) -> PrefixSums:
        """Measure the blocks that are marked now."""
        return PrefixSums([measure(block) if main else 0 for block, main in zip(self.blocks, self.main, strict=True)])

    def mark(self, start: int, end: int) -> None:
        self.main[start:end] = self.visible[start:end]

    def unmark(self, start: int, end: int) -> None:
        self.main[start:end] = [False] * (end - start)

    def unmark_where(self, matches: Callable[[Box], bool]) -> None:
        """Unmark each box that matches, before the next is tested."""
        marked, end = PrefixSums(self.main), 0
        for box in self.boxes[1:]:
            if box.start >= end and marked(box) and matches(box):
                self.unmark(box.start, end := box.end)

    def has_title(self, box: Box) -> bool:
        return self.title is not None and box.start <= self.title < box.end

    def within(self, box: Box) -> list[TextBlock]:
        return self.blocks[box.start : box.end]

    def link_share(self, box: Box) -> float:
        return self.clickable(box) / (self.length(box) or 1)

    def outermost(self, matches: Callable[[Box], bool]) -> list[Box]:
        """List the matching boxes that are in no other matching box."""
        found: list[Box] = []
        end = 0
        for box in self.boxes[1:]:
            if box.start >= end and matches(box):
                found.append(box)
                end = box.end
        return found
