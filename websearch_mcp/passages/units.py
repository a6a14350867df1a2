"""Lists the nodes around the likeliest windows that an answer may need whole, and the outlines of those nodes."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

from websearch_mcp.document.blocks import Paragraph
from websearch_mcp.document.tree import Node, Section
from websearch_mcp.passages.index import Index, IndexedPage
from websearch_mcp.passages.question import Question
from websearch_mcp.passages.ranking import Ranking, softmax
from websearch_mcp.passages.weights import Features
from websearch_mcp.passages.windows import Window

LEADERS = 8
AVERAGE_UNIT = 1000
TEMPERATURE = 2  # The windows of a list share its probability, so the lesser ones must count too.
FEWEST_ENTRIES, MOST_ENTRIES = 3, 40
LEAST_SUBJECT, LEAST_NUMBERED_SUBJECT = 0.5, 0.15  # Shares of the question.
NUMBER = re.compile(r"\W*(?:[^\W\d]+\.? )?#?\d{1,2}\b(?!\.\d)")


@dataclass(eq=False)
class Unit:
    page: IndexedPage
    pieces: list[int]
    windows: list[int]  # Those that it has whole.
    features: Features
    is_numbered: bool = False  # Whether it is the outline of a numbered list.


def nodes_of(page: IndexedPage, position: int) -> tuple[Node, ...]:
    """Return the sections around a window, and its leaf."""
    window = page.windows[position]
    return (*window.path, window.first.block) if window.first.block else window.path


def is_numbered(entry: Section) -> bool:
    return bool(NUMBER.match(entry.marker or entry.label))


def entries_of(page: IndexedPage, section: Section, windows: Sequence[Window]) -> dict[Section, int]:
    """Find the first piece of each item or labelled child. If several are numbered, the others are left out."""
    entries: dict[Section, int] = {}
    for number in range(max(windows[0].numbers[0] - 1, 0), max(windows[-1].numbers) + 1):
        for parent, child in pairwise(page.pieces[number].path):
            if parent is section and child.role == "main" and (child.marker or child.label) and child.kind != "lead":
                entries.setdefault(child, number)
    numbered = {child: number for child, number in entries.items() if is_numbered(child)}
    return numbered if len(numbered) >= FEWEST_ENTRIES else entries


def is_asked_for(entries: Collection[Section], part: Question, subject_share: float) -> bool:
    """Whether a question wants these entries.

    Headings are a list if it asks for several things and has their subject. Numbered ones need only one of the two.
    """
    if not FEWEST_ENTRIES <= len(entries) <= MOST_ENTRIES:
        return False
    if all(entry.marker for entry in entries):
        return part.wants_list
    if all(map(is_numbered, entries)):
        return part.wants_enumeration or (part.wants_list and subject_share >= LEAST_NUMBERED_SUBJECT)
    are_definitions = sum(entry.kind == "term" for entry in entries) >= FEWEST_ENTRIES
    return part.wants_enumeration and (are_definitions or subject_share >= LEAST_SUBJECT)


def outline(page: IndexedPage, entries: dict[Section, int], features: Features) -> Unit:
    """Return the unit that has only the first line of each of a section's entries."""
    length = sum(page.pieces[number].size for number in entries.values())
    own = {"outline": True, "length": math.log(length / AVERAGE_UNIT)}
    return Unit(page, list(entries.values()), [], {**features, **own}, all(map(is_numbered, entries)))


def find_units(index: Index, ranking: Ranking, longest: int) -> Iterator[Unit]:
    """Yield the units of up to `longest` characters."""
    matching, part = ranking.matching(index), ranking.part
    if not matching:
        return
    probabilities = dict(zip(matching, softmax([ranking.scores[n] for n in matching], TEMPERATURE), strict=True))
    leaders = [index.places[number] for number in nlargest(LEADERS, matching, key=probabilities.__getitem__)]
    nodes = {id(node): (page, node) for page, position in leaders for node in nodes_of(page, position)}
    certainty = max(softmax(ranking.scores))  # That one window answers.
    asked = index.held.intersection(part.words)
    inside = defaultdict(list)  # The windows of each node, by its id.
    for number, (page, position) in enumerate(index.places):
        for node in nodes_of(page, position):
            inside[id(node)].append(number)
    for key, (page, node) in nodes.items():
        windows = [index.windows[number] for number in inside[key]]
        if len(windows) < 2:
            continue
        own = sorted(probabilities.get(number, 0) for number in inside[key])
        is_series = node.kind == "list" if isinstance(node, Section) else not isinstance(node, Paragraph)
        label, length = node.label if isinstance(node, Section) else "", sum(len(window.text) for window in windows)
        in_label = page.find(page.label_words.get(label, []))
        features = {
            "bias": 1,
            "probability": math.log(sum(own) + 1e-3),
            "spread": math.log(sum(own[:-1]) + 1e-3),
            "label_coverage": index.share(in_label, part.words),
            "length": math.log(length / AVERAGE_UNIT),
            "wants_list": part.wants_list,
            "series": is_series,
            "certainty": certainty,
            "outline": False,
        }
        is_wanted = is_series or (part.wants_list and own[-2] > 0)
        if is_wanted and length <= longest:
            pieces = [number for window in windows if window.first.role == "main" for number in window.numbers]
            yield Unit(page, pieces, inside[key], features)
        entries = entries_of(page, node, windows) if isinstance(node, Section) else {}
        # The title also says what a section is about, if that is most of the page.
        subject = page.in_title.union(in_label) if len(windows) * 2 > len(page.windows) else in_label
        if is_asked_for(entries, part, index.share(subject, asked)):
            yield outline(page, entries, features)
