"""websearch-mcp download: fetch and prepare the ranking model."""

import sys
from contextlib import aclosing

from websearch_mcp.errors import ToolError
from websearch_mcp.tools.toolbox import Toolbox

BAR = 25


def show_progress(percent: int) -> None:
    step = "downloading" if percent < 100 else "preparing  "
    ending = "\r" if sys.stderr.isatty() and percent < 100 else "\n"
    print(f"[{'#' * (percent * BAR // 100):{BAR}}] {percent:3}% {step}", end=ending, file=sys.stderr, flush=True)


async def download(toolbox: Toolbox) -> int:
    ranker = toolbox.context.ranker
    try:
        async with aclosing(toolbox):
            await ranker.prepare(show_progress)
    except ToolError as error:
        print(error, file=sys.stderr)
        return 1
    print(ranker.status()["reason"])
    return 0
