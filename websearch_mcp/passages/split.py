"""Cutting Markdown into windows that can be quoted alone: whole sentences, table rows, or lines of code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from websearch_mcp.text import without_links

BLOCK = re.compile(
    r"^(?P<fence>`{3,})[^`\n]*\n(?P<code>(?s:.*?))(?:\n(?P=fence)$|\Z)"
    r"|^(?P<heading>#{1,6} .{1,300})$"
    r"|^(?P<header>\|.*\n\|[-:| ]+\|)$(?P<rows>(?:\n\|.*)*)"
    r"|^.*\S.*(?:\n(?!```|#{1,6} ).*\S.*)*",
    re.MULTILINE,
)
# Not after an initial, an ordinal or a common abbreviation, and not before a small letter, even across a line's end.
SENTENCE_END = re.compile(
    r"(?:(?<!\b[A-Za-z])(?<!\b(?:Dr|Mr|Ms|St|No|vs|al|Jr|ca|Nr))(?<!\b(?:Mrs|Fig|Inc|bzw))(?<!\b\d)(?<!\b\d\d)\."
    r"|(?<=[\d.,]\d\d)\.|[!?…।؟])[\"”’')\]]*(?=\s+[^\sa-zа-я])|[。！？][”」』]?|(?=\n(?![a-zа-я]))"
)


@dataclass(frozen=True)
class Section:
    """A stretch of a page's Markdown. What is not main content is never shown whole, but may hold an answer."""

    text: str
    main: bool = True


@dataclass(frozen=True)
class Document:
    sections: Sequence[Section]
    overhead: int = 0  # The characters that it costs to name this source, if anything of it is quoted.
    weight: float = 1


@dataclass
class Window:
    text: str
    joint: str  # What stood between it and the window before.
    heading: str
    main: bool
    header: str = ""  # Of the table whose rows these are.


def cut(text: str, longest: int) -> Iterator[str]:
    """Pieces that add up to the text, for when it has no sentences to cut at."""
    start = 0
    while len(text) - start > longest:
        space = text.rfind(" ", start + longest // 4, start + longest // 2)
        end = space if space > start else start + longest // 2
        yield text[start:end]
        start = end
    yield text[start:]


def sentences(paragraph: str, longest: int) -> Iterator[str]:
    """Each keeps the white space before it."""
    for start, end in pairwise([0, *(match.end() for match in SENTENCE_END.finditer(paragraph)), len(paragraph)]):
        yield from cut(paragraph[start:end], longest)


def packed(pieces: Iterator[str], size: int) -> Iterator[str]:
    run = ""
    for piece in pieces:
        if len(run) + len(piece) > size and len(run.strip()) > size / 4:
            yield run
            run = ""
        run += piece
    if run.strip():
        yield run


def lines(text: str, longest: int) -> Iterator[str]:
    for line in text.split("\n"):
        yield from cut("\n" + line, longest)


def split_windows(sections: Sequence[Section], size: int) -> list[Window]:
    """Windows of about `size` characters. Headings are not among them: each window knows the one above it."""
    windows: list[Window] = []
    heading = ""
    for section in sections:
        open_window = False  # Whether the last window is plain text, which a short paragraph could join.
        for block in BLOCK.finditer(section.text):
            if block["heading"]:
                # One with nothing under it, as in a list of stories, is all the text there is.
                if heading and (not windows or windows[-1].heading is not heading):
                    windows.append(Window("", "\n\n", heading, section.main))
                heading, open_window = without_links(block["heading"]), False
            elif fence := block["fence"]:
                for code in packed(lines(block["code"], size * 2), size * 2):
                    text = f"{fence}\n{code.removeprefix(chr(10))}\n{fence}"
                    windows.append(Window(text, "\n\n", heading, section.main))
                open_window = False
            elif block["rows"] and len(header := without_links(block["header"])) < size * 2:
                for number, rows in enumerate(packed(lines(without_links(block["rows"][1:]), size * 3), size)):
                    windows.append(Window(rows.lstrip("\n"), "\n" if number else "\n\n", heading, section.main, header))
                open_window = False
            else:
                for number, run in enumerate(packed(sentences(without_links(block[0]), size * 2), size)):
                    joint = run[: len(run) - len(run.lstrip())] if number else "\n"
                    if open_window and not number and len(windows[-1].text) + len(run) < size:
                        windows[-1].text += joint + run.strip()
                    else:
                        windows.append(Window(run.strip(), joint, heading, section.main))
                    open_window = True
        if heading and (not windows or windows[-1].heading is not heading):
            windows.append(Window("", "\n\n", heading, section.main))
    return windows
