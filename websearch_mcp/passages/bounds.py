"""Limits that a question sets on a number, such as "under $800", and whether a text's quantities are within them."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from websearch_mcp.passages.quantities import Quantity, quantities

UPPER = r"under|below|within|up to|at most|(?:less|fewer|cheaper|lighter|smaller|lower) than"
LOWER = r"over|above|at least|(?:more|heavier|larger|bigger|higher) than"
NEGATION = r"(?:not?|nothing|(?:do|does|should|must|can|wo)(?:n['’]?t| ?not) \w+) "
COMPARISON = re.compile(rf"\b(?P<negation>{NEGATION})?(?:(?P<upper>{UPPER})|{LOWER}) +$", re.IGNORECASE)
# Before other numbers than prices, these are mostly part of a name or of code.
PRICE_LIMIT = re.compile(r"(?:\bmax(?:imum)?|<=?) *$", re.IGNORECASE)
OR_BEYOND = re.compile(r" or (?:(?P<upper>less|under|below)|more|over|above)\b", re.IGNORECASE)
BETWEEN = re.compile(r"\bbetween +$", re.IGNORECASE)
LONGEST_PHRASE = 50  # Only so many characters before a number are searched, since a query may have many numbers.
LEAST_BARE_PRICE = 100  # A smaller limit with no unit may be an age or a count.
LEAST_OF_PRICE = 1 / 3  # An amount that is a smaller share of a record's largest is a saving, an instalment or a fee.


def abbreviates(short: str, long: str) -> bool:
    """Whether one unit has only letters of another, in their order and from its first, as "mp" of "megapixels"."""
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short)


@dataclass(frozen=True)
class Bound:
    least: float
    most: float
    unit: str

    @classmethod
    def at(cls, limit: Quantity, is_upper: bool) -> "Bound":
        return cls(0, limit.value, limit.unit) if is_upper else cls(limit.value, math.inf, limit.unit)

    def _applies_to(self, quantity: Quantity) -> bool:
        if not self.unit and (self.least or self.most) >= LEAST_BARE_PRICE:
            return quantity.is_money
        return abbreviates(*sorted((quantity.unit, self.unit), key=len))

    def agreement(self, text: str, is_record: bool = False) -> int:
        """Return 1 if a text has a quantity within the bound, -1 if all its quantities are beyond it, or 0 for none."""
        found = list(filter(self._applies_to, quantities(text)))
        if not found:
            return 0
        largest = max(found)
        smallest = largest.value * LEAST_OF_PRICE if is_record and largest.is_money else 0
        return 1 if any(max(self.least, smallest) <= each.value <= self.most for each in found) else -1


def find_before(pattern: re.Pattern[str], text: str, quantity: Quantity) -> re.Match[str] | None:
    return pattern.search(text, quantity.start - LONGEST_PHRASE, quantity.start)


def take_bound(text: str) -> tuple[Bound | None, str]:
    """Return a question's bound, and its text without the limits, which a page need not hold."""
    found = list(quantities(text))
    for low, high in pairwise(found):
        opening = find_before(BETWEEN, text, low)
        if opening and high.is_money and text[low.end : high.start] == " and ":
            return Bound(low.value, high.value, high.unit), text[: opening.start()] + text[high.end :]
    for limit in found:
        before, after = text[: limit.start], text[limit.end :]
        if words := find_before(COMPARISON, text, limit):
            return Bound.at(limit, bool(words["upper"]) != bool(words["negation"])), before[: words.start()] + after
        if limit.is_money and (words := find_before(PRICE_LIMIT, text, limit)):
            return Bound.at(limit, is_upper=True), before[: words.start()] + after
        if limit.is_money and (words := OR_BEYOND.match(after)):
            return Bound.at(limit, bool(words["upper"])), before + after[words.end() :]
    return None, text
