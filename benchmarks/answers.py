"""python -m benchmarks.answers FOLDER [words] [meaning] [held-out] [SET...]: how often research gives the answer."""

import gzip
import json
import runpy
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path
from statistics import mean

from benchmarks.stage import Report, ranking_by_meaning, rows, staged
from tests import engines
from tests.harness import launched
from tests.prose import as_html, page
from tests.web import Reply

LENGTHS = (4000, 1500)
# The least percentage of answers at each length. Most are a point below what the first release scored.
LANGUAGES = {"xquad_de": (99, 95.6), "xquad_ru": (96.7, 95.6), "xquad_zh": (96.7, 95.6), "xquad_th": (96.7, 91.2)}
TARGETS = {
    "words": {"news": (94, 83), "covid": (89.5, 84), "squad": (96.3, 91.3), "web": (84.3, 81.4), **LANGUAGES},
    "meaning": {"news": (96, 88), "covid": (93, 85), "squad": (96.3, 91.3), **LANGUAGES},
}
# The scores that are known to be below their targets. They print MISSED, and fail the run only if they fall further.
KNOWN_MISSES = {"xquad_de": (99, 95.5)}


class Data:
    """The questions, each with its `set`, its `pages`, and its `needs`: lists, of each of which a reply holds one."""

    def __init__(self, folder: Path, held_out: bool) -> None:
        self._folder = folder
        self._texts = {row["id"]: {"title": "", "text": row["text"]} for row in rows(folder / "docs.jsonl.gz")}
        self.questions = self._own("held_out" if held_out else "tuning")
        if held_out:
            return
        self.questions += [row | {"needs": [row["answers"]]} for row in rows(folder / "questions.jsonl.gz")]
        for number, row in enumerate(rows(folder / "news.jsonl.gz")):
            articles = {f"news-{number}-{place}": article for place, article in enumerate(row["pages"])}
            self._texts |= articles
            self.questions.append(row | {"set": "news", "needs": [row["answers"]], "pages": list(articles)})

    def _own(self, name: str) -> list[dict]:
        lines = Path(__file__).with_name(f"questions_{name}.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) | {"set": name} for line in lines]

    def page(self, name: str) -> Reply:
        path = self._folder / "pages" / f"{name}.html.gz"
        if path.exists():
            return Reply(gzip.decompress(path.read_bytes()))
        text = self._texts[name]
        return Reply(page(as_html(map(escape, text["text"].splitlines())), title=escape(text["title"])))


def score(data: Data, contains, ranker: str) -> dict[str, list[list[bool]]]:
    """For each set and question: whether the replies of each length, and the top of the first page, hold the answer."""
    settings = {"MCP_RESEARCH_PAGE_TIMEOUT": 15} | (ranking_by_meaning() if ranker == "meaning" else {})
    found = defaultdict(list)
    with (
        staged(MCP_RESEARCH_LENGTH=LENGTHS[0], **settings) as (web, long),
        launched(web, MCP_RESEARCH_LENGTH=LENGTHS[1], **settings) as short,
        ThreadPoolExecutor(1 if ranker == "meaning" else 2) as pool,  # The model's time box needs the cores to itself.
    ):
        web.add("https://site.test/", lambda request: data.page(request.target[1:]))
        for row in data.questions:
            # Titles and snippets say nothing, so that only the pages can give the answer.
            urls = [f"https://site.test/{name}" for name in row["pages"]]
            web.add(engines.DUCKDUCKGO, engines.duckduckgo([engines.Hit("A page", url, "") for url in urls]))
            calls = [pool.submit(server.text, "research", query=row["question"]) for server in (long, short)]
            replies = [call.result() for call in calls]
            if any(len(reply) > length for reply, length in zip(replies, LENGTHS, strict=True)):
                sys.exit(f"A reply is over its budget: {row['question']}")
            replies.append(long.call("fetch_page", url=urls[0])[0].split("\n\n", 2)[-1][: LENGTHS[0]])
            hits = [all(any(contains(reply, each) for each in need) for need in row["needs"]) for reply in replies]
            found[row["set"]].append(hits)
            if row.get("kind"):
                found[f"  {'facts' if row['kind'] == 'fact' else 'the rest'}"].append(hits)
            web.requests.clear()
    return found


def main(folder: Path, options: list[str]) -> int:
    contains = runpy.run_path(str(folder / "metrics.py"))["contains"]
    data, report = Data(folder, held_out="held-out" in options), Report()
    if sets := set(options) - {*TARGETS, "held-out"}:
        data.questions = [row for row in data.questions if row["set"] in sets]
        if unknown := sets - {row["set"] for row in data.questions}:
            sys.exit(f"There is no set named {', '.join(unknown)}.")
    for ranker in [name for name in TARGETS if name in options] or TARGETS:
        report.note(f"by {ranker:7} {'questions':>9} {'at 4,000':>15} {'at 1,500':>15} {'top of the first':>17}")
        for name, hits in score(data, contains, ranker).items():
            full, short, top = (100 * mean(column) for column in zip(*hits, strict=True))
            least, least_short = TARGETS[ranker].get(name, (0, 0))
            line = f"{name:10} {len(hits):9} {full:8.1f} ({least:4}) {short:8.1f} ({least_short:4}) {top:17.1f}"
            if not least:
                report.note(line)
                continue
            floor, floor_short = KNOWN_MISSES.get(name, (least, least_short))
            report.check(line, full >= least and short >= least_short, is_known=full >= floor and short >= floor_short)
    return report.missed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
