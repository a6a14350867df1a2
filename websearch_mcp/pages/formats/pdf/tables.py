"""Finds the tables among a column's lines, and their rows and cells."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby, pairwise
from operator import or_

from websearch_mcp.document.blocks import Table
from websearch_mcp.document.inline import join
from websearch_mcp.pages.formats.pdf.columns import Line, strips
from websearch_mcp.pages.formats.pdf.drawing import Rule, Rules, between
from websearch_mcp.pages.formats.pdf.run import Run
from websearch_mcp.pages.formats.pdf.runs import as_run, is_walled, join_lines

Row = dict[int, list[Run]]  # The lines of each filled cell, by column.

MARKER = re.compile(r"[–*-]|\(?\w{1,2}[.)]|\[\d+\]|\d+(\.\d+)+\.")
NUMBER = re.compile(r"[^\w]*\d[\d\W]*\w{0,3}\W*")
YEAR = re.compile(r"(19|20)\d\d(\W\d{2,4})?")
CONTENTS = re.compile(r"(…|\. \.) \w{1,5}$")
MAX_COLUMNS = 100


def touched(columns: list[Run], run: Run) -> range:
    first = bisect_right(columns, run.left, key=lambda column: column.right)
    return range(first, bisect_left(columns, run.right, key=lambda column: column.left))


def find_columns(lines: list[Line]) -> list[Run]:
    """Return the columns' extents. The fullest lines come first, and a cell that spans columns changes none."""
    columns: list[Run] = []
    for run in (run for line in sorted(lines, key=lambda line: (-len(line), -line[0].baseline)) for run in line):
        if not (span := touched(columns, run)):
            columns.insert(span.start, replace(run))
        elif len(span) == 1:
            column = columns[span.start]
            column.left, column.right = min(column.left, run.left), max(column.right, run.right)
    return columns


def is_space(before: Run, run: Run, near: list[Line], walls: list[Rule]) -> bool:
    """Whether a gap is only a wide space of justified text, because the lines around it have none there."""
    if run.left - before.right > run.size * 2 or is_walled(before, run, walls):
        return False
    gaps = [
        b
        for line in near
        for a, b in pairwise(line)
        if min(b.left, run.left) - max(a.right, before.right) > run.size * 0.6
    ]
    others = [other for line in near for other in line]
    is_covered = any(other.left < before.right and run.left < other.right for other in others)
    ends_sentence = before.text.endswith(".") and before.text.count(" ") > 5
    return (is_covered or ends_sentence) and len(gaps) < 2 and all(abs(other.left - run.left) > 0.1 for other in others)


def close_spaces(lines: list[Line], walls: list[Rule]) -> Iterator[Line]:
    """Join the runs of each line that are not cells."""
    for number, line in enumerate(lines):
        near = [*lines[max(number - 2, 0) : number], *lines[number + 1 : number + 3]]
        near = [
            other
            for other in near
            if len(line) > 1
            and len(other) <= MAX_COLUMNS
            and abs(other[0].baseline - line[0].baseline) < line[0].size * 3.5
        ]
        texts, is_whole = [line[:1]], is_one_text(line)
        for before, run in pairwise(line):
            if not (is_whole or is_space(before, run, near, walls)):
                texts.append([])
            texts[-1].append(run)
        yield [as_line(text) for text in texts]


def part_close_cells(lines: list[Line]) -> None:
    """Split runs whose cells are only a space apart, where their words fill the columns of the next line exactly."""
    for line, model in [*zip(lines[1:], lines, strict=False), *zip(lines[-2::-1], lines[::-1], strict=False)]:
        if len(line) < len(model) and abs(line[0].baseline - model[0].baseline) < line[0].size * 2.5:
            words = [word for run in line for word in run.words or [run]]
            cells = [(span, list(cell)) for span, cell in groupby(words, partial(touched, model))]
            if (
                len(cells) == len(model)
                and all(len(span) == 1 and len(cell) < 5 for span, cell in cells)
                and all(run.words for run in line)
            ):
                line[:] = [as_run(cell) for _, cell in cells]


