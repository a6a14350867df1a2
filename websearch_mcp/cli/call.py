"""websearch-mcp call: one tool, once."""

import json
import sys
import textwrap
from contextlib import aclosing

from pydantic_core import to_jsonable_python

from websearch_mcp.errors import BadArguments, ToolError
from websearch_mcp.text import quoted
from websearch_mcp.tools.arguments import normalise_key
from websearch_mcp.tools.tool import Tool
from websearch_mcp.tools.toolbox import Toolbox


def name_in(word: str) -> str:
    """Return the name of a name=value word, or nothing for any other word."""
    name, equals, _ = word.partition("=")
    return name if equals and name.replace("-", "_").isidentifier() else ""


def read_pairs(words: list[str]) -> dict[str, str]:
    """Parse name=value words. A word with no name extends the last value, so query=rust async needs no quotes."""
    arguments: dict[str, str] = {}
    name = ""
    for word in words:
        if name_in(word):
            name, _, value = word.partition("=")
            arguments[name] = value
        elif name:
            arguments[name] += f" {word}"
        else:
            raise BadArguments(f'Write each argument as name=value, such as query="rust"; {quoted(word)} has no name.')
    return arguments


def read_words(words: list[str], tool: Tool) -> dict[str, str]:
    """Parse a tool's arguments. The words before any that it knows by name are its first argument, as E=mc2 may be."""
    fields = {spelling: field for spelling, (field, _) in tool.arguments.spellings().items()}
    named = [fields.get(normalise_key(name_in(word))) for word in words]
    first = next(iter(tool.arguments.model_fields), None)
    if first is None or first in filter(None, named):
        return read_pairs(words)
    bare = next((position for position, field in enumerate(named) if field), len(words))
    return {first: " ".join(words[:bare])} | read_pairs(words[bare:])


def describe(tool: Tool, toolbox: Toolbox) -> str:
    """Write the help for one tool, from its schema."""
    schema = tool.arguments.plain_schema(tool.defaults(toolbox.settings))
    properties, required = schema["properties"], schema.get("required", [])
    usage = ["usage: websearch-mcp call", tool.name]
    for name in list(properties)[:1]:
        usage += [name.upper() if name in required else f"[{name.upper()}]", "[name=value ...]"]
    lines = [" ".join([*usage, "[--json]"]), "", textwrap.fill(tool.description, 100), ""]
    width = max(map(len, properties), default=0)
    for name, about in properties.items():
        facts = [about["type"]]
        if name in required:
            facts.append("required")
        elif "default" in about:
            facts.append(f"default: {json.dumps(about['default'], ensure_ascii=False)}")
        lines.append(f"  {name:{width}}  {about['description']} ({', '.join(facts)})")
    return "\n".join(lines).rstrip()


async def run_tool(toolbox: Toolbox, tool: Tool, words: list[str], as_json: bool) -> str:
    reply = await toolbox.call(tool.name, read_words(words, tool))
    return json.dumps(to_jsonable_python(reply), indent=2, ensure_ascii=False) if as_json else reply.render()


async def call(toolbox: Toolbox, name: str, words: list[str], as_json: bool, show_help: bool) -> int:
    try:
        async with aclosing(toolbox):
            tool = toolbox.find(name)
            text = describe(tool, toolbox) if show_help else await run_tool(toolbox, tool, words, as_json)
    except ToolError as error:
        if as_json:
            print(json.dumps({"error": str(error)}))
        else:
            print(error, file=sys.stderr)
        return 1
    print(text)
    return 0
