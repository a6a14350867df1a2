"""Fills a budget with the windows that have the best scores, and completes the lists and lead-ins among them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from websearch_mcp.passages.excerpt import GAP, Excerpt
from websearch_mcp.passages.lists import ASKS_FOR_DETAILS, ASKS_FOR_ITEMS, Listing, find_lists, item_name
from websearch_mcp.passages.split import Document, Window, sentences
from websearch_mcp.passages.terms import terms, words

WORTHWHILE = 0.25  # Of the best score. Anything less would be padding.
BEST_OF_SOURCE = 1.1
NEAR_BEST = 0.6  # A list is completed for a window with this share of the best score.
# The share of the budget that completing one list may take, when the query asks for a list and when it does not.
LIST_SHARE, UNASKED_LIST_SHARE = 0.5, 0.2
SAME_SUBJECT = 0.4  # The share of the query's words in the title of a list that answers it.
SHORTENED_MISSES, MOST_MISSES = 3, 40
SHORT_SENTENCE = 6  # Words. What a shorter one says depends on where it stands.
SIGN = re.compile(r"[<>=+−%$€£✓✗]|(?<!\w)[-–](?=[\d$€£])")

Choice = tuple[int, str | None]  # A window's position, and perhaps a short form of it.


def statements(page: int, window: Window) -> set[tuple[object, ...]]:
    """Return what a window says, sentence by sentence. Any other word or order of words is another statement."""
    found: set[tuple[object, ...]] = set()
    for sentence in sentences(window.text or window.headings[-1], len(window.text) + 400):
        said = [word for word in words(sentence) if word not in ("a", "an", "the")]
        stands_alone = window.kind == "text" and len(said) >= SHORT_SENTENCE
        signs = SIGN.findall(sentence)
        found.add((*said, *signs) if stands_alone else (page, window.lead, *window.headings[-1:], *said, *signs))
    return found


class Selection:
    def __init__(self, query: str, documents: Sequence[Document], pages: list[list[Window]], budget: int) -> None:
        self._documents = documents
        self.excerpts = list(map(Excerpt, pages))
        self._lists: dict[int, list[Listing]] = {}
        self._asking = {match[0].lower() for match in ASKS_FOR_ITEMS.finditer(query)}
        self._wants_list = bool(self._asking or ASKS_FOR_DETAILS.search(query))
        self._terms = set(terms(query))
        self._budget = self._left = budget
        self._said: dict[tuple[object, ...], list[tuple[int, Window]]] = defaultdict(list)

    def add(self, page: int, choices: Iterable[Choice], most: float) -> bool:
        """Add all of these windows if together they cost no more than `most`, and otherwise none."""
        excerpt, most = self.excerpts[page], min(most, self._left)
        chosen, shortened = list(excerpt.chosen), dict(excerpt.shortened)
        cost = 0 if chosen else self._documents[page].overhead
        for number, short_form in choices:
            cost += excerpt.add(number, short_form)
            if cost > most + 400:  # A later window can close a gap, but saves no more than this.
                break
        if cost > most:
            excerpt.chosen, excerpt.shortened = chosen, shortened
            return False
        self._left -= cost
        return True

    def is_repeat(self, page: int, window: Window) -> bool:
        """Whether every sentence was quoted already, about the same subject."""
        return all(
            any(self._has_same_subject(page, window, *source) for source in self._said.get(statement, ()))
            for statement in statements(page, window)
        )

    def _has_same_subject(self, page: int, window: Window, quoted_page: int, quoted: Window) -> bool:
        if page == quoted_page:
            return not window.section.main or (window.headings[-1:], window.lead) == (quoted.headings[-1:], quoted.lead)
        # Titles differ between copies of one story. Two subjects each have a word of the query that the other lacks.
        own, other = self._subject(page, window), self._subject(quoted_page, quoted)
        return own <= other or other <= own

    def _subject(self, page: int, window: Window) -> set[str]:
        return self._terms.intersection(terms(" ".join([self._documents[page].title, *window.headings, window.text])))

    def add_passage(self, page: int, number: int) -> bool:
        """Add a window, with what follows it if it ends in a lead-in or a question."""
        windows = self.excerpts[page].windows
        last = number
        while last + 1 < len(windows) and last < number + 3 and leads_on(windows[last], windows[last + 1]):
            last += 1
        if not self.add(page, ((n, None) for n in range(number, last + 1)), self._left):
            return False
        for statement in statements(page, windows[number]):
            self._said[statement].append((page, windows[number]))
        return True

    def add_best_sentence(self, page: int, number: int) -> None:
        """Add the sentence with the most of the query's words, from a window that does not fit whole."""
        window = self.excerpts[page].windows[number]
        parts = [sentence.strip() for sentence in sentences(window.text, len(window.text) + 4) if sentence.strip()]
        if window.kind != "text" or len(parts) < 2 or ("\n" in window.text and not window.text.endswith(".")):
            return
        shared = [len(self._terms.intersection(terms(part))) for part in parts]
        best = shared.index(max(shared))
        if shared[best] > 1 and not parts[best].endswith((":", "?")):
            before, after = f"{GAP} " if best else "", f" {GAP}" if best < len(parts) - 1 else ""
            self.add(page, [(number, before + parts[best] + after)], self._left)

    def complete_lists(self, page: int, number: int) -> None:
        """Complete the lists that a window is in or introduces: whole if they fit, or else by their items' names."""
        windows = self.excerpts[page].windows
        if page not in self._lists:
            self._lists[page] = find_lists(windows)
        for listing in self._lists[page]:
            if not listing.opening <= number < listing.windows.stop:
                continue
            kind = windows[listing.items[0]].kind
            most = self._budget * (LIST_SHARE if self._wants_list else UNASKED_LIST_SHARE)
            if kind == "heading":
                if self._are_items(page, listing, is_introduced=number < listing.windows.start):
                    self.add(page, ((item, None) for item in listing.items), most)
            elif not self.add(page, ((n, None) for n in listing.windows), most) and kind == "item":
                self.add(page, ((item, item_name(windows[item])) for item in listing.items), most)

    def _are_items(self, page: int, listing: Listing, is_introduced: bool) -> bool:
        """Whether a run of headings is a list that answers the query, and not only the page's outline."""
        windows = self.excerpts[page].windows
        if listing.is_numbered:
            return is_introduced or self._wants_list
        subject = " ".join([self._documents[page].title, *windows[listing.items[0]].headings[:-1]])
        if is_introduced:
            introduction = windows[listing.windows.start - 1]
            subject += f" {introduction.lead} {introduction.text}"
        if len(self._terms.intersection(terms(subject))) < len(self._terms) * SAME_SUBJECT:
            return False
        if is_introduced and self._wants_list:
            return True
        return bool(self._asking) and not self._names_one_item(windows, listing)

    def _names_one_item(self, windows: list[Window], listing: Listing) -> bool:
        """Whether only a few of these headings promise the list that is asked for, so that it stands under those."""
        headings = [windows[item].headings[-1].lower() for item in listing.items]
        promising = sum(any(word in heading for word in self._asking) for heading in headings)
        return 0 < promising < len(headings) / 3


