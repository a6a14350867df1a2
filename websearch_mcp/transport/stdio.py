"""MCP over stdin and stdout, a message a line. Threads do the reading and writing, which works on Windows too."""

import asyncio
import json
import os
from contextlib import aclosing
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


async def serve_stdio(dispatcher: Dispatcher) -> None:
    # The protocol keeps the real stdout, so that a library's stray print goes to stderr and cannot corrupt it.
    stdin, stdout = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    unsent: asyncio.Queue[object] = asyncio.Queue()
    session = Session(dispatcher, unsent.put_nowait)

    async def write() -> None:
        while True:
            await in_thread(write_line, stdout, await unsent.get())
            unsent.task_done()

    async def read() -> None:
        while True:
            try:
                if not (line := await in_thread(read_line, stdin)):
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
            writer = tasks.create_task(write())
            await read()
            writer.cancel()
    except* OSError:
        session.close()  # The client has gone, and nobody is left to tell.
