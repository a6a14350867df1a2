"""Runs a parser and completes its page. This runs in a worker, and the parsers' libraries load only there."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any
from urllib.parse import unquote, urlsplit

from websearch_mcp.document import blocks, markdown
from websearch_mcp.markdown import BLOCK
from websearch_mcp.pages.page import Heading, Link, Page, Span, site
from websearch_mcp.passages.split import Section, cut_sections
from websearch_mcp.text import LINK, clip, one_line, without_links

MAX_TITLE = 150
MAX_TEXT = 10_000_000
MAX_LINKS = 2000
CUT = "This page is too long, and only its first 10 million characters were read."


def load_libraries() -> None:
    import_module("websearch_mcp.pages.formats.html.read")


def find_structure(content: str) -> tuple[list[Heading], list[Span]]:
    headings, spans = [], []
    for block in BLOCK.finditer(content):
        if block["heading"]:
            marks, _, text = without_links(block["heading"]).partition(" ")
            headings.append(Heading(block.start(), len(marks), text.removesuffix(" #").strip(" ¶§")))
        elif block["fence"]:
            spans.append(
                Span(block.start("code"), block.end("code"), block["fence"] + block["language"], block["fence"])
            )
        elif block["rows"]:
            spans.append(Span(block.start("rows"), block.end(), without_links(block["header"]), ""))
    return headings, spans


def find_links(content: str) -> list[Link]:
    labels = {url: re.sub(r"\\(\W)", r"\1", label) for label, url in reversed(LINK.findall(content)[:MAX_LINKS])}
    return [Link(label, url) for url, label in reversed(labels.items())]


def written(page: Any) -> Any:
    """Write a page of blocks as Markdown, until the tools take blocks."""
    if not any(isinstance(section, blocks.Section) for section in page.sections):
        return page
    sections, anchors, offset = [], {}, 0
    for section in page.sections:
        label = f"[{section.place}]\n\n" if section.place else ""
        above = section.headings and tuple(map(markdown.write_block, section.headings))
        is_main = section.role == "main"
        text, before = label, None
        for block in section.blocks:
            text += markdown.joint(before, block) if before else ""
            anchors = (
                dict.fromkeys(block.anchors if is_main else (), offset + len(text) * bool(before)) | anchors
                if block.anchors
                else anchors
            )
            text, before = text + markdown.write_block(block), block
        sections.append(Section(text, is_main, above, section.role == "menu", section.place))
        offset += (len(text) + 2) * is_main
    return replace(page, sections=sections, anchors=anchors)


def extract(parser: Callable[..., Any], *args: object) -> Any:
    """Give the parser's page a title if it has none, its headings, and a bound on its length."""
    page = parser(*args)
    if not isinstance(page, Page):
        return page
    page = written(page)
    if sum(len(section.text) for section in page.sections) > MAX_TEXT:
        page = replace(page, sections=cut_sections(page.sections, MAX_TEXT), note=f"{page.note} {CUT}".strip())
    file_name = unquote(urlsplit(page.url).path.rpartition("/")[2])
    title = clip(one_line(page.title) or one_line(file_name) or site(page.url), MAX_TITLE)
    content = page.content
    headings, spans = find_structure(content)
    return replace(page, title=title, headings=headings, spans=spans, links=page.links or find_links(content))
