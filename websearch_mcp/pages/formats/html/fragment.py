"""Reads all that a piece or a whole document of HTML shows, such as a post from an API or a book's chapter."""

from selectolax.lexbor import LexborHTMLParser

from websearch_mcp.document.blocks import Block
from websearch_mcp.pages.formats.html.links import Links
from websearch_mcp.pages.formats.html.marks import Marks
from websearch_mcp.pages.formats.html.sections import find_sections
from websearch_mcp.pages.formats.html.walker import write_down
from websearch_mcp.pages.page import Link


class Fragment:
    """Its blocks keep only the addresses that are worth their length, while `links` lists them all."""

    def __init__(self, url: str, source: str) -> None:
        transcript = write_down(LexborHTMLParser(source))
        self._shown = [block for block in transcript.blocks if not block.hidden]
        self._links = Links(url, "", self._shown)
        marks = Marks(transcript, [not block.hidden for block in transcript.blocks], None)
        self.blocks = [block for section in find_sections(marks, self._links, None) for block in section.blocks]

    @property
    def links(self) -> list[Link]:
        return self._links.listed(self._shown)


def read_fragment(url: str, source: str) -> list[Block]:
    return Fragment(url, source).blocks
