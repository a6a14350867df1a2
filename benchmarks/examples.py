"""Turns labelled questions into what the ranker's weights are fitted on. The server is not involved."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from benchmarks.questions import FURTHER, TYPED, Data, Question
from websearch_mcp.document.page import Page
from websearch_mcp.passages.answer import build_index, rank_by_words
from websearch_mcp.passages.index import Document, Index
from websearch_mcp.passages.question import parse
from websearch_mcp.passages.ranking import Ranking
from websearch_mcp.passages.rerank.encoder import CrossEncoder
from websearch_mcp.passages.rerank.source import find_source
from websearch_mcp.passages.terms import words
from websearch_mcp.passages.weights import Weights
from websearch_mcp.readers import Download, ReadError, read

REMOVED = "removed"  # The kind of a question that is asked again without the pages that answer it.
NO_WEIGHTS = Weights({}, {}, {}, {}, {})
SOURCE_LINE = 45  # What a source's line takes besides its title and its address.


class CachedModel:
    """A ranking model whose logits are kept in build/, so that only the first run takes long."""

    def __init__(self, name: str) -> None:
        Path("build").mkdir(exist_ok=True)
        folder = find_source(name).prepared
        self._model = CrossEncoder(folder)
        self.is_multilingual, self.rarity = self._model.is_multilingual, self._model.rarity
        self._kept = sqlite3.connect(f"build/{folder.name}.sqlite")
        self._kept.execute("create table if not exists logits (pair primary key, logit)")

    def logits(self, pairs: Iterable[tuple[str, str]]) -> Iterator[float]:
        keys = [(hashlib.sha1(repr(pair).encode()).digest(), pair) for pair in pairs]
        select = "select logit from logits where pair = ?"
        new = {key: pair for key, pair in keys if not self._kept.execute(select, [key]).fetchone()}
        found = list(zip(new, self._model.logits(new.values()), strict=True))
        with self._kept:
            self._kept.executemany("insert into logits values (?, ?)", found)
        return (self._kept.execute(select, [key]).fetchone()[0] for key, _ in keys)


@dataclass(eq=False)
class Example:
    question: Question
    index: Index
    rankings: list[Ranking]
    holders: list[set[int]] = field(default_factory=list)  # For each need, the windows that meet it.

    @property
    def group(self) -> str:
        return self.question.set if self.question.needs else self.question.kind

    def is_unanswered(self, ranking: Ranking) -> bool:
        own, lacking = set(words(ranking.part.text)), set(words(self.question.unanswered))
        return not self.question.needs or len(own & lacking) > len(own) * 0.7


class Examples:
    def __init__(self, data: Data) -> None:
        self._data = data
        self._read = cache(self._read_page)

    @staticmethod
    def _read_page(url: str, body: bytes) -> Page | None:
        with suppress(ReadError):
            page = read(Download(url, "text/html; charset=utf-8", body))
            return page if isinstance(page, Page) else None
        return None

    def _example(self, question: Question) -> Example:
        documents = {}
        for name in question.pages:
            hit = self._data.hit(question, name)
            if page := self._read(hit.url, self._data.page(question, name)):
                overhead = len(hit.title[:80]) + len(hit.url) + SOURCE_LINE
                documents[name] = Document(page.sections, overhead, title=page.title, date=page.date)
        parsed = [parse(question.text)]
        index = build_index(parsed, list(documents.values()))
        rankings = rank_by_words(index, parsed, NO_WEIGHTS)
        texts = [" ".join([*window.labels[-1:], window.text]) for window in index.windows]
        return Example(replace(question, pages=list(documents)), index, rankings, self._data.holders(question, texts))

    def collect(self, questions: Iterable[Question]) -> Iterator[Example]:
        """Few questions have no answer, so some are asked again without the pages that answer them."""
        for number, question in enumerate(questions):
            example = self._example(question)
            yield example
            answering = {example.index.places[window][0] for windows in example.holders for window in windows}
            pages = zip(example.question.pages, example.index.pages, strict=True)
            others = [name for name, page in pages if page not in answering]
            is_sampled = question.set in TYPED or (question.set != FURTHER and not number % 5)
            if answering and len(others) > 1 and is_sampled:
                yield self._example(replace(question, kind=REMOVED, pages=others, needs=[], unanswered=""))