def find_bands(lines: list[Line], walls: list[Rule]) -> list[list[Line]]:
    """Group lines that overlap in height, as centred cells do, or that have a vertical rule between their runs."""
    heights, reach = [line[0].baseline - line[0].size * 0.3 for line in lines], list(range(len(lines)))
    lefts, rights = [line[0].left for line in lines], [line[-1].right for line in lines]
    for wall in walls:
        first, end = bisect_left(heights, wall.start), bisect_left(heights, wall.end)
        if first < end and min(lefts[first:end]) < wall.at - 2 and wall.at + 2 < max(rights[first:end]):
            reach[first] = max(reach[first], end - 1)
    bands: list[list[Line]] = []
    for number, (line, furthest) in enumerate(zip(lines, accumulate([-1, *reach], max), strict=False)):
        above = lines[number - 1]
        is_beside = line[0].gap_below(above[0]) < -0.15 and len(strips(line + above)) == len(line + above)
        if not bands or (furthest < number and not is_beside):
            bands.append([])
        bands[-1].append(line)
    return bands


def dividers(top: float, run: Run, rules: list[Rule]) -> list[Rule]:
    """List the rules between a baseline and a run below it."""
    found = between(rules, top + run.size * 0.18, run.baseline - run.size * 0.55)
    return [rule for rule in found if rule.start < run.left + 1 and run.right - run.size < rule.end]


def table_end(bands: list[list[Line]], start: int, rules: list[Rule]) -> int:
    """Return where the table ends that starts at a band: at a wide gap, or at text that ignores its columns."""
    end, columns, widest_gap = start + 1, find_columns(bands[start]), 0.0
    for number in range(start + 1, len(bands)):
        cells, first, above = find_columns(bands[number]), bands[number][0][0], bands[number - 1][-1][0]
        gap, spans = first.gap_below(above), [len(touched(columns, cell)) for cell in cells]
        is_next, ruled = number == start + 1, dividers(above.baseline, first, rules)
        slack = 0.5 if len(cells) == 1 else 1.2
        if gap > max(widest_gap + slack, 2.5 * (is_next or len(ruled) == 1) * (len(cells) > 1), 1.5 * is_next):
            break
        fits = (
            max(spans) == 1
            or (len(spans) > 2 and spans.count(1) * 2 >= len(spans))
            or (is_next and len(cells) > len(columns) and gap < 1 and len(touched(cells, columns[0])) < 2)
        )
        is_label = len(cells) == 1 and number == end and not is_next and gap < widest_gap + 0.1
        is_new = (
            ruled and ruled[-1].at - ruled[0].at > first.size * 0.6
        )  # One rule closes a table, and one opens the next.
        is_footnote = len(cells) == 1 and gap > 0.4 and first.size < above.size * 0.9
        if is_new or is_footnote or not (fits or is_label) or first.size > columns[0].size * 1.15:
            break
        columns, widest_gap = (
            max(cells, columns, key=len) if len(cells) > len(columns) else columns,
            max(widest_gap, gap),
        )
        # A single line at the end is text after the table, unless it finishes a cell.
        is_closed = any(
            rule.start < first.left and columns[-1].left < rule.end
            for rule in between(rules, first.baseline, first.baseline + first.size)
        )
        is_wrapped = first.left > columns[0].right or (gap < 0.7 and (first.text[0].islower() or is_closed))
        if len(cells) > 1 or (fits and number == end and is_wrapped):
            end = number + 1
    return end


def starts_cell(line: Line, below: list[Line], rules: list[Rule]) -> bool:
    """Whether a single line above a table is the top of a tall cell of its first row."""
    run, columns = line[0], find_columns(below)
    is_near = below[0][0].gap_below(run) < 0.6 and not dividers(
        run.baseline, replace(run, baseline=below[0][0].baseline), rules
    )
    return is_near and len(line) == 1 and len(touched(columns, run)) == 1 and run.left > columns[0].right


def is_number(cell: list[Run]) -> bool:
    return bool(NUMBER.fullmatch(cell[-1].text))


def wraps(above: list[Run], run: Run, column: Run) -> bool:
    """Whether a line goes on with a cell: it starts in lower case, and its first word had no room in the line above."""
    first_word = (run.right - run.left) * (len(run.text.partition(" ")[0]) + 1) / len(run.text)
    is_full = above[-1].right - above[-1].left + first_word > (column.right - column.left) * 0.9
    return run.text[0].islower() and is_full and (" " in above[-1].text or not above[0].text[0].islower())


