"""The questions that `research` is scored on, and the pages for each."""

import gzip
import json
import runpy
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from benchmarks.stage import rows
from tests.engines import DUCKDUCKGO, Hit, duckduckgo
from tests.prose import as_html, page
from tests.web import Reply, Web

# Questions as people type them, each set in a folder with its own pages and hits.
EVERYDAY, HARDER, LANGUAGES = TYPED = "everyday", "harder", "languages"
FURTHER = "further"  # Our own questions of the same kinds, on the English topics that are not set aside.


@dataclass(frozen=True, eq=False)
class Question:
    set: str
    kind: str
    text: str
    pages: list[str]
    needs: list[list[str]]  # A reply must hold one string of each list.
    topic: str  # Questions on one topic share pages, so they are fitted on or left out together.
    id: str = ""
    is_set_aside: bool = False  # It is only scored: no weight is fitted on it, and its replies are not read.
    short: list[list[str]] = field(default_factory=list)  # What a chat model's own answer must hold.
    language: str = "en"  # Of its pages.
    wrong: list[str] = field(default_factory=list)  # Names of things that break its bound.
    unanswered: str = ""  # The part that no page answers.
    folder: str = ""  # That of its pages and hits, if it is a typed question.


def lines(path: Path) -> list[dict]:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def topics(questions: list[dict]) -> list[list[dict]]:
    """Group the questions that share pages."""
    found: list[list[dict]] = []
    for row in sorted(questions, key=lambda row: row["id"]):
        shared = [topic for topic in found if any(set(row["pages"]) & set(other["pages"]) for other in topic)]
        found = [topic for topic in found if topic not in shared]
        found.append([*(other for topic in shared for other in topic), row])
    return sorted(found, key=lambda topic: min(row["id"] for row in topic))


def is_set_aside(name: str, topic: int) -> bool:
    """Set every third English topic aside. Another language has only two, so those are cross-validated."""
    return (name == EVERYDAY and topic > 0 and topic % 3 == 0) or (name == HARDER and topic % 3 == 1)


class Data:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._texts = {row["id"]: {"title": "", "text": row["text"]} for row in rows(folder / "docs.jsonl.gz")}
        self._hits = {name: json.loads((folder / name / "hits.json").read_bytes()) for name in TYPED}
        self._metrics = runpy.run_path(str(folder / "metrics.py"))
        self.questions = [question for name in TYPED for question in self._typed(name)]
        self.questions += list(self._further())
        for name in ("held-out", "tuning"):
            for row in lines(Path(__file__).with_name(f"questions_{name.replace('-', '_')}.jsonl")):
                fields = row["kind"], row["question"], row["pages"], row["needs"], row["pages"][0]
                self.questions.append(Question(name, *fields, is_set_aside=name == "held-out"))
        for row in rows(folder / "questions.jsonl.gz"):
            fields = "fact", row["question"], row["pages"], [row["answers"]], row["gold"]
            language = row["set"].partition("xquad_")[2] or "en"
            self.questions.append(Question(row["set"], *fields, language=language))
        for number, row in enumerate(rows(folder / "news.jsonl.gz")):
            articles = {f"news-{number}-{place}": article for place, article in enumerate(row["pages"])}
            self._texts |= articles
            fields = "fact", row["question"], list(articles), [row["answers"]], f"news-{number}"
            self.questions.append(Question("news", *fields))

    def _typed(self, name: str) -> Iterator[Question]:
        addresses = {page: hit["url"] for page, hit in self._hits[name].items()}
        for number, topic in enumerate(topics(lines(self._folder / name / "questions.jsonl"))):
            for row in topic:
                text = row["question"].format_map(addresses) if row["kind"] == "summary" else row["question"]
                labels = {key: row[key] for key in ("id", "short", "language", "wrong", "unanswered") if row.get(key)}
                fields = row["kind"], text, row["pages"], row["parts"], f"{name}-{number}"
                yield Question(name, *fields, is_set_aside=is_set_aside(name, number), folder=name, **labels)

    def _further(self) -> Iterator[Question]:
        """Yield our own questions, each over the hits of its topic. Every fourth topic is set aside."""
        found = lines(Path(__file__).with_name("questions_further.jsonl"))
        set_aside = list(dict.fromkeys(row["topic"] for row in found))[3::4]
        for row in found:
            like = next(each for each in self.questions if each.topic == row["topic"] and each.kind != "summary")
            fields = row["kind"], row["question"], like.pages, row["needs"], like.topic
            labels = {"is_set_aside": like.topic in set_aside, "unanswered": row.get("unanswered", "")}
            yield Question(FURTHER, *fields, folder=like.folder, **labels)

    def hit(self, question: Question, name: str) -> Hit:
        """Outside the typed questions, titles and snippets say nothing, so only the pages can give the answer."""
        if question.folder:
            hit = self._hits[question.folder][name]
            return Hit(hit["title"], hit["url"], hit["snippet"])
        return Hit("A page", f"https://site.test/{name}", "")

    def page(self, question: Question, name: str) -> bytes:
        if (path := self._folder / question.folder / "pages" / f"{name}.html.gz").exists():
            return gzip.decompress(path.read_bytes())
        text = self._texts[name]
        return page(as_html(map(escape, text["text"].splitlines())), title=escape(text["title"])).encode()

    def add_pages(self, web: Web, questions: list[Question]) -> None:
        web.add("https://api.stackexchange.com/", Reply(status=503))  # So that the saved page is read.
        for question in questions:
            for name in question.pages:
                web.add(self.hit(question, name).url, lambda _, at=(question, name): Reply(self.page(*at)))

    def add_hits(self, web: Web, question: Question) -> None:
        web.add(DUCKDUCKGO, duckduckgo([self.hit(question, name) for name in question.pages]))

    def holds(self, text: str, needs: list[list[str]]) -> bool:
        return all(any(self._metrics["contains"](text, each) for each in need) for need in needs)

    def holders(self, question: Question, texts: list[str]) -> list[set[int]]:
        """For each of a question's needs, find the texts that meet it."""

        def spaced(text: str) -> str:
            return f" {' '.join(self._metrics['words'](text))} "

        found = list(map(spaced, texts)) if question.needs else []
        return [
            {n for each in map(spaced, need) for n, text in enumerate(found) if each in text} for need in question.needs
        ]
