"""The program that each of the processes in `pool.py` runs."""

import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue

from websearch_mcp.errors import ToolError, WorkerFailed

MAX_MEMORY = 1_500_000_000
MAX_DEPTH = 20_000  # The HTML parser allows 2,048 levels, and walking one takes a few calls.


def listen(calls: "SimpleQueue[bytes]") -> None:
    """Queue the server's calls, and exit when it closes the pipe. As a thread, this also ends a busy worker."""
    while header := sys.stdin.buffer.read(8):
        calls.put(sys.stdin.buffer.read(int.from_bytes(header)))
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
    sys.setrecursionlimit(MAX_DEPTH)
    if sys.platform != "win32":
        import resource

        os.nice(10)
        with suppress(ValueError):  # A lower limit is already set, or the system has no such limit.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=listen, args=[calls], daemon=True).start()
    while True:
        reply = pickle.dumps(outcome(calls.get()))
        replies.write(len(reply).to_bytes(8) + reply)
        replies.flush()


if __name__ == "__main__":
    main()
