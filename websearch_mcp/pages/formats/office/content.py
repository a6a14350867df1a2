"""What a reader of this package returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from websearch_mcp.document.blocks import Block, Paragraph, Section
from websearch_mcp.document.inline import join


@dataclass
class Content:
    sections: list[Section] = field(default_factory=list)
    title: str = ""
    note: str = ""
    hidden: list[str] = field(default_factory=list)  # What the file hides, such as "slide 3".


def margins(texts: Iterable[tuple[str, str]]) -> list[Block]:
    """Write each different header and footer once, given "Header" or "Footer" and its text.

    They belong before the content, where a reader of only the first part sees one that says "Draft".
    """
    kinds = {text: kind for kind, text in texts if text.lower().replace("page", "").replace("of", "").strip(" -–/|")}
    return [Paragraph(join([f"{kind}: ", text])) for text, kind in kinds.items()]
