"""Finds the words of a call's questions in each window of its pages."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date as Date
from functools import cached_property
from itertools import chain
from statistics import mode

from websearch_mcp.document.prices import PRICE
from websearch_mcp.document.tree import Section
from websearch_mcp.passages.language import ENGLISH, Language, detect, is_stop_word, stemmer
from websearch_mcp.passages.terms import is_unspaced, words
from websearch_mcp.passages.windows import Window, page_runs, split_windows

STOP_WORD = 0.4  # What it counts for, beside another word that is as rare in the pages.
PAIR = 0.4  # In a script with no spaces, one word makes several pairs of characters, so each counts for less.
SHORTEST_ROOT = 5  # A stem of this length also matches the compounds that start with it.
SAMPLES, SAMPLE_LENGTH = 8, 125

Term = str  # A word of a question.


@dataclass(frozen=True)
class Document:
    sections: Iterable[Section]
    overhead: int = 0  # The characters that it costs to name this source, if anything of it is quoted.
    weight: float = 1  # With 0, only its language counts.
    title: str = ""
    date: Date | None = None
    timestamp: float = 0  # A news story's, which orders those of one day.


def word_count(terms: Iterable[Term]) -> float:
    return sum(PAIR if is_unspaced(term) else 1 for term in terms)


def is_version_of(version: str, asked: str) -> bool:
    """Whether a version is the one asked for, as 3.11.4 is for 3.11."""
    return f"{version}.".startswith(f"{asked}.")


def is_form_of(stem: str, asked: str) -> bool:
    """Whether a stem of a page stands for one of a question."""
    if not (stem.isalpha() and asked.isalpha()):
        return is_version_of(stem, asked) if "." in asked else stem == asked
    shorter, longer = sorted((stem, asked), key=len)
    return longer.startswith(shorter) if len(shorter) >= SHORTEST_ROOT else stem == asked


def match_words(vocabulary: set[str], terms: Iterable[Term], language: Language) -> dict[str, list[Term]]:
    """Map each word that is a form of some terms to those terms."""
    stem, found = stemmer(language), dict[str, list[Term]]()
    for term in dict.fromkeys(terms):
        # Stemming is slow, so it is spared the words that start in another way.
        for word in (word for word in vocabulary if word.startswith(term[:2])):
            if is_form_of(stem(word), stem(term)):
                found.setdefault(word, []).append(term)
    return found


def language_of(windows: list[Window]) -> Language:
    """Detect a page's language from samples of its longer windows."""
    longer = sorted(windows, key=lambda window: (window.first.role != "main", -len(window.text)))
    chosen = longer[: len(longer) // 2 + 1]
    return detect(" ".join(window.text[:SAMPLE_LENGTH] for window in chosen[:: len(chosen) // SAMPLES + 1]))


class IndexedPage:
    """A page's windows, and for each the question's terms that it has.

    `terms` has those of its text, in their order. `in_label` has those of its nearest label, `in_outer` those of its
    other labels, and `covered` all of these with those of the title.
    """

    def __init__(self, document: Document, asked: Sequence[Term], size: int) -> None:
        self.document = document
        self.pieces, windows = split_windows(page_runs(document.sections, asked, size), size)
        self.language, self.windows = language_of(windows), windows if document.weight else []
        self.labels = [window.labels for window in self.windows]
        self.words = [  # A price is seldom called one.
            words(window.text) + ["price", "cost"] * bool(PRICE.search(window.text)) for window in self.windows
        ]
        self.label_words = {label: words(label) for label in {document.title, *chain.from_iterable(self.labels)}}
        year = [str(document.date.year)] if document.date else []  # A page seldom writes the year that it is from.
        self.vocabulary = set(chain(*self.words, *self.label_words.values(), year))
        self._forms = match_words(self.vocabulary, asked, self.language)
        self.held = frozenset(chain.from_iterable(self._forms.values()))
        self.terms = list(map(self.find, self.words))
        label_terms = {label: frozenset(self.find(found)) for label, found in self.label_words.items()}
        self.in_title = label_terms[document.title].union(self.find(year))
        self.in_label = [label_terms[labels[-1]] if labels else frozenset() for labels in self.labels]
        self.in_outer = [frozenset().union(*map(label_terms.__getitem__, labels[:-1])) for labels in self.labels]
        # A window also holds the words of its nearest label, as a row does those of its table's header.
        holding = [nearest.union(own) for own, nearest in zip(self.terms, self.in_label, strict=True)]
        self.holders = Counter(chain.from_iterable(holding))
        self.covered = [self.in_title | held | outer for held, outer in zip(holding, self.in_outer, strict=True)]

    def find(self, found: list[str]) -> list[Term]:
        return [term for word in found if word in self._forms for term in self._forms[word]]


class Index:
    """The documents are in the search engine's order. Windows are numbered through all of them."""

    def __init__(self, query: str, asked: Sequence[Term], documents: Sequence[Document], size: int) -> None:
        self.pages = [IndexedPage(document, asked, size) for document in documents]
        self.places = [(page, number) for page in self.pages for number in range(len(page.windows))]
        self.windows = [window for page in self.pages for window in page.windows]
        self.menus = [window.is_menu(query) for window in self.windows]
        self.held = frozenset().union(*(page.held for page in self.pages))
        self.language = mode([page.language for page in self.pages] or [ENGLISH])
        english = (page.vocabulary for page in self.pages if page.language == ENGLISH)
        self.query_language = detect(query, frozenset().union(*english))
        languages = {self.language, self.query_language}
        self.stop_words = {term for term in asked if any(is_stop_word(term, each) for each in languages)}
        self.stop_words -= {term for term in asked if term.isdigit()}
        self._asked = asked
        self.weights = self.weigh(self.pages)

    def weigh(self, pages: Sequence[IndexedPage]) -> dict[Term, float]:
        """Give each term its inverse frequency among the windows of some pages."""
        count, holders = sum(len(page.windows) for page in pages), sum((page.holders for page in pages), Counter())
        return {
            term: math.log((count + 1) / (holders[term] + 0.5))
            * word_count([term])
            * (STOP_WORD if term in self.stop_words else 1)
            for term in self._asked
        }

    @cached_property
    def spelt_apart(self) -> set[Term]:
        """The terms that the pages have only with a sign within them, as "401(k)" for 401k."""
        others = self.weights.keys() - self.held
        return {term for term in others if re.search(f" {' ?'.join(map(re.escape, term))} ", self.folded)}

    @cached_property
    def missing(self) -> set[Term]:
        """The telling terms that no page has."""
        return self.weights.keys() - self.held - self.spelt_apart - self.stop_words

    @property
    def is_english(self) -> bool:
        """Whether the query is in English, and at least half of the pages."""
        english = sum(page.language == ENGLISH for page in self.pages)
        return self.query_language == ENGLISH and english * 2 >= len(self.pages)

    @property
    def is_across_languages(self) -> bool:
        """Whether no page is in the query's language, and they lack most of its words."""
        is_foreign = all(page.language != self.query_language for page in self.pages)
        return is_foreign and len(self.held) * 2 <= len(self.weights)

    def share(self, terms: Iterable[Term], whole: Iterable[Term]) -> float:
        """Return the share of some terms that others make up, by their weights."""
        weights = {term: self.weights.get(term, 0) for term in whole}
        return sum(weights.get(term, 0) for term in set(terms)) / (sum(weights.values()) or 1)

    def has_phrase(self, phrase: list[str]) -> bool:
        return f" {' '.join(phrase)} " in self.folded

    @cached_property
    def folded(self) -> str:
        """All words of the pages, with a space on either side of each."""
        texts = (found for page in self.pages for found in chain(page.words, page.label_words.values()))
        return f" {' | '.join(map(' '.join, texts))} "

    @cached_property
    def text(self) -> str:
        return "\n".join(chain((window.text for window in self.windows), *(page.label_words for page in self.pages)))
