"""MCP over stdin and stdout, a message a line. Threads do the reading and writing, which works on Windows too."""

import asyncio
import json
import os
from contextlib import aclosing
from pathlib import Path
from typing import BinaryIO

from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.protocol.jsonrpc import MAX_BODY_BYTES, RpcError, too_large
from websearch_mcp.protocol.revisions import read_incoming
from websearch_mcp.protocol.session import Session
from websearch_mcp.runtime.tasks import in_thread

MAX_UNSENT = 256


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
            await in_thread(write_line, stdout, message)
            unsent.task_done()

    async def read() -> None:
        while True:
            try:
                line = await in_thread(read_line, stdin)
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

    try:
        async with aclosing(dispatcher.toolbox), asyncio.TaskGroup() as tasks:
            dispatcher.toolbox.start()
            writer = tasks.create_task(write())
            await read()
            writer.cancel()
    except* OSError:
        session.close()  # The client has gone, and nobody is left to tell.
