"""A few processes for work that burns CPU. Unlike a thread, one can be killed, and can crash alone."""

import asyncio
import logging
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar, cast

from websearch_mcp.cache import discard
from websearch_mcp.errors import ToolError, WorkerFailed

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

WARM, MOST = 2, 4
PATIENCE = 0.3  # A start takes about this long, so a job is better off waiting than starting a worker at once.
IDLE_SECONDS = 180
START_SECONDS = 60
CHUNK = 256 * 1024


@dataclass
class Job:
    call: tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]
    outcome: asyncio.Future[Any]
    taken: bool = False


async def exchange(process: Process, call: object) -> object:
    """Each message is a pickle after its length. `worker.py` is the other end."""
    assert process.stdin and process.stdout
    pieces: list[bytes] = []
    pickle.dump(call, SimpleNamespace(write=pieces.append), protocol=5)  # Unlike dumps, this copies no large body.
    try:
        process.stdin.write(sum(map(len, pieces)).to_bytes(8))
        for piece in pieces:
            for start in range(0, len(piece), CHUNK):
                process.stdin.write(piece[start : start + CHUNK])
                await process.stdin.drain()
        length = int.from_bytes(await process.stdout.readexactly(8))
        return pickle.loads(await process.stdout.readexactly(length))
    except (OSError, EOFError, RuntimeError):  # The last is how uvloop reports a closed pipe.
        raise WorkerFailed("The worker died.") from None


async def dismiss(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    try:
        await process.communicate()
    except asyncio.CancelledError:  # The server is stopping, and would leave the pipes open.
        await process.communicate()


class Workers:
    def __init__(self, prepare: Callable[[], None], idle_seconds: float = IDLE_SECONDS) -> None:
        self._prepare = prepare
        self._idle_seconds = idle_seconds
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()  # The cap on calls in flight bounds it.
        self._ready: dict[asyncio.Task[None], bool] = {}
        self._failed_starts = 0

    def warm(self, count: int = WARM) -> None:
        while len(self._ready) < count:
            task = asyncio.create_task(self._employ())
            self._ready[task] = False
            task.add_done_callback(self._ready.pop)

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        job = Job((function, args, kwargs), asyncio.get_running_loop().create_future())
        self._jobs.put_nowait(job)
        try:
            while not job.outcome.done():
                self.warm()
                await asyncio.wait([job.outcome], timeout=PATIENCE)
                if not job.taken and all(self._ready.values()):
                    self.warm(min(len(self._ready) + 1, MOST))
            if isinstance(result := job.outcome.result(), Exception):
                raise result
            return cast(T, result)
        finally:
            job.outcome.cancel()
            job.call = (function, (), {})  # A job that is still queued need not hold on to a page.

    async def _employ(self) -> None:
        """One worker's life."""
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        process = None
        try:
            # Its stderr is dropped, because libraries complain there about every odd page.
            command = (sys.executable, "-P", "-m", "websearch_mcp.worker")
            process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment
            )
            async with asyncio.timeout(START_SECONDS):
                if isinstance(failure := await exchange(process, (self._prepare, (), {})), WorkerFailed):
                    raise failure
            self._ready[cast(asyncio.Task[None], asyncio.current_task())] = True
            self._failed_starts = 0
            while await self._serve_one(process):
                pass
        except (OSError, WorkerFailed) as error:
            self._note_failed_start(error)
        finally:
            if process:
                await dismiss(process)

    def _note_failed_start(self, error: Exception) -> None:
        """One may be bad luck. Several in a row are a broken install, not to be taken for a slow page."""
        logger.error("A worker could not start: %r", error)
        self._failed_starts += 1
        while self._failed_starts >= MOST and not any(self._ready.values()) and not self._jobs.empty():
            if not (outcome := self._jobs.get_nowait().outcome).done():
                outcome.set_result(ToolError("The process that reads pages cannot start. The server's log says why."))

    async def _serve_one(self, process: Process) -> bool:
        """False when this worker is finished: idle for too long, dead, or stuck in a job that nobody waits for."""
        try:
            async with asyncio.timeout(self._idle_seconds):
                job = await self._jobs.get()
        except TimeoutError:
            return False
        if job.outcome.done():
            return True
        if process.returncode is not None:
            self._jobs.put_nowait(job)
            return False
        job.taken = True
        reply = asyncio.create_task(exchange(process, job.call))
        try:
            await asyncio.wait([reply, job.outcome], return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait([reply], timeout=PATIENCE)
            if reply.done() and not job.outcome.done():
                job.outcome.set_result(reply.exception() or reply.result())
            return reply.done() and not reply.exception()
        finally:
            discard(reply)
            await asyncio.wait([reply])

    async def aclose(self) -> None:
        for task in self._ready:
            task.cancel()
        if self._ready:
            await asyncio.wait(list(self._ready))