def leads_on(window: Window, following: Window) -> bool:
    has_subheading = window.kind == "heading" and following.headings[:-1] == window.headings
    is_open = has_subheading or window.text.endswith((":", "?", "：", "？"))
    stays_in_part = following.headings[: len(window.headings)] == window.headings or window.text.endswith(":")
    enters_heading = window.kind == "heading" and following.headings == window.headings
    return enters_heading or (is_open and stays_in_part and following.section.main == window.section.main)


def in_order(scores: list[list[float]]) -> list[tuple[float, int, int]]:
    """List each negated score with its page and window. A page's best is raised, so that other sources are heard."""
    ranked = []
    for page, row in enumerate(scores):
        own = sorted((-score, page, number) for number, score in enumerate(row) if score)
        ranked += [(negated * BEST_OF_SOURCE, page, number) for negated, page, number in own[:1]] + own[1:]
    return sorted(ranked)


def select_windows(
    query: str, documents: Sequence[Document], pages: list[list[Window]], scores: list[list[float]], budget: int
) -> list[str]:
    """Return each document's excerpt. A window with a score of 0 is quoted only to complete another."""
    ranked = in_order(scores)
    selection, misses = Selection(query, documents, pages, budget), 0
    for _, page, number in ranked:
        share_of_best = scores[page][number] / (-ranked[0][0] / BEST_OF_SOURCE)
        if misses > MOST_MISSES:
            break
        if share_of_best < WORTHWHILE or selection.is_repeat(page, pages[page][number]):
            continue
        if not selection.add_passage(page, number):
            misses += 1
            if misses <= SHORTENED_MISSES:
                selection.add_best_sentence(page, number)
        elif share_of_best >= NEAR_BEST:
            selection.complete_lists(page, number)
    return [excerpt.render() for excerpt in selection.excerpts]
