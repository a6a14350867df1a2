"""Loads the ranker's fitted weights. benchmarks/fit.py writes them to weights.json."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

PATH = Path(__file__).with_name("weights.json")

Features = Mapping[str, float]


class Weights(NamedTuple):
    """The weight of each named feature, for one way of ranking."""

    window: Features  # In the logarithm of the odds that a window holds the answer.
    gain: Features  # That it adds something to the better windows.
    unit: Features  # That the answer needs all of a list, table, section or outline.
    doubt: Features  # That no page answers.
    # Set by trial, for answers first and then length:
    #   most_read, read_margin: the model reads so many windows, or until the next one scores this far below an answer
    #   least_gain: what 1,000 more characters must gain
    #   unit, sentence: what a unit's probability is multiplied by, and a sentence's share of its window's gain
    #   question_length, doubt: how gains grow with a question's length, and shrink with doubt
    #   sure: with no more doubt than this, a reply may name the hit that answers best
    #   no_answer: with more doubt than this, a part gets no passage
    #   weak_budget: the most characters after a warning
    stop: Features


def weights_name(has_model: bool, is_english: bool) -> str:
    """With a model, `is_english` is about the model, and otherwise about the question and the pages."""
    return f"{'meaning' if has_model else 'words'}, {'English' if is_english else 'any language'}"


@cache
def load_weights() -> dict[str, Weights]:
    return {name: Weights(**tables) for name, tables in json.loads(PATH.read_bytes()).items()}


def weighted_sum(weights: Features, features: Features) -> float:
    return sum(weight * features[name] for name, weight in weights.items())


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
