"""Words reduced to what a query and a text can be compared by, in any script."""

import re
import unicodedata

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai to Khmer, kana, Han
INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are not letters to a regular expression.
WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]+|[{INDIC}])+)")
ACCENTS = re.compile("[\u0300-\u036f]")
STEM = 5
FUNCTION_WORDS = frozenset(
    "a an the of to in on at by for from with as and or is are was were be been do does did has have had it its this "
    "that these those what which who whom whose when where why how i you we my me can could should would there "
    "der die das den dem des ein eine und ist im von zu wie wer welche le la les de du et est un une el los las y en "
    "que qui".split()
)


def fold(text: str) -> str:
    """Without case and accents."""
    return text.lower() if text.isascii() else ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def terms(text: str, keep_all: bool = False) -> list[str]:
    """The first letters of a word stand in for a stemmer, and pairs of characters for words where none are marked."""
    found = []
    for run, word in WORD.findall(fold(text)):
        if run:
            found += [run[start : start + 2] for start in range(len(run) - 1)]
            found += [sign for sign in run if sign >= "\u3400"]
        elif keep_all or word not in FUNCTION_WORDS:
            found.append((word.removesuffix("s") if len(word) > 3 else word)[:STEM] if word.isalpha() else word)
    return found
