"""The text within a block. It is a plain string, or a `Marked` one that also knows its links, code and struck words."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from websearch_mcp.document.prices import CURRENCY

# What a superscript may hold without changing the number or the word before it: an ordinal's ending, a sign, or cents.
HARMLESS_SCRIPT = re.compile(r"st|nd|rd|th|er|re|ème|[ºª]|TM|SM|\W+|[.,]\d\d")
# Two raised digits after it are cents.
WHOLE_PRICE = re.compile(rf"(?:{CURRENCY})\s?(?P<amount>\d+(?:[.,]\d{{3}})*)(?P<mark>[.,]?)$")
ENDS_IN_NUMBER = re.compile(r"(?:\d\.?|\b[IVX]+|\b[Nn]\.?)$")  # As in 2e, 1.a, XIXe and No.


class Mark(NamedTuple):
    """A stretch of text. A text's marks are in order, and do not overlap."""

    start: int
    end: int
    url: str = ""  # An absolute web address.
    is_code: bool = False
    is_struck: bool = False

    def moved(self, offset: int) -> "Mark":
        return Mark(self.start + offset, self.end + offset, self.url, self.is_code, self.is_struck)


class Marked(str):
    """A string with marks. The methods of `str` drop the marks, so use `join`, `cut` and `strip` to keep them."""

    marks: tuple[Mark, ...]

    def __new__(cls, text: str, marks: Iterable[Mark] = ()) -> Self:
        self = super().__new__(cls, text)
        self.marks = tuple(marks)
        return self


def marks_of(text: str) -> tuple[Mark, ...]:
    return text.marks if isinstance(text, Marked) else ()


def with_marks(text: str, marks: Iterable[Mark]) -> str:
    kept = tuple(mark for mark in marks if mark.start < mark.end and any(mark[2:]))
    return Marked(text, kept) if kept else str(text)


def marked(text: str, url: str = "", is_code: bool = False, is_struck: bool = False) -> str:
    """Mark the whole of a plain text."""
    return with_marks(text, [Mark(0, len(text), url, is_code, is_struck)])


def join(texts: Iterable[str], separator: str = "") -> str:
    """Join texts and keep their marks. Marks that touch and are alike become one."""
    parts = list(texts)
    if Marked not in map(type, parts):
        return separator.join(parts)
    marks: list[Mark] = []
    offset = 0
    for part in parts:
        for own in marks_of(part):
            mark = own.moved(offset)
            if marks and marks[-1].end == mark.start and marks[-1][2:] == mark[2:]:
                mark = mark._replace(start=marks.pop().start)
            marks.append(mark)
        offset += len(part) + len(separator)
    return with_marks(separator.join(parts), marks)


def cut(text: str, start: int, end: int) -> str:
    """Return `text[start:end]` with its marks. Neither position may be negative."""
    if not isinstance(text, Marked):
        return text[start:end]
    part = text[start:end]
    moved = (mark.moved(-start) for mark in text.marks if mark.end > start and mark.start < end)
    return with_marks(part, (mark._replace(start=max(mark.start, 0), end=min(mark.end, len(part))) for mark in moved))


def strip(text: str) -> str:
    return cut(text, len(text) - len(text.lstrip()), len(text.rstrip()))


def without_links(text: str) -> str:
    return with_marks(text, (mark._replace(url="") for mark in text.marks)) if isinstance(text, Marked) else text


def script(text: str, is_raised: bool, before: str = "") -> str:
    """Write a superscript or a subscript so that it cannot be read as part of the number or the word `before` it."""
    if is_raised and re.fullmatch(r"\d\d", text) and (price := WHOLE_PRICE.search(before[-20:])):
        return ("" if price["mark"] else "," if "." in price["amount"] else ".") + text
    is_ordinal = text in ("a", "e", "o") and (not before or ENDS_IN_NUMBER.search(before[-20:]))
    if not text or is_ordinal or text.startswith(("[", "^")) or HARMLESS_SCRIPT.fullmatch(text):
        return text
    return ("^" if is_raised else "_") + (text if re.fullmatch(r"[-−+]?\w+", text) else f"({text})")
