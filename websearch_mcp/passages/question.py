"""Parses a question, once, into what the search and the ranker need to know of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from websearch_mcp.passages.bounds import Bound, take_bound
from websearch_mcp.passages.terms import FUNCTION_WORDS, telling_words, words


def any_of(choices: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{choices})\b", re.IGNORECASE)


NEWS = any_of(
    r"latest|newest|currently|today|tonight|yesterday|now|recent(ly)?|this (week|month|year)|up.to.date|news|breaking"
    r"|headlines|aktuell\w*|neueste\w*|heute|nachrichten|\w*最新\w*"
)
PAST = any_of(r"(?<!^)was|were|did|(19|20)\d\d")  # At the start, "was" is mostly German.
NUMBER = any_of(
    r"how (?!to|do|can|is|are|should)\w+|(when|year|date|price|cost|rate|percent\w*|number|max\w*|size|weight)s?"
)
NAME = any_of("who|whom|which|where|name|best")
SEVERAL = r"top(?= \w)|list|liste|types|kinds|ways|tips|levels|options|methods|reasons|benefits"
ENUMERATION = any_of(
    rf"{SEVERAL}|best|(\d+|three|four|five|six|seven|eight|nine|ten) (most|\w+est)|largest|biggest|\w*(一覧|哪些)\w*"
    r"|(long|short|tall|high|deep|old|fast|cheap|small|rich)est (\w+ )?\w+[^\Wsu]s"
)
LIST_LENGTH = any_of(r"(?<=\btop )\d\d?")  # As a word to look for, it would find the last entry.
HOW_MUCH = r"how (?:much|many|long|old|big|large|small|tall|high|deep|wide|heavy|far|fast|often|soon|late|hot|cold)"
FORM = any_of(f"{HOW_MUCH}|{SEVERAL}")
SERIES = any_of(
    r"each|examples?|all the|steps?|commands|features|fix|how (to|do|can|should)|what (are|were|comes?)"
    r"|which \w+[^\Ws]s|ingredients|requirements|specs|instructions|guide|tutorial|checklist|recipe|install|set ?up"
    r"|schritte|étapes|pasos|шагам|\w*(手順|步骤)\w*"
)
# Words that ask for a page as a whole.
SUMMARY_WORDS = FUNCTION_WORDS | frozenset(
    """summarise summarize summary sum up tldr tl dr overview explain describe read open fetch visit check look see
    please tell give show s say says about link url page site website article post video thread document pdf file text
    content contents main key points gist short brief briefly here following write make create provide
    translate one two three five few paragraph paragraphs sentence sentences words bullet bullets simple plain quick
    compare comparison contrast difference differences between versus vs both links urls pages articles
    english fasse zusammen zusammenfassung bitte die das den von resume resumen resumir le la les de el""".split()
)
SUMMARY_PHRASE = re.compile(
    r"\d+ (?=word|sentence|bullet|point|paragraph)|请|帮我|总结|摘要|概括|一下|然后|看|这个|这篇|链接|网页|文章|内容"
)
PRESENT = any_of(r"latest|newest|current(ly)?|today|now|recent(ly)?|aktuell\w*|neueste\w*|heute")
MEANT_YEAR = re.compile(r'"|\b(since|from|after|before|until|between|than|vs|versus|compared?|seit)\b', re.IGNORECASE)
# After any other word, a year may be part of a name, as in Windows Server 2022 or Euro 2024.
CHANGING = (
    r"news|headlines|prices?|rates?|costs?|tolls?|fees?|weather|forecast|version|trends|developments|today|now"
    r"|president|prime minister|ceo|nachrichten|preise?"
)
CLOSING_YEAR = re.compile(
    rf"(?:\b(?P<noun>{CHANGING}),?(?: in| for| of)?|,? as of) +\(?(?P<year>20\d\d)\)?(?=[.?!]?$)", re.IGNORECASE
)
STALE_YEARS = 4

AND = r",?\s+(?:and|&|plus|also|und|et|y|и)\s+(?:also\s+)?|和|以及|と、"
ASKING = (
    r"how|what|whats|when|where|which|who|why|is|are|does|do|can|should|wie|was|wann|wo|wer|welche\w?|warum|comment"
    r"|combien|quand|où|qui|quel\w*|c[óo]mo|cu[áa]\w+|d[óo]nde|qu[ée]|qui[ée]n|как\w*|что|когда|где|кто|сколько|почему"
)
NEXT_QUESTION = re.compile(rf"[?;]\s+|[？；]|(?:{AND})(?=(?:{ASKING})\b)", re.IGNORECASE)
NEXT_THING = re.compile(AND, re.IGNORECASE)
SENTENCE = re.compile(r"\b(?:which|who)\b|\?", re.IGNORECASE)
VERSUS = re.compile(r"\s(?:vs\.?|versus|compared (?:to|with))\s", re.IGNORECASE)
COMPARING = re.compile(r"\b(?:compare|differences? between)\s(.+?)\s(?:and|with|to)\s", re.IGNORECASE)
MOST_PARTS = 4

HasPhrase = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Question:
    text: str
    words: list[str]  # Those that a page should have: folded, without function words, a bound or a list's length.
    form_words: list[str]  # Those that only say what form the answer has, as "top" and "how big" do.
    stale_year: str  # A year that the model took for the present one. It is no longer in the text.
    bound: Bound | None
    wants_news: bool
    wants_summary: bool
    wants_enumeration: bool  # Of things that each may have a section.
    wants_list: bool  # Any list, steps, or an example.
    wants_number: bool
    wants_name: bool
    is_about_present: bool  # As far as its words tell. So is one about something that never changes.
    names_present: bool
    is_part: bool = False  # Of a longer question, without which it may say little.

    def parts(self, has_phrase: HasPhrase) -> list["Question"]:
        """Return a question for each subject that this one compares, or for each thing that it asks."""
        texts = split_subjects(self.text, has_phrase)
        if len(texts) == 1:
            texts = split_at(NEXT_QUESTION, self.text)
        if len(texts) == 1 and not SENTENCE.search(self.text):
            texts = split_at(NEXT_THING, self.text)
            joints = ([*words(first)[-1:], "and", *words(second)[:1]] for first, second in pairwise(texts))
            texts = [] if any(map(has_phrase, joints)) else texts  # As in "point and shoot cameras".
        return [replace(parse(text), is_part=True) for text in texts] if 1 < len(texts) <= MOST_PARTS else [self]


def take_stale_year(text: str) -> tuple[str, str]:
    """Return a recent year that ends a question about the present, and the text without it."""
    found = CLOSING_YEAR.search(text)
    is_recent = found and 0 < date.today().year - int(found["year"]) <= STALE_YEARS
    if not (found and is_recent and PRESENT.search(text)) or MEANT_YEAR.search(text):
        return "", text
    return found["year"], text[: found.start()] + (found["noun"] or "") + text[found.end() :]


def parse(text: str) -> Question:
    year, text = take_stale_year(text)
    bound, unbounded = take_bound(text)
    return Question(
        text,
        telling_words(LIST_LENGTH.sub("", unbounded)),
        words(" ".join(FORM.findall(text))),
        year,
        bound,
        wants_news=bool(NEWS.search(text)),
        wants_summary=SUMMARY_WORDS.issuperset(words(SUMMARY_PHRASE.sub(" ", text))),
        wants_enumeration=bool(ENUMERATION.search(text)),
        wants_list=bool(ENUMERATION.search(text) or SERIES.search(text)),
        wants_number=bool(NUMBER.search(text)),
        wants_name=bool(NAME.search(text)),
        is_about_present=not PAST.search(text.replace(str(date.today().year), "")),
        names_present=bool(PRESENT.search(text)),
    )


def split_at(joint: re.Pattern[str], text: str) -> list[str]:
    """Split a text at each joint that has two telling words before and after it."""

    def count(part: str) -> int:
        return len(set(words(part)) - FUNCTION_WORDS)

    parts, start = [], 0
    for found in joint.finditer(text):
        if count(text[start : found.start()]) > 1 and count(text[found.end() :]) > 1:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


def name_length(tokens: list[str], has_phrase: HasPhrase, is_reversed: bool) -> int:
    """Count the first tokens that are one name, which they are while the pages have each beside the next."""
    for count, pair in enumerate(pairwise(tokens), 1):
        first, second = reversed(pair) if is_reversed else pair
        if first.endswith(",") or pair[1].lower() in FUNCTION_WORDS or not has_phrase(words(f"{first} {second}")):
            return count
    return len(tokens)


def split_subjects(text: str, has_phrase: HasPhrase) -> list[str]:
    """Turn "price A vs B weight" into "price A weight" and "price B weight"."""
    first, *middle = (side.split() for side in VERSUS.split(COMPARING.sub(r"\1 vs ", text)))
    if not (first and middle and all(middle)):
        return [text]
    last = middle.pop()
    start = len(first) - name_length(first[::-1], has_phrase, is_reversed=True)
    end = name_length(last, has_phrase, is_reversed=False)
    return [" ".join([*first[:start], *name, *last[end:]]) for name in (first[start:], *middle, last[:end])]
