"""Writes down everything that an HTML page shows. Nothing here decides what is worth keeping."""

import re
import sys
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from websearch_mcp.document.blocks import Block, Code, Heading, Item, Paragraph, texts_of
from websearch_mcp.document.inline import join, marked, script
from websearch_mcp.readers.html import code, formulas, icons, inline, tables, widgets
from websearch_mcp.readers.html.grids import find_tables
from websearch_mcp.readers.html.layout import POST_TAGS, Attributes, Box, Layout, TextBlock, Time
from websearch_mcp.readers.html.runs import with_runs_wrapped
from websearch_mcp.readers.html.styles import apply_styles
from websearch_mcp.readers.html.visibility import Panels, appearance, is_hidden
from websearch_mcp.text import one_line, visible

NOT_SHOWN = set(
    "-comment head title template script style canvas iframe video audio datalist rp noframes noembed".split()
)
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {
    *HEADINGS,
    *"""address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main menu nav noscript ol p pre search section summary table tbody tfoot
    thead tr ul""".split(),
}
# These change only how letters look, so a word can go on across their edges.
FORMATTING = set("b i u em strong font mark abbr big ins var wbr nobr ruby bdi".split())
FIELDS = {"select", "input", "textarea"}
REWRITES = (
    widgets.fill_slots,
    widgets.unmask_addresses,
    widgets.finish_counters,
    widgets.bracket_notes,
    widgets.link_frames,
    formulas.replace_formulas,
    icons.replace_ratings,
)
FOOTNOTE = re.compile(r"note|\bfn|ref|cite")
ICON_FONT = re.compile(r"material-(icons|symbols)")
PERMALINK_SIGNS = ("¶", "#", "§", "🔗")
MAX_LIST_DEPTH, MAX_HIDDEN_DEPTH, MAX_SCRIPT_DEPTH = 8, 3, 3
LONG_FIELD, LONGEST_LABEL = 300, 40
MAX_CALL_DEPTH = 1_000_000  # Unclosed tags nest, and walking one level of a page takes a few calls.


class Inherited(NamedTuple):
    """What text takes from the elements around it."""

    href: str = ""
    markers: tuple[str, ...] = ()  # Of the list items that it stands in.
    quoted: bool = False
    heading: int = 0
    hidden: int = 0  # How many of them are hidden.
    struck: bool = False
    in_cell: bool = False
    cell_text: str = ""
    in_control: bool = False
    keeps_lines: bool = False
    scripts: int = 0  # How many of them are superscripts or subscripts.


class Hints(NamedTuple):
    """What a page's elements are, where their own tags do not say so. Elements are known by their `mem_id`."""

    panels: Panels
    code: set[int]
    tables: dict[int, tables.Rows]


