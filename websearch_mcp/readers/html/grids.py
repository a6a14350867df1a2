"""Finds tables that are not one <table>: those made of other elements, and those split in two to scroll."""

import re
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from websearch_mcp.readers.html.tables import Rows, find_rows, holds_data, is_header

ROW = re.compile(r"(?:(?<![a-zA-Z])(?:row|tr)|Row)(?![\w-])")
COLUMNS = re.compile(
    r"grid-template-columns\s*:\s*(?:repeat\(\s*(\d\d?)\s*,[^;]*|([^;(]+)(?:;|$))|(?<!\S)grid-cols-(\d\d?)"
)
FROZEN = re.compile(r"fixed|frozen|freeze|sticky|pinned|locked|float|flex|left")
HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]"  # Only the first row may have these, as the names of plans.
NOT_IN_A_CELL = "ul, ol, table, pre, input, select, textarea, :has(> p + p)"
ROWS_OR_GRIDS = "[class*=row], [class*=Row], .tr, [class*=grid-cols-], [style]:is([style*=-row], [style*=-columns])"
LONGEST_CELL = 100


def styling(node: LexborNode) -> str:
    return f"{node.attrs.sget('class')} {node.attrs.sget('style')}"


def children(node: LexborNode) -> list[LexborNode]:
    """List an element's children, or none if there is text between them."""
    found = [child for child in node.iter(include_text=True) if not (child.is_empty_text_node or child.is_comment_node)]
    return found if all(child.is_element_node for child in found) else []


def is_caption(node: LexborNode, part: LexborNode) -> bool:
    return not children(part) and not COLUMNS.search(styling(node))


def rows_in(node: LexborNode, parts: list[LexborNode]) -> Rows:
    """List the cells of an element's rows, which may stand in groups, or those of a flat CSS grid."""
    if (grid := COLUMNS.search(styling(node))) and ":grid-cols" not in styling(node):  # Not one that reflows.
        width = int(grid[1] or grid[3] or len(grid[2].split())) or 1
        return [parts[start : start + width] for start in range(0, len(parts), width)]
    rows: Rows = []
    for part in parts:
        inner = children(part)
        is_group = inner and all(ROW.search(styling(each)) for each in inner)
        rows += map(children, inner) if is_group else [inner]
    return rows


def is_table(node: LexborNode, rows: Rows) -> bool:
    """Whether rows are alike, with cells that are short or that CSS declares, and do not only lay out the page."""
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return False
    cells = [cell for row in rows for cell in row]
    texts = [" ".join(cell.text().split()) for cell in cells]
    is_declared = "table" in f"{styling(node)} {styling(rows[-1][0].parent or node)}".lower()
    has_figures = len(rows) > 2 and any(re.match(r"\W{0,2}\d", text) for text in texts)
    is_short = max(map(len, texts)) < LONGEST_CELL * (3 if is_declared else 1)
    if not (is_short and (is_declared or has_figures)) or any(cell.css_first(NOT_IN_A_CELL) for cell in cells):
        return False
    return not any(cell.css_first(HEADING) for row in rows[1:] for cell in row)


def touches(first: LexborNode, second: LexborNode) -> bool:
    """Whether one table follows another with no text between them."""
    node: LexborNode | None = first
    while node is not None:
        after = node.next
        while after is not None and (after.is_comment_node or not after.text(strip=True)):
            after = after.next
        if after is not None:
            return after.text(strip=True).startswith(second.text(strip=True) or "\0")
        node = node.parent
    return False


def wrapping(table: LexborNode) -> str:
    parent = table.parent or table
    return " ".join(map(styling, [table, parent, parent.parent or parent])).lower()


def joined(first: LexborNode, second: LexborNode, left: Rows, right: Rows) -> Rows:
    """Join a header to the rows below it, or names to the figures beside them. Return no rows for other tables."""
    if all(is_header(row[-1]) for row in left) and len(left[-1]) == len(right[0]) and not is_header(right[0][-1]):
        return left + right
    if len(left) != len(right) or len(left[-1]) > 3:
        return []
    stays = FROZEN.search(wrapping(first)) or ("scroll" in wrapping(second) and "scroll" not in wrapping(first))
    has_no_names = not any(re.search(r"[^\W\d]{3}", row[0].text()) for row in right[1:])
    is_beside = len(left[-1]) == 1 < len(right[-1]) or (has_no_names and stays)
    return [names + figures for names, figures in zip(left, right, strict=True)] if is_beside and len(left) > 2 else []


def find_tables(tree: LexborHTMLParser) -> dict[int, Rows]:
    """Map each such table's `mem_id` to its rows. The second part of a split table is taken out of the tree."""
    found: dict[int, Rows] = {}
    holders: dict[int, LexborNode] = {}
    for node in tree.css(f":is({ROWS_OR_GRIDS}):not(tr)"):
        is_grid, parent = COLUMNS.search(styling(node)), node.parent or node
        if is_grid or ROW.search(styling(node)):
            holders |= {each.mem_id: each for each in (parent, node if is_grid else parent.parent or parent)}
    for key, node in holders.items():
        parts = children(node) if node.tag != "table" else []
        # A title or a note may stand with the rows.
        has_title, has_note = (len(parts) > 3 and is_caption(node, parts[end]) for end in (0, -1))
        if is_table(node, rows := rows_in(node, parts[has_title : len(parts) - has_note])):
            found[key] = rows
            if has_title:
                node.insert_before(parts[0], move=True)
            if has_note:
                node.insert_after(parts[-1], move=True)
    for (first, left), (second, right) in pairwise((node, find_rows(node)) for node in tree.css("table")):
        rows = joined(first, second, left, right) if left and right else []
        if rows and touches(first, second) and holds_data(first, rows):
            found[first.mem_id] = rows
            second.decompose(recursive=False)
    return found
