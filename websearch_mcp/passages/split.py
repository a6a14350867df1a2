"""Splits Markdown into windows that can be quoted alone: whole sentences, list items, table rows, or lines of code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from websearch_mcp.markdown import BLOCK, fenced
from websearch_mcp.text import without_links

# Not after an initial, an ordinal or an abbreviation, as in "Jan. 15", nor before a small letter on any line.
SENTENCE_END = re.compile(
    r"(?:(?<!\b[A-Za-z])(?<!\b(?:Dr|Mr|Ms|St|No|vs|al|Jr|ca|Nr|Mt|Lt))(?<!\b(?:Mrs|Fig|Inc|bzw|Sen|Rep|Gov|Gen|Rev))"
    r"(?<!\bProf)(?<!\b\d)(?<!\b\d\d)\.(?!(?:(?<=\b[A-Z][a-z]{2}\.)|(?<=\bSept\.)) \d)"
    r"|(?<=[\d.,]\d\d)\.|[!?…।؟])[\"”’')\]]*(?:\[\^?\w{1,3}\])*(?=\s+[^\sa-zа-я])|[。！？][”」』]?|(?=\n(?![a-zа-я]))"
)
ITEM = re.compile(r"^(?:[-*•]|\d{1,3}[.)]) ", re.MULTILINE)
ENDS_SENTENCE = re.compile(r"[.!?…。！？।][\"”’')\]]*(?:\[\^?\w{1,3}\])*$")
VALUE = re.compile(r"(?:from |was |now )?[~\W]{0,5}\d[\d\W]*(?:\w{1,5}\W*)?(?<![:?])", re.IGNORECASE)
# A short numbered line that is a paragraph of its own, with other text below it.
ITEM_NAME = re.compile(
    r"^(?:(?:#|No\. ?|Step )(?=\d\d?[.):]? )|(?=\d\d?[.)] ))(\d+)(?>\]\([^\s)]*\)|.){2,80}\n\n(?![\s#]|\d+[.)] )",
    re.MULTILINE,
)
GROUP_ROW = re.compile(r"^\| [^|\n]{1,100} \|(?:  \|)+$", re.MULTILINE)  # Only its first cell is filled.
LONGEST_LABEL, LONGEST_LEAD, MOST_LEADS = 80, 200, 3

Kind = Literal["heading", "text", "item", "rows", "code"]


@dataclass(frozen=True)
class Section:
    """A stretch of a page's Markdown. What is not main content is never shown whole, but may hold an answer."""

    text: str
    main: bool = True
    headings: tuple[str, ...] | None = None  # Those that it stands under. With None, the last section's go on.
    is_menu: bool = False
    place: str = ""  # Such as "Page 3".


@dataclass(frozen=True)
class Document:
    sections: Sequence[Section]
    overhead: int = 0  # The characters that it costs to name this source, if anything of it is quoted.
    weight: float = 1
    title: str = ""


@dataclass(eq=False)
class Window:
    kind: Kind
    text: str
    section: Section
    headings: tuple[str, ...]  # Those above it, the outermost first. A heading's own window includes itself.
    block: int  # The windows of one paragraph, list, table or piece of code share this number.
    joint: str = "\n\n"  # What stood between it and the window before.
    lead: str = ""  # What its block cannot be read without: a lead-in, a term, a question, or a table's header.
    starts_item: bool = False
    group: str = ""  # The row that names its part of a table.


def cut_sections(sections: Sequence[Section], length: int) -> list[Section]:
    """Return the first `length` characters of some sections."""
    for number, section in enumerate(sections):
        if len(section.text) >= length:
            return [*sections[:number], replace(section, text=section.text[:length])]
        length -= len(section.text)
    return list(sections)


