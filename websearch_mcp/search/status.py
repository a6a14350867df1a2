"""Words a provider's state for `/health`, which anyone may read."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from websearch_mcp.errors import Blocked, Inconclusive, TimedOut
from websearch_mcp.filters import SearchKind
from websearch_mcp.search.cool_down import CoolDown, Failure
from websearch_mcp.search.failures import duration
from websearch_mcp.settings import Settings


class State(NamedTuple):
    name: str
    level: str
    sentence: str


def what_happened(failure: Failure) -> str:
    """Name the provider and the cause, unless the cause repeats the query."""
    error = failure.error
    repeats_query = re.search(rf"(?<!\w){re.escape(failure.query.text)}(?!\w)", error.cause, re.IGNORECASE)
    return f"{error.who} {'failed' if repeats_query else error.cause}"


def when(failure: Failure, now: float) -> str:
    minutes = (now - failure.time) // 60
    return f"{duration(minutes * 60)} ago" if minutes else "less than a minute ago"


def web_state(label: str, web: CoolDown, now: float) -> State:
    failure = web.last_failure
    if web.is_healthy or not failure:
        earlier = f" It last failed {when(failure, now)}." if failure else ""
        return State("ready", "ok", f"{label} is ready.{earlier}")
    if wait := web.block.remaining:
        return State("cooling down", "error", f"{what_happened(failure)}, and is not asked for about {duration(wait)}.")
    if (wait := web.stall.remaining) and isinstance(failure.error, TimedOut):
        return State("slow", "warning", f"{what_happened(failure)}, and is asked last for about {duration(wait)}.")
    # A pause that is over says nothing about now, and an engine that gave nothing may have had nothing.
    if isinstance(failure.error, Blocked | TimedOut | Inconclusive):
        return State("ready", "warning", f"{label} will be asked again. Its last search failed {when(failure, now)}.")
    return State("failing", "error", f"{what_happened(failure)} {when(failure, now)}.")


def other_trouble(kind: SearchKind, cool_down: CoolDown, now: float) -> str:
    if kind == "web" or cool_down.is_healthy or not cool_down.last_failure:
        return ""
    if wait := cool_down.block.remaining:
        return f" Its search for {kind} is paused for about {duration(wait)}."
    return f" Its last search for {kind} failed {when(cool_down.last_failure, now)}."


def report(label: str, cool_downs: Mapping[SearchKind, CoolDown], settings: Settings, now: float) -> dict[str, object]:
    web = cool_downs["web"]
    state = web_state(label, web, now)
    troubles = "".join(other_trouble(kind, cool_down, now) for kind, cool_down in cool_downs.items())
    summary = state.sentence + troubles
    failures = [each.last_failure for each in cool_downs.values() if each.last_failure]
    status: dict[str, object] = {
        "state": state.name,
        "level": "warning" if troubles and state.level == "ok" else state.level,
        "summary": settings.redact(summary) if failures else summary,
    }
    if state.name in ("cooling down", "slow"):
        status["retry_in"] = math.ceil(web.block.remaining or web.stall.remaining)
    if failures:
        last = max(failures, key=lambda failure: failure.time)
        where = "" if last.query.kind == "web" else f"In a search for {last.query.kind}, "
        status["last_failure"] = settings.redact(f"{where}{what_happened(last)}.")
        status["last_failure_age"] = round(now - last.time)
    return status
