"""Reads a `.env` file, and refuses one that names a setting which did not load.

python-dotenv skips what it cannot parse, and a skipped MCP_AUTH_TOKEN would leave the server open.
"""

import io
import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from websearch_mcp.errors import SettingsError

# UTF-16 is full of NULs, and the surrogates stand for bytes that could not be decoded.
NOT_UTF8 = re.compile("[\0\udc80-\udcff]")
COMMENT = re.compile(r"\B#.*")
WORD = re.compile(r"\w[\w.-]*")


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    for number, line in enumerate(text.split("\n"), 1):
        if NOT_UTF8.search(line):
            raise SettingsError(f"Line {number} of {path} is not UTF-8 text. Type it again, and save as UTF-8.")
    return text


def find_names(line: str, names: Collection[str]) -> Iterator[str]:
    """Yield each of the names that a line appears to set."""
    before, equals, after = COMMENT.sub("", line).partition("=")
    for word in WORD.findall(before.replace("-", "_") if equals else before):
        could_be_prose = word.isalpha() and not word.isupper() and not equals  # As "port" could.
        if word.upper() in names and not could_be_prose:
            yield word.upper()
    # Appending to a file that does not end in a newline joins two lines.
    for name in (name for name in names if name.startswith("MCP_")):
        in_value = re.search(rf"{name}\s*=", after, re.IGNORECASE)
        in_comment = re.search(rf"#.*[^\W_][.!?)]?{name}\s*=", line)
        if in_value or in_comment:
            yield name


def check_binding(binding: Binding, names: Collection[str], path: Path) -> None:
    """Refuse a statement that names a setting other than the one that it loads."""
    text = binding.original.string
    if binding.key and binding.key.upper() in names and binding.value is not None:
        text = text.replace(binding.key, "_", 1)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), binding.original.line) if line.strip()]
    for number, line in lines:
        for name in find_names(line, names):
            first = lines[0][0]
            if number > first:
                advice = f"Close the quote on line {first}; a backslash before a quote keeps it open."
            else:
                advice = f"Type it again on a line of its own as {name}=value, with matching quotes if any."
            raise SettingsError(f"{name} on line {number} of {path} did not load. {advice}")


def check_empty(binding: Binding, following: Binding, names: Collection[str], path: Path) -> None:
    """Refuse an empty setting whose value appears to stand on the next line."""
    name = (binding.key or "").upper()
    is_stray = following.error or (following.key is not None and following.value is None)
    if name in names and binding.value == "" and is_stray:
        number = following.original.line - 1
        raise SettingsError(f"{name} on line {number} of {path} did not load. Put its value on the same line.")


def read_env_file(path: Path, names: Collection[str]) -> dict[str, str]:
    """Return the file's variables. `names` are those that must load if the file has them."""
    bindings = list(parse_stream(io.StringIO(read_text(path))))
    for binding in bindings:
        check_binding(binding, names, path)
    for binding, following in pairwise(bindings):
        check_empty(binding, following, names, path)
    return {binding.key.upper(): binding.value for binding in bindings if binding.key and binding.value}
