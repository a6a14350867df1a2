"""fetch_page: one page, a part at a time, or only the passages that match."""

from dataclasses import dataclass, replace
from datetime import date as Date
from typing import Annotated

from pydantic import BeforeValidator, Field

from websearch_mcp.errors import BadArguments
from websearch_mcp.pages.address import MAX_URL, read_url
from websearch_mcp.passages import Document, best_passages
from websearch_mcp.text import WEB_TEXT, bare_url, clip, inert, today
from websearch_mcp.tools.arguments import ToolArguments, Words, between, read_text
from websearch_mcp.tools.tool import Context, Tool

BREAKS = ("\n\n", "\n", ". ", "。", " ")


class Arguments(ToolArguments):
    url: Annotated[str, BeforeValidator(lambda value: read_url(read_text(value, MAX_URL)))] = Field(
        description="Page address"
    )
    query: Words = Field("", description="What to look for in it")
    start: Annotated[int, between(0, 10**9)] = Field(
        0, description="Offset of the next part, as the last reply gave it"
    )


@dataclass(frozen=True)
class Part:
    title: str
    url: str
    date: Date | None
    content: str
    length: int
    next_start: int | None = None
    note: str = ""

    def render(self) -> str:
        dated = f" ({self.date})" if self.date else ""
        opening = " ".join(filter(None, [today(), self.note, WEB_TEXT]))
        more = f"\n\nFor more, call fetch_page with start={self.next_start}." if self.next_start else ""
        content = self.content.strip("\n")
        return f"{opening}\n\n# {inert(self.title)}\n{bare_url(self.url)}{dated}\n\n{content}{more}"


def find_end(content: str, start: int, room: int) -> int:
    """The end of the last paragraph that fits, or failing that of a line, a sentence or a word."""
    limit = start + room
    earliest = start + room // 4
    # A block of code is better begun in the next part than cut in this one.
    if (content.count("\n```", 0, limit) + content.startswith("```")) % 2:
        opening = content.rfind("\n```", earliest, limit)
        limit = opening + 1 if opening > 0 else limit
    ends = (found + len(mark) for mark in BREAKS if (found := content.rfind(mark, earliest, limit)) > 0)
    return next(ends, limit)


async def run(arguments: Arguments, context: Context) -> Part:
    budget = context.settings.max_content_length
    page = await context.reader.read(arguments.url, context.settings.fetch_timeout)
    content, start = page.content, arguments.start
    if start >= len(content):
        raise BadArguments(f"The argument start is past the end of this page, which has {len(content)} characters.")
    part = Part(
        clip(page.title, (budget - 200) // 8),
        clip(bare_url(page.url), (budget - 200) // 2),
        page.date,
        "",
        len(content),
    )

    # A model that goes on with `start` tends to repeat its query too.
    if arguments.query and not start:
        matches = replace(part, note="Matching passages only.")
        room = budget - len(matches.render())
        [passages] = await context.workers.run(best_passages, arguments.query, [Document(page.sections)], room)
        if passages:
            return replace(matches, content=passages)
        part = replace(part, note="Nothing matches the query, so this is the top.")

    if len(content) - start <= budget - len(part.render()):
        return replace(part, content=content[start:])
    end = find_end(content, start, max(budget - len(replace(part, next_start=len(content)).render()), 1))
    return replace(part, content=content[start:end], next_start=end)


TOOL = Tool(
    "fetch_page",
    "Read one web page or PDF whose URL you have. Add query to get only the parts that match.",
    Arguments,
    run,
)
