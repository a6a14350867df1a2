"""The released import path of `Section`, which is also in `websearch_mcp.passages`."""

from websearch_mcp.passages import Section

__all__ = ["Section"]
