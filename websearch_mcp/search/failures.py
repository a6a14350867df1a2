"""Words the error for a search that no provider answered."""

import math

from websearch_mcp.errors import Blocked, QueueFull, RemoteError
from websearch_mcp.text import counted, listed


def describe_causes(failures: list[RemoteError]) -> str:
    by_cause: dict[str, list[str]] = {}
    for who, cause in dict.fromkeys((failure.who, failure.cause) for failure in failures):
        by_cause.setdefault(cause, []).append(who)
    clauses = []
    for cause, names in by_cause.items():
        # "Each" keeps a cause's verb right for several providers.
        subject = f"each of {listed(names)}" if len(names) > 1 else names[0]
        clauses.append(f"{subject} {cause}")
    return "; ".join(clauses)


def duration(seconds: float) -> str:
    minutes = math.ceil(seconds / 60)
    if minutes < 120:
        return counted(minutes, "minute")
    hours = round(minutes / 60)
    return counted(hours, "hour") if hours < 48 else counted(round(hours / 24), "day")


def advise(failures: list[RemoteError], waits: list[float]) -> str:
    """Say what to change, if a provider named something, and when to try again."""
    if queue := next((failure for failure in failures if isinstance(failure, QueueFull)), None):
        return queue.advice
    advice = [failure.advice for failure in failures if failure.advice]
    shortest = min(filter(None, waits), default=0)
    if not shortest:
        usual = "try again in a minute" if waits else "change the search, or add to MCP_SEARCH_PROVIDERS"
        return advice[0] if advice else usual
    cures = [failure.advice for failure in failures if isinstance(failure, Blocked) and failure.advice]
    changes = list(dict.fromkeys(cures)) or [each for each in advice if not each.startswith("try again")][:1]
    wait = "searching again will not help for about" if all(waits) else "try again in"
    return "; ".join([*changes, f"{wait} {duration(shortest)}"])


def explain(failures: list[RemoteError], waits: list[float]) -> RemoteError:
    """Combine the providers' failures into one error: a sentence for why, and one for what to do."""
    advice = advise(failures, waits)
    return failures[0].reworded(f"The search failed: {describe_causes(failures)}. {advice[0].upper()}{advice[1:]}.")
