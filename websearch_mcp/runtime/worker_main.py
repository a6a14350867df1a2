"""The program that each of the processes in `pool.py` runs. Its argument is its memory limit, or 0."""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO

from websearch_mcp.errors import ToolError, WorkerFailed

COLLECT_AFTER = 50_000  # New objects. By default, Python would search a page's tree for cycles many times as it grows.


def listen(stdin: BinaryIO, calls: "SimpleQueue[bytes]") -> None:
    """Queue the server's calls, and exit when it closes the pipe. As a thread, this also ends a busy worker."""
    while header := stdin.read(8):
        calls.put(stdin.read(int.from_bytes(header)))
    os._exit(0)


def outcome(call: bytes) -> object:
    try:
        function, args, kwargs = pickle.loads(call)
        return function(*args, **kwargs)
    except ToolError as error:
        return error
    except Exception:
        return WorkerFailed(traceback.format_exc(limit=-5))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, while the server still finishes its calls.
    memory = int(sys.argv[1])
    if memory and sys.platform != "win32":
        import resource

        with suppress(ValueError):  # A lower limit is already set, or the system has no such limit.
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    gc.set_threshold(COLLECT_AFTER)
    stdin, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, a native library is reported to hang as it loads while a read of descriptor 0 is blocked.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=listen, args=[stdin, calls], daemon=True).start()
    while True:
        reply = pickle.dumps(outcome(calls.get()))
        replies.write(len(reply).to_bytes(8) + reply)
        replies.flush()


if __name__ == "__main__":
    main()
