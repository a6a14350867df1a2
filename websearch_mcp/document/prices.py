"""Finds amounts of money in text."""

import re

CURRENCY_SIGNS = "$€£¥₹"
PRICE = re.compile(rf"[{CURRENCY_SIGNS}]\s?\d|\d\s?(?:[{CURRENCY_SIGNS}]|(?:kr|zł|USD|EUR|GBP|CHF)\b)")
