"""Tells whether a query is about the present, and how fresh a date is."""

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
CHANGING = re.compile(
    r"\b(news|headlines|prices?|rates?|costs?|tolls?|fees?|weather|forecast|version|trends|developments|today|now"
    r"|president|prime minister|ceo|nachrichten|preise?)[\s,]*$",
    re.IGNORECASE,
)
STALE_YEARS = 4
HALF_LIFE_DAYS = 30


def wants_news(query: str) -> bool:
    return bool(CURRENT.search(query) or NEWS.search(query))


def drop_stale_year(query: str) -> tuple[str, str | None]:
    """Remove a year that a model took for the present one. Return the query, and the year if it was removed."""
    years = list(YEAR.finditer(query))
    if len(years) != 1 or not CURRENT.search(query) or MEANT_YEAR.search(query):
        return query, None
    [year] = years
    before, after = query[: year.start()], query[year.end() :]
    # After any other word, the year may be part of a name, as in Windows Server 2022 or Euro 2024.
    is_only_a_date = year[0].lower().startswith("as of") or CHANGING.search(before)
    if not is_only_a_date or not 0 < date.today().year - int(year[1]) <= STALE_YEARS or re.search(r"\w", after):
        return query, None
    return (before.rstrip(", ") + after).strip(", "), year[1]


def freshness(day: date | None) -> float:
    """Return 1 for today, and half as much for every 30 days of age. No date, or one in the future, gives 0."""
    age = (date.today() - day).days if day else None
    return 0 if age is None or age < -1 else float(0.5 ** (max(age, 0) / HALF_LIFE_DAYS))
