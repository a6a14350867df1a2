"""Words the error for a search that no provider answered."""

import math

from websearch_mcp.errors import RemoteError
from websearch_mcp.text import counted, listed


def describe_causes(failures: list[RemoteError]) -> str:
    by_cause: dict[str, list[str]] = {}
    for failure in failures:
        by_cause.setdefault(failure.cause, []).append(failure.who)
    clauses = []
    for cause, names in by_cause.items():
        # "Each" keeps a cause's verb right for several providers.
        subject = f"each of {listed(names)}" if len(names) > 1 else names[0]
        clauses.append(f"{subject} {cause}")
    return "; ".join(clauses)


def describe_wait(waits: list[float]) -> str:
    shortest = min(filter(None, waits), default=0)
    if not shortest:
        return ""
    minutes = counted(math.ceil(shortest / 60), "minute")
    return f"searching again will not help for about {minutes}" if all(waits) else f"try again in {minutes}"


def explain(failures: list[RemoteError], waits: list[float]) -> RemoteError:
    """Combine the providers' failures into one error: a sentence for why, and one for what to do."""
    first_advice = next((failure.advice for failure in failures if failure.advice), "")
    advice = "; ".join(filter(None, [first_advice, describe_wait(waits)]))
    if not advice:
        advice = "try again in a minute" if waits else "change the search, or add to MCP_SEARCH_PROVIDERS"
    return failures[0].reworded(f"The search failed: {describe_causes(failures)}. {advice[0].upper()}{advice[1:]}.")
