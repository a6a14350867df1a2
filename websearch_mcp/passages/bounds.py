"""A limit that a question sets on a number, such as "under $800", and whether a text's quantities are within it."""

import re
from dataclasses import dataclass

from websearch_mcp.document.prices import CURRENCY_SIGNS

QUANTITY = (
    rf"(?P<sign>[{CURRENCY_SIGNS}])? ?(?<![\w.,])"
    r"(?P<number>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,15}(?:\.\d+)?)"
    rf"(?:[ -]?(?P<unit>[{CURRENCY_SIGNS}%]|[^\W\d_]+))?"
)
UPPER, LOWER = "under|below|within|up to|at most|(?:less|fewer|cheaper) than", "over|above|at least|more than"
BOUND = re.compile(rf"\b(?:(?P<upper>{UPPER})|{LOWER}) {QUANTITY}", re.IGNORECASE)
CURRENCIES = {"dollars": "$", "usd": "$", "euros": "€", "eur": "€", "gbp": "£"}


def read_quantity(found: re.Match[str]) -> tuple[float, str]:
    unit = (found["sign"] or found["unit"] or "").lower()
    return float(found["number"].replace(",", "")), CURRENCIES.get(unit, unit)


def abbreviates(short: str, long: str) -> bool:
    """Whether one unit has only letters of another, in their order and from its first, as "mp" of "megapixels"."""
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short)


@dataclass(frozen=True)
class Bound:
    limit: float
    unit: str
    is_upper: bool

    def agreement(self, text: str) -> int:
        """Return 1 if a text has a quantity within the bound, -1 if all its quantities are beyond it, or 0 for none."""
        quantities = map(read_quantity, re.finditer(QUANTITY, text))
        values = [value for value, unit in quantities if abbreviates(*sorted((unit, self.unit), key=len))]
        if not values:
            return 0
        is_within = min(values) <= self.limit if self.is_upper else max(values) >= self.limit
        return 1 if is_within else -1


def take_bound(text: str) -> tuple[Bound | None, str]:
    """Return a question's bound, and its text without the limit, which a page need not hold."""
    found = BOUND.search(text)
    if not found:
        return None, text
    limit, unit = read_quantity(found)
    return Bound(limit, unit, bool(found["upper"])), text[: found.start()] + text[found.end("number") :]
