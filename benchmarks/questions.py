"""The questions that `research` is scored on, and the pages for each."""

import gzip
import json
import runpy
from dataclasses import dataclass
from html import escape
from pathlib import Path

from benchmarks.stage import rows
from tests.engines import DUCKDUCKGO, Hit, duckduckgo
from tests.prose import as_html, page
from tests.web import Reply, Web

EVERYDAY, SET_ASIDE = "everyday", "set-aside"
HELD_OUT = (SET_ASIDE, "held-out")  # No weight is fitted on these, and no rule is tried on them.


@dataclass(frozen=True)
class Question:
    set: str
    kind: str
    text: str
    pages: list[str]
    needs: list[list[str]]  # A reply must hold one string of each list.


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


class Data:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._texts = {row["id"]: {"title": "", "text": row["text"]} for row in rows(folder / "docs.jsonl.gz")}
        self._hits = json.loads((folder / "everyday/hits.json").read_text(encoding="utf-8"))
        self._metrics = runpy.run_path(str(folder / "metrics.py"))
        self.questions = []
        addresses = {name: hit["url"] for name, hit in self._hits.items()}
        for number, topic in enumerate(topics(lines(folder / "everyday/questions.jsonl"))):
            name = SET_ASIDE if number and not number % 3 else EVERYDAY
            for row in topic:
                text = row["question"].format_map(addresses) if row["kind"] == "summary" else row["question"]
                self.questions.append(Question(name, row["kind"], text, row["pages"], row["parts"]))
        for name in ("held-out", "tuning"):
            for row in lines(Path(__file__).with_name(f"questions_{name.replace('-', '_')}.jsonl")):
                self.questions.append(Question(name, row["kind"], row["question"], row["pages"], row["needs"]))
        for row in rows(folder / "questions.jsonl.gz"):
            self.questions.append(Question(row["set"], "fact", row["question"], row["pages"], [row["answers"]]))
        for number, row in enumerate(rows(folder / "news.jsonl.gz")):
            articles = {f"news-{number}-{place}": article for place, article in enumerate(row["pages"])}
            self._texts |= articles
            self.questions.append(Question("news", "fact", row["question"], list(articles), [row["answers"]]))

    def hit(self, question: Question, name: str) -> Hit:
        """Outside the everyday questions, titles and snippets say nothing, so only the pages can give the answer."""
        if question.set in (EVERYDAY, SET_ASIDE):
            return Hit(self._hits[name]["title"], self._hits[name]["url"], self._hits[name]["snippet"])
        return Hit("A page", f"https://site.test/{name}", "")

    def page(self, question: Question, name: str) -> bytes:
        folder = self._folder / "everyday" if question.set in (EVERYDAY, SET_ASIDE) else self._folder
        if (path := folder / "pages" / f"{name}.html.gz").exists():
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

    def is_answered(self, question: Question, reply: str) -> bool:
        return all(any(self._metrics["contains"](reply, each) for each in need) for need in question.needs)

    def holders(self, question: Question, texts: list[str]) -> list[set[int]]:
        """For each of a question's needs, find the texts that meet it."""

        def spaced(text: str) -> str:
            return f" {' '.join(self._metrics['words'](text))} "

        found = list(map(spaced, texts)) if question.needs else []
        return [
            {n for each in map(spaced, need) for n, text in enumerate(found) if each in text} for need in question.needs
        ]
