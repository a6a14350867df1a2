"""Keeps the windows and units that add the most probability of the answer for their length, until none adds much."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from websearch_mcp.passages.excerpts import Candidate, Excerpts, sentence_candidates, window_candidate
from websearch_mcp.passages.gains import gain_features
from websearch_mcp.passages.index import Index, IndexedPage, word_count
from websearch_mcp.passages.ranking import Ranking
from websearch_mcp.passages.units import find_units
from websearch_mcp.passages.weights import Weights, probability, weighted_sum

USUAL_BUDGET = 4000
CANDIDATES, MOST_CANDIDATES = 30, 200
USUAL_TERMS = 5
NUMBERED_OUTLINE = 1.5  # Added to its log-odds. Too few labelled questions ask for one to teach that.
RIVAL = 2.3  # A source also answers if its best window's score is within this of the best: a tenth of the odds.
# For a question about the present, it may be this much further behind for each year that it is newer, up to a limit.
RIVAL_PER_YEAR, MOST_YEARS = 0.5, 8


def window_gains(index: Index, ranking: Ranking, doubt: float, weights: Weights, count: int) -> dict[int, float]:
    """Return what the best windows add, in their order: less if none may answer, and more for a long question."""
    length = max(word_count(ranking.part.words) / USUAL_TERMS, 1)
    scale = math.exp(-weights.stop["doubt"] * max(doubt, 0)) * length ** weights.stop["question_length"]
    return {
        number: scale * probability(weighted_sum(weights.gain, features))
        for number, features in gain_features(index, ranking, doubt, count)
    }


def unit_candidates(index: Index, ranking: Ranking, weights: Weights, budget: int) -> Iterator[Candidate]:
    """Yield a part's units. If something meets its bound, then only those that plainly do, since those come first."""
    bound = ranking.part.bound if 1 in ranking.agreements else None
    for unit in find_units(index, ranking, budget):
        if bound and {bound.agreement(unit.page.pieces[number].text) for number in unit.pieces} - {0} != {1}:
            continue
        log_odds = weighted_sum(weights.unit, unit.features) + NUMBERED_OUTLINE * unit.is_numbered
        gain = weights.stop["unit"] * probability(log_odds)
        yield Candidate(unit.page, unit.pieces, dict.fromkeys(unit.windows, 1), gain)


def years_newer(page: IndexedPage, other: IndexedPage) -> float:
    day, other_day = page.document.date, other.document.date
    return min(max((day - other_day).days / 365, 0), MOST_YEARS) if day and other_day else 0


def rivals(index: Index, ranking: Ranking, numbers: list[int]) -> dict[IndexedPage, int]:
    """Among windows in order of score, find the first of each source that answers about as well as the best."""
    found: dict[IndexedPage, int] = {}
    for number in numbers:
        page, best_page = index.places[number][0], index.places[numbers[0]][0]
        margin = RIVAL + RIVAL_PER_YEAR * years_newer(page, best_page) * ranking.part.is_about_present
        if ranking.scores[numbers[0]] - ranking.scores[number] <= margin:
            found.setdefault(page, number)
    return found


def newest_first(pages: list[IndexedPage], among: Collection[IndexedPage]) -> list[IndexedPage]:
    """Put those of some pages that have a date in order of time, in the places that they have."""
    dated = [page for page in pages if page in among and page.document.date]
    ordered = iter(sorted(dated, key=lambda page: (page.document.date, page.document.timestamp), reverse=True))
    return [next(ordered) if page in dated else page for page in pages]


def keep_first(excerpts: Excerpts, candidates: Iterable[Candidate], room: int) -> None:
    for candidate in candidates:
        if excerpts.keep(candidate, room):
            return


def keep_while_gaining(excerpts: Excerpts, candidates: list[Candidate], least_rate: float) -> None:
    while candidates and excerpts.rate(best := max(candidates, key=excerpts.rate)) > least_rate:
        candidates.remove(best)
        excerpts.keep(best, excerpts.left)


def select(index: Index, doubts: dict[Ranking, float], weights: Weights, budget: int) -> dict[int, str]:
    """Return the Markdown for each page that has any, by its position. The page with the best answer comes first."""
    stop, answered = weights.stop, [ranking for ranking, doubt in doubts.items() if doubt <= 0]
    budget = budget if answered else min(budget, int(stop["weak_budget"]))
    scale = max(budget / USUAL_BUDGET, 1)  # Whoever raises the budget wants longer replies.
    count = min(round(scale * CANDIDATES), MOST_CANDIDATES)
    gains = {
        ranking: window_gains(index, ranking, doubt, weights, count)
        for ranking, doubt in doubts.items()
        if doubt < stop["no_answer"]
    }
    total: Counter[int] = Counter()
    for own in gains.values():
        total.update(own)
    windows = {n: window_candidate(index, n, any(ranking.agreements[n] < 0 for ranking in gains)) for n in total}
    units = [unit for ranking in answered for unit in unit_candidates(index, ranking, weights, budget)]
    sentences = [each for whole in windows.values() for each in sentence_candidates(index, whole, stop["sentence"])]

    excerpts = Excerpts(budget, total)
    # Each part gets its best window that fits its share of the room, before any gets a second.
    for waiting, own in zip(range(len(gains), 0, -1), gains.values(), strict=True):
        keep_first(excerpts, (windows[number] for number in own), excerpts.left // waiting)
    keep_while_gaining(excerpts, [*windows.values(), *units, *sentences], stop["least_gain"] / 1000 / scale**2)
    # A second source agrees or differs. For a question about the present, the newest is one of the two.
    by_age: list[IndexedPage] = []
    if len(doubts) == len(answered) == 1:
        [ranking] = answered
        answering = rivals(index, ranking, list(gains[ranking]))
        by_age = list(answering) if ranking.part.is_about_present else []
        for page in newest_first(list(answering), by_age)[:2]:
            excerpts.keep(windows[answering[page]], excerpts.left)
    return {index.pages.index(page): excerpts.write(page) for page in newest_first(excerpts.pages, by_age)}