def starts_row(row: Row, line: Row, columns: list[Run], is_divided: bool) -> bool:
    """Whether a line that no rule or gap sets apart starts a row. Two numbers never share a cell."""
    stacked = line.keys() & row.keys()
    if any(is_number(row[column]) and is_number(line[column]) for column in stacked):
        return True
    wrapped = sum(wraps(row[column], line[column][0], columns[column]) for column in stacked)
    if is_divided or not stacked:
        return len(stacked) == len(row) > 2 and not wrapped
    if 0 in stacked:
        is_alike = row[0][0].text[0].islower() or " " not in row[0][-1].text or len(line) > 2
        return wrapped < len(line) or (len(line) >= len(row) and is_alike)
    return not wrapped and (len(stacked) > 1 or any(map(is_number, line.values())))


def headed(line: Line, run: Run, columns: list[Run], rules: Rules) -> range:
    """Return the columns under a cell of a table's first line. The rules beside or below it may show its width."""
    walls = [wall.at for wall in rules.vertical if wall.start < run.baseline - run.size / 3 < wall.end]
    below = between(rules.horizontal, run.baseline, run.baseline + run.size * 1.2)
    for left, right in [*pairwise(walls), *(rule[1:] for rule in below)]:
        if [other for other in line if left < other.right and other.left < right] == [run] and left > columns[0].right:
            return touched(columns, replace(run, left=min(left + 2, run.left), right=max(right - 2, run.right)))
    return touched(columns, run)


def find_rows(lines: list[Line], columns: list[Run], rules: Rules) -> list[Row]:
    """Group lines into rows. Rules divide them, or else wider gaps, or else their text."""
    placed: list[Row] = [{} for _ in lines]
    for line, cells in zip(lines, placed, strict=True):
        for run in line:
            for column in (
                headed(line, run, columns, rules)
                if line is lines[0] and len(run.text) < 50
                else touched(columns, run)[:1]
            ):
                cells.setdefault(column, []).append(run)
    stacks = ([cells[column][0] for cells in placed if column in cells] for column in range(len(columns)))
    leading = min((below.gap_below(above) for stack in stacks for above, below in pairwise(stack)), default=0)
    ruled = [any(dividers(above[0].baseline, run, rules.horizontal) for run in line) for above, line in pairwise(lines)]
    spaced = [line[0].gap_below(above[0]) > min(max(leading, 0) + 0.22, 0.85) for above, line in pairwise(lines)]
    least = max(len(lines) / 6, 1)
    breaks = ruled if sum(ruled[1:]) > least else list(map(or_, ruled, spaced))
    is_divided, rows = sum(breaks[1:]) >= least, placed[:1]
    for cells, is_break in zip(placed[1:], breaks, strict=True):
        if is_break or starts_row(rows[-1], cells, columns, is_divided):
            rows.append({})
        for column, cell in cells.items():
            rows[-1].setdefault(column, []).extend(cell)
    return rows


def fill_merged_cells(rows: list[Row], columns: list[Run], rules: Rules) -> None:
    """Repeat a cell in each row that it spans. The rule between such rows starts at the wall to its right."""
    starts = [0.0]
    for above, row in pairwise(rows):
        found = dividers(above[max(above)][-1].baseline, row[max(row)][0], rules.horizontal)
        is_spanned = found and between(rules.vertical, found[0].start - 2, found[0].start + 2)
        starts.append(found[0].start if is_spanned else -math.inf)
    for number, column in enumerate(columns):
        tops = [index for index, start in enumerate(starts) if not index or start < column.right]
        for top, end in pairwise([*tops, len(rows)]):
            if top and len(cells := [row[number] for row in rows[top:end] if number in row]) == 1:
                for row in rows[top:end]:
                    row[number] = cells[0]


def is_data(text: str) -> bool:
    return bool(NUMBER.fullmatch(text) and not YEAR.fullmatch(text)) or len(text) > (15 if text.endswith(".") else 60)


