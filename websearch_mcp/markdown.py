"""Writes Markdown's blocks, and finds them in a text."""

import re
from collections.abc import Callable, Iterable, Sequence

from websearch_mcp.text import LINK, inert, link

# One match is a block of code, a heading, a table, or a paragraph or list.
BLOCK = re.compile(
    r"^ {0,3}(?P<fence>`{3,}|~{3,})(?P<language>[^`\n]*)\n(?P<code>(?s:.*?))(?:\n {0,3}(?P=fence)[`~]* *$|\Z)"
    r"|^(?P<heading>#{1,6} (?>\]\([^\s)]*\)|.){1,300})$"  # A link's address counts as one character.
    r"|^(?P<header>\|.*\n\|[-:| ]+\|)$(?P<rows>(?:\n\|.*)*)"
    r"|^[^\S\n]*\S.*(?:\n(?! {0,3}(?:```|~~~)|#{1,6} )[^\S\n]*\S.*)*",
    re.MULTILINE,
)
BLOCK_START = re.compile(r"^ *(?=```|~~~|#+(?: |$)|\||[-=]+ *$)", re.MULTILINE)
CODE_SPAN = re.compile(r"(?<![`\\])(`[^`\n]+`)(?!`)")


def outside_code_spans(escape: Callable[[str], str], paragraph: str) -> str:
    """Escape a paragraph except for its inline code. If a backtick is left over, no span is certain, so escape all."""
    parts = CODE_SPAN.split(paragraph) if "`" in paragraph else [paragraph]
    if any("`" in part for part in parts[::2]) or any(
        "|" in part.replace("\\|", "") for part in parts[1::2] if paragraph.startswith("|")
    ):
        return escape(paragraph)
    return "".join(part if number % 2 else escape(part) for number, part in enumerate(parts))


def inert_except_links(text: str) -> str:
    """Escape text as `inert` does, but keep its web links. An image becomes a link."""
    parts = LINK.split(text)
    written = []
    for before, label, url in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        written += [inert(before).rstrip("!\\"), link(re.sub(r"\\(\W)", r"\1", label), url)]
    return "".join([*written, inert(parts[-1])])


def without_images(markdown: str) -> str:
    """Make someone else's Markdown unable to load anything. Its code and its web links stay as they are."""

    def escape(block: re.Match[str]) -> str:
        return block[0] if block["fence"] else outside_code_spans(inert_except_links, block[0])

    return BLOCK.sub(escape, markdown)


def escape_line_starts(text: str) -> str:
    """Keep lines of text from being read as a heading, a fence or a table."""
    return BLOCK_START.sub(lambda indent: indent[0] + "\\", text)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Write a table whose cells are each one line. A row may be shorter than the header."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
