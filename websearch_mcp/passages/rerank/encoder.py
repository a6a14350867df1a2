"""Runs a prepared cross-encoder. Only the reranker's process imports this."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

MAX_TOKENS = 256
MAX_THREADS = 4
COMMON_SHARE = 0.12  # Of the vocabulary.
ENGLISH_VOCABULARY = 60_000  # Multilingual models have vocabularies of over 100,000 tokens.


class CrossEncoder:
    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self.is_multilingual = self._tokenizer.get_vocab_size() > ENGLISH_VOCABULARY
        self.deadline = math.inf  # By the wall clock, which processes share.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])

    def logit(self, query: str, text: str) -> float:
        pair = self._tokenizer.encode((query, text), encode_special_tokens=True)
        inputs = {"ids": np.array(pair.ids, np.int64), "types": np.array(pair.type_ids, np.int64)}
        return float(self._session.run(None, inputs)[0].item())

    def rarity(self, word: str) -> float:
        """A vocabulary lists common words first, and spells rare ones in several pieces."""
        _, *pieces, _ = self._tokenizer.encode(word, encode_special_tokens=True).ids
        place = pieces[0] / self._tokenizer.get_vocab_size() if len(pieces) == 1 else 1
        return float(min(max(place - COMMON_SHARE, 0) * 2, 1))

    def logits(self, pairs: Iterable[tuple[str, str]]) -> Iterator[float]:
        """Score several pairs at a time. That is faster than giving all threads to one pair."""
        found = self._threads.map(lambda pair: self.logit(*pair) if time.time() < self.deadline else None, pairs)
        for logit in found:
            if logit is None:
                return
            yield logit
