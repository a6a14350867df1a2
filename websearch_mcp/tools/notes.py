"""Keeps the newest `research` replies."""

from websearch_mcp.document.blocks import Heading
from websearch_mcp.document.markdown import write_block
from websearch_mcp.search.query import Query

MAX_BYTES = 128_000  # Escaped for a stream, this still fits in one event.


class Notes:
    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}

    def add(self, query: str, reply: str) -> None:
        self._entries.pop(Query(query).words, None)
        self._entries[Query(query).words] = f"{write_block(Heading(query, 1))}\n\n{reply}".encode()[:MAX_BYTES]
        while sum(map(len, self._entries.values())) > MAX_BYTES:
            del self._entries[next(iter(self._entries))]

    def __contains__(self, query: str) -> bool:
        return Query(query).words in self._entries

    def render(self) -> str:
        newest_first = b"\n\n".join(reversed(self._entries.values()))
        return newest_first.decode(errors="ignore") or "No research has been done yet."
