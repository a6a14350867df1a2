"""python -m benchmarks.answers FOLDER [words] [meaning] [SET...]: how well the tools answer, through the server.

The replies to questions that are not set aside are saved in build/replies.jsonl, to be read.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, Result, quiz_figures, search_figures, typed_figures
from benchmarks.questions import EVERYDAY, FURTHER, HARDER, LANGUAGES, TYPED, Data, Question
from benchmarks.stage import Report, ranking_by_meaning, stand_in
from tests.harness import PROGRAM, launched

RANKERS = ("words", "meaning")
USUAL, SHORT = 4000, 1500
# What the last release scored. Its floor is that less the margin for noise: three points or three questions.
# Fits of equal cross-validated loss differ by that much.
RELEASED = json.loads(Path(__file__).with_name("released.json").read_bytes())
MARGIN = 3
GOALS = {
    "words": {"languages: whole answer": 75, "languages: false doubt": 15},
    "meaning": {
        "English: whole answer": 89,
        "English: warns when no page answers": 85,
        "English: false doubt": 8,
        "English: names the part not found": 60,
        "English: characters for one fact": 1500,
        "English: characters for an answer": 2100,
        "English: characters for no answer": 1100,
        "web_search: whole answer": 85,
        "web_search: characters for an answer": 2600,
        "languages: whole answer": 85,
        "languages: warns when no page answers": 70,
        "languages: false doubt": 15,
    },
}


class Run:
    """Asks one ranker, and reports its figures."""

    def __init__(self, data: Data, ranker: str, program: list[str], report: Report) -> None:
        self._data, self._ranker, self._program, self._report = data, ranker, program, report
        # With time to spare, no score depends on the machine's speed.
        self._settings = {"MCP_RESEARCH_PAGE_TIMEOUT": 30, "MCP_REQUEST_TIMEOUT": 300, "MCP_RERANK_TIMEOUT": 60}

    def ask(self, questions: list[Question], tool: str = "research", length: int = USUAL) -> Iterator[Result]:
        with stand_in() as web, Path("build/replies.jsonl").open("a", encoding="utf-8") as saved:
            self._data.add_pages(web, questions)
            with launched(web, program=self._program, MCP_RESEARCH_LENGTH=length, **self._settings) as server:
                for question in questions:
                    self._data.add_hits(web, question)
                    reply = server.text(tool, query=question.text)
                    web.requests.clear()
                    if tool == "research" and len(reply) > length:
                        sys.exit(f"A reply is over its budget: {question.text}")
                    result = Result(question, reply, self._data.holds(reply, question.needs))
                    if not question.is_set_aside:
                        about = {"by": self._ranker, "tool": tool, "kind": question.kind, "is_whole": result.is_whole}
                        print(json.dumps(about | {"question": question.text, "reply": reply}), file=saved)
                    yield result

    def show(self, group: str, figures: Iterator[Figure]) -> None:
        for figure in figures:
            name = f"{group}: {figure.name}"
            line, released = f"{name}: {figure}", RELEASED[self._ranker].get(name)
            if released is None:
                self._report.note(line)
            else:
                floor = figure.worsened(released, MARGIN)
                self._report.check(f"{line} (was {released}, floor {floor:.1f})", figure.reaches(floor))
            if goal := GOALS[self._ranker].get(name):
                self._report.goal(f"{name}: {goal}", figure.reaches(goal))

    def score(self, sets: list[str]) -> None:
        def among(*names: str) -> list[Question]:
            return [each for each in self._data.questions if each.set in names and each.set in sets]

        self._report.note(f"By {self._ranker}")
        if self._ranker == "meaning":
            self._settings |= ranking_by_meaning(all_languages=not set(sets) <= {EVERYDAY, HARDER, FURTHER})
        if questions := among(EVERYDAY, HARDER, FURTHER):
            results = list(self.ask(questions))
            if {EVERYDAY, HARDER} <= set(sets):
                self.show("English", typed_figures([each for each in results if each.question.set != FURTHER]))
            for name in dict.fromkeys(each.set for each in questions):
                own = [each for each in results if each.question.set == name]
                self.show(name, typed_figures(own))
                self.show(f"{name}, set aside", typed_figures([each for each in own if each.question.is_set_aside]))
        if questions := [each for each in among(HARDER) if each.needs]:
            results = list(self.ask(questions, "web_search"))
            self.show("web_search", search_figures(results))
            self.show("web_search, set aside", search_figures([each for each in results if each.question.is_set_aside]))
        if questions := among(LANGUAGES):
            results = list(self.ask(questions))
            self.show(LANGUAGES, typed_figures(results))
            for language in dict.fromkeys(each.language for each in questions):
                own = [each for each in results if each.question.language == language]
                self._report.note(f"{language}: " + "; ".join(f"{each.name} {each}" for each in typed_figures(own)))
        for name in (name for name in sets if name not in (*TYPED, FURTHER)):
            for length in (USUAL, SHORT):
                self.show(f"{name} at {length}", quiz_figures(list(self.ask(among(name), length=length))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="words, meaning, or the names of sets")
    parser.add_argument("--program", help="score another commit's program")
    options = parser.parse_args()
    data, report = Data(options.folder), Report()
    known = list(dict.fromkeys(question.set for question in data.questions))
    if unknown := set(options.names) - {*known, *RANKERS}:
        parser.error(f"There is no set named {', '.join(unknown)}.")
    Path("build").mkdir(exist_ok=True)
    Path("build/replies.jsonl").unlink(missing_ok=True)
    for ranker in [name for name in RANKERS if name in options.names] or RANKERS:
        run = Run(data, ranker, [options.program] if options.program else PROGRAM, report)
        run.score([name for name in known if name in options.names] or known)
    return report.missed


if __name__ == "__main__":
    sys.exit(main())