class Walker:
    def __init__(self, hints: Hints) -> None:
        self._hints = hints
        self.root = self._box = Box("html", {}, None, 0)
        self.times: list[Time] = []
        self._blocks: list[TextBlock] = []
        self._line = inline.Line()
        self._bullet = ""  # The marker of a list item whose first block is still to come.
        self._ids: list[str] = []
        self._notes: list[str] = []

    def walk(self, node: LexborNode, inherited: Inherited) -> list[TextBlock]:
        self._children(node, inherited)
        self._flush(inherited)
        self._box.end = len(self._blocks)
        return self._blocks

    def _children(self, node: LexborNode, inherited: Inherited) -> None:
        for child in node.iter(include_text=True):
            tag = child.tag
            if tag == "-text":
                if self._line.has_text or not child.is_empty_text_node:
                    self._text(child.text_content or "", inherited)
            elif tag == "br":
                self._line.add_break()
            elif tag and tag not in NOT_SHOWN:
                self._element(child, tag, inherited)

    def _text(self, text: str, inherited: Inherited, is_code: bool = False) -> None:
        line = self._line
        if inherited.keeps_lines and "\n" in text:
            for number, part in enumerate(text.split("\n")):
                if number:
                    line.add_break()
                self._text(part, inherited)
        elif text.isspace():
            line.add_space()
        elif text:
            in_prose = (self._box.tag == "p" or inherited.heading > 0) and not inherited.in_control
            line.add(text, inherited.href, inherited.struck, is_code, in_prose)
            line.has_own_words |= not inherited.in_control

    def _element(self, node: LexborNode, tag: str, outer: Inherited) -> None:
        attributes = node.attributes
        inherited = self._inherit(node, tag, attributes, outer) if attributes or tag == "noscript" else outer
        key = node.mem_id
        if key in self._hints.code:
            tag = "pre"
        elif key in self._hints.tables or attributes.get("role") in tables.TABLE_ROLES:
            tag = "table"
        if tag in BLOCKS or acts_as_block(node, tag):
            self._block(node, tag, attributes, inherited, outer)
        elif inherited.hidden > outer.hidden:
            # It is written apart from its sentence, so that leaving it out keeps the sentence whole.
            for block in Walker(self._hints).walk(node, inherited):
                self._blocks.append(TextBlock(block.content, self._box, block.hidden))
        else:
            self._inline(node, tag, attributes, inherited)

    def _inherit(self, node: LexborNode, tag: str, attributes: Attributes, inherited: Inherited) -> Inherited:
        look = appearance(attributes.get("class"), attributes.get("style"))
        if tag == "noscript" or (
            (look.hidden or "hidden" in attributes) and self._hints.panels.hides(node, attributes)
        ):
            inherited = inherited._replace(hidden=min(inherited.hidden + 1, MAX_HIDDEN_DEPTH))
        if tag == "a" and "href" in attributes:
            inherited = Inherited(clean_address(attributes["href"] or ""), *inherited[1:])  # `_replace` is slow.
        if look.struck:
            inherited = inherited._replace(struck=True)
        return inherited._replace(keeps_lines=True) if look.keeps_lines else inherited

    def _note_position(self, tag: str, attributes: Attributes, inherited: Inherited) -> None:
        """Record the element's id and its date, if it has them."""
        if name := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self._ids.append(name)
        if value := attributes.get("datetime"):
            time = Time(value, attributes, len(self._blocks), inherited.href, self._line.last_words())
            self.times.append(time)

    def _block(
        self, node: LexborNode, tag: str, attributes: Attributes, inherited: Inherited, outer: Inherited
    ) -> None:
        self._flush(outer)
        parent = self._box
        box = self._box = Box(tag, attributes, parent, len(self._blocks))
        self._note_position(tag, attributes, inherited)
        if tag in HEADINGS or attributes.get("role") == "heading":
            inherited = inherited._replace(
                heading=HEADINGS.get(tag) or HEADINGS.get(f"h{attributes.get('aria-level')}", 2)
            )
        elif tag == "blockquote":
            inherited = inherited._replace(quoted=True)
        elif tag == "del":
            inherited = inherited._replace(struck=True)

        if tag == "pre":
            self._code(node, inherited)
        elif tag == "table":
            self._table(node, inherited)
        elif tag in ("ol", "ul", "menu"):
            self._list(node, attributes, inherited)
        else:
            self._children(node, inherited)
        self._flush(inherited)
        box.end = len(self._blocks)
        if box.start < box.end:
            parent.children.append(box)
        parent.include(box)
        self._box = parent

    def _code(self, node: LexborNode, inherited: Inherited) -> None:
        text = "" if code.is_gutter(node) else code.code_text(node)
        if text and inherited.in_cell:
            lines = (marked(line, is_code=True) for line in text.split("\n") if line.strip())
            self._add(Paragraph(join(lines, " ⏎ ")), inherited)
        elif text:
            self._add(Code(text, code.code_language(node)), inherited)

    def _list(self, node: LexborNode, attributes: Attributes, inherited: Inherited) -> None:
        step = -1 if "reversed" in attributes else 1
        first = sum(child.tag == "li" and not is_hidden(child.attributes) for child in node.iter()) if step < 0 else 1
        number, is_ordered = whole_number(attributes.get("start"), first), node.tag == "ol"
        parents = inherited.markers[:MAX_LIST_DEPTH]
        bulleted = inherited._replace(markers=(*parents, "-"))
        for child in node.iter(include_text=True):
            tag = child.tag
            if tag == "li":
                self._flush(inherited)
                self._bullet, in_item, written = "-", bulleted, len(self._blocks)
                if is_ordered:
                    number = whole_number(child.attrs.get("value"), number)
                    self._bullet = inline.numbered(number, attributes.get("type"))
                    in_item = (
                        inherited._replace(markers=(*parents, self._bullet)) if self._bullet[0].isdigit() else bulleted
                    )
                self._element(child, tag, in_item)
                is_left_out = len(self._blocks) > written and self._blocks[-1].hidden and self._bullet
                self._bullet, number = "", number if is_left_out else number + step
            elif tag == "-text":
                self._text(child.text_content or "", inherited)
            elif tag and tag not in NOT_SHOWN:
                self._element(child, tag, inherited)

    def _table(self, node: LexborNode, inherited: Inherited) -> None:
        rows = self._hints.tables.get(node.mem_id) or tables.find_rows(node)
        if rows and code.is_code_table(rows[0]):
            self._code(node, inherited)
            return
        is_data = not inherited.in_cell and tables.holds_data(node, rows)
        shown = [[cell for cell in row if self._is_shown(cell)] for row in rows] if is_data else []
        if table := tables.read_table(shown, self._cell):
            for caption in node.iter():
                if caption.tag == "caption":
                    self._element(caption, "caption", inherited)
            self._add(table, inherited)
        else:
            self._children(node, inherited)

    def _is_shown(self, cell: LexborNode) -> bool:
        return not any(self._hints.panels.hides(each, each.attributes) for each in (cell, cell.parent or cell))

    def _cell(self, node: LexborNode) -> str:
        only = node.first_child
        if only is not None and only.next is None and only.is_text_node and not node.attributes:
            return one_line(only.text_content or "")
        struck = appearance(node.attrs.get("class"), node.attrs.get("style")).struck
        inherited = Inherited(struck=struck, in_cell=True, cell_text=node.text(strip=True))
        blocks = Walker(self._hints).walk(node, inherited)
        texts = [numbered_text(block) for block in blocks if not block.hidden]
        joint = "; " if any(block.is_item or block.box.tag == "tr" for block in blocks) else " "
        return join(texts, joint) or icons.icon_words(node, "cell")

    def _inline(self, node: LexborNode, tag: str, attributes: Attributes, inherited: Inherited) -> None:
        line = self._line
        self._note_position(tag, attributes, inherited)
        is_field = tag in FIELDS and "disabled" not in attributes and "readonly" not in attributes
        if is_field or tag == "button" or attributes.get("role") == "button":
            self._box.controls += attributes.get("type") != "hidden"
            inherited = inherited._replace(in_control=True)
        if tag in ("input", "select"):
            shown = widgets.field_text(node)
            if is_field and len(shown) > LONG_FIELD and line.length < LONGEST_LABEL:
                line.has_own_words = False  # Its label does not make a long drop-down list running text.
            self._text(f" {shown} ", inherited)
        elif tag in ("img", "svg") or (node.first_child is None and attributes):
            self._icon(node, inherited)
        elif tag in ("sup", "sub") and inline.is_in_fraction(node):
            self._text(" " * (tag == "sup") + node.text(strip=True), inherited)
        elif tag in ("sup", "sub") or (attributes and inline.acts_as_superscript(node, attributes)):
            self._script(node, "sub" if tag == "sub" else "sup", attributes, inherited)
        elif tag in ("code", "tt", "kbd", "samp") and not node.css_first("a"):
            text = code.code_text(node)
            self._text(text, inherited._replace(keeps_lines=False), is_code=True)
        elif inherited.href.startswith("#") and tag == "a" and node.text(strip=True) in PERMALINK_SIGNS:
            pass  # It shows only under the pointer.
        elif tag in ("td", "th", "rt", "textarea"):
            self._text(" (" if tag == "rt" else " ", inherited)
            self._children(node, inherited._replace(keeps_lines=tag == "textarea"))
            self._text(") " if tag == "rt" else " ", inherited)
        elif tag in FORMATTING or (tag == "span" and self._box.tag == "p" and inline.is_editor_span(attributes)):
            self._children(node, inherited)
        elif inherited.in_cell or not ICON_FONT.search(attributes.get("class") or ""):
            line.opened = True
            self._children(node, inherited._replace(struck=True) if tag in ("del", "s", "strike") else inherited)
            line.closed = True

    def _icon(self, node: LexborNode, inherited: Inherited) -> None:
        self._box.has_picture |= node.tag == "img"
        if node.tag in ("img", "a"):
            self._box.wordless_link = self._box.wordless_link or inherited.href
        drawn = " ".join(text.text(separator=" ") for text in node.css("text")) if node.text(strip=True) else ""
        if words := drawn or icons.icon_words(node, self._icon_place(node, inherited)):
            self._text(f" {words} ", inherited)

    def _icon_place(self, node: LexborNode, inherited: Inherited) -> icons.IconPlace:
        if inherited.in_cell:
            # Beside text, a button's label adds nothing, and nor does a logo's if the text has its name.
            name = node.attrs.sget("alt").removesuffix(" logo")
            is_extra = inherited.cell_text and (inherited.in_control or (name and name in inherited.cell_text))
            return "elsewhere" if is_extra else "cell"
        if inherited.href or inherited.in_control:
            return "elsewhere"
        if self._line.has_own_words:
            return "sentence"
        return "start of item" if self._bullet else "elsewhere"

    def _script(self, node: LexborNode, tag: str, attributes: Attributes, inherited: Inherited) -> None:
        """Write a superscript or a subscript."""
        if inherited.scripts == MAX_SCRIPT_DEPTH:  # Tags were left open, and each level would write all the text again.
            self._children(node, inherited)
            return
        blocks = Walker(self._hints).walk(node, Inherited(scripts=inherited.scripts + 1))
        text = " ".join(block.text for block in blocks if not block.hidden)
        hrefs = [href for block in blocks for _, href in block.links]
        self._notes += [href[1:] for href in [inherited.href, *hrefs] if href.startswith("#")]
        is_note = inherited.href.startswith("#") or bool(
            hrefs or FOOTNOTE.search(f"{attributes.get('class')} {attributes.get('id')}")
        )
        self._line.opened = self._line.closed = False
        if is_note and text and not text.startswith(("[", "^")):
            text = f"[^{text}]"
        elif not (tag == "sub" and text.isdecimal() and inline.may_count_atoms(node)):
            text = script(text, tag == "sup", self._line.last_words())
        self._text(text, inherited._replace(href=""))
        self._line.closed = True

    def _flush(self, inherited: Inherited) -> None:
        if not self._line.has_text:
            return
        is_control = not self._line.has_own_words
        paragraphs = self._line.take()
        if inherited.heading and paragraphs:
            number = self._bullet.strip("-")  # An item of a numbered list may be a heading.
            self._add(Heading(inline.on_one_line([number, *paragraphs]), inherited.heading), inherited)
            return
        for text in paragraphs:
            self._add(self._paragraph(text, inherited), inherited, is_control)

    def _paragraph(self, text: str, inherited: Inherited) -> Paragraph | Item:
        if self._bullet and inherited.markers:
            *parents, marker = inherited.markers
            # Markdown has no letters as markers, so they follow a bullet.
            return Item(text if marker == self._bullet else join([self._bullet, text], " "), marker, tuple(parents))
        if inherited.markers and not inherited.quoted:
            return Item(text, "", inherited.markers)
        return Paragraph(text, inherited.quoted)

    def _add(self, content: Block, inherited: Inherited, is_control: bool = False) -> None:
        content.anchors = tuple(self._ids)
        self._blocks.append(TextBlock(content, self._box, inherited.hidden, is_control, tuple(self._notes)))
        self._notes.clear()
        if not inherited.hidden:
            self._bullet = ""
            self._ids.clear()


