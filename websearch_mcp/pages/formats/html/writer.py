"""Writes HTML as Markdown, for the readers that do not return blocks yet."""

from websearch_mcp.document.markdown import write
from websearch_mcp.pages.formats.html.fragment import read_fragment


def write_fragment(url: str, source: str) -> str:
    return write(read_fragment(url, source))
