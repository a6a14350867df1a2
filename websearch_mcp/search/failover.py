"""Asks providers one after another until one answers, and shares the time among them."""

import logging
import time
from dataclasses import dataclass, replace

from websearch_mcp.errors import RemoteError
from websearch_mcp.search.gate import Gate
from websearch_mcp.search.provider import Batch
from websearch_mcp.search.query import Query

logger = logging.getLogger(__name__)

LONGEST_QUEUE = 5.0


@dataclass(frozen=True)
class ResultPage:
    gate: Gate
    query: Query
    batch: Batch

    def size(self) -> int:
        return 3000 + sum(400 + len(repr(hit).encode()) for hit in self.batch.hits) + len(str(self.batch.next_form))


Outcome = ResultPage | list[RemoteError]


def choose(gates: list[Gate], query: Query, seconds: float) -> Gate:
    """Return the first gate with a short queue, or else the one with the shortest. One that has stalled goes last."""
    short = min(seconds / 4, LONGEST_QUEUE)
    return min(gates, key=lambda gate: (gate.is_stalled(query.kind), max(gate.turns.expected_wait(), short)))


def time_share(gate: Gate, others: list[Gate], query: Query, seconds: float) -> float:
    """Return the share of the time that one request may take, given the providers that could take over."""
    able = [other for other in others if other.refusal(query) is None and other.turns.expected_wait() < seconds / 2]
    on_web = [other for other in able if other.provider.covers_web]
    if not on_web:
        return 0.75 if able else 1
    if gate.is_stalled(query.kind) and not all(other.is_stalled(query.kind) for other in on_web):
        return 0.15
    return 0.5 if len(on_web) == 1 else 0.4


async def fail_over(query: Query, gates: list[Gate], later: list[Gate], deadline: float, is_alone: bool) -> Outcome:
    """Return the first answer from `gates`, or else why each failed. Time is left for those in `later`."""
    untried, failures = list(gates), []
    while untried:
        seconds = deadline - time.monotonic()
        gate = choose(untried, query, seconds)
        untried.remove(gate)
        # The providers in `later` do not take over from a queue.
        others = untried if gate.turns.expected_wait() > seconds / 4 else untried + later
        try:
            batch = await gate.ask(query, None, deadline, time_share(gate, others, query, seconds))
        except RemoteError as error:
            logger.debug("%s %s", error.who, error.cause)
            failures.append(error)
            continue
        if batch.hits or gate.provider.covers_web or is_alone:
            return ResultPage(gate, query, batch)
        # That one site has nothing does not show that the web has nothing.
        failures.append(RemoteError(gate.provider.label, "has no results"))
    return failures


async def next_page(page: ResultPage, deadline: float) -> Outcome:
    try:
        return replace(page, batch=await page.gate.ask(page.query, page.batch, deadline))
    except RemoteError as error:
        return [error]
