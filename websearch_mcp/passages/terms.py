"""Reduces text to the terms by which a query and a passage are compared, in any script."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai to Khmer, kana, Han
INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are not letters to a regular expression.
WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]+|[{INDIC}])+)")
ASCII_WORD = re.compile("[a-z0-9]+")
ACCENTS = re.compile("[\u0300-\u036f]")
PREFIX = 5  # Outside English, this many letters stand for a word. Snowball's stemmers did worse on XQuAD.
FUNCTION_WORDS = frozenset(
    "a an the of to in on at by for from with as and or is are was were be been do does did has have had it its this "
    "that these those what which who whom whose when where why how i you we my me can could should would there "
    "der die das den dem des ein eine und ist im von zu wie wer welche le la les de du et est un une el los las y en "
    "que qui".split()
)
ENGLISH_WORDS = frozenset(
    "the of and to that with for are this what which how who does from you it by have were".split()
)
# Common words of other languages that are written in Latin letters, without accents.
OTHER_WORDS = frozenset(
    """der das und ist nicht ein eine mit von dem fur wie wer welche wird auf sich zu wann wo
    le les des une du pour dans qui sur pas avec quel quelle ce sont el los las es una del por para como cual cuando
    donde que il di che della sono gli uma nao dos em qual het een niet voor zijn hoe wat och att som hur jak nie sie
    ve bir bu yang dan""".split()
)
FEW_WORDS = 100


def fold(text: str) -> str:
    """Remove case and accents."""
    return text.lower() if text.isascii() else ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words(text: str) -> list[str]:
    """List a text's words. In a script with no spaces, pairs of characters stand for them."""
    text = fold(text)
    if text.isascii():
        return ASCII_WORD.findall(text)
    found = []
    for run, word in WORD.findall(text):
        if run:
            found += [run[start : start + 2] for start in range(len(run) - 1)]
            found += [sign for sign in run if sign >= "\u3400"]
        else:
            found.append(word)
    return found


def is_unspaced(word: str) -> bool:
    return bool(re.match(f"[{UNSPACED}]", word))


def may_be_english(found: list[str]) -> bool:
    """Whether words are English. A few words, such as a query, need only show no sign of another language."""
    english, other = sum(word in ENGLISH_WORDS for word in found), sum(word in OTHER_WORDS for word in found)
    is_latin = sum(word.isascii() for word in found) >= len(found) * 0.7
    return is_latin and english >= other and (len(found) < FEW_WORDS or english > len(found) * 0.02)


def prefix(word: str) -> str:
    return (word.removesuffix("s") if len(word) > 3 else word)[:PREFIX] if word.isalpha() else word


@cache
def english_stemmer() -> Callable[[str], str]:
    from snowballstemmer.english_stemmer import EnglishStemmer

    return lru_cache(50_000)(EnglishStemmer().stemWord)


def terms(text: str) -> list[str]:
    """List the prefixes of a short text's words, without its function words. This needs no stemmer."""
    return [prefix(word) for word in words(text) if word not in FUNCTION_WORDS]
