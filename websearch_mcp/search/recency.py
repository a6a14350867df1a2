"""Whether a query is about the present, and what follows from that."""

import re
from datetime import date

CURRENT = re.compile(
    r"\b(latest|newest|current(ly)?|today|tonight|yesterday|now|recent(ly)?|this (week|month|year)|up.to.date"
    r"|aktuell\w*|neueste\w*|heute)\b|最新",
    re.IGNORECASE,
)
NEWS = re.compile(r"\b(news|breaking|headlines|nachrichten)\b", re.IGNORECASE)
# Standing alone: not in 2024-25, CVE-2024-1, v2024.1 or $2024.
YEAR = re.compile(r"(?:\b(?:in|for|of|as of) +)?(?<![^\s(])\(?(20\d\d)\)?(?=[,.?!]?(?:\s|$))", re.IGNORECASE)
MEANT_YEAR = re.compile(r'"|\b(since|from|after|before|until|between|than|vs|versus|compared?|seit)\b', re.IGNORECASE)
STALE_YEARS = 4
HALF_LIFE_DAYS = 30


def wants_news(query: str) -> bool:
    return bool(CURRENT.search(query) or NEWS.search(query))


def drop_stale_year(query: str) -> tuple[str, str | None]:
    """Models take the year of their training for the present one. This gives the query, and the year if it went."""
    years = list(YEAR.finditer(query))
    if len(years) != 1 or not CURRENT.search(query) or MEANT_YEAR.search(query):
        return query, None
    [year] = years
    before, after = query[: year.start()], query[year.end() :]
    in_a_name = year[0] == year[1] and re.search(r"\b[A-Z]\w+ $", before) and re.search(r"\w", after)  # Office 2024 key
    if not 0 < date.today().year - int(year[1]) <= STALE_YEARS or (in_a_name and not CURRENT.fullmatch(before.strip())):
        return query, None
    return (before.rstrip(", ") + after).strip(", "), year[1]


def freshness(day: date | None) -> float:
    """1 for today, falling towards 0, which is also what no date and a date in the future get."""
    age = (date.today() - day).days if day else None
    return 0 if age is None or age < -1 else float(0.5 ** (max(age, 0) / HALF_LIFE_DAYS))
