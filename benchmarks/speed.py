"""python -m benchmarks.speed PEER: our start, memory and throughput beside the peer's program."""

import compileall
import http.client
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.stage import (
    HELLO,
    Report,
    heavy_page,
    megabytes,
    peak_megabytes,
    ranking_by_meaning,
    staged,
    stand_in,
    timed,
)
from tests import engines
from tests.harness import PROGRAM, ROOT, environment, free_port, launched, request, wait_until
from tests.prose import as_html, page, paragraphs
from tests.web import Reply, Web

STARTS, ROUNDS, SECONDS = 9, 5, 3
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
LIST = request("tools/list", id="ID")
PING_GOAL_MS = 25
PING_FLOOR_MS = 40  # The last release's 30, and a third for noise.
SENTENCE = "This is what the river does to the stone."
UNREAD = "snippet only"


@dataclass
class Running:
    port: int
    headers: dict[str, str]
    start: float = 0
    memory: float = 0

    def post(self, message: object) -> bytes:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, 30)) as connection:
            connection.request("POST", "/mcp", json.dumps(message), self.headers)
            response = connection.getresponse()
            if session := response.getheader("Mcp-Session-Id"):
                self.headers["Mcp-Session-Id"] = session
            return response.read()

    def initialize(self) -> bytes | None:
        with suppress(ConnectionError):
            return self.post(request("initialize", HELLO))
        return None

    def rate(self, message: object, wanted: str) -> float:
        """Right replies a second."""
        headers = [word for pair in self.headers.items() for word in ("-H", ": ".join(pair))]
        script, url = Path(__file__).with_name("load.lua"), f"http://127.0.0.1:{self.port}/mcp"
        command = ["wrk", "-t1", "-c16", f"-d{SECONDS}", "-s", script, *headers, url, "--", json.dumps(message), wanted]
        good, replies, microseconds = map(int, subprocess.check_output(command, text=True).split("RESULT")[1].split())
        if good != replies:
            sys.exit(f"Only {good} of {replies} replies held {wanted}.")
        return good / microseconds * 1e6


@contextmanager
def running(web: Web, *command: str) -> Iterator[Running]:
    """The command, with a free port in place of the word PORT."""
    server, quiet = Running(free_port(), dict(HEADERS)), subprocess.DEVNULL
    words = [str(server.port) if word == "PORT" else word for word in command]
    started = time.perf_counter()
    with subprocess.Popen(words, env=environment(web), stdout=quiet, stderr=quiet) as process:
        try:
            wait_until(server.initialize)
            server.start = time.perf_counter() - started
            server.headers["MCP-Protocol-Version"] = "2025-06-18"
            server.post({"jsonrpc": "2.0", "method": "notifications/initialized"})
            server.post(LIST)
            server.memory = megabytes(process.pid)
            yield server
        finally:
            process.kill()


def compare(report: Report, peer_program: str) -> None:
    # pip has compiled the peer. Where Python may write no bytecode, each of our starts would compile the source.
    compileall.compile_dir(ROOT / "websearch_mcp", quiet=1)
    ours = (*PROGRAM, "--port", "PORT")
    peer = (peer_program, "--transport", "streamable-http", "--host", "127.0.0.1", "--port", "PORT")

    def check(what: str, pairs: list[tuple[float, float]], target: float, at_most: bool = False) -> None:
        mine, theirs = map(median, zip(*pairs, strict=True))
        holds = mine / theirs <= target if at_most else mine / theirs >= target
        report.check(f"{what}: {mine:.0f} against {theirs:.0f}, ratio {mine / theirs:.2f} (target {target})", holds)

    with stand_in() as web:

        def launch(command: tuple[str, ...]) -> Running:
            with running(web, *command) as server:
                return server

        starts = [(launch(ours), launch(peer)) for _ in range(STARTS)]
        check("ms to the first reply", [(a.start * 1000, b.start * 1000) for a, b in starts], 0.5, at_most=True)
        check("MB before the first call", [(a.memory, b.memory) for a, b in starts], 0.65, at_most=True)

        with running(web, *ours) as us, running(web, *peer) as them:
            rates = [(us.rate(LIST, "inputSchema"), them.rate(LIST, "inputSchema")) for _ in range(ROUNDS)]
        check("tools/list a second", rates, 7)


def ping(port: int, seconds: float) -> list[float]:
    """Runs in a process of its own, so that the stand-in web's threads do not delay it."""
    server, end, times = Running(port, HEADERS), time.monotonic() + seconds, []
    while time.monotonic() < end:
        taken, reply = timed(server.post, request("ping"))
        assert b'"result"' in reply, reply
        times.append(taken * 1000)
        time.sleep(0.005)
    return times


