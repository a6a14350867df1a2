"""Recognises a window that says nothing new. Any other word or order of words is new, so sources may disagree."""

import re
from collections import defaultdict

from websearch_mcp.document.blocks import Paragraph
from websearch_mcp.passages.index import IndexedPage
from websearch_mcp.passages.sentences import sentences
from websearch_mcp.passages.terms import words

SHORT_SENTENCE = 6  # Words. What a shorter one says depends on where it stands.
SIGN = re.compile(r"[<>=+−%$€£✓✗]|(?<!\w)[-–](?=[\d$€£])")

Place = tuple[IndexedPage, int]  # A page, and a window's position in it.


def statements(page: IndexedPage, number: int) -> set[tuple[object, ...]]:
    window, found = page.windows[number], set[tuple[object, ...]]()
    place = (page, window.context, *(heading.text for heading in window.headings[-1:]))
    for sentence in sentences(window.text):
        said = [word for word in words(sentence) if word not in ("a", "an", "the")]
        stands_alone = window.type is Paragraph and len(said) >= SHORT_SENTENCE
        found.add((*(() if stands_alone else place), *said, *SIGN.findall(sentence)))
    return found


def has_same_subject(new: Place, quoted: Place) -> bool:
    if new[0] is quoted[0]:
        first, second = (page.windows[number] for page, number in (new, quoted))
        return first.section.role != "main" or (first.headings[-1:], first.lead) == (second.headings[-1:], second.lead)
    # Titles differ between copies of one story. Two subjects each have a word of the query that the other lacks.
    own, other = (page.terms_at(number) for page, number in (new, quoted))
    return own <= other or other <= own


class Quoted:
    def __init__(self) -> None:
        self._places: dict[tuple[object, ...], list[Place]] = defaultdict(list)

    def add(self, place: Place) -> None:
        for statement in statements(*place):
            self._places[statement].append(place)

    def __contains__(self, place: Place) -> bool:
        """Whether each of a window's sentences has been quoted already, about the same subject."""
        earlier = (self._places.get(statement, ()) for statement in statements(*place))
        return all(any(has_same_subject(place, other) for other in others) for others in earlier)
