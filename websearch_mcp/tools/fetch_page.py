"""fetch_page: one page, as a part at a time, one section, the passages that match, or its links."""

import asyncio
import time
from dataclasses import replace
from typing import Annotated
from urllib.parse import unquote

from pydantic import BeforeValidator, Field

from websearch_mcp.errors import BadArguments, Busy
from websearch_mcp.pages.address import MAX_URL, read_url
from websearch_mcp.pages.page import Link, Page
from websearch_mcp.passages import Document, Section
from websearch_mcp.passages.terms import terms
from websearch_mcp.runtime.tasks import in_thread
from websearch_mcp.text import counted, link
from websearch_mcp.tools.arguments import Flag, ToolArguments, Words, between, read_text
from websearch_mcp.tools.outline import find_fragment, find_line, find_section, write_outline
from websearch_mcp.tools.parts import Part, cut_part, empty_part
from websearch_mcp.tools.tool import Context, Tool

OUTLINE_SHARE = 0.12  # Of the first part of a long page.


class Arguments(ToolArguments):
    url: Annotated[str, BeforeValidator(lambda value: read_url(read_text(value, MAX_URL)))] = Field(
        description="Page address"
    )
    query: Words = Field("", description="What to look for in it")
    section: Words = Field("", description="Words of a heading to open at")
    links: Flag = Field(False, description="List its links instead")
    start: Annotated[int, between(0, 10**9)] = Field(0, description="Offset of the next part, from the last reply")


def narrowed(links: list[Link], query: str) -> list[Link]:
    """Keep the links whose text or address has the most of the query's words."""
    wanted = set(terms(query))
    counts = [len(wanted.intersection(terms(f"{each.text} {unquote(each.url).split('/', 3)[-1]}"))) for each in links]
    most = max(counts, default=0)
    return [each for each, count in zip(links, counts, strict=True) if count == most > 0]


def list_links(page: Page, part: Part, arguments: Arguments, budget: int) -> Part:
    links = narrowed(page.links, arguments.query) if arguments.query else page.links
    if arguments.start >= max(len(links), 1):
        raise BadArguments(f"The argument start is past the end of this list, which has {counted(len(links), 'link')}.")
    matching = f", {len(links)} matching the query" if arguments.query else ""
    part = replace(part, length=len(links)).noting(f"It has {counted(len(page.links), 'link')}{matching}.")
    room = whole_room = replace(part, next_start=len(links)).room(budget) - len("links=true and ")
    shown: list[Link] = []
    for number, each in enumerate(links[arguments.start :], arguments.start):
        size = len(f"- {link(each.text, each.url)}\n")
        if size > room and shown:
            return replace(part, links=shown, next_start=number)
        if size <= whole_room:  # A longer one would fit in no part.
            shown.append(each)
            room -= size
    return replace(part, links=shown)


def read_from(page: Page, content: str, part: Part, span: tuple[int, int], budget: int) -> Part:
    """Return the text in a span of the page. The top of a long page comes with its length and its outline."""
    start, stop = span
    if not start and len(content) > part.room(budget):
        outline = write_outline(page.headings, int(budget * OUTLINE_SHARE)) if len(page.headings) > 1 else ""
        advice = "; query or section finds a part" if outline else "; query finds a part" if budget >= 1000 else ""
        part = replace(part, outline=outline).noting(f"The page has {len(content):,} characters{advice}.")
    return cut_part(part, page, content, start, stop, budget)


def read_from_fragment(page: Page, content: str, part: Part, fragment: str, budget: int) -> Part:
    start = find_line(page, content, fragment) or find_fragment(page, fragment)
    if start:
        part = part.noting("This starts at the address's #fragment.")
    elif start is None and len(content) > part.room(budget):
        part = part.noting("The #fragment was not found, so this is the top.")
    return read_from(page, content, part, (min(start or 0, len(content) - 1), len(content)), budget)


def show_outline(page: Page, content: str, part: Part, budget: int) -> Part:
    if not page.headings:
        return read_from(
            page, content, part.noting("It has no headings, so this is the top."), (0, len(content)), budget
        )
    part = part.noting("No heading has those words. Choose one of its sections.")
    return replace(part, outline=write_outline(page.headings, min(part.room(budget) - len("Sections: "), budget // 2)))


async def read_page(url: str, context: Context) -> Page:
    """Read a page. The download ends within the call's time, so any other delay is this server's own."""
    seconds = context.settings.request_timeout
    try:
        async with asyncio.timeout(seconds * 0.95):
            return await context.reader.read(url, min(context.settings.fetch_timeout, round(seconds * 0.8, 1)))
    except TimeoutError:
        raise Busy("This server is too busy to read that page in time. Try again in a minute.") from None


async def run(arguments: Arguments, context: Context) -> Part:
    settings, started = context.settings, time.monotonic()
    budget = settings.max_content_length
    # A model that goes on with `start` tends to repeat its other arguments too.
    query, section = ("", "") if arguments.start else (arguments.query, arguments.section)
    if query and not arguments.links:
        context.ranker.warm()
    page = await read_page(arguments.url, context)
    content = page.content
    part = empty_part(page, len(content), budget)
    if arguments.links:
        if section:
            part = part.noting("Only query narrows links, so section was not used.")
        return await in_thread(list_links, page, part, arguments, budget)
    if arguments.start >= len(content):
        raise BadArguments(f"The argument start is past the end of this page, which has {len(content)} characters.")

    span = await in_thread(find_section, page, section, len(content)) if section else None
    if query:
        if section and not span:
            part = part.noting("No heading has those words, so the whole page was searched.")
        matches = part.noting("Matching passages only.")
        document = Document([Section(content[span[0] : span[1]])] if span else page.sections)
        seconds = settings.request_timeout - (time.monotonic() - started)
        [passages] = await context.ranker.passages(query, [document], matches.room(budget), seconds)
        if passages:
            return replace(matches, content=passages)
        part = part.noting(f"Nothing matches the query, so this is the {'section' if span else 'top'}.")
    elif section and not span:
        return await in_thread(show_outline, page, content, part, budget)

    start, fragment = arguments.start, arguments.url.partition("#")[2]
    if fragment and not (start or span or query):
        return await in_thread(read_from_fragment, page, content, part, fragment, budget)
    return await in_thread(read_from, page, content, part, span or (start, len(content)), budget)


TOOL = Tool(
    "fetch_page",
    "Read one page, document or video transcript whose URL you have. Add query to get only the parts that match.",
    Arguments,
    run,
)
