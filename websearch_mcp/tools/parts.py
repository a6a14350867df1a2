"""The reply of `fetch_page`, and how a part of a long page is fitted into its budget."""

from bisect import bisect
from dataclasses import dataclass, field, replace
from datetime import date as Date

from websearch_mcp.pages.page import DateKind, Link, Page, Span
from websearch_mcp.text import WEB_TEXT, bare_url, clip, inert, link, today

BREAKS = ("\n\n", "\n", ". ", "。", " ")


@dataclass(frozen=True)
class Part:
    title: str
    url: str
    date: Date | None
    content: str
    length: int
    next_start: int | None = None
    note: str = ""
    date_kind: DateKind | None = None
    outline: str = ""
    # Where `content` starts or ends inside a table or code: the header or the fence that it needs to be read alone.
    before: str = ""
    after: str = ""
    links: list[Link] = field(default_factory=list)

    def render(self) -> str:
        opening = " ".join(filter(None, [today(), self.note, WEB_TEXT]))
        dated = f" ({self.date_kind} {self.date})" if self.date else ""
        outline = f"\nSections: {self.outline}" if self.outline else ""
        listed = [f"- {link(each.text, each.url)}" for each in self.links]
        body = "\n".join(filter(None, [self.before, self.content.strip("\n"), self.after, *listed]))
        more = f"For more, call fetch_page with {'links=true and ' * bool(self.links)}start={self.next_start}."
        blocks = [
            opening,
            f"# {inert(self.title)}\n{bare_url(self.url)}{dated}{outline}",
            body,
            more if self.next_start else "",
        ]
        return "\n\n".join(filter(None, blocks))

    def room(self, budget: int) -> int:
        """Return the characters that are left for content."""
        return budget - len(self.render()) - len("\n\n")

    def noting(self, sentence: str) -> "Part":
        return replace(self, note=f"{self.note} {sentence}".strip())


def empty_part(page: Page, length: int, budget: int) -> Part:
    spare = budget - 200
    title, url, note = clip(page.title, spare // 8), clip(bare_url(page.url), spare // 3), clip(page.note, spare // 4)
    return Part(title, url, page.date, "", length, note=note, date_kind=page.dated.kind if page.dated else None)


def span_at(page: Page, position: int) -> Span | None:
    """Return the table or code that a cut at this position would divide."""
    number = bisect(page.spans, position, key=lambda span: span.start) - 1
    return page.spans[number] if number >= 0 and position < page.spans[number].end else None


def find_end(page: Page, content: str, start: int, room: int) -> int:
    """Return the end of the last paragraph that fits, or failing that of a line, a sentence or a word."""
    limit, earliest = start + room, start + room // 4
    span = span_at(page, limit)
    if span and span.end - span.start < room and span.start > earliest:
        limit = span.start  # It will fit whole in the next part.
    elif span and span.start < start + room * 0.8:
        earliest = max(earliest, span.start)
    ends = (found + len(mark) for mark in BREAKS if (found := content.rfind(mark, earliest, limit)) > 0)
    end = next(ends, limit)
    # A heading belongs with the text below it.
    last_block = content.rfind("\n\n", earliest, end - 2) + 2
    is_heading = last_block > 2 and content.startswith("#", last_block) and not span_at(page, last_block)
    return last_block if is_heading and end - last_block < 200 else end


def cut_part(part: Part, page: Page, content: str, start: int, stop: int, budget: int) -> Part:
    """Fill a part with the content from `start`, up to `stop` if that fits."""
    inside = span_at(page, start)
    if inside and len(inside.opening) < part.room(budget) // 2:
        part = replace(part, before=inside.opening)
    whole = replace(part, next_start=stop if stop < len(content) else None)
    if stop - start < whole.room(budget):
        return replace(whole, content=content[start:stop])
    room = replace(part, next_start=len(content), after="````").room(budget) - 2
    end = find_end(page, content, start, max(room, 1))
    divided = span_at(page, end)
    return replace(
        part,
        content=content[start:end],
        next_start=end,
        after=divided.closing if divided and len(divided.closing) < 6 else "",
    )
