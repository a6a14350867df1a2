"""Adds the content that a page carries as data and does not show."""

import re

from selectolax.lexbor import LexborHTMLParser

from websearch_mcp.pages.formats.html.app_data import find_app_text
from websearch_mcp.pages.formats.html.linked_data import Item, content_parts, name_of, types_of
from websearch_mcp.pages.formats.html.marks import Marks, length
from websearch_mcp.pages.formats.html.writer import write_fragment
from websearch_mcp.passages import Section
from websearch_mcp.text import inert

THIN = 600  # Characters of main content, below which a page may be waiting for its scripts.
LEAST_APP_TEXT = 80
MAX_PARTS = 200


def words(text: str) -> str:
    """Reduce text or HTML to its words, with a space before and after each. Digits lose their separators."""
    text = re.sub(r"<[^<>]*>|(?<=\d)[,.](?=\d{3})", lambda match: " " * match[0].startswith("<"), text)
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def is_missing(text: str, shown: str) -> bool:
    """Whether most of a text is not among the words shown. Up to twenty runs of three words are looked for."""
    own = words(text).split()
    runs = [" ".join(own[start : start + 3]) for start in range(0, max(len(own) - 2, 1), len(own) // 20 + 1)]
    return bool(own) and sum(f" {run} " in shown for run in runs) < len(runs) / 2


def each_record_once(blocks: list[str]) -> list[str]:
    """Leave out a block that came before under the same heading. A page's data holds a record once for each use."""
    heading, found = "", {}
    for block in blocks:
        heading = block if block.startswith("#") else heading
        found[heading if len(block) < LEAST_APP_TEXT else "", block] = block
    return list(found.values())


def read_data(
    url: str, tree: LexborHTMLParser, items: list[Item], marks: Marks, title: str, is_shell: bool
) -> list[Section]:
    """Return what JSON-LD and data blocks hold beyond the visible page. Beside a full page, it is not main content."""
    parts = {(name_of(item), html): (sample, item) for item in items for sample, html in content_parts(item) if sample}
    amount = 0 if is_shell else marks.tally(length).total
    is_empty = is_shell or (amount < THIN and marks.prose.total < THIN)
    if not parts and not is_empty:
        return []
    visible = (block.plain for block, is_visible in zip(marks.blocks, marks.visible, strict=True) if is_visible)
    shown = words(" ".join([title, *visible]).replace("<", " "))
    sections, named = [], title
    for (name, html), (sample, item) in list(parts.items())[:MAX_PARTS]:
        if is_missing(sample, shown) and (text := write_fragment(url, html)):
            is_main = amount < max(THIN, len(text)) or "Recipe" in types_of(item)
            if name and name != named:
                text, named = f"# {inert(name)}\n\n{text}", name
            sections.append(Section(text, is_main))
    if is_empty and sum(len(section.text) for section in sections) < THIN:
        shown += words(" ".join(section.text for section in sections))
        blocks = write_fragment(url, find_app_text(tree)).split("\n\n")
        unique = [block for block in each_record_once(blocks) if is_missing(block, shown) or not words(block).strip()]
        if sum(len(block) for block in unique if len(block) > 30) >= LEAST_APP_TEXT:
            is_markup = any(block.startswith("```") for block in blocks)
            sections.append(Section("\n\n".join(blocks if is_markup else unique)))
    return sections
