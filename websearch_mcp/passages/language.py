"""Tells a text's language, and gives that language's stemmer and stop words. The libraries load on first use."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from websearch_mcp.passages.terms import FUNCTION_WORDS, fold, is_unspaced, words


class Language(NamedTuple):
    name: str  # As Snowball has it, but for the capital.
    code: str  # ISO 639-1, by which the stop words are listed.


ENGLISH, UNKNOWN = Language("English", "en"), Language("another language", "")
# By ISO 639-3, as the detector names them. Among all of its 400, it often takes a small language for a large one.
LANGUAGES = {
    key: Language(name, code)
    for key, code, name in map(
        str.split,
        """arb ar Arabic, ben bn Bengali, bul bg Bulgarian, cat ca Catalan, ces cs Czech, cmn zh Chinese, dan da Danish,
        deu de German, ell el Greek, eng en English, fin fi Finnish, fra fr French, heb he Hebrew, hin hi Hindi,
        hrv hr Croatian, hun hu Hungarian, ind id Indonesian, ita it Italian, jpn ja Japanese, kor ko Korean,
        lit lt Lithuanian, nld nl Dutch, nob no Norwegian, pes fa Persian, pol pl Polish, por pt Portuguese,
        ron ro Romanian, rus ru Russian, slk sk Slovak, spa es Spanish, swe sv Swedish, tha th Thai, tur tr Turkish,
        ukr uk Ukrainian, vie vi Vietnamese""".split(","),
    )
}
LIKELIEST = 3
SAMPLE = 1000
HEAD_START = 0.15  # For English, as a share of the words. Names and lists of nouns have few stop words of any language.


@cache
def stemmer(language: Language) -> Callable[[str], str]:
    """Return Snowball's stemmer for a language. With none, a word is its own stem."""
    import snowballstemmer

    if language.name.lower() not in snowballstemmer.algorithms():
        return str
    return lru_cache(20_000)(snowballstemmer.stemmer(language.name.lower()).stemWord)


@cache
def stop_words(language: Language) -> frozenset[str]:
    import stopwordsiso

    return frozenset(map(fold, stopwordsiso.stopwords(language.code)))


def is_stop_word(word: str, language: Language) -> bool:
    """In a script with no spaces, a pair of characters is also one if either character is."""
    return not stop_words(language).isdisjoint([word, *word] if is_unspaced(word) else [word])


def likeliest(text: str) -> list[Language]:
    from pyfranc import franc

    ranked = franc.lang_detect(text, whitelist=list(LANGUAGES), minlength=1)
    return [LANGUAGES.get(key, UNKNOWN) for key, _ in ranked[:LIKELIEST]]


def detect(text: str, english_words: frozenset[str] = frozenset()) -> Language:
    """Return a text's language. One in Latin letters is English unless it has more stop words of another.

    Numbers do not count, nor do the words that are known to be in English text, such as those of "las vegas".
    """
    found = [word for word in words(text[:SAMPLE]) if not word[0].isdigit()]
    if sum(not word.isascii() for word in found) * 3 > len(found):
        # Commands and names in Latin letters would outnumber the characters of Japanese.
        return likeliest(" ".join(word for word in found if not word.isascii()))[0]

    def evidence(language: Language) -> float:
        if language == ENGLISH:
            # Its list has most words of two and three letters, as codes of countries.
            own = (word for word in found if word in FUNCTION_WORDS or len(word) > 3)
            return sum(word in stop_words(ENGLISH) for word in own) + len(found) * HEAD_START
        return sum(word in stop_words(language) for word in found if word not in english_words)

    # The detector is slow and large, so it is not asked if no other language is likely to have more.
    if evidence(ENGLISH) >= min(len(found) / 2, sum(word not in english_words for word in found)):
        return ENGLISH
    return max([ENGLISH, *likeliest(text[:SAMPLE])], key=evidence)
