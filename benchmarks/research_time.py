"""python -m benchmarks.research_time FOLDER PROGRAM: time research on five real pages, beside another commit's program.

It also times our calls in other languages. The workers and the models are warm, and nothing is cached.
"""

import sys
from pathlib import Path
from statistics import mean, median

from benchmarks.questions import EVERYDAY, LANGUAGES, Data
from benchmarks.stage import Report, ranking_by_meaning, stand_in, timed
from tests.harness import Client, launched
from tests.web import Web

GOAL, OTHER_LANGUAGES_GOAL = 0.6, 1.5
WARM_UP = 3


def time_calls(data: Data, web: Web, name: str, servers: list[Client]) -> list[list[float]]:
    """Return each server's seconds for each question of a set. They take turns at being asked first."""
    questions = [
        each for each in data.questions if each.set == name and not each.is_set_aside and each.kind != "summary"
    ]
    times: list[list[float]] = [[] for _ in servers]
    for number, question in enumerate([*questions[:WARM_UP], *questions]):
        data.add_hits(web, question)
        for server, own in list(zip(servers, times, strict=True))[:: 1 if number % 2 else -1]:
            own.append(timed(server.text, "research", query=question.text)[0])
    return [own[WARM_UP:] for own in times]


def main(folder: Path, program: str) -> int:
    data, report = Data(folder), Report()
    settings = {"MCP_CACHE_TTL": 0, "MCP_RESEARCH_PAGE_TIMEOUT": 15} | ranking_by_meaning(all_languages=True)
    with stand_in() as web:
        data.add_pages(web, [each for each in data.questions if each.set in (EVERYDAY, LANGUAGES)])
        with launched(web, **settings) as ours, launched(web, program=[program], **settings) as theirs:
            english = time_calls(data, web, EVERYDAY, [ours, theirs])
            [others] = time_calls(data, web, LANGUAGES, [ours])
    for average in (median, mean):
        now, then = map(average, english)
        report.check(f"research, {average.__name__}: {now:.2f} s against {then:.2f} s (at most the same)", now <= then)
        report.goal(f"{now / then:.2f} of that time, at most {GOAL}", now <= then * GOAL)
        ratio = average(others) / now
        text = f"other languages take {ratio:.2f} times as long, at most {OTHER_LANGUAGES_GOAL}"
        report.goal(text, ratio <= OTHER_LANGUAGES_GOAL)
    return report.missed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
