"""Judges whether the pages answer each part of a question, and names the telling words that they lack."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nlargest

from websearch_mcp.passages.index import Index, Term, is_version_of, word_count
from websearch_mcp.passages.question import Question
from websearch_mcp.passages.ranking import Model, Ranking, as_passage
from websearch_mcp.passages.terms import UNSPACED, is_unspaced, words
from websearch_mcp.passages.weights import Features, Weights, weighted_sum

MOST_MISSING = 3
RARE = 0.3
LEADERS, COMPARED = 3, 5
LEAST_DOUBT = 0.7  # Of a part for which the pages have no word, or only another version.
LONGEST_QUESTION = 12
COUNT = re.compile(r"\d\d?")
TOKEN = re.compile(rf"[^\s{UNSPACED}'’\"“”«»()\[\]¿¡!?,;:，。？！、]+")


@dataclass(frozen=True)
class Verdict:
    is_weak: bool
    missing: list[str] = field(default_factory=list)  # For a weak match: words of the query, as it has them.
    language: str = ""  # That of the pages, if the ranker cannot match it with the query's.
    unanswered: list[str] = field(default_factory=list)  # The parts that have no answer, while another has.
    is_sure: bool = False  # Whether a good match is good by a wide margin.


def is_name(index: Index, word: str) -> bool:
    """Whether the pages mostly write a word with a capital letter."""
    spellings = re.findall(rf"\b{re.escape(word)}\b", index.text, re.IGNORECASE)
    return sum(spelling != spelling.lower() for spelling in spellings) * 2 > len(spellings)


def tokens_of(part: Question) -> list[str]:
    """List a question's words as it spells them, without those of a script that has no spaces."""
    return [token.strip(".") for token in TOKEN.findall(part.text)]


def has_other_number(index: Index, name: str, number: str, following: str) -> bool:
    """Whether the pages have a name only with other numbers. In "boil 2 eggs", the number goes with what follows."""
    others = re.findall(rf"(?<= {re.escape(name)} )v?(\d\S*)", index.folded)
    if not others or any(is_version_of(other, number) for other in others):
        return False
    return not (following and index.has_phrase([number, *words(following)])) and is_name(index, name)


def other_variants(index: Index, part: Question) -> Iterator[str]:
    """Yield what the pages have only with another mark or number, as C++ where they have C#, or "Tarn 4" for Tarn 3."""
    tokens = tokens_of(part)
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        name, term = "".join(words(before)[-1:]), "".join(words(token))
        if term not in part.words:
            continue
        if term not in index.held and any(index.has_phrase([term.rstrip("+#") + mark]) for mark in ("", "++", "#")):
            yield token
        elif term[0].isdigit() and name.isalpha() and name in part.words and has_other_number(index, name, term, after):
            yield f"{before} {token}"


def expected_words(index: Index, part: Question, model: Model | None) -> set[Term]:
    """Return the words that a page with the answer would have, which a bare count is not.

    A page in another language would have only the numbers and codes.
    """
    is_translated = model and index.is_across_languages
    comparable = {term for term in part.words if not (COUNT.fullmatch(term) or (is_translated and term.isalpha()))}
    return comparable.difference(part.form_words, index.spelt_apart)


def without_words(text: str, dropped: set[Term]) -> str:
    return " ".join(TOKEN.sub(lambda token: token[0] * dropped.isdisjoint(words(token[0])), text).split())


def exact_logit(index: Index, ranking: Ranking, model: Model) -> float:
    """Return the best logit of the leading windows, each less what it would gain if the question were cut to its words.

    That is much for one state's fee where another's was asked, and little if the window only has other wording.
    """
    expected = expected_words(index, ranking.part, model) - index.stop_words
    logits, pairs = {}, {}
    for number in nlargest(LEADERS, ranking.logits, key=ranking.scores.__getitem__):
        page, position = index.places[number]
        logits[number] = ranking.logits[number]
        rest = without_words(ranking.part.text, expected - page.covered[position])
        if rest not in ("", ranking.part.text):
            pairs[number] = rest, as_passage(index, number)
    for number, logit in zip(pairs, model.logits(pairs.values()), strict=False):
        logits[number] -= max(logit - logits[number], 0)
    return max(logits.values())


def doubt_features(index: Index, ranking: Ranking, model: Model | None) -> Features:
    """Return the signals that tell a part with no answer from one that has one."""
    asked = expected_words(index, ranking.part, model)
    covered = [page.covered[position] for page, position in map(index.places.__getitem__, ranking.best(LEADERS))]
    missing, lacked = asked & index.missing, asked.difference(*covered) - index.stop_words
    features = {
        "bias": 1,
        "part": ranking.part.is_part,
        "wants_number": ranking.part.wants_number,
        "question_length": math.log(min(word_count(ranking.part.words), LONGEST_QUESTION) + 1),
        "missing": index.share(missing, asked),
        "lacked_identifier": any(not term.isalpha() and not is_unspaced(term) for term in lacked),
        "lacked_share": index.share(lacked, asked),
    }
    if not model:
        return features | {"coverage": index.share(covered[0], asked)}
    logits = nlargest(COMPARED, ranking.logits.values())
    return features | {
        "logit": exact_logit(index, ranking, model),
        "logit_lead": logits[0] - logits[-1],
        "missing_rarity": max(map(model.rarity, missing), default=0),
    }


def doubt(index: Index, ranking: Ranking, model: Model | None, weights: Weights) -> float:
    """Return the logarithm of the odds that the pages do not answer a part. Above 0, the reply says so."""
    fitted = weighted_sum(weights.doubt, doubt_features(index, ranking, model))
    is_about_another = any(other_variants(index, ranking.part))
    has_nothing = not model and index.held.isdisjoint(ranking.part.words)
    return max(fitted, LEAST_DOUBT) if is_about_another or has_nothing else fitted


def missing_words(index: Index, parts: list[Question], model: Model | None) -> list[str]:
    """List the telling words that no page has, as the question has them. A common one is mostly other wording."""
    variants = [variant for part in parts for variant in other_variants(index, part)]
    missing = {term for part in parts for term in expected_words(index, part, model) & index.missing}
    rare = {term for term in missing if not (model and term.isalpha()) or model.rarity(term) > RARE}
    lacking = rare.difference(*map(words, variants))
    tokens = [token for part in parts for token in tokens_of(part) if lacking.intersection(words(token))]
    if not index.is_english:  # Rarity and stop words tell too little there, so only names and codes are named.
        tokens = [token for token in tokens if not (token.isalpha() and token.islower())]
    return list(dict.fromkeys(variants + tokens))[:MOST_MISSING]


def judge(index: Index, doubts: dict[Ranking, float], model: Model | None, weights: Weights) -> Verdict:
    if min(doubts.values()) <= 0:
        unanswered = [ranking.part.text for ranking, value in doubts.items() if value > 0]
        is_sure = max(doubts.values()) <= weights.stop["sure"]
        return Verdict(False, unanswered=unanswered, is_sure=is_sure)
    if index.is_across_languages:  # Then most words are missing, and none is worth naming.
        return Verdict(True, language="" if model and model.is_multilingual else index.language.name)
    return Verdict(True, missing_words(index, [ranking.part for ranking in doubts], model))
