"""Gets a page's text from pdfium as runs: words that stand close together on one line."""

import ctypes
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from websearch_mcp.text import INVISIBLE, one_line

SOFT_HYPHEN = "\ufffe"  # pdfium's mark for a hyphen at the end of a line.
WORD = re.compile(rf"[^\s{SOFT_HYPHEN}]+{SOFT_HYPHEN}?")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
MARKER = re.compile(r"[•◦▪‣●○■–*\uf0a7\uf0b7-]|\(?\w{1,2}[.)]|\[\d+\]|\d+(\.\d+)+\.")
MONOSPACE = re.compile(rb"mono|courier|consol|cmtt|sftt|typewriter", re.IGNORECASE)
BOLD = re.compile(rb"bold|-medi|cmbx|sfbx", re.IGNORECASE)
WIDEST_SPACE = 0.7  # In line heights. A wider gap separates cells or columns.

Edges = tuple[float, float, float, float]  # Left, right, top and bottom. Top is the smaller.


@dataclass(slots=True)
class Run:
    text: str
    left: float
    right: float
    top: float
    bottom: float
    is_monospace: bool = False
    is_bold: bool = False

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_level_with(self, other: "Run") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > min(self.height, other.height) * 0.4

    def distance_to(self, other: "Run") -> float:
        """Return the horizontal gap, which is negative if the two overlap."""
        return max(self.left - other.right, other.left - self.right)


def upright(angle: float) -> Callable[[Any], Edges]:
    """Return a function that gives a rectangle's edges as they are when text at this angle is turned upright."""
    turns: list[Callable[[Any], Edges]] = [
        lambda box: (box.left, box.right, -box.top, -box.bottom),
        lambda box: (-box.top, -box.bottom, -box.right, -box.left),
        lambda box: (-box.right, -box.left, box.bottom, box.top),
        lambda box: (box.bottom, box.top, box.left, box.right),
    ]
    return turns[round(angle / (math.pi / 2)) % 4]