def cut(text: str, longest: int) -> Iterator[str]:
    """Cut a text that has no sentences into pieces that add up to it."""
    start = 0
    while len(text) - start > longest:
        space = text.rfind(" ", start + longest // 4, start + longest // 2)
        end = space if space > start else start + longest // 2
        yield text[start:end]
        start = end
    yield text[start:]


def sentences(paragraph: str, longest: int) -> Iterator[str]:
    """Yield a paragraph's sentences, each with the white space before it."""
    for start, end in pairwise([0, *(match.end() for match in SENTENCE_END.finditer(paragraph)), len(paragraph)]):
        yield from cut(paragraph[start:end], longest)


def packed(pieces: Iterable[str], size: int) -> Iterator[str]:
    """Join pieces into runs of about this size. A run does not end with a question or a colon if it can go on."""
    run = ""
    for piece in pieces:
        limit = size * 2 if run.endswith((":", "?")) else size
        if len(run) + len(piece) > limit and len(run.strip()) > size / 4:
            yield run
            run = ""
        run += piece
    if run.strip():
        yield run


def lines(text: str, longest: int) -> Iterator[str]:
    for line in text.split("\n"):
        yield from cut("\n" + line, longest)


def level(heading: str) -> int:
    return heading.index(" ")


def is_lead(paragraph: str) -> bool:
    """Whether a paragraph only introduces what follows it."""
    if paragraph.endswith((":", "?", "：", "？")):
        return len(paragraph) <= LONGEST_LEAD
    return len(paragraph) <= LONGEST_LABEL and "\n" not in paragraph and not ENDS_SENTENCE.search(paragraph)


def has_item_names(sections: Sequence[Section]) -> bool:
    """Whether a page numbers its parts in paragraphs, often bold ones, where another would use headings."""
    numbers = {int(number) for section in sections if section.main for number in ITEM_NAME.findall(section.text)}
    return any({number + 1, number + 2} <= numbers for number in numbers)


class Splitter:
    def __init__(self, size: int, has_item_names: bool) -> None:
        self._has_item_names = has_item_names
        self.windows: list[Window] = []
        self._size = size
        self._section = Section("")
        self._headings: tuple[str, ...] = ()
        self._block = 0
        self._leads: list[str] = []

    def add_section(self, section: Section) -> None:
        self._section = section
        self._headings = self._headings if section.headings is None else section.headings
        in_list = False
        for block in BLOCK.finditer(section.text.removeprefix(f"[{section.place}]") if section.place else section.text):
            text = block[0] if block["fence"] else without_links(block[0])
            goes_on = in_list and (ITEM.match(text) or text.startswith(" "))
            self._block += not goes_on
            if block["fence"] or block["rows"] or ITEM.match(text) or not is_lead(text):
                self._shorten_leads()
            if block["heading"]:
                self._add_heading(text)
            elif self._has_item_names and ITEM_NAME.match(block.string, block.start()):
                self._add_heading(f"###### {text}")
                in_list = False
                continue
            elif block["fence"]:
                runs = packed(lines(block["code"], self._size * 2), self._size * 2)
                self._add("code", [fenced(run.removeprefix("\n"), block["language"]) for run in runs])
            elif block["rows"] and len(block["header"]) < self._size * 3:
                self._leads.append(without_links(block["header"]))
                self._add_rows(without_links(block["rows"][1:]))
            elif goes_on or ITEM.match(text):
                self._add_list(text, bool(goes_on))
            else:
                self._add_paragraph(text)
            in_list = bool(goes_on or ITEM.match(text))
        self._add_leads_alone()

    def _add(self, kind: Kind, runs: Iterable[str], lead: str | None = None, joint: str = "\n\n") -> None:
        if lead is None:
            lead, self._leads = "\n".join(self._leads), []
        for run in runs:
            gap = run[: len(run) - len(run.lstrip())]
            self.windows.append(
                Window(kind, run.strip(), self._section, self._headings, self._block, joint or gap, lead)
            )
            joint = "\n\n" if kind == "code" else ""

    def _add_rows(self, rows: str) -> None:
        """Add a table's rows. No window reaches across a row that names a group."""
        lead, self._leads = "\n".join(self._leads), []
        for start, end in pairwise(sorted({0, *(row.start() for row in GROUP_ROW.finditer(rows)), len(rows)})):
            first, group = len(self.windows), GROUP_ROW.match(rows, start)
            runs = packed(lines(rows[start:end].rstrip("\n"), self._size * 3), self._size)
            self._add("rows", runs, lead, joint="\n" if start else "\n\n")
            for window in self.windows[first:]:
                window.group = group[0] if group else ""

    def _add_heading(self, heading: str) -> None:
        self._add_leads_alone()
        self._headings = (*(above for above in self._headings if level(above) < level(heading)), heading)
        self.windows.append(Window("heading", "", self._section, self._headings, self._block))

    def _add_leads_alone(self) -> None:
        """Add the waiting leads as text, since nothing follows that they could introduce."""
        if self._leads:
            text, self._leads = "\n".join(self._leads), []
            self._add_text(text)

    def _shorten_leads(self) -> None:
        """Keep only the last few waiting lines as the lead, and add the others as text."""
        kept = self._leads[-MOST_LEADS:]
        while sum(map(len, kept)) > LONGEST_LEAD:
            del kept[0]
        if len(kept) < len(self._leads):
            kept = kept if kept[-1].endswith((":", "?")) else []
            self._leads = self._leads[: len(self._leads) - len(kept[-1:])]
            self._add_leads_alone()
            self._leads = kept[-1:]

    def _add_paragraph(self, text: str) -> None:
        # A price or another bare value belongs to the text before it. As a lead, it would seem to be the next item's.
        last = self.windows[-1] if self.windows and self.windows[-1].section is self._section else None
        if last and last.kind in ("text", "item") and not self._leads and VALUE.fullmatch(text):
            last.text += f"\n{text}"
        elif is_lead(text):
            # Many short lines in a row are labels and values, or a list without bullets.
            if sum(map(len, self._leads)) + len(text) > self._size:
                self._add_leads_alone()
            self._leads.append(text)
        else:
            self._add_prose(text)

    def _add_prose(self, text: str) -> None:
        """Add a paragraph, and keep its last sentence as a lead if that ends in a colon."""
        *first, last = filter(None, sentences(text, len(text) + 4)) if text.endswith(":") else [text]
        if first and len(last) <= LONGEST_LEAD:
            self._add_text("".join(first))
            self._leads = [last.strip()]
        else:
            self._add_text(text)

    def _add_text(self, text: str) -> None:
        last = self.windows[-1] if self.windows else None
        is_open = last and last.kind == "text" and last.section is self._section and last.headings is self._headings
        if last and is_open and not self._leads and len(last.text) + len(text) < self._size:
            last.text += ("\n\n" if "\n" in text else "\n") + text.strip()
        else:
            self._add("text", packed(sentences(text, self._size * 2), self._size), joint="\n")

    def _add_list(self, text: str, goes_on: bool) -> None:
        lead = self.windows[-1].lead if goes_on else "\n".join(self._leads)
        self._leads = []
        for start, end in pairwise(sorted({0, *(item.start() for item in ITEM.finditer(text)), len(text)})):
            first, item = len(self.windows), text[start:end].rstrip()
            runs = [item] if len(item) <= self._size else packed(sentences(item, self._size * 2), self._size)
            indent = item[: len(item) - len(item.lstrip())]
            self._add("item", runs, lead, joint="\n" + indent if start or goes_on else "\n\n")
            self.windows[first].starts_item = not indent


def split_windows(sections: Sequence[Section], size: int) -> list[Window]:
    """Split sections into windows of about `size` characters."""
    splitter = Splitter(size, has_item_names(sections))
    for section in sections:
        splitter.add_section(section)
    return splitter.windows
