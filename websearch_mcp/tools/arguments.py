"""Reads arguments as small models send them, and writes schemas that their chat templates accept."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from websearch_mcp.errors import BadArguments
from websearch_mcp.filters import FALSE, TRUE, TimeLimit, read_timelimit
from websearch_mcp.text import one_line, quoted

__all__ = ["ToolArguments", "Words"]

MAX_QUERY = 500
ALIASES = {
    "query": ("q", "topic", "question", "search_query"),
    "max_results": ("num_results", "limit", "count"),
    "timelimit": ("time_range",),
    "url": ("link", "uri"),
    "start": ("start_index", "offset"),
    "city": ("location",),
    "entity": ("entity_id", "query"),
}
NOTHING = {"null", "none", "undefined"}
JSON_TYPES: dict[object, str] = {int: "integer", bool: "boolean"}


def read_text(value: object, longest: int) -> str:
    if isinstance(value, bool | list | dict):
        raise ValueError("must be text")
    if len(text := str(value)) > longest:
        raise ValueError(f"must be at most {longest} characters")
    if not (text := one_line(text)):
        raise ValueError("must not be blank")
    return text


def read_flag(value: object) -> bool:
    if (text := str(value).lower()) not in TRUE | FALSE:
        raise ValueError("must be true or false")
    return text in TRUE


def between(low: int, high: int, unit: str = "") -> BeforeValidator:
    """Read a whole number and clamp it. `unit` is a pattern for what may follow it, as in "24 hours"."""
    number = re.compile(rf"([-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?) *(?:{unit})?", re.ASCII | re.IGNORECASE)

    def read(value: object) -> int:
        if type(value) is int:
            return min(max(value, low), high)
        if match := number.fullmatch(re.sub(r"(?<=\d),(?=\d{3}\b)", "", str(value))):
            return round(min(max(float(match[1]), low), high))
        raise ValueError("must be a whole number" + (f" from {low} to {high}" if high < 1000 else ""))

    return BeforeValidator(read)


Words = Annotated[str, BeforeValidator(lambda value: read_text(value, MAX_QUERY))]
Flag = Annotated[bool, BeforeValidator(read_flag)]
Period = Annotated[TimeLimit | None, BeforeValidator(read_timelimit)]


def normalise_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def as_object(raw: object) -> dict[str, Any]:
    if isinstance(raw, str) and raw:  # Hosts that speak OpenAI's format pass the arguments on as JSON text.
        with suppress(ValueError, RecursionError):
            raw = json.loads(raw)
    if raw and not isinstance(raw, dict):
        raise BadArguments('The arguments must be a JSON object of names and values, such as {"query": "rust"}.')
    return raw if isinstance(raw, dict) else {}


class ToolArguments(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    @cache
    def spellings(cls) -> dict[str, tuple[str, bool]]:
        """Map each way to write a name to the field that it means, and whether that is required."""
        return {
            normalise_key(spelling): (name, field.is_required())
            for name, field in cls.model_fields.items()
            for spelling in (name, *ALIASES.get(name, ()))
        }

    @classmethod
    def read(cls, raw: object, defaults: Mapping[str, object]) -> Self:
        values: dict[str, object] = {}
        spellings = cls.spellings()
        for key, value in as_object(raw).items():
            name, required = spellings.get(normalise_key(key), ("", False))
            if isinstance(value, list) and len(value) < 2:
                value = value[0] if value else None
            if isinstance(value, str):
                value = value.strip()
                # Someone may well search for "null".
                value = None if not value or (not required and value.lower() in NOTHING) else value
            if name and value is not None and (name == key or name not in values):
                values[name] = value
        try:
            return cls.model_validate({**defaults, **values})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] == "missing":
                raise BadArguments(f"The argument {name} is missing: {cls.model_fields[name].description}.") from None
            reason = problem["msg"].removeprefix("Value error, ")
            raise BadArguments(f"The argument {name} {reason}, but it was {quoted(values[name])}.") from None

    @classmethod
    def plain_schema(cls, defaults: Mapping[str, object]) -> dict[str, Any]:
        """Return a JSON schema with no enum, bound or union, each of which breaks some local model or host."""
        properties: dict[str, dict[str, object]] = {}
        for name, field in cls.model_fields.items():
            properties[name] = {"type": JSON_TYPES.get(field.annotation, "string"), "description": field.description}
            default = defaults.get(name, field.default)
            if not field.is_required() and default not in (None, ""):
                properties[name]["default"] = default
        required = [name for name, field in cls.model_fields.items() if field.is_required()]
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})
