"""A pool of processes for CPU-bound work. Unlike a thread, a process can be killed, and can crash alone."""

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

from websearch_mcp.errors import ToolError, WorkerFailed
from websearch_mcp.runtime.tasks import discard

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

WARM, MOST = 2, 4
GRACE_SECONDS = 0.3  # About one worker's start. Waiting this long is cheaper than starting or replacing one.
IDLE_SECONDS = 180
START_SECONDS = 60
CHUNK = 256 * 1024


@dataclass
class Job:
    call: tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]
    outcome: asyncio.Future[Any]
    taken: bool = False


async def exchange(process: Process, call: object) -> object:
    """Send a call to `worker_main.py` and return its reply. Each message is a length and then a pickle."""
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


async def kill(process: Process) -> None:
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
            task = asyncio.create_task(self._run_worker())
            self._ready[task] = False
            task.add_done_callback(self._ready.pop)

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        job = Job((function, args, kwargs), asyncio.get_running_loop().create_future())
        self._jobs.put_nowait(job)
        try:
            while not job.outcome.done():
                self.warm()
                await asyncio.wait([job.outcome], timeout=GRACE_SECONDS)
                if not job.taken and all(self._ready.values()):
                    self.warm(min(len(self._ready) + 1, MOST))
            if isinstance(result := job.outcome.result(), Exception):
                raise result
            return cast(T, result)
        finally:
            job.outcome.cancel()
            job.call = (function, (), {})  # A job that is still queued need not hold on to a page.

    async def _run_worker(self) -> None:
        """Start a worker, and run jobs until it is idle or dies."""
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        process = None
        try:
            # Its stderr is dropped, because libraries complain there about every odd page.
            command = (sys.executable, "-P", "-m", "websearch_mcp.runtime.worker_main")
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
                await kill(process)

    def _note_failed_start(self, error: Exception) -> None:
        """Log a failed start. After several in a row, fail the queued jobs, since the install is broken."""
        logger.error("A worker could not start: %s", error.detail if isinstance(error, WorkerFailed) else error)
        self._failed_starts += 1
        while self._failed_starts >= MOST and not any(self._ready.values()) and not self._jobs.empty():
            if not (outcome := self._jobs.get_nowait().outcome).done():
                outcome.set_result(ToolError("The process that reads pages cannot start. The server's log says why."))

    async def _serve_one(self, process: Process) -> bool:
        """Run one job. Return False if the worker is idle, dead, or stuck in a job that nobody waits for."""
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
            await asyncio.wait([reply], timeout=GRACE_SECONDS)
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
