"""Chooses passages for the tools: by meaning when the model is ready, and by words when it is not."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from websearch_mcp.errors import SettingsError, ToolError
from websearch_mcp.passages import Document, best_passages
from websearch_mcp.passages.rerank.source import find_source
from websearch_mcp.runtime.pool import Workers, kill, start_python
from websearch_mcp.runtime.tasks import discard

if TYPE_CHECKING:
    from websearch_mcp.passages.rerank.encoder import CrossEncoder

logger = logging.getLogger(__name__)

LIBRARIES = ("onnxruntime", "onnx", "tokenizers", "safetensors", "huggingface_hub")
INSTALL = 'the extra rerank is not installed (pip install ".[rerank]")'
TIME_BOX = 1.2
LONGEST_WAIT = 4  # For the model's process, which may still be starting.
MAX_CALLS = 2  # More would only wait, so they are ranked by words.
PREPARE_SECONDS = 3600
RETRY_SECONDS = 900


@cache
def load_model(folder: Path) -> "CrossEncoder":
    from websearch_mcp.passages.rerank.encoder import CrossEncoder

    return CrossEncoder(folder)


def warm_model(folder: Path) -> None:
    best_passages("the", [Document([])], 100, load_model(folder))


def rank_by_meaning(folder: Path, query: str, documents: Sequence[Document], budget: int) -> list[str]:
    model = load_model(folder)
    model.deadline = time.time() + TIME_BOX
    return best_passages(query, documents, budget, model)


class Ranker:
    def __init__(self, setting: str, workers: Workers) -> None:
        self._setting, self._workers = setting, workers
        self.source = find_source(setting)
        self._is_installed = all(map(find_spec, LIBRARIES))
        self._is_prepared = bool(self.source and self.source.prepared.is_dir())
        folder = self.source.prepared if self.source else Path()
        self._process = Workers(partial(warm_model, folder), most=1, grace=TIME_BOX + 1)
        self._preparing: asyncio.Task[None] | None = None
        self._percent: int | None = None
        self._failure, self._failed_at = "", -math.inf
        self._calls = 0

    def status(self) -> dict[str, str | None]:
        obstacle = self._obstacle()
        name = self.source.name if self.source else None
        reason = f"Ranking by words, because {obstacle}." if obstacle else f"Ranking by meaning, with {name}."
        return {"by": "words" if obstacle else "meaning", "model": name, "reason": reason}

    def _obstacle(self) -> str:
        if not self.source:
            return "MCP_RERANK_MODEL is off"
        if not self._is_installed:
            return INSTALL
        if self._percent is not None:
            step = f"downloaded ({self._percent}%)" if self._percent < 100 else "prepared"
            return f"the model is being {step}"
        if self._failure:
            return self._failure
        return "" if self._is_prepared else "the model has not been downloaded yet (websearch-mcp download)"

    def start(self) -> None:
        """Prepare the model in the background, if that is still to be done. Only a server calls this."""
        if self.source and self._is_installed and not self._is_prepared:
            self._failure = ""
            self._preparing = asyncio.create_task(self._prepare_and_log())

    def warm(self) -> None:
        """Start the model's process, since a call will need it soon. Some time after a failure, try again."""
        if self._failure and time.monotonic() > self._failed_at + RETRY_SECONDS:
            self._failure = ""
            if self._preparing:
                self.start()
        if not self._obstacle():
            self._process.warm()

    async def passages(self, query: str, documents: Sequence[Document], budget: int, seconds: float) -> list[str]:
        """Return each document's excerpt. The model is waited for only while `seconds` leaves time to do without."""
        if self.source and not self._obstacle() and self._calls < MAX_CALLS and seconds > 2 * TIME_BOX:
            self._calls += 1
            try:
                async with asyncio.timeout(min(LONGEST_WAIT, seconds * 0.7)):
                    return await self._process.run(rank_by_meaning, self.source.prepared, query, documents, budget)
            except TimeoutError:
                logger.debug("The model's process did not answer in time.")
            except ToolError:
                if self._process.cannot_start:
                    self._fail("the model does not load; delete its folder in the cache, and restart")
            finally:
                self._calls -= 1
        return await self._workers.run_first(best_passages, query, documents, budget)

    async def prepare(self, report: Callable[[int], None]) -> None:
        """Download and convert the model in a process of its own, and report its percentage."""
        if not self.source or not self._is_installed:
            raise SettingsError(f"There is no model to download, because {self._obstacle()}.")
        if self._is_prepared:
            return
        process, last = await start_python(f"{__package__}.rerank.prepare", self._setting), "its process ended early"
        assert process.stdout
        try:
            self._percent = 0
            async with asyncio.timeout(PREPARE_SECONDS):
                async for line in process.stdout:
                    if line.strip().isdigit():
                        self._percent = int(line)
                        report(self._percent)
                    else:
                        last = line.decode(errors="replace").strip()
                self._is_prepared = await process.wait() == 0
        except TimeoutError:
            last = "its download took over an hour"
        finally:
            self._percent = None
            await kill(process)
        if not self._is_prepared:
            self._fail(f"the model is not ready: {last}")
            raise ToolError(f"The model {self.source.name} is not ready: {last}.")

    async def _prepare_and_log(self) -> None:
        logged = -1

        def report(percent: int) -> None:
            nonlocal logged
            if percent // 20 > logged:
                logged = percent // 20
                logger.info("Downloading the ranking model, once: %d%%. Until then, ranking is by words.", percent)

        with suppress(ToolError):
            await self.prepare(report)
        logger.log(logging.WARNING if self._failure else logging.INFO, "%s", self.status()["reason"])

    def _fail(self, reason: str) -> None:
        self._failure, self._failed_at = reason, time.monotonic()

    async def aclose(self) -> None:
        if self._preparing:
            discard(self._preparing)
            await asyncio.wait([self._preparing])
        await self._process.aclose()
