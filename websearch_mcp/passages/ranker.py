"""Chooses passages for the tools: by meaning when a model for their language is ready, and otherwise by words."""

import logging
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from websearch_mcp.document.blocks import Paragraph
from websearch_mcp.document.tree import Section
from websearch_mcp.errors import ToolError
from websearch_mcp.passages.answer import Passages, Request, best_passages
from websearch_mcp.passages.index import Document
from websearch_mcp.passages.question import parse
from websearch_mcp.passages.rerank.model import Model
from websearch_mcp.runtime.deadline import Deadline
from websearch_mcp.runtime.pool import Workers

if TYPE_CHECKING:  # The server need not load ONNX Runtime, nor the model's process pydantic.
    from websearch_mcp.passages.rerank.encoder import CrossEncoder
    from websearch_mcp.settings import Settings

logger = logging.getLogger(__name__)

START_SECONDS = 2.8  # The model's process may still be starting, so it is waited for this much longer than the model.
WORDS_SECONDS = 0.3  # To rank by words, or to choose the passages once the model has stopped.
COLD_WORDS_SECONDS = 1  # While the model's process is starting, the workers are new too, and must load their code.
MAX_CALLS = 2  # More would only wait, so they are ranked by words.


@cache
def load_model(folder: Path) -> "CrossEncoder":
    from websearch_mcp.passages.rerank.encoder import CrossEncoder

    return CrossEncoder(folder)


class Job(NamedTuple):
    """What the model's process is asked to do."""

    first: Path
    multilingual: Path | None  # None while that model is not ready.
    seconds: float

    def run(self, request: Request, deadline: Deadline) -> tuple[Passages, bool]:
        """Return the passages, and whether they were chosen by words for lack of a multilingual model."""
        lacks_model = False

        def choose_model(is_english: bool) -> "CrossEncoder | None":
            nonlocal lacks_model
            if model := self._load(is_english):
                model.deadline = time.time() + deadline.leaving(WORDS_SECONDS).within(self.seconds).remaining
            lacks_model = model is None
            return model

        return best_passages(request, choose_model), lacks_model

    def _load(self, is_english: bool) -> "CrossEncoder | None":
        """An English model is never chosen for another language, which it ranks worse than words do."""
        first = load_model(self.first)
        if first.is_multilingual or is_english:
            return first
        with suppress(Exception):  # ONNX Runtime's errors have no other base class.
            return load_model(self.multilingual) if self.multilingual else None
        return None


def warm_up(folder: Path) -> None:
    """Load the model, and the libraries that the first call would wait for."""
    request = Request([parse("ferry")], [Document([Section([Paragraph("Ferry")])])], 100)
    best_passages(request, lambda _: load_model(folder))


class Ranker:
    def __init__(self, settings: "Settings", workers: Workers) -> None:
        self._first = Model(settings.rerank_model)
        self._multilingual = Model(settings.rerank_model, multilingual=True)
        self._workers, self._seconds = workers, settings.rerank_timeout
        warm = partial(warm_up, self._first.folder)
        self._process = Workers(warm, most=1, grace=self._seconds + 1, recycle_above=0)
        self._calls = 0
        self._is_served = self._met_other_language = False

    def models(self) -> list[Model]:
        """List the model that the settings choose, and then the multilingual one, if they allow it."""
        return [self._first, self._multilingual] if self._multilingual.is_enabled else [self._first]

    def status(self) -> dict[str, object]:
        is_shown = self._multilingual.is_ready or (self._multilingual.is_enabled and self._met_other_language)
        return {**self._first.status(), "other_languages": self._multilingual.status() if is_shown else None}

    def start(self) -> None:
        """Let models be prepared in the background. Only a server calls this, since a command would not wait."""
        self._is_served = True
        self._fetch(self._first)

    def _fetch(self, model: Model) -> None:
        if self._is_served:
            model.prepare_in_background()

    def warm(self) -> None:
        """Start the models' process, since a call will need it soon."""
        self._fetch(self._first)
        if self._first.is_ready:
            self._process.warm()

    async def passages(self, request: Request, deadline: Deadline) -> Passages:
        """Return each document's excerpt. The model is waited for only while the deadline leaves time to do without."""
        if self._first.is_ready and self._calls < MAX_CALLS:
            for_words = WORDS_SECONDS if self._process.has_started else COLD_WORDS_SECONDS
            patience = deadline.leaving(for_words).within(self._seconds + START_SECONDS)
            self._calls += 1
            try:
                async with patience.timeout():
                    return await self._by_meaning(request, patience)
            except TimeoutError:
                logger.debug("The model's process did not answer in time.")
            except ToolError:
                if self._process.cannot_start:
                    self._first.note_failed_load()
                    self._fetch(self._first)
            finally:
                self._calls -= 1
        return await self._workers.run_first(best_passages, request)

    async def _by_meaning(self, request: Request, deadline: Deadline) -> Passages:
        job = Job(self._first.folder, self._multilingual.folder if self._multilingual.is_ready else None, self._seconds)
        passages, lacked_model = await self._process.run(job.run, request, deadline)
        if lacked_model:
            self._met_other_language = True
            if job.multilingual:
                self._multilingual.note_failed_load()
            self._fetch(self._multilingual)
        return passages

    async def aclose(self) -> None:
        for model in self.models():
            await model.aclose()
        await self._process.aclose()