def as_table(rows: list[Row]) -> Table:
    head, used = rows[0], {column for row in rows[1:] for column in row}
    # A heading that is aligned otherwise than its cells, or centred over two columns, stands in a column of its own.
    for column in sorted(head.keys() - used):
        for neighbour in (used - head.keys() - {0}) & {column - 1, column + 1}:
            head[neighbour] = head[column]
        if head[column] not in (head.get(column - 1), head.get(column + 1)):
            used.add(column)
    first, *body = [[join_lines(row.get(column, [])) for column in sorted(used)] for row in rows]
    has_groups = any(a and a == b for a, b in pairwise(map(head.get, sorted(used))))
    if has_groups and len(body) > 1 and not any(map(is_data, body[0][1:])):
        first = [join(filter(None, pair), " ") for pair in zip(first, body.pop(0), strict=True)]
    elif has_groups:
        first = [text if text != before else "" for before, text in pairwise(["", *first])]
    is_bold = [all(cell[0].is_bold for cell in row.values()) for row in rows[:2]]
    # Labels beside values, or the rest of a table from the page before, have no header.
    if is_bold == [True, False] or not (any(map(is_data, first[1:])) or first[0].endswith(":")):
        return Table(first, body)
    return Table([], [first, *body])


def read_region(lines: list[Line], rules: Rules) -> list[Run | Table]:
    if len(columns := find_columns(lines)) > MAX_COLUMNS:
        return list(map(as_line, lines))
    if len(rows := find_rows(lines, columns, rules)) == 1:
        return list({id(run): run for _, cell in sorted(rows[0].items()) for run in cell}.values())
    fill_merged_cells(rows, columns, rules)
    return [as_table(rows)]


def is_mostly_code(runs: list[Run]) -> bool:
    return sum(len(run.text) * (1 if run.is_monospace else -4) for run in runs) > 0


def as_line(line: Line) -> Run:
    """Write a line's runs as one. In code, their distances are kept."""
    if len(line) == 1:
        return line[0]
    is_code = is_mostly_code(line)
    parts = [line[0].text]
    for before, run in pairwise(line):
        spaces = round((run.left - before.right) * len(run.text) / max(run.right - run.left, 1))
        parts[-1] = join_lines([before])
        parts += [" " * min(max(spaces, 1), 80) if is_code else " ", run.text]
    is_bold = all(run.is_bold for run in line)
    return replace(
        max(line, key=lambda run: len(run.text)),
        text=join(parts),
        left=line[0].left,
        right=line[-1].right,
        is_monospace=is_code,
        is_bold=is_bold,
        words=(),
    )


def is_one_text(line: Line) -> bool:
    """Whether a line is an entry in a list of contents, an item with its mark, or a field with its label."""
    if len(line) > MAX_COLUMNS or CONTENTS.search(" ".join(run.text for run in line[-2:])):
        return True
    return len(line) == 2 and bool(
        line[0].is_field
        or line[1].is_field
        or (MARKER.fullmatch(line[0].text) and line[0].distance_to(line[1]) < line[0].size * 2.5)
    )


def find_tables(lines: list[Line], rules: Rules, has_code: bool) -> list[Run | Table]:
    """Return a column's tables, and its other lines."""
    lines = list(close_spaces(lines, rules.vertical))
    part_close_cells(lines)
    bands, parts, start = find_bands(lines, rules.vertical), list[Run | Table](), 0
    while start < len(bands):
        is_split = (len(bands[start]) > 1 or len(bands[start][0]) > 1) and len(find_columns(bands[start])) > 1
        end = table_end(bands, start, rules.horizontal) if is_split else start + 1
        region = [line for band in bands[start:end] for line in band]
        is_code = (
            has_code
            and is_mostly_code([run for line in region for run in line])
            and not any(is_walled(*pair, rules.vertical) for pair in pairwise(region[0]))
        )
        if is_split and not is_code and (sum(len(line) > 1 for line in region) > 1 or len(region) > 2):
            while parts and isinstance(top := parts[-1], Run) and starts_cell([top], region[:20], rules.horizontal):
                region.insert(0, [top])
                parts.pop()
            parts += read_region(region, rules)
        else:
            parts += map(as_line, region)
        start = end
    return parts
