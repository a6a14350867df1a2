"""Parses HTML, after a cheap check that it is neither too large nor too deeply nested."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from websearch_mcp.readers.errors import ReadError

MAX_ELEMENTS = 400_000
MAX_DEPTH = 20_000
# For each tag, the parser may search all open elements. So the limit is on the sum of the tags' depths.
MAX_TOTAL_DEPTH = MAX_DEPTH**2 // 2
PIECE_TAGS = 500
PIECE = re.compile(rf"(?:<[^<]*+){{1,{PIECE_TAGS}}}")
# A template's own tags go too, since selectors do not find what is inside one.
NOT_ELEMENTS = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)[\s>].*?(?:</\1|\Z)|</?template[\s>]", re.DOTALL | re.IGNORECASE
)
END = "<template id=end-of-piece>"  # The parser leaves it where it stands, even in a table or a <select>.
NOSCRIPT = re.compile(r"<noscript\b[^<>]*+>((?:[^<]++|<(?!/?noscript))*+)(?=</noscript)", re.IGNORECASE)
START_TAG, END_TAG = re.compile(r"<([a-z]\w*+)"), re.compile(r"</([a-z]\w*+)")


def parse_html(source: str) -> LexborHTMLParser:
    source = NOSCRIPT.sub(with_tags_closed, source)
    if source.count("<") > MAX_DEPTH:
        check_limits(source)
    return parse_unchecked(source)


def with_tags_closed(noscript: re.Match[str]) -> str:
    """A browser ends a <noscript> at its end tag. The parser would let an element left open there take all the rest."""
    inner = noscript[1].lower()
    left_open = Counter(START_TAG.findall(inner)) - Counter(END_TAG.findall(inner))
    return noscript[0] + "".join(f"</{tag}>" * count for tag, count in reversed(left_open.items()))


def parse_unchecked(source: str) -> LexborHTMLParser:
    # With events, each <option> makes the parser search its whole <select>.
    return LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)


def check_limits(source: str) -> None:
    """Count elements and depth by parsing small pieces, each inside the innermost elements that are still open."""
    open_tags: list[str] = []
    elements = total_depth = 0
    for piece in PIECE.finditer(NOT_ELEMENTS.sub(" ", source)):
        reopened = open_tags[-PIECE_TAGS:]
        tree = parse_unchecked("".join(f"<{tag}>" for tag in ["body", *reopened]) + piece[0] + END)
        if end := tree.css_first("#end-of-piece"):
            open_tags[-PIECE_TAGS:] = tags_around(end)
        elements += len(tree.css("body *:not(#end-of-piece)")) - len(reopened)
        total_depth += len(open_tags) * PIECE_TAGS
        if elements > MAX_ELEMENTS:
            raise too_complex(f"over {MAX_ELEMENTS:,} elements")
        if total_depth > MAX_TOTAL_DEPTH:
            raise too_complex(f"nested {len(open_tags):,} levels deep")


def tags_around(node: LexborNode) -> list[str]:
    """List the tags of the elements between the body and a node, the outermost first."""
    tags = []
    while node.parent and node.parent.tag not in ("body", "head", "html"):
        node = node.parent
        tags.append(node.tag or "")
    return tags[::-1]


def too_complex(reason: str) -> ReadError:
    return ReadError(f"sent a page that is too complex ({reason})", "try another source")
