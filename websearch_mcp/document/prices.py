"""Finds amounts of money in text."""

import re

CURRENCY_SIGNS = "$€£¥₹₽"
CURRENCY = rf"[{CURRENCY_SIGNS}]|(?<![^\W\d])(?:kr|zł|USD|EUR|GBP|CHF)(?![^\W\d])"
PRICE = re.compile(rf"(?:{CURRENCY})\s?\d|\d\s?(?:{CURRENCY})")
