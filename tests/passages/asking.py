"""Builds a document from Markdown, and asks for its passages."""

from websearch_mcp.document.nesting import nest
from websearch_mcp.document.tree import Section
from websearch_mcp.passages.answer import Request, best_passages
from websearch_mcp.passages.index import Document
from websearch_mcp.passages.question import parse
from websearch_mcp.readers.markdown import read_markdown


def document(*blocks, role="main", **fields):
    return Document(nest([Section(read_markdown("https://site.test/", "\n\n".join(blocks)).blocks, role)]), **fields)


def ask(query, documents, budget=1000, model=None):
    return best_passages(Request([parse(query)], documents, budget), lambda is_english: model)


def quoted(query, documents, budget=1000, model=None):
    """The excerpt of each document."""
    found = ask(query, documents, budget, model)
    return [found.excerpts.get(position, "") for position in range(len(documents))]
