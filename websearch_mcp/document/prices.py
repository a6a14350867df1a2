"""Finds amounts of money in text."""

import re

CURRENCY_SIGNS = "$€£¥₹₽"
CODES = "kr", "zł", "USD", "EUR", "GBP", "CHF"
# The test for a letter before a code stands after it, which keeps a search fast.
CURRENCY = "|".join([f"[{CURRENCY_SIGNS}]", *(rf"{code}(?<![^\W\d]{code})(?![^\W\d])" for code in CODES)])
PRICE = re.compile(rf"(?:{CURRENCY})\s?\d|\d\s?(?:{CURRENCY})")
