"""MCP over stdin and stdout, a message a line. Threads do the reading and writing, which works on Windows too."""

import asyncio
import json
import os
import select
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import aclosing
from pathlib import Path
from typing import BinaryIO, TypeVar

from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.protocol.jsonrpc import MAX_BODY_BYTES, RpcError, too_large
from websearch_mcp.protocol.revisions import read_incoming
from websearch_mcp.protocol.session import Session

T = TypeVar("T")

MAX_UNSENT = 256


async def in_daemon_thread(function: Callable[..., T], *args: object) -> T:
    """Run a call that may block for ever. Python would wait for any other kind of thread before it exits."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(function(*args))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def raise_when_closed(stdout: BinaryIO) -> None:
    """Wait until nobody reads the stream. On other systems, only the next write shows that."""
    if sys.platform == "linux":
        watcher = select.poll()
        watcher.register(stdout, select.POLLERR | select.POLLHUP)
        watcher.poll()
        raise BrokenPipeError


def read_line(stdin: BinaryIO) -> bytes:
    line = rest = stdin.readline(MAX_BODY_BYTES + 2)
    if len(line.rstrip(b"\r\n")) <= MAX_BODY_BYTES:
        return line
    while rest and not rest.endswith(b"\n"):
        rest = stdin.readline(MAX_BODY_BYTES)
    raise too_large()


def write_line(stdout: BinaryIO, message: object) -> None:
    stdout.write(json.dumps(message).encode() + b"\n")
    stdout.flush()


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return duplicates of stdin and stdout for the protocol, and point the originals elsewhere."""
    stdin = os.fdopen(os.dup(0), "rb")
    stdout = os.fdopen(os.dup(1), "wb")
    # On Windows, a native library that inspects standard input as it loads would wait for our blocked read to end.
    with Path(os.devnull).open("rb") as null:
        os.dup2(null.fileno(), 0)
    os.dup2(2, 1)  # A library's stray print would corrupt the protocol.
    return stdin, stdout


async def serve_stdio(dispatcher: Dispatcher) -> None:
    stdin, stdout = take_standard_streams()
    unsent: asyncio.Queue[object] = asyncio.Queue()
    session = Session(dispatcher, unsent.put_nowait)

    async def write() -> None:
        while True:
            message = await unsent.get()
            await in_daemon_thread(write_line, stdout, message)
            unsent.task_done()

    async def read() -> None:
        while True:
            try:
                line = await in_daemon_thread(read_line, stdin)
                if not line:
                    break
                if line.strip():
                    session.receive(read_incoming(line))
            except RpcError as error:
                unsent.put_nowait(error.reply())
            if unsent.qsize() > MAX_UNSENT:
                await unsent.join()
        await session.finish()
        await unsent.join()

    async with aclosing(dispatcher.toolbox):
        dispatcher.toolbox.start()
        try:
            async with asyncio.TaskGroup() as tasks:
                writer = tasks.create_task(write())
                watcher = tasks.create_task(in_daemon_thread(raise_when_closed, stdout))
                await read()
                writer.cancel()
                watcher.cancel()
        except* OSError:
            session.close()  # The client has gone, and nobody is left to tell.
