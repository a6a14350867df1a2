"""websearch-mcp call: one tool, once."""

import json
import sys
from contextlib import aclosing

from pydantic_core import to_jsonable_python

from websearch_mcp.errors import BadArguments, ToolError
from websearch_mcp.text import quoted
from websearch_mcp.tools.toolbox import Toolbox


def read_pairs(words: list[str]) -> dict[str, str]:
    """Parse name=value words. A word with no name extends the last value, so query=rust async needs no quotes."""
    arguments: dict[str, str] = {}
    name = ""
    for word in words:
        key, equals, value = word.partition("=")
        if equals and key.replace("-", "_").isidentifier():
            name, arguments[key] = key, value
        elif name:
            arguments[name] += f" {word}"
        else:
            raise BadArguments(f'Write each argument as name=value, such as query="rust"; {quoted(word)} has no name.')
    return arguments


async def call(toolbox: Toolbox, tool: str, words: list[str], as_json: bool) -> int:
    try:
        async with aclosing(toolbox):
            reply = await toolbox.call(tool, read_pairs(words))
    except ToolError as error:
        print(json.dumps({"error": str(error)}) if as_json else error, file=sys.stdout if as_json else sys.stderr)
        return 1
    print(json.dumps(to_jsonable_python(reply), indent=2, ensure_ascii=False) if as_json else reply.render())
    return 0
