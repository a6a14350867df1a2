"""Everything that an HTML page shows, as a flat list of Markdown blocks that remember where they stood."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from websearch_mcp.text import INVISIBLE

Element = Any  # lxml's stubs do not describe its HTML elements.
Kind = Literal["text", "heading", "item", "code", "table"]

NOT_TEXT = set("head title script style template svg canvas iframe object video audio select datalist textarea".split())
NOT_TEXT |= {"annotation", "annotation-xml", "rp", "rt"}
HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
BLOCKS = {*HEADINGS, *"address article aside blockquote body button caption center dd details dialog div dl".split()}
BLOCKS |= set("dt fieldset figcaption figure footer form header hr legend li main menu nav noscript ol p".split())
BLOCKS |= set("pre section summary table tbody td tfoot th thead tr ul".split())
HIDING_STYLE = re.compile(r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
MARKUP_START = re.compile(r"^(?=```|~~~|#+ |\|)", re.MULTILINE)
MAX_SPAN = 50

# Links and inline code stay between control characters, which page text cannot hold, until a block is written out.
ANCHOR = re.compile("\x01([^\x01-\x03]*)\x02([^\x03]*)\x03")
CODE = "\x04"


@dataclass(frozen=True)
class Place:
    """What a block inherits from the elements around it."""

    element: Element
    prefix: str = ""
    href: str = ""
    hidden: bool = False


@dataclass(eq=False)
class Block:
    kind: Kind
    marked: str
    place: Place

    def __post_init__(self) -> None:
        self.plain = ANCHOR.sub(r"\1", self.marked).replace(CODE, "`")
        self.linked = sum(len(label) for label, _ in ANCHOR.findall(self.marked))
        self.unlinked = len(self.plain) - self.linked
        self.path = (self.place.element, *self.place.element.iterancestors())


def is_hidden(element: Element) -> bool:
    if element.tag == "noscript" or element.get("hidden") not in (None, "until-found"):
        return True
    return bool((style := element.get("style")) and HIDING_STYLE.search(style))


def number(text: str | None, most: int) -> int:
    return min(max(int(text), 1), most) if text and re.fullmatch("[0-9]{1,9}", text) else 1


def fenced(element: Element) -> str:
    for inner in element.iter("br", "div", "p", "li"):
        if not (inner.tail or "").startswith("\n") and not inner.text_content().endswith("\n"):
            inner.tail = "\n" + (inner.tail or "")
    code = INVISIBLE.sub("", element.text_content()).replace("\xa0", " ").replace("\r\n", "\n").strip("\n").rstrip()
    classes = " ".join(part.get("class", "") for part in (element, *element[:1]))
    language = re.search(r"\blang(?:uage)?-([\w+#]+)", classes)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language[1] if language else ''}\n{code}\n{fence}" if code else ""


def data_rows(table: Element) -> list[list[Element]]:
    """The cells of a table of data, and nothing for a table that only lays out the page."""
    rows = [cells for row in table.iter("tr") if (cells := [cell for cell in row if cell.tag in ("td", "th")])]
    layout = table.get("role") == "presentation" or table.xpath("boolean(.//table | .//pre | .//h1 | .//h2)")
    if layout or len(rows) < 2 or max(map(len, rows)) < 2:
        return []
    longest = max(len(" ".join(cell.text_content().split())) for row in rows for cell in row)
    return rows if longest < (2000 if table.find(".//th") is not None else 500) else []


class Walker:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._bullet = ""

    def walk(self, element: Element, outer: Place) -> None:
        tag = element.tag
        if tag == "br":
            self._pieces.append("\n")
        elif tag in NOT_TEXT or not isinstance(tag, str):
            pass
        elif (hidden := is_hidden(element)) and tag not in BLOCKS:
            # Apart from its sentence, so that dropping it leaves the sentence whole.
            aside = Walker()
            aside._block(element, Place(element, hidden=True))
            self.blocks += aside.blocks
        elif tag in BLOCKS:
            self._flush(outer)
            self._block(element, Place(element, outer.prefix, outer.href, outer.hidden or hidden))
        else:
            self._inline(element, outer)

    def _block(self, element: Element, place: Place) -> None:
        tag = element.tag
        if tag == "pre":
            self._add("code", fenced(element), place)
            return
        if tag == "table" and (rows := data_rows(element)):
            for caption in element.iterchildren("caption"):
                self.walk(caption, place)
            self._add("table", self._table(rows, place), place)
            return
        if tag == "blockquote" and len(place.prefix) < 12:
            place = replace(place, prefix=place.prefix + "> ")
        self._children(element, place)
        self._flush(place)

    def _children(self, element: Element, place: Place) -> None:
        self._text(element.text, place)
        count = number(element.get("start"), 10**6) if element.tag == "ol" else 0
        for child in element:
            if child.tag == "li":
                self._flush(place)
                self._bullet = place.prefix + (f"{count}. " if count else "- ")
                self.walk(child, replace(place, prefix=(place.prefix + " " * (3 if count else 2))[:16]))
                self._bullet, count = "", count and count + 1
            else:
                self.walk(child, place)
            self._text(child.tail, place)

    def _inline(self, element: Element, place: Place) -> None:
        tag = element.tag
        if tag == "a" and (href := element.get("href")) is not None:
            place = replace(place, href=INVISIBLE.sub("", href).strip() or "#")
        # 10<sup>6</sup> is not 106.
        exponent = tag == "sup" and re.fullmatch(r"[-−+]?\d+", element.text or "")
        mark = CODE if tag in ("code", "tt") and not len(element) and (element.text or "").strip() else ""
        if mark:
            self._text(element.text, place, mark)
        else:
            self._pieces.append("^" if exponent else "")
            self._children(element, place)

    def _text(self, text: str | None, place: Place, mark: str = "") -> None:
        if not text:
            return
        if text.isspace():
            self._pieces.append(" ")
            return
        words = " ".join(INVISIBLE.sub("", text).split())
        words = f"{mark}{words}{mark}" if mark else words
        if place.href:
            words = f"\x01{words}\x02{place.href}\x03"
        self._pieces.append(" " * text[0].isspace() + words + " " * text[-1].isspace())

    def _flush(self, place: Place) -> None:
        raw = "".join(self._pieces)
        self._pieces.clear()
        if not raw or raw.isspace():
            return
        # A link around several elements was marked piece by piece.
        raw = re.sub(r"\x02([^\x03]*)\x03( *)\x01(?=[^\x02]*\x02\1\x03)", r"\2", raw)
        heading = HEADINGS.get(place.element.tag)
        for paragraph in re.split(r"\n\s*\n", raw):
            lines = [line for part in paragraph.split("\n") if (line := " ".join(part.split()))]
            if not lines:
                continue
            if heading:
                self._add("heading", heading + " ".join(lines), place)
            else:
                text = MARKUP_START.sub(r"\\", "\n".join(lines)).replace("\n", "\n" + place.prefix)
                self._add("item" if self._bullet else "text", (self._bullet or place.prefix) + text, place)

    def _add(self, kind: Kind, marked: str, place: Place) -> None:
        if marked:
            self.blocks.append(Block(kind, marked, place))
            self._bullet = ""

    def _table(self, rows: list[list[Element]], place: Place) -> str:
        lines: list[list[str]] = []
        spanning: dict[int, tuple[str, int]] = {}  # A column's text from above, and the last row that it covers.
        for row in rows:
            if not place.hidden and is_hidden(row[0].getparent()):
                continue
            line: list[str] = []
            cells = [cell for cell in reversed(row) if not is_hidden(cell)]
            while (above := spanning.get(len(line), ("", -1)))[1] >= len(lines) or cells:
                if above[1] >= len(lines):
                    line.append(above[0])
                    continue
                cell = cells.pop()
                last_row = len(lines) + number(cell.get("rowspan"), MAX_SPAN) - 1
                for text in [self._cell(cell)] + [""] * (number(cell.get("colspan"), MAX_SPAN) - 1):
                    spanning[len(line)] = (text, last_row)
                    line.append(text)
            lines.append(line)
        lines = [line for line in lines if any(line)]
        if not lines:
            return ""
        width = max(map(len, lines))
        lines[:1] = [lines[0] + [""] * (width - len(lines[0])), ["---"] * width]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def _cell(self, cell: Element) -> str:
        inner = Walker()
        inner._block(cell, Place(cell))
        text = " ".join(block.marked.lstrip("\\") for block in inner.blocks if not block.place.hidden)
        return text.replace("\n", " ").replace("|", "\\|")


def read_blocks(root: Element) -> list[Block]:
    walker = Walker()
    walker._block(root, Place(root))
    return walker.blocks
