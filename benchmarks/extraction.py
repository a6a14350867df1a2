"""python -m benchmarks.extraction FOLDER: how much of each page's main content a whole fetch_page reply holds."""

import gzip
import runpy
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from benchmarks.stage import Report, rows, staged, timed
from tests.web import Reply


def main(folder: Path) -> int:
    overlap = runpy.run_path(str(folder / "metrics.py"))["overlap"]
    report, by_type, recalls, times = Report(), defaultdict(list), [], []
    with staged(MCP_MAX_CONTENT_LENGTH=10**8, MCP_CACHE_TTL=0) as (web, server):
        server.text("fetch_page", url=web.add("https://site.test/warm", "<p>Warm.</p>"))
        for truth in rows(folder / "truth.jsonl.gz"):
            page = gzip.decompress((folder / "pages" / f"{truth['id']}.html.gz").read_bytes())
            seconds, (text, failed) = timed(
                server.call, "fetch_page", url=web.add(f"https://site.test/{truth['id']}", Reply(page))
            )
            _, recall, f1 = overlap("" if failed else text, truth["text"])
            by_type[truth["type"]].append(f1)
            recalls.append(recall)
            times.append(seconds)
    f1, lost = mean(score for scores in by_type.values() for score in scores), mean(each < 0.5 for each in recalls)
    report.check(f"mean F1 {f1:.3f} over {len(recalls)} pages (at least 0.83)", f1 >= 0.83)
    report.check(f"{lost:.1%} of pages lose half their content (at most 5%)", lost <= 0.05)
    report.note(", ".join(f"{kind} {mean(scores):.2f}" for kind, scores in sorted(by_type.items())))
    # Not a check, because this also runs on shared machines.
    report.note(f"median call {median(times) * 1000:.0f} ms (target 60), slowest {max(times) * 1000:.0f} ms")
    return report.missed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
