"""A limit that a question sets on a number, such as "under $800", and whether a text's quantities are within it."""

import re
from dataclasses import dataclass

from websearch_mcp.document.prices import CURRENCY_SIGNS

QUANTITY = (
    rf"(?P<sign>[{CURRENCY_SIGNS}])? ?(?<![\w.,])"
    r"(?P<number>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,15}(?:\.\d+)?)"
    r"(?(sign)(?P<thousands>[kK]\b)?)"
    rf"(?:[ -]?(?P<unit>[{CURRENCY_SIGNS}%]|[^\W\d_]+))?"
)
UPPER = "under|below|within|up to|at most|(?:less|fewer|cheaper|lighter|smaller|lower) than"
LOWER = "over|above|at least|(?:more|heavier|larger|bigger|higher) than"
NEGATION = r"(?:not?|nothing|(?:do|does|should|must|can|wo)(?:n['’]?t| ?not) \w+) "
BOUND = re.compile(rf"\b(?P<negation>{NEGATION})?(?:(?P<upper>{UPPER})|{LOWER}) {QUANTITY}", re.IGNORECASE)
CURRENCIES = {"dollars": "$", "usd": "$", "euros": "€", "eur": "€", "gbp": "£"}
LEAST_BARE_PRICE = 100  # A smaller limit with no unit may be an age or a count.
LEAST_OF_PRICE = 1 / 3  # An amount that is a smaller share of a record's largest is a saving, an instalment or a fee.


def read_quantity(found: re.Match[str]) -> tuple[float, str]:
    unit = (found["sign"] or found["unit"] or "").lower()
    return float(found["number"].replace(",", "")) * (1000 if found["thousands"] else 1), CURRENCIES.get(unit, unit)


def abbreviates(short: str, long: str) -> bool:
    """Whether one unit has only letters of another, in their order and from its first, as "mp" of "megapixels"."""
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short)


@dataclass(frozen=True)
class Bound:
    limit: float
    unit: str
    is_upper: bool

    def _has_unit(self, unit: str) -> bool:
        if not self.unit and self.limit >= LEAST_BARE_PRICE:
            return unit in set(CURRENCY_SIGNS)
        return abbreviates(*sorted((unit, self.unit), key=len))

    def agreement(self, text: str, is_record: bool = False) -> int:
        """Return 1 if a text has a quantity within the bound, -1 if all its quantities are beyond it, or 0 for none."""
        quantities = map(read_quantity, re.finditer(QUANTITY, text))
        comparable = [(value, unit) for value, unit in quantities if self._has_unit(unit)]
        if not comparable:
            return 0
        largest, unit = max(comparable)
        least = largest * LEAST_OF_PRICE if is_record and unit in set(CURRENCY_SIGNS) else 0
        values = [value for value, _ in comparable if value >= least]
        is_within = min(values) <= self.limit if self.is_upper else max(values) >= self.limit
        return 1 if is_within else -1


def take_bound(text: str) -> tuple[Bound | None, str]:
    """Return a question's bound, and its text without the limit, which a page need not hold."""
    found = BOUND.search(text)
    if not found:
        return None, text
    limit, unit = read_quantity(found)
    is_upper = bool(found["upper"]) != bool(found["negation"])
    return Bound(limit, unit, is_upper), text[: found.start()] + text[
        max(found.end("number"), found.end("thousands")) :
    ]
