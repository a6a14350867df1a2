"""Finds the parts of a question: the things that it asks, and the subjects that it compares."""

import re
from collections.abc import Callable
from itertools import pairwise

from websearch_mcp.passages.terms import FUNCTION_WORDS, words

MOST_PARTS = 4
ASKING = r"(?:how|what|when|where|which|who|why|is|are|does|do|can|should)\b"
NEXT_QUESTION = re.compile(rf"[?;]\s+|,?\s+(?:and|&|plus|also)\s+(?:also\s+)?(?={ASKING})", re.IGNORECASE)
NEXT_THING = re.compile(r"\s*,\s+(?:and\s+)?|\s+and\s+", re.IGNORECASE)
IS_SENTENCE = re.compile(rf"\b(?:{ASKING}.*\?|which|who)\b|\?", re.IGNORECASE)
REFERS_BACK = frozenset("it its they them their he she his her that those there so".split())
VERSUS = re.compile(r"\s(?:vs\.?|versus|compared (?:to|with))\s", re.IGNORECASE)
COMPARING = re.compile(r"\b(?:compare|differences? between)\s(.+?)\s(?:and|with|to)\s", re.IGNORECASE)

HasPhrase = Callable[..., bool]


def stands_alone(part: str) -> bool:
    found = words(part)
    return len(set(found) - FUNCTION_WORDS) > 1 and REFERS_BACK.isdisjoint(found)


def name_length(tokens: list[str], has_phrase: HasPhrase, is_reversed: bool) -> int:
    """Count the first tokens that are one name, which they are while the pages have each beside the next."""
    for count, pair in enumerate(pairwise(tokens), 1):
        first, second = reversed(pair) if is_reversed else pair
        if first.endswith(",") or pair[1].lower() in FUNCTION_WORDS or not has_phrase(*words(f"{first} {second}")):
            return count
    return len(tokens)


def split_subjects(question: str, has_phrase: HasPhrase) -> list[str]:
    """Turn "price A vs B weight" into "price A weight" and "price B weight"."""
    first, *middle = (side.split() for side in VERSUS.split(COMPARING.sub(r"\1 vs ", question)))
    if not (first and middle and all(middle)):
        return [question]
    last = middle.pop()
    start = len(first) - name_length(first[::-1], has_phrase, is_reversed=True)
    end = name_length(last, has_phrase, is_reversed=False)
    return [" ".join([*first[:start], *name, *last[end:]]) for name in (first[start:], *middle, last[:end])]


def split_things(question: str) -> list[str]:
    """Split where another question starts, or else, in search words, at each "and" and comma."""
    parts = NEXT_QUESTION.split(question)
    if len(parts) == 1 and not IS_SENTENCE.search(question):
        parts = NEXT_THING.split(question)
    kept = parts[:1]
    for part in parts[1:]:
        if stands_alone(part) and len(set(words(kept[-1])) - FUNCTION_WORDS) > 1:
            kept.append(part)
        else:
            kept[-1] += f" and {part}"
    return kept if len(kept) > 1 else [question]


def split_question(queries: list[str], has_phrase: HasPhrase) -> list[str]:
    """Return a question for each part. `has_phrase` says whether the pages have some words side by side."""
    parts = [part for query in queries for part in split_subjects(query, has_phrase)]
    things = [thing for part in parts for thing in split_things(part)] if len(parts) == 1 else parts
    return next((found for found in (things, parts) if len(found) <= MOST_PARTS), queries)