def ping_under_load(report: Report) -> None:
    with (
        staged(MCP_CACHE_TTL=0, MCP_RESEARCH_PAGE_TIMEOUT=20) as (web, server),
        ProcessPoolExecutor(1, get_context("spawn")) as aside,
        ThreadPoolExecutor(8) as callers,
    ):
        numbers = count(step=10)
        web.add(engines.DUCKDUCKGO, lambda request: engines.duckduckgo(engines.hits(5, next(numbers))))
        web.add("https://site.test/", Reply(body := heavy_page(500).encode()))
        pings = aside.submit(ping, server.base_url.port, 20)

        def keep_asking(caller: int) -> list[str]:
            replies = []
            while not pings.done():
                replies.append(server.text("research", query=f"river stone {caller}"))
            return replies

        replies = [reply for some in callers.map(keep_asking, range(8)) for reply in some]
    p99, unread = quantiles(pings.result(), n=100)[98], sum(reply.count(UNREAD) for reply in replies)
    text = f"ping at the 99th percentile: {p99:.1f} ms over {len(pings.result())} pings (at most {PING_FLOOR_MS})"
    report.check(text, p99 <= PING_FLOOR_MS)
    report.goal(f"that ping under {PING_GOAL_MS} ms", p99 < PING_GOAL_MS)
    text = f"during {len(replies)} research calls, 8 at a time, on pages of {len(body) // 1000} kB; {unread} unread"
    report.check(text, len(replies) >= 8 and not unread)


def add_long_english_pages(web: Web) -> None:
    """Serve five hits in which more passages match than the model is given."""
    numbers = count(step=10)

    def english(request: object) -> str:
        return page(as_html(f"{text} {SENTENCE}" for text in paragraphs(60, next(numbers))))

    web.add(engines.DUCKDUCKGO, lambda request: engines.duckduckgo(engines.hits(5, next(numbers))))
    web.add("https://site.test/", english)


def quotes_a_page(reply: str) -> bool:
    """Whether a source's text has the query's word, which only the pages do. Any of their sentences may be chosen."""
    return "stone" in reply.partition("## 1.")[2] and UNREAD not in reply


def cost_of_ranking(report: Report) -> None:
    with staged() as (web, by_words), launched(web, **ranking_by_meaning()) as by_meaning:
        add_long_english_pages(web)
        servers = (by_words, by_meaning)
        calls = [[timed(each.text, "research", query=f"river stone {n}") for each in servers] for n in range(21)]
        added = [meaning - words for (words, _), (meaning, _) in calls[1:]]
        ranker = by_meaning.get("/health").json()["ranker"]
        children = psutil.Process(by_meaning.process.pid).children()
        [model] = [child for child in children if any("onnxruntime" in each.path for each in child.memory_maps())]
        peak = peak_megabytes(model.pid)
        for number in range(3):
            by_meaning.text("research", query=f"was macht der river mit dem stone {number}")
        others = by_meaning.get("/health").json()["ranker"]["other_languages"]
        peak_with_both = peak_megabytes(model.pid)
    report.check(
        f"the model adds {median(added):.2f} s to a call, at most {max(added):.2f} (target 1.5)", max(added) <= 1.5
    )
    report.check(ranker["reason"], ranker["by"] == "meaning")
    report.check("each of those calls quoted a page", all(quotes_a_page(reply) for pair in calls for _, reply in pair))
    report.check(f"its process peaks at {peak:.0f} MB (target 150)", peak <= 150)
    if others:
        report.check(others["reason"], others["by"] == "meaning")
        report.check(f"with both models, at {peak_with_both:.0f} MB (target 350)", peak_with_both <= 350)


def pages_under_load(report: Report) -> None:
    """Make 30 calls at once while other programs keep every core busy."""
    with staged(**ranking_by_meaning()) as (web, server), ThreadPoolExecutor(30) as callers, ExitStack() as stack:
        add_long_english_pages(web)
        for _ in range(os.cpu_count() or 1):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        calls = callers.map(lambda n: server.call("research", query=f"river stone {n}")[0], range(30))
        seconds, replies = timed(list, calls)
    answered, blamed = sum(map(quotes_a_page, replies)), sum("timed out" in reply for reply in replies)
    text = f"30 calls on busy cores took {seconds:.0f} s: {answered} quoted a page, and {blamed} blamed a site"
    report.check(text, answered == 30 and not blamed)


if __name__ == "__main__":
    results = Report()
    compare(results, sys.argv[1])
    ping_under_load(results)
    cost_of_ranking(results)
    pages_under_load(results)
    sys.exit(results.missed)
