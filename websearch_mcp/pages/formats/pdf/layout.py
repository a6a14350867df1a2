"""Puts a page's runs in reading order, as lines of text and tables."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from websearch_mcp.pages.formats.pdf.runs import RIGHT_TO_LEFT, SOFT_HYPHEN, Run

Cell = list[Run]  # Its lines.
Row = list[Cell]
Column = tuple[float, float]

TALLEST_CELL = 15  # Lines.
BROKEN_WORD = re.compile(rf"(?<!\S)\S+{SOFT_HYPHEN} \S+")
# Addresses, flags, compounds and names are broken at hyphens of their own.
OWN_HYPHEN = re.compile(rf"\w[./@_=]\w|://|-|[a-z]{SOFT_HYPHEN} [A-Z]|{SOFT_HYPHEN} \d")


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]


def join_lines(texts: list[str]) -> str:
    """Join lines, and the words that are broken across them."""

    def mend(word: re.Match[str]) -> str:
        return word[0].replace(f"{SOFT_HYPHEN} ", "-" if OWN_HYPHEN.search(word[0]) else "")

    return BROKEN_WORD.sub(mend, " ".join(texts)).replace(f"{SOFT_HYPHEN} ", "").replace(SOFT_HYPHEN, "-")


def extent(cell: Cell) -> Run:
    return Run("", min(run.left for run in cell), max(run.right for run in cell), cell[0].top, cell[-1].bottom)


def is_beside(row: Row, run: Run) -> bool:
    """Whether a run starts another cell of a row. A tall cell may start above a short one that is centred."""
    boxes = list(map(extent, row))
    if any(run.distance_to(box) < 0 for box in boxes):
        return False
    top, bottom = min(box.top for box in boxes), max(box.bottom for box in boxes)
    return run.top < bottom - run.height * 0.4 and run.bottom > top - run.height * 3


def wraps(row: Row, run: Run, following: Run | None) -> bool:
    """Whether a run is the next line of a row's last cell."""
    last = row[-1][-1]
    is_below = -last.height * 0.5 < run.top - last.bottom < last.height * 0.45 and run.distance_to(last) < 0
    if len(row) < 2 or not is_below or any(run.distance_to(extent(cell)) < 0 for cell in row[:-1]):
        return False
    is_within_row = run.top < max(cell[-1].bottom for cell in row[:-1]) - run.height * 0.4
    starts_row = following is not None and following.is_level_with(run) and following.left > run.right
    return is_within_row or (not starts_row and (" " in last.text or run.text[0].islower()))


def gather_first_cell(rows: list[Row], run: Run) -> None:
    """Merge the last lines into one cell, if a run starts beside the first of them."""
    count = 1
    while count < min(len(rows), TALLEST_CELL) and len(rows[-count - 1]) == 1:
        above, below = rows[-count - 1][0][-1], rows[-count][0][0]
        is_stacked = 0 < below.top - above.top < above.height * 1.5 and above.distance_to(below) < 0
        if not is_stacked or above.distance_to(run) < 0 or above.bottom < run.top + run.height * 0.4:
            break
        count += 1
    rows[-count:] = [[[line for row in rows[-count:] for line in row[0]]]]


def find_rows(runs: list[Run]) -> list[Row]:
    """Group runs into rows of cells. A line of ordinary text is a row of one cell."""
    rows: list[Row] = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        if rows and len(rows[-1]) == 1 and run.top < rows[-1][0][-1].bottom and run.distance_to(rows[-1][0][-1]) > 0:
            gather_first_cell(rows, run)
        if rows and wraps(rows[-1], run, following):
            rows[-1][-1].append(run)
        elif rows and is_beside(rows[-1], run):
            rows[-1].append([run])
        else:
            rows.append([[run]])
    return rows


def find_columns(rows: list[Row]) -> list[Column]:
    """Return the columns' edges. The fullest rows come first, and a cell that spans columns changes none."""
    columns: list[Column] = []
    for row in sorted(rows, key=len, reverse=True):
        for box in map(extent, row):
            touched = [column for column in columns if column[0] < box.right and box.left < column[1]]
            if len(touched) < 2:
                columns = [column for column in columns if column not in touched]
                columns.append(
                    (
                        min([box.left, *(left for left, _ in touched)]),
                        max([box.right, *(right for _, right in touched)]),
                    )
                )
    return sorted(columns)


def belongs(region: list[Row], row: Row) -> bool:
    """Whether a row goes on with the rows above it: it is near them, and keeps to their columns."""
    bottom, first = max(cell[-1].bottom for cell in region[-1]), row[0][0]
    if not -first.height < min(cell[0].top for cell in row) - bottom < first.height * 2.5:
        return False
    fullest: Row = max(region[-20:], key=len)
    widest = list(map(extent, fullest))
    touched = [sum(extent(cell).distance_to(box) < 0 for box in widest) for cell in row]
    return max(touched) < 2 or (len(row) > 1 and sum(count == 1 for count in touched) > 0)


def is_running_text(lines: list[Run]) -> bool:
    """Whether the lines of a column are sentences that wrap, and not a table's cells."""
    width = max(line.right for line in lines) - min(line.left for line in lines)
    full = [line.right - line.left > width * 0.75 and line.text.count(" ") > 2 for line in lines[:-1]]
    flowing = [after.text[0].islower() and not before.text.endswith(".") for before, after in pairwise(lines)]
    has_case = any(line.text.lower() != line.text.upper() for line in lines)
    return bool(full) and sum(full) >= len(full) * 0.6 and (sum(flowing) >= len(flowing) * 0.4 or not has_case)


def read_region(region: list[Row]) -> list[Run | Grid]:
    """Read rows of several cells as columns of text, as a table, or as single lines."""
    columns = find_columns(region)
    if RIGHT_TO_LEFT.match(region[0][0][0].text):
        columns.reverse()
    grid: list[Row] = [[[] for _ in columns] for _ in region]
    for row, placed in zip(region, grid, strict=True):
        for cell in row:
            box = extent(cell)
            placed[
                next((n for n, (left, right) in enumerate(columns) if left <= box.right and box.left <= right), 0)
            ] += cell
    by_column = [lines for column in zip(*grid, strict=True) if (lines := [run for cell in column for run in cell])]
    is_tall = any(len(cell) > 1 for cell in region[0])
    if all(map(is_running_text, by_column)) or (len(region) == 1 and is_tall):
        return [run for lines in by_column for run in lines]
    if sum(len(row) > 1 for row in region) > 1 and not all(cell[0].is_monospace for row in region for cell in row):
        return [Grid([[join_lines([run.text for run in cell]) for cell in row] for row in grid])]
    return [as_line(row) for row in region]


def as_line(row: Row) -> Run:
    runs = [run for cell in row for run in cell]
    text = (" | " if len(row) > 2 else " ").join(join_lines([run.text for run in cell]) for cell in row)
    return replace(runs[0], text=text, right=max(run.right for run in runs))


def read_layout(runs: list[Run]) -> list[Run | Grid]:
    rows, parts, start = find_rows(runs), list[Run | Grid](), 0
    while start < len(rows):
        region = [rows[start]]
        while len(region[0]) > 1 and start + len(region) < len(rows) and belongs(region, rows[start + len(region)]):
            region.append(rows[start + len(region)])
        # Single lines at the end are text after a table, unless they finish a column of text.
        while len(region) > 1 and len(region[-1]) == 1 and not region[-1][0][0].text[0].islower():
            region.pop()
        parts += read_region(region) if len(region[0]) > 1 else region[0][0]
        start += len(region)
    return parts
