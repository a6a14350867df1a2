"""python -m benchmarks.fit FOLDER [--ablate]: fit the ranker's weights, and write them to its weights.json.

It uses no question that is set aside, and keeps the table `stop`, which is set by trial.
It prints scores that are cross-validated by topic. With --ablate, it also prints
how much the cross-validated loss grows without each feature.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks.examples import NO_WEIGHTS, REMOVED, CachedModel, Example, Examples
from benchmarks.questions import EVERYDAY, FURTHER, HARDER, LANGUAGES, Data
from benchmarks.regression import FOLDS, Sample, cross_validate, fit, fold_of
from websearch_mcp.passages.gains import gain_features
from websearch_mcp.passages.ranking import rank_by_meaning
from websearch_mcp.passages.rerank.source import DEFAULT_MODEL, MULTILINGUAL_MODEL
from websearch_mcp.passages.selection import CANDIDATES, select
from websearch_mcp.passages.units import find_units
from websearch_mcp.passages.verdict import doubt, doubt_features, judge
from websearch_mcp.passages.weights import PATH, Features, Weights, load_weights, weights_name

# What each group of examples counts for, whatever its size.
ENGLISH = {FURTHER: 8, EVERYDAY: 2, HARDER: 1.2, "tuning": 1.5, "web": 0.7, "news": 2, "covid": 2, "squad": 1.5}
ANY_LANGUAGE = {LANGUAGES: 4, HARDER: 2} | {f"xquad_{code}": 0.5 for code in ("de", "ru", "zh", "th")}
NO_ANSWER = {"absent": 8, REMOVED: 2}
BUDGET, OWN_WORDS = 3780, 220  # Of a reply of 4,000 characters.
OVER_WEB_PAGES = (EVERYDAY, HARDER, FURTHER, LANGUAGES, "tuning", "web")
SURELY_KEPT = 2
MOST_ROWS = 400  # The other windows have no chance under any weights.


class Plan(NamedTuple):
    shares: dict[str, float]
    sets: tuple[str, ...]  # Those that are reported, and on which the threshold of doubt is set.
    false_doubts: float  # The share of their answerable questions that may be doubted.
    model: str = ""
    by_words: str = ""  # The weights that choose what the model reads.
    prior: str = ""  # Other languages have few questions, so their weights stay near the English ones.


WORDS, MEANING, ANY_WORDS, ANY_MEANING = (
    weights_name(model, english) for english in (True, False) for model in (False, True)
)
PLANS = {
    WORDS: Plan(ENGLISH, (EVERYDAY, HARDER, FURTHER), 0.07),
    MEANING: Plan(ENGLISH, (EVERYDAY, HARDER, FURTHER), 0.08, DEFAULT_MODEL, WORDS),
    ANY_WORDS: Plan(ANY_LANGUAGE, (LANGUAGES,), 0.13, prior=WORDS),
    ANY_MEANING: Plan(ANY_LANGUAGE, (LANGUAGES,), 0.13, MULTILINGUAL_MODEL, ANY_WORDS, prior=MEANING),
}


@dataclass
class Table:
    """The samples for one table of weights."""

    names: list[str]
    samples: list[Sample]

    def fit(self, prior: Features, without_fold: int | None) -> dict[str, float]:
        samples = [each for each in self.samples if fold_of(each.topic) != without_fold]
        centre = np.array([prior[name] for name in self.names]) if prior else None
        weights = fit(samples, np.ones(len(self.names), bool), centre)
        return dict(zip(self.names, weights.round(2).tolist(), strict=True))

    def ablate(self) -> str:
        whole = cross_validate(self.samples, np.ones(len(self.names), bool))
        growth = {name: cross_validate(self.samples, np.array(self.names) != name) - whole for name in self.names}
        return f"loss {whole:.3f}; " + ", ".join(f"{name} {value:+.4f}" for name, value in growth.items())


class Fitting:
    def __init__(
        self, data: Data, examples: list[Example], plan: Plan, stop: Features, fitted: dict[str, Weights]
    ) -> None:
        by_words, self._prior, self._stop = fitted.get(plan.by_words), fitted.get(plan.prior, NO_WEIGHTS), stop
        self._data, self._plan = data, plan
        self.examples = [each for each in examples if each.question.set in plan.shares]
        self.model = CachedModel(plan.model) if plan.model else None
        sizes = Counter(example.group for example in self.examples)
        self._shares = {name: (plan.shares | NO_ANSWER)[name] / size for name, size in sizes.items()}
        for example in self.examples:
            for ranking in example.rankings:
                ranking.reset(by_words or NO_WEIGHTS._replace(window={"bm25": 1}))
            if self.model:
                rank_by_meaning(example.index, example.rankings, self.model, by_words._replace(stop=stop))
        self.tables = {"window": self._window_table()}

    def _window_table(self) -> Table:
        """A need is met by the part that ranks its windows best."""
        samples = []
        for example in self.examples:
            for holders in filter(None, example.holders):
                ranking = max(
                    example.rankings, key=lambda each: max(each.scores[n] for n in holders) - max(each.scores)
                )
                numbers = [*holders, *(number for number in ranking.best(MOST_ROWS) if number not in holders)]
                rows = np.array(list(ranking.features.values()), float).T[numbers]
                share = self._shares[example.group] / len(example.holders)
                samples.append(Sample(rows, list(range(len(holders))), example.question.topic, share))
        return Table(list(self.examples[0].rankings[0].features), samples)

    def _unit_samples(self, example: Example) -> Iterator[tuple[dict, bool]]:
        """A unit is needed if it meets several needs, and the best windows leave one of those unmet."""
        best = {number for ranking in example.rankings for number in ranking.best(SURELY_KEPT)}
        for ranking in example.rankings:
            for unit in find_units(example.index, ranking, BUDGET):
                text = " ".join(unit.page.pieces[number].text for number in unit.pieces)
                in_unit = self._data.holders(example.question, [text])
                met = [holders for holders, is_met in zip(example.holders, in_unit, strict=True) if is_met]
                yield unit.features, len(met) > 1 and any(best.isdisjoint(holders) for holders in met)

    def _gain_samples(self, example: Example, weights: Weights) -> Iterator[tuple[dict, bool]]:
        """A window gains if it meets a need that no better one does."""
        for ranking, own_doubt in self.doubts(example, weights).items():
            unmet = list(example.holders)
            for number, features in gain_features(example.index, ranking, own_doubt, CANDIDATES):
                yield features, any(number in holders for holders in unmet)
                unmet = [holders for holders in unmet if number not in holders]

    def _doubt_samples(self, example: Example) -> Iterator[tuple[dict, bool]]:
        for ranking in example.rankings:
            yield doubt_features(example.index, ranking, self.model), example.is_unanswered(ranking)

    def _table(self, examples: list[Example], find: Callable[[Example], Iterator[tuple[dict, bool]]]) -> Table:
        rows = [(example, *found) for example in examples for found in find(example)]
        samples = [
            Sample.binary(list(features.values()), is_yes, example.question.topic, self._shares[example.group])
            for example, features, is_yes in rows
        ]
        return Table(list(rows[0][1]), samples)

    def doubts(self, example: Example, weights: Weights) -> dict:
        return {ranking: doubt(example.index, ranking, self.model, weights) for ranking in example.rankings}

    def fit(self, without_fold: int | None = None) -> Weights:
        """Fit each table in turn, since the samples of the later ones depend on the earlier weights."""
        weights = Weights(self.tables["window"].fit(self._prior.window, without_fold), {}, {}, {}, self._stop)
        for example in self.examples:
            for ranking in example.rankings:
                ranking.scores = ranking.weigh(weights.window)
        self.tables["doubt"] = self._table(self.examples, self._doubt_samples)
        weights.doubt.update(self.tables["doubt"].fit(self._prior.doubt, without_fold))
        answerable = [
            max(self.doubts(each, weights).values())
            for each in self.examples
            if each.group in self._plan.sets and not each.question.unanswered
            if fold_of(each.question.topic) != without_fold
        ]
        threshold = np.quantile(answerable, 1 - self._plan.false_doubts)
        weights.doubt["bias"] = round(weights.doubt["bias"] - float(threshold), 2)
        with_answers = [each for each in self.examples if each.question.needs]
        self.tables["unit"] = self._table(with_answers, self._unit_samples)
        self.tables["gain"] = self._table(with_answers, partial(self._gain_samples, weights=weights))
        return weights._replace(
            unit=self.tables["unit"].fit(self._prior.unit, without_fold),
            gain=self.tables["gain"].fit(self._prior.gain, without_fold),
        )

    def outcome(self, example: Example, weights: Weights) -> dict[str, float]:
        """Return what the reply to an example adds to each figure."""
        doubts, question = self.doubts(example, weights), example.question
        verdict = judge(example.index, doubts, self.model, weights)
        excerpts = select(example.index, doubts, weights, BUDGET)
        length = OWN_WORDS + sum(len(text) + example.index.pages[n].document.overhead for n, text in excerpts.items())
        if not question.needs:
            return {"warned": 100 * verdict.is_weak, "characters, no answer": length}
        titles = (example.index.pages[n].document.title for n in excerpts)
        figures = {"whole": 100 * self._data.holds("\n".join([*titles, *excerpts.values()]), question.needs)}
        figures["named" if question.unanswered else "doubted"] = 100 * bool(verdict.is_weak or verdict.unanswered)
        return figures | {"characters": length} | ({"characters, one fact": length} if question.kind == "fact" else {})

    def cross_validate(self) -> str:
        outcomes = []
        for fold in range(FOLDS):
            weights = self.fit(fold)
            typed = (each for each in self.examples if each.question.set in self._plan.sets and each.group != REMOVED)
            outcomes += [self.outcome(each, weights) for each in typed if fold_of(each.question.topic) == fold]
        return summary(outcomes)


def summary(outcomes: list[dict[str, float]]) -> str:
    figures = {name: [each[name] for each in outcomes if name in each] for outcome in outcomes for name in outcome}
    return ", ".join(f"{name} {mean(values):.1f} ({len(values)})" for name, values in sorted(figures.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ablate", action="store_true")
    options = parser.parse_args()
    data = Data(options.folder)
    usable = [each for each in data.questions if not each.is_set_aside and each.kind != "summary"]
    # The quizzes are many, and the models are slow to read them.
    asked = [each for each in usable if each.set in OVER_WEB_PAGES]
    asked += [each for each in usable if each.set not in OVER_WEB_PAGES][::2]
    examples, fitted = list(Examples(data).collect(asked)), dict[str, Weights]()
    for name, plan in PLANS.items():
        fitting = Fitting(data, examples, plan, load_weights()[name].stop, fitted)
        fitted[name] = fitting.fit()
        if options.ablate:
            for kind, table in fitting.tables.items():
                print(f"{name}, {kind}: {table.ablate()}", flush=True)
        print(f"{name}: {fitting.cross_validate()}", flush=True)
    PATH.write_text(json.dumps({name: each._asdict() for name, each in fitted.items()}, indent=2) + "\n")


if __name__ == "__main__":
    main()
