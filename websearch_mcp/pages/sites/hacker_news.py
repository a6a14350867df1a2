"""A Hacker News thread with its nesting, from Algolia's API: https://hn.algolia.com/api"""

import json
import re
from typing import Any
from urllib.parse import SplitResult, parse_qs

from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.page import Page, dated
from websearch_mcp.pages.visit import Visit
from websearch_mcp.passages import Section
from websearch_mcp.runtime.json_client import NOT_UNDERSTOOD
from websearch_mcp.text import bare_url, counted, inert, iso_day, one_line

SERVICE = "Hacker News's search API"
MAX_INDENT = 6


def match(address: SplitResult) -> str | None:
    """Return the item's id."""
    is_item = address.hostname == "news.ycombinator.com" and address.path == "/item"
    number = parse_qs(address.query).get("id", [""])[0]
    return number if is_item and re.fullmatch("[0-9]{1,12}", number) else None


def author_of(item: dict[str, Any]) -> str:
    return inert(one_line(item.get("author") or "[deleted]"))


def write_comments(url: str, story: dict[str, Any]) -> list[str]:
    """Write each comment as an item of a nested list. Past the deepest indent, a comment names whom it answers."""
    from websearch_mcp.pages.formats.html.writer import write_fragment

    written = []
    pending = [(child, story, 0) for child in reversed(story.get("children") or [])]
    while pending:
        item, parent, depth = pending.pop()
        replies = item.get("children") or []
        pending += [(child, item, depth + 1) for child in reversed(replies)]
        text = write_fragment(url, item.get("text") or "")
        if text or replies:
            indent = "  " * min(depth, MAX_INDENT)
            who = author_of(item) + (f", to {author_of(parent)}" if depth > MAX_INDENT else "")
            lines = ("\n" + text if text.startswith("```") else text).replace("\n\n", "\n").split("\n")
            written.append(f"{indent}- {who}: " + f"\n{indent}  ".join(lines))
    return written


def parse(url: str, body: bytes) -> Page:
    from websearch_mcp.pages.formats.html.writer import write_fragment

    try:
        story = json.loads(body)
        if "id" not in story:
            raise Unreadable(SERVICE, NOT_UNDERSTOOD)
        comments = write_comments(url, story)
        points = [counted(story["points"], "point")] if story.get("points") is not None else []
        about = ", ".join([f"By {author_of(story)}", *points, counted(len(comments), "comment")]) + "."
        link = f"Link: {bare_url(story['url'])}" if story.get("url") else ""
        blocks = [about, link, write_fragment(url, story.get("text") or "")]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable(SERVICE, NOT_UNDERSTOOD) from None
    blocks += ["## Comments", "\n".join(comments)] if comments else []
    title = story.get("title") or f"A comment by {author_of(story)}"
    note = "Comments are not in the site's ranked order." if comments else ""
    return Page(url, title, dated(iso_day(story.get("created_at"))), [Section("\n\n".join(filter(None, blocks)))], note)


async def read(url: str, number: str, visit: Visit) -> Page:
    reply = await visit.ask(SERVICE, f"https://hn.algolia.com/api/v1/items/{number}")
    reply.check()
    return await visit.parse(url, parse, url, reply.body)
