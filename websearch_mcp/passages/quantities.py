"""Finds numbers with their units in text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from websearch_mcp.document.prices import CODES, CURRENCY, CURRENCY_SIGNS
from websearch_mcp.passages.terms import FUNCTION_WORDS

CENTS = r"(?:[.,]\d\d?(?!\d))"
# Money never has three decimals, so in any country's spelling a group of three digits is thousands.
AMOUNT = rf"(?:\d{{1,3}}(?:[.,']\d{{3}}(?!\d)){{1,4}}|\d{{1,15}}){CENTS}?(?:[kK]\b)?"
SPACED_AMOUNT = rf"\d{{1,3}}(?:[ \u00a0\u202f]\d{{3}}){{1,4}}{CENTS}?"
NUMBER = r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d+)?|\d{1,15}(?:\.\d+)?"
QUANTITY = re.compile(
    rf"(?P<before>{CURRENCY}) ?(?P<amount>{AMOUNT})"
    rf"|(?<![\w.,])(?P<amount_first>{SPACED_AMOUNT}|{AMOUNT})[ \u00a0]?(?P<after>{CURRENCY})(?!\d)"
    rf"|(?<![\w.,])(?P<number>{NUMBER})(?:[ -]?(?P<unit>%|[^\W\d_]+))?"
)
CURRENCIES = {"dollars": "$", "bucks": "$", "usd": "$", "euro": "€", "euros": "€", "eur": "€", "gbp": "£"}
MONEY_UNITS = frozenset([*CURRENCY_SIGNS, *map(str.lower, CODES)])


class Quantity(NamedTuple):
    value: float
    unit: str
    start: int
    end: int  # Before a unit that is a word, unless that names money.

    @property
    def is_money(self) -> bool:
        return self.unit in MONEY_UNITS


def read_amount(text: str) -> float:
    whole, *cents = re.split(r"[.,](?=\d\d?$)", text.rstrip("kK"))
    return float(".".join([re.sub(r"\D", "", whole), *cents])) * (1000 if text[-1] in "kK" else 1)


def quantities(text: str) -> Iterator[Quantity]:
    for found in QUANTITY.finditer(text):
        unit = (found["before"] or found["after"] or found["unit"] or "").lower()
        if number := found["number"]:
            value, end = float(number.replace(",", "")), found.end(0 if unit in CURRENCIES else "number")
        else:
            value, end = read_amount(found["amount"] or found["amount_first"]), found.end()
        yield Quantity(value, "" if unit in FUNCTION_WORDS else CURRENCIES.get(unit, unit), found.start(), end)
