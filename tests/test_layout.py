"""Imports run one way."""

import ast

from tests.harness import ROOT

# A part imports only from rows below its own. Whatever is not named here is the last row.
ROWS = [["cli"], ["transport"], ["protocol"], ["tools"], ["search", "pages", "services"]]
RANKS = {part: rank for rank, row in enumerate(ROWS) for part in row}


def imports():
    for path in (ROOT / "websearch_mcp").rglob("*.py"):
        part = path.relative_to(ROOT).parts[1]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, (prefix + alias.name).split(".")) for alias in node.names)


def test_a_part_imports_only_from_the_rows_below_it():
    between = {(part, name[1]) for part, name in imports() if name[0] == "websearch_mcp" and name[1] != part}
    assert ("cli", "transport") in between
    assert {(part, other) for part, other in between if other in RANKS and RANKS[other] <= RANKS.get(part, 9)} == set()


def test_only_the_transports_know_starlette_and_nothing_knows_the_app():
    assert {part for part, name in imports() if name[0] in ("starlette", "mcp_http_sse_server")} == {"transport"}
