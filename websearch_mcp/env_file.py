"""Reads a `.env` file, and refuses one that names a setting which did not load.

python-dotenv skips what it cannot parse, and a skipped MCP_AUTH_TOKEN would leave the server open.
"""

import io
import logging
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from dotenv import dotenv_values

from websearch_mcp.errors import SettingsError

COMMENT = re.compile(r"\B#.*")
WORD = re.compile(r"\w[\w.-]*")


def parse(text: str) -> dict[str, str]:
    logging.getLogger("dotenv").setLevel(logging.ERROR)  # It would warn of other programs' lines.
    found = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name.upper(): value for name, value in found.items() if value is not None}


def is_broken(line: str) -> bool:
    """Whether a line, taken by itself, is neither a setting nor a comment."""
    return bool(COMMENT.sub("", line).strip()) and not parse(line)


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


def find_faults(lines: list[str], names: Collection[str]) -> Iterator[tuple[str, int, str]]:
    """Yield each setting that did not load, with its line's number and what to do."""
    key = re.compile(rf"^(\s*(?:export\s+)?)({'|'.join(names)})\b", re.IGNORECASE)
    # With each setting renamed after its line, the parser itself shows which lines it loads.
    renamed = [key.sub(rf"\1LINE@{number}", line) for number, line in enumerate(lines, 1)]
    loaded = parse("\n".join(renamed))
    for number, line in enumerate(lines, 1):
        value = loaded.get(f"LINE@{number}")
        for name in find_names(line if value is None else renamed[number - 1], names):
            advice = f"Type it again on a line of its own as {name}=value, with matching quotes if any."
            opened = [n for n, above in enumerate(lines[: number - 1], 1) if "=" in above and is_broken(above)]
            if value is None and opened and name in parse(line):
                advice = f"Close the quote on line {opened[-1]}; a backslash before a quote keeps it open."
            yield name, number, advice
        if value == "" and any(map(is_broken, lines[number : number + 1])):
            yield next(find_names(line, names)), number, "Put its value on the same line."


def read_env_file(path: Path, names: Collection[str]) -> dict[str, str]:
    """Return the file's variables. `names` are those that must load if the file has them."""
    not_utf8 = SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8, and type again any line that looks wrong.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise not_utf8 from None
    if "\0" in text:  # PowerShell's >> appends UTF-16, which decodes without an error.
        raise not_utf8
    for name, number, advice in find_faults(text.split("\n"), names):
        raise SettingsError(f"{name} on line {number} of {path} did not load. {advice}")
    return {name: value for name, value in parse(text).items() if value}
