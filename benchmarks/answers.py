"""python -m benchmarks.answers FOLDER [words] [meaning] [SET...]: how well research answers, through the server."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import ge
from pathlib import Path
from statistics import mean

from benchmarks.questions import EVERYDAY, SET_ASIDE, Data, Question
from benchmarks.stage import Report, ranking_by_meaning, stand_in
from tests.harness import launched

LENGTHS = (4000, 1500)
# The percentage of answers at each length that commit e6ddc20 scored. A set may lose a point, or one question.
LANGUAGES = {"xquad_de": (100, 95.6), "xquad_ru": (97.8, 96.7), "xquad_zh": (97.8, 97.8), "xquad_th": (98.9, 92.2)}
RELEASED = {
    "words": LANGUAGES
    | {"held-out": (76.7, 65), "tuning": (85, 66.7), "web": (88.2, 82.4)}
    | {"news": (94.1, 84.5), "covid": (93, 86), "squad": (98, 94)},
    "meaning": LANGUAGES
    | {"held-out": (91.7, 80), "tuning": (91.7, 83.3), "web": (91.2, 82.4)}
    | {"news": (96.3, 88.9), "covid": (94.5, 91), "squad": (98, 97)},
}
# The scores that are known to be lower. They print MISSED, and fail the run only if they fall further.
KNOWN_MISSES = {
    ("words", "squad"): (96.3, 92.95),
    ("words", "news"): (93.05, 81.7),  # It scores 82.4, but its search for news races the reading of pages.
    ("words", "xquad_ru"): (96.6, 94.4),
    ("meaning", "xquad_ru"): (96.6, 94.4),
    ("meaning", "covid"): (93.45, 89.5),
}


@dataclass
class Result:
    question: Question
    replies: list[str]  # One for each length.
    is_answered: list[bool]

    @property
    def is_warned(self) -> bool:
        return "may not answer" in self.replies[0].partition("\n")[0]


def ask(data: Data, questions: list[Question], ranker: str) -> Iterator[Result]:
    settings = {"MCP_RESEARCH_PAGE_TIMEOUT": 15} | (ranking_by_meaning() if ranker == "meaning" else {})
    with stand_in() as web:
        data.add_pages(web, questions)
        with (
            launched(web, MCP_RESEARCH_LENGTH=LENGTHS[0], **settings) as long,
            launched(web, MCP_RESEARCH_LENGTH=LENGTHS[1], **settings) as short,
            ThreadPoolExecutor(1 if ranker == "meaning" else 2) as pool,  # The model's time box needs both cores.
        ):
            for question in questions:
                data.add_hits(web, question)
                replies = list(
                    pool.map(lambda server, text=question.text: server.text("research", query=text), (long, short))
                )
                if any(len(reply) > length for reply, length in zip(replies, LENGTHS, strict=True)):
                    sys.exit(f"A reply is over its budget: {question.text}")
                yield Result(question, replies, [data.is_answered(question, reply) for reply in replies])
                web.requests.clear()


def percent(flags: list[bool]) -> float:
    return 100 * mean(flags)


def report_everyday(report: Report, name: str, results: list[Result], has_targets: bool) -> None:
    summaries = [each for each in results if each.question.kind == "summary"]
    absent = [each for each in results if each.question.kind == "absent"]
    answerable = [each for each in results if each not in (*summaries, *absent)]
    facts = [each for each in answerable if each.question.kind == "fact"]
    figures = [  # With the least, or the negated most, that it should be.
        (f"% of {len(answerable)} hold the whole answer", percent([each.is_answered[0] for each in answerable]), 85),
        (f"% of {len(absent)} with no answer say so", percent([each.is_warned for each in absent]), 65),
        ("% of those with one say so too", percent([each.is_warned for each in answerable]), -10),
        (f"% of {len(summaries)} summaries are whole", percent([each.is_answered[0] for each in summaries]), 83),
        (" characters, without the summaries", mean(len(each.replies[0]) for each in answerable + absent), -3000),
        (f" characters for {len(facts)} single facts", mean(len(each.replies[0]) for each in facts), -2300),
    ]
    for label, value, target in figures:
        line = f"{name}: {value:.1f}{label}"
        if has_targets:
            holds = value >= target if target > 0 else value <= -target
            report.check(f"{line} (at {'least' if target > 0 else 'most'} {abs(target)})", holds)
        else:
            report.note(line)
    kinds = sorted({each.question.kind for each in answerable})
    shares = (percent([each.is_answered[0] for each in answerable if each.question.kind == kind]) for kind in kinds)
    report.note(f"{name}: " + ", ".join(f"{kind} {share:.0f}%" for kind, share in zip(kinds, shares, strict=True)))


def report_set(report: Report, name: str, results: list[Result], ranker: str) -> None:
    scores = [percent([each.is_answered[at] for each in results]) for at in range(len(LENGTHS))]
    released, allowed = RELEASED[ranker][name], max(1, 100 / len(results)) + 0.05  # The figures are rounded.
    floors = [score - allowed for score in released]
    known = KNOWN_MISSES.get((ranker, name), floors)
    line = ", ".join(
        f"{score:.1f}% at {length} (was {was})" for score, length, was in zip(scores, LENGTHS, released, strict=True)
    )
    line += f", {percent([each.is_warned for each in results]):.0f}% warned"
    line += f", {mean(len(each.replies[0]) for each in results):.0f} characters"
    holds, is_known = (all(map(ge, scores, least)) for least in (floors, known))
    report.check(f"{name} ({len(results)}): {line}", holds, is_known)


def main(folder: Path, options: list[str]) -> int:
    data, report = Data(folder), Report()
    names = set(options) - RELEASED.keys() or {question.set for question in data.questions}
    if unknown := names - {question.set for question in data.questions}:
        sys.exit(f"There is no set named {', '.join(unknown)}.")
    for ranker in [name for name in RELEASED if name in options] or RELEASED:
        report.note(f"by {ranker}")
        sets = defaultdict(list)
        for result in ask(data, [question for question in data.questions if question.set in names], ranker):
            sets[result.question.set].append(result)
        for name, results in sets.items():
            if name in RELEASED[ranker]:
                report_set(report, name, results, ranker)
            else:
                report_everyday(report, name, results, has_targets=False)
        if {EVERYDAY, SET_ASIDE} <= names:
            report_everyday(report, "both", sets[EVERYDAY] + sets[SET_ASIDE], has_targets=ranker == "meaning")
    return report.missed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
