"""python -m benchmarks.answers FOLDER: how often a research reply holds the answer, beside two baselines."""

import gzip
import runpy
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from html import escape
from pathlib import Path
from statistics import mean

from benchmarks.stage import Report, rows, staged
from tests import engines
from tests.harness import launched
from tests.prose import as_html
from tests.web import Reply

# The least share of answers in a reply of 4,000 characters, and in one of 2,000.
TARGETS = {
    "web": (80, 59),
    "covid": (89, 83),
    "squad": (96, 91),
    "xquad_de": (96, 90),
    "xquad_ru": (96, 94),
    "xquad_zh": (96, 96),
    "xquad_th": (96, 94),
}
TOP, STRETCH, STEP = 800, 650, 100


def best_stretch(text: str, question: str, words: Callable[[str], frozenset[str]]) -> str:
    stretches = (text[start : start + STRETCH] for start in range(0, len(text) or 1, STEP))
    return max(stretches, key=lambda stretch: len(words(question) & words(stretch)))


def main(folder: Path) -> int:
    metrics = runpy.run_path(str(folder / "metrics.py"))
    words = cache(lambda text: frozenset(metrics["words"](text)))
    texts = {row["id"]: row["text"] for row in rows(folder / "docs.jsonl.gz")}

    def page(name: str) -> Reply:
        if (path := folder / "pages" / f"{name}.html.gz").exists():
            return Reply(gzip.decompress(path.read_bytes()))
        return Reply(as_html(map(escape, texts[name].splitlines())))

    found: dict[str, list[list[bool]]] = defaultdict(list)
    with (
        staged() as (web, usual),
        launched(web, MCP_RESEARCH_LENGTH=2000) as short,
        launched(web, MCP_MAX_CONTENT_LENGTH=10**8) as whole,
    ):
        web.add("https://site.test/", lambda request: page(request.target[1:]))
        content = cache(lambda url: whole.data("fetch_page", url=url)["content"])
        for row in rows(folder / "questions.jsonl.gz"):
            # Titles and snippets say nothing, so that only the pages can give the answer.
            urls, question = [f"https://site.test/{name}" for name in row["pages"]], row["question"]
            web.add(engines.DUCKDUCKGO, engines.duckduckgo([engines.Hit("A page", url, "") for url in urls]))
            replies = [server.text("research", query=question, depth=5) for server in (usual, short)]
            if len(replies[0]) > 4000 or len(replies[1]) > 2000:
                sys.exit(f"A reply is over its budget: {question}")
            replies.append("\n".join(content(url)[:TOP] for url in urls))
            replies.append("\n".join(best_stretch(content(url), question, words) for url in urls))
            hits = [any(metrics["contains"](reply, answer) for answer in row["answers"]) for reply in replies]
            found[row["set"]].append(hits)

    report = Report()
    report.note(f"{'set':9} {'questions':>9} {'at 4,000':>13} {'at 2,000':>13} {'tops':>6} {'stretches':>9}")
    for name, (least, least_short) in TARGETS.items():
        full, half, tops, stretches = (100 * mean(column) for column in zip(*found[name], strict=True))
        scores = f"{full:8.1f} ({least}) {half:8.1f} ({least_short}) {tops:6.1f} {stretches:9.1f}"
        report.check(f"{name:9} {len(found[name]):9} {scores}", full >= least and half >= least_short)
    return report.missed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