def numbered_text(block: TextBlock) -> str:
    """Return a block's text with its marks, after its number if it is a numbered item."""
    number = block.content.marker.strip("-") if isinstance(block.content, Item) else ""
    return inline.on_one_line([number, *texts_of(block.content)])


def acts_as_block(node: LexborNode, tag: str) -> bool:
    """Whether a cell of a layout table, a deletion or a custom element holds blocks, or a link holds a whole card."""
    if tag == "a":
        return sum(child.tag in BLOCKS and bool(child.text(strip=True)) for child in node.iter()) > 1
    if tag not in ("td", "th", "del") and "-" not in tag:
        return False
    is_post = tag.endswith(POST_TAGS)
    inner = (child.tag or "" for child in node.iter())
    return is_post or any(each in BLOCKS or each.endswith(POST_TAGS) or (tag, each) == ("td", "br") for each in inner)


def clean_address(href: str) -> str:
    if not href.isprintable():
        href = re.sub(r"[\t\r\n]", "", visible(href))
    return href.strip().replace(" ", "%20") or "#"


def whole_number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,9}", text) else default


def lay_out(tree: LexborHTMLParser, reveals: bool, css: str = "") -> Layout:
    """Rewrite the tree as a visitor sees it, and list its blocks. With `reveals`, an all but empty page shows all."""
    assert tree.root is not None  # The parser always makes one.
    usual_depth = sys.getrecursionlimit()
    sys.setrecursionlimit(MAX_CALL_DEPTH)
    try:
        widgets.place_streamed(tree)
        apply_styles(tree, css)
        for rewrite in REWRITES:
            rewrite(tree)
        walker = Walker(Hints(Panels(tree), code.find_code(tree), find_tables(tree)))
        blocks = walker.walk(tree.root, Inherited())
        return Layout(blocks, list(with_runs_wrapped(walker.root, blocks)), walker.times, reveals)
    finally:
        sys.setrecursionlimit(usual_depth)  # With the high limit, deeply nested JSON would crash the process.