class PageText:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page = page
        self._textpage = page.get_textpage()
        self._handle = self._textpage.raw
        count = self._textpage.count_chars()
        self._text: str = self._textpage.get_text_range() if count else ""
        if len(self._text) != count:  # Positions in the text must be those of the characters.
            codes = (pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self._text = "".join(SOFT_HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)
        words = [word.start() for word in WORD.finditer(self._text)]
        angles = sorted(pdfium.FPDFText_GetCharAngle(self._handle, index) for index in words[:: len(words) // 5 + 1])
        self._turn = upright(angles[len(angles) // 2] if angles else 0)
        self._box, self._font = pdfium.FS_RECTF(), ctypes.create_string_buffer(128)

    def _edges(self, index: int) -> Edges:
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, self._box)
        return self._turn(self._box)

    def _font_name(self, index: int) -> bytes:
        pdfium.FPDFText_GetFontInfo(self._handle, index, self._font, len(self._font), None)
        return self._font.value

    def _words(self) -> Iterator[tuple[int, Run]]:
        for match in WORD.finditer(self._text):
            start, end = match.span()
            text, first, last = match[0], self._edges(start), self._edges(end - 1)
            if is_raised(last, first) and text[-1].isdigit():
                base = next(index for index in range(start, end) if is_raised(self._edges(index), first))
                text = f"{text[: base - start]}^{text[base - start :]}"
            elif first[0] < last[0] and RIGHT_TO_LEFT.match(text) and RIGHT_TO_LEFT.match(text[-1]):
                text = text[::-1]  # Its letters are stored as they stand, from left to right.
            yield start, Run(text, min(first[0], last[0]), max(first[1], last[1]), first[2], first[3])

    def runs(self) -> list[Run]:
        """List the runs in the order in which they are drawn, with the values of form fields at their labels."""
        runs: list[Run] = []
        for index, word in self._words():
            if runs and join(runs[-1], word, starts_line=len(runs) < 2 or not runs[-2].is_level_with(word)):
                if runs[-1].is_monospace or runs[-1].is_bold:
                    font = self._font_name(index)
                    runs[-1].is_monospace &= bool(MONOSPACE.search(font))
                    runs[-1].is_bold &= bool(BOLD.search(font))
            else:
                font = self._font_name(index)
                word.is_monospace, word.is_bold = bool(MONOSPACE.search(font)), bool(BOLD.search(font))
                runs.append(word)
        for run in runs:
            # The dots that lead to a page number in a list of contents are noise.
            run.text = re.sub(r"(?: ?\.){5,}", " …", INVISIBLE.sub("", run.text))
        for name, field in self._fields():
            place_field(runs, name, field)
        return [run for run in runs if run.text]

    def _fields(self) -> Iterator[tuple[str, Run]]:
        form = self._page.formenv
        for number in range(pdfium.FPDFPage_GetAnnotCount(self._page) if form else 0):
            widget = pdfium.FPDFPage_GetAnnot(self._page, number)
            if value := field_value(form, widget):
                pdfium.FPDFAnnot_GetRect(widget, self._box)
                yield read_string(pdfium.FPDFAnnot_GetFormFieldName, form, widget), Run(value, *self._turn(self._box))
            pdfium.FPDFPage_CloseAnnot(widget)


def is_raised(small: Edges, base: Edges) -> bool:
    height = base[3] - base[2]
    return small[3] - small[2] < height * 0.9 and height * 0.15 < base[3] - small[3] < height * 0.8


def join(run: Run, word: Run, starts_line: bool) -> bool:
    """Add a word to a run if it goes on with it, and return whether it does."""
    gap = run.distance_to(word)
    if not run.is_level_with(word):
        return False
    is_marker = starts_line and len(run.text) < 12 and MARKER.fullmatch(run.text)
    spaces = gap * len(word.text) / max(word.right - word.left, 1)
    if run.is_monospace and starts_line and 0.8 < spaces < 9 and abs(spaces - round(spaces)) < 0.1:
        space = " " * round(spaces)
    elif gap < run.height * (2.5 if is_marker else WIDEST_SPACE):
        edges = (run.left, run.right, run.top, run.bottom)
        is_exponent = gap < run.height * 0.12 and is_raised((word.left, word.right, word.top, word.bottom), edges)
        space = "^" if is_exponent and word.text[0].isdigit() else " "
    else:
        return False
    if is_marker or (word.height > run.height * 1.2 and len(run.text) < 3):
        run.top, run.bottom = word.top, word.bottom  # A bullet or a footnote mark may be in another font.
    run.text += space + word.text
    run.left, run.right = min(run.left, word.left), max(run.right, word.right)
    return True


def read_string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return one_line(buffer.raw.decode("utf-16-le", errors="replace"))


def field_value(form: Any, widget: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind < 0 or pdfium.FPDFAnnot_GetFlags(widget) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        return "[x]" if pdfium.FPDFAnnot_IsChecked(form, widget) else "[ ]"
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [number for number in options if pdfium.FPDFAnnot_IsOptionSelected(form, widget, number)]
    labels = ", ".join(read_string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, number) for number in chosen)
    return labels or read_string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def place_field(runs: list[Run], name: str, field: Run) -> None:
    """Write a field's value at its label: the nearest text on its line, or else the text just above it."""
    level = [run for run in runs if run.is_level_with(field)]
    is_box = field.text in ("[x]", "[ ]")
    before = [run for run in level if run.left < field.left]
    above = [run for run in runs if 0 <= field.top - run.bottom + 2 < run.height * 1.5 and run.distance_to(field) < 0]
    label = min(level if is_box else before or above, key=field.distance_to, default=None)
    if label is None:
        runs.append(Run(f"{name}: {field.text}", field.left, field.right, field.top, field.top + 10))
    elif is_box and field.left < label.left:
        label.text = f"{field.text} {label.text}"
    else:
        label.text, label.is_bold = f"{label.text.rstrip('_ ')} {field.text}", False
