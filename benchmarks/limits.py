"""python -m benchmarks.limits: each limit, just below and far above, on a server with capped memory and CPU time."""

import gzip
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import repeat
from subprocess import PIPE, Popen

import psutil

from benchmarks.stage import Report, peak_megabytes, staged, timed
from tests import engines
from tests.harness import PROGRAM, Client, environment, request, tool_call, wait_until
from tests.pdfs import pdf
from tests.web import Held, Reply, Web, redirect

MIB = 1024 * 1024
MOST_MEMORY, MOST_CPU_SECONDS, MOST_RESIDENT_MB = 1024 * MIB, 120, 160
PING = json.dumps(request("ping")).encode()
Case = tuple[str, Callable[[], str], str]  # What is tried, how, and what the answer must hold.


def bomb(megabytes: int, layers: int = 1, start: bytes = b"") -> Reply:
    packer = zlib.compressobj(wbits=31)
    body = b"".join(map(packer.compress, [start, *repeat(b" " * 10**6, megabytes)])) + packer.flush()
    for _ in range(layers - 1):
        body = gzip.compress(body)
    return Reply(body, headers={"Content-Encoding": ", ".join(["gzip"] * layers)})


def over_stdio(web: Web, size: int) -> str:
    with Popen([*PROGRAM, "--stdio"], stdin=PIPE, stdout=PIPE, env=environment(web)) as process:
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_DATA, (200 * MIB, 200 * MIB))
        return process.communicate(PING.ljust(size) + b"\n", timeout=30)[0].decode()


def cases(web: Web, server: Client) -> Iterator[Case]:
    def post(body: bytes) -> str:
        return server.post("/", content=body).text

    def fetch(reply: Reply, times: int = 1) -> str:
        web.add("https://site.test/large", reply)
        with ThreadPoolExecutor(times) as pool:
            urls = [f"https://site.test/large{n}" for n in range(times)]
            return min(pool.map(lambda url: server.call("fetch_page", url=url)[0], urls))

    def hold_calls(count: int) -> str:
        web.add("https://site.test/held", held := Held("<p>Here.</p>"))
        with ExitStack() as stack:
            calls = (tool_call("fetch_page", url=f"https://site.test/held{n}") for n in range(count))
            streams = [stack.enter_context(server.stream("POST", "/", json=call)) for call in calls]
            wait_until(held.asked.is_set)
            held.release.set()
            replies = b"".join(stream.read() for stream in streams)
        return f"{replies.count(b'Here.')} served, {replies.count(b'already running')} refused"

    def hold_streams(count: int) -> str:
        with ExitStack() as stack:
            codes = [stack.enter_context(server.stream("GET", "/mcp")).status_code for _ in range(count)]
        return f"{codes.count(200)} served, {codes.count(503)} refused"

    web.add(engines.DUCKDUCKGO, engines.duckduckgo())
    web.add("https://site.test/", "<p>Here.</p>")
    web.add("https://site.test/hop/", lambda request: redirect(str(int(request.target[5:]) - 1)))
    web.add("https://site.test/hop/0", "<p>Here.</p>")
    text, book = b"<p>Here. " + b"word " * 200 + b"</p>", pdf("Here.")
    padded_book = book.replace(b"xref\n0", b" " * 29_900_000 + b"xref\n0")

    yield "a body of 1 MiB", lambda: post(PING.ljust(MIB)), '"result"'
    yield "a body of 200 MiB", lambda: post(PING.ljust(200 * MIB)), "larger than 1 MiB"
    yield "JSON nested a million deep", lambda: post(b"[" * 10**6), "nested too deeply"
    yield "a stdio line of 1 MiB", lambda: over_stdio(web, MIB), '"result"'
    yield "a stdio line of 300 MiB", lambda: over_stdio(web, 300 * MIB), "larger than 1 MiB"
    yield "a batch of 32", lambda: str(post(b"[%s]" % b",".join([PING] * 32)).count('"result"')), "32"
    yield "a batch of 10,000", lambda: post(b"[%s]" % b",".join([PING] * 10_000)), "1 to 32"
    yield "a query of 500", lambda: server.call("web_search", query="q" * 500)[0], "Title 1"
    yield "a query of a million", lambda: server.call("web_search", query="q" * 10**6)[0], "at most 500"
    yield "a URL of 8,000", lambda: server.call("fetch_page", url="https://site.test/".ljust(8000, "a"))[0], "Here."
    yield "a URL of a million", lambda: server.call("fetch_page", url="a" * 10**6)[0], "at most 8000"
    yield "5 redirects", lambda: server.call("fetch_page", url="https://site.test/hop/5")[0], "Here."
    yield "a million redirects", lambda: server.call("fetch_page", url="https://site.test/hop/999999")[0], "more than 5"
    yield "64 calls in flight", lambda: hold_calls(64), "64 served, 0 refused"
    yield "300 calls in flight", lambda: hold_calls(300), "64 served, 236 refused"
    yield "256 legacy streams", lambda: hold_streams(256), "256 served, 0 refused"
    yield "800 legacy streams", lambda: hold_streams(800), "256 served, 544 refused"
    yield "an endless page", lambda: fetch(Reply(repeat(text * 100))), "over 10 MB"
    # With partial, a bomb is packed before its case is timed.
    yield "a bomb of 1 GB", partial(fetch, bomb(1000)), "over 10 MB"
    yield "a bomb of 1 GB, packed twice", partial(fetch, bomb(1000, layers=2)), "over 10 MB"
    yield "a PDF bomb of 1 GB", partial(fetch, bomb(1000, start=b"%PDF-")), "over 30 MB"
    yield "32 bombs at once", partial(fetch, bomb(100), times=32), "over 10 MB"
    yield "a page of 9.9 MB", lambda: fetch(Reply(text * (9_900_000 // len(text)))), "Here."
    yield "a PDF of 29.9 MB", lambda: fetch(Reply(padded_book, type="application/pdf")), "Here."
    yield "a page nested 100,000 deep", lambda: fetch(Reply("<p>Here.</p>" + "<div>" * 10**5)), "Here."
    yield "a page of 2 million elements", lambda: fetch(Reply("<p>a" * 2 * 10**6)), "site.test"
    yield "an ordinary page after all that", lambda: fetch(Reply("<p>Here.</p>")), "Here."


def main() -> int:
    report = Report()
    with staged(MCP_CACHE_TTL=0) as (web, server):
        process = psutil.Process(server.process.pid)
        process.rlimit(psutil.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
        process.rlimit(psutil.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
        for name, attempt, wanted in cases(web, server):
            seconds, answer = timed(attempt)
            peak = peak_megabytes(process.pid)
            ending = " ".join(answer.split())[-70:]
            report.check(f"{name:32} {seconds:5.2f} s, peak {peak:3.0f} MB  {ending}", wanted in answer)
            if "bomb" in name:
                report.check(f"the server has stayed under {MOST_RESIDENT_MB} MB", peak < MOST_RESIDENT_MB)
        report.check(f"it logged {server.log() or 'nothing'}", not server.log())
    return report.missed


if __name__ == "__main__":
    sys.exit(main())
