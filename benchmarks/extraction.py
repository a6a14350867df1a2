"""python -m benchmarks.extraction FOLDER [PROGRAM]: how much of each page's main content a fetch_page reply holds.

With the program of another commit, it also times the two side by side.
"""

import gzip
import runpy
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from benchmarks.stage import Report, rows, staged, timed
from tests.harness import launched
from tests.web import Reply

SETTINGS = {"MCP_MAX_CONTENT_LENGTH": 10**8, "MCP_CACHE_TTL": 0}
TARGETS = {"all": 0.85, "product": 0.68, "forum": 0.82}
SET_ASIDE = 6  # Every sixth page, by id, is not looked at when the rules are changed.


def main(folder: Path, others: list[str]) -> int:
    overlap = runpy.run_path(str(folder / "metrics.py"))["overlap"]
    report, scores, recalls, times = Report(), defaultdict(list), [], []
    with staged(**SETTINGS) as (web, server), ExitStack() as stack:
        servers = [server, *(stack.enter_context(launched(web, program=[path], **SETTINGS)) for path in others)]
        for each in servers:
            each.text("fetch_page", url=web.add("https://site.test/warm", "<p>Warm.</p>"))
        for number, truth in enumerate(sorted(rows(folder / "truth.jsonl.gz"), key=lambda row: row["id"])):
            page = gzip.decompress((folder / "pages" / f"{truth['id']}.html.gz").read_bytes())
            url = web.add(f"https://site.test/{truth['id']}", Reply(page))
            order = -1 if number % 2 else 1  # They take turns at going first.
            calls = [timed(each.call, "fetch_page", url=url) for each in servers[::order]][::order]
            text, failed = calls[0][1]
            _, recall, f1 = overlap("" if failed else text, truth["text"])
            for group in ("all", truth["type"], "tuned on" if number % SET_ASIDE else "set aside"):
                scores[group].append(f1)
            recalls.append(recall)
            times.append([seconds * 1000 for seconds, _ in calls])
    for group, least in TARGETS.items():
        f1 = mean(scores[group])
        report.check(f"{group}: mean F1 {f1:.3f} over {len(scores[group])} pages (at least {least})", f1 >= least)
    lost = mean(recall < 0.5 for recall in recalls)
    report.check(f"{lost:.1%} of pages lose half their content (at most 2%)", lost <= 0.02)
    report.note(", ".join(f"{group} {mean(f1s):.3f}" for group, f1s in sorted(scores.items())))
    ours, *theirs = map(median, zip(*times, strict=True))
    report.note(f"median call {ours:.0f} ms, slowest {max(times)[0]:.0f} ms")
    for other in theirs:
        report.check(f"a page takes {ours / other:.2f} of the other commit's {other:.0f} ms (at most 1)", ours <= other)
    return report.missed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
