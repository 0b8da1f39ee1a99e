"""Reads a TOML file, and holds its values to a JSON Schema (Draft 7).

A schema's `description` completes "expected ...". Its `complaint` replaces the whole sentence.
"""

import difflib
import json
import math
import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from mpilab.basics.errors import InputError

Schema = dict[str, Any]
_MOST_BYTES = 1 << 20

ANYTHING: Schema = {}
FLAG: Schema = {"type": "boolean", "description": "true or false"}
TEXT: Schema = {"type": "string", "description": "text in quotes"}
NUMBER: Schema = {"type": "number", "minimum": 0, "description": "a number, 0 or more"}
INTEGER: Schema = {"type": "integer", "description": "a whole number"}
LIST: Schema = {"type": "array", "description": "a list"}
TABLE: Schema = {"type": "object", "description": "a table"}
NAME: Schema = {
    "type": "string",
    "pattern": r"(?a)\A\w[\w.-]{0,63}\Z",
    "complaint": "{!r} must be letters, digits, '.', '-' and '_'",
}


class KeyProblem(InputError):
    def __init__(self, file: Path, key: str, problem: str) -> None:
        super().__init__(f"{file}: {key}: {problem}")
        self.file, self.key, self.problem = file, key, problem


def whole(least: int, most: int) -> Schema:
    described = f"a whole number from {least} to {most}"
    return INTEGER | {"minimum": least, "maximum": most, "description": described}


def one_of(choices: Iterable[str]) -> Schema:
    return TEXT | {"enum": list(choices)}


def list_of(item: Schema, *, empty: bool = True) -> Schema:
    least = {} if empty else {"minItems": 1, "description": "a list of one or more"}
    return LIST | {"items": item} | least


def table(keys: Mapping[str, Schema], required: Sequence[str] = ()) -> Schema:
    """It has no other keys."""
    return TABLE | {"properties": keys, "required": required, "additionalProperties": False}


def table_of(value: Schema, key: Schema = ANYTHING, *, empty: bool = True) -> Schema:
    """The writer chooses its keys."""
    least = {} if empty else {"minProperties": 1, "description": "a table of one or more"}
    return TABLE | {"additionalProperties": value, "propertyNames": key} | least


def version(key: str, *numbers: int) -> Schema:
    """Check this first and by itself, since another version may have other keys."""
    complaint = f"this mpilab reads {key} {' or '.join(map(str, numbers))}, not {{!r}}"
    known = {"enum": list(numbers), "complaint": complaint}
    return {"properties": {key: {"if": {"type": "number"}, "then": known}}}


def portable(schema: Schema) -> Schema:
    """For other tools, whose regular expressions are JavaScript's."""
    text = json.dumps(schema).replace(r"(?a)\\A", "^").replace(r"\\Z", "$")
    return {"$schema": "http://json-schema.org/draft-07/schema#"} | json.loads(text)


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: it may hold at most {_MOST_BYTES >> 20} MiB")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    except RecursionError as error:
        raise InputError(f"{path}: this is nested too deeply") from error
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = ascii(text.split("\n")[int(number[1]) - 1].strip()[:80]) if number else ""
        raise InputError(f"{path}: this is not TOML: {error}{line and ': '}{line}") from error


@cache
def _validator() -> Any:
    """Unlike JSON, TOML tells 4.0 from 4, and has nan and inf."""
    import jsonschema  # slow to import, and most commands read no TOML

    types = jsonschema.Draft7Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(value) is int,
            "number": lambda _, value: type(value) in (int, float) and abs(value) < math.inf,
        }
    )
    return jsonschema.validators.extend(jsonschema.Draft7Validator, type_checker=types)


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = list(known)
    if close := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {close[0]!r}?"
    return f"expected one of {', '.join(choices)}" if choices else "none is allowed here"


def _problems(error: Any) -> Iterator[tuple[list[str | int], str]]:
    """Each with the keys that lead to it."""
    keys, schema, value = list(error.absolute_path), error.schema, error.instance
    if error.validator == "additionalProperties":
        for key in (key for key in value if key not in schema["properties"]):
            yield [*keys, key], f"unknown key; {suggestion(key, schema['properties'])}"
    elif error.validator == "required":
        for key in (key for key in schema["required"] if key not in value):
            yield [*keys, key], "this key is missing"
    elif error.validator == "enum" and isinstance(value, str):
        yield keys, f"{value!r} is unknown; {suggestion(value, schema['enum'])}"
    elif "complaint" in schema:
        is_key = "propertyNames" in error.absolute_schema_path
        yield [*keys, value] if is_key else keys, schema["complaint"].format(value)
    else:
        yield keys, f"expected {schema['description']}, not {value!r}"


def validate(values: Mapping[str, Any], schema: Schema, file: Path, place: str = "") -> None:
    """`place` leads to `values` in the file, and ends in a dot."""
    # A misspelt key is also a missing one, and the spelling is the better clue.
    errors = _validator()(schema).iter_errors(values)
    for error in sorted(errors, key=lambda error: error.validator != "additionalProperties"):
        for keys, problem in _problems(error):
            spelt = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in keys)
            raise KeyProblem(file, place + spelt[1:], problem)


def _keys_in(value: Any, place: str = "") -> Iterator[str]:
    yield place
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _keys_in(inner, f"{place}.{key}" if place else key)
    for number, inner in enumerate(value if isinstance(value, list) else [], 1):
        yield from _keys_in(inner, f"{place}[{number}]")


def _line_of(key: str, lines: Sequence[str]) -> int:
    """The parser keeps no positions, so this finds the shortest start of the file with the key.

    A missing key is placed at its table.
    """

    def keys_up_to(number: int) -> set[str]:
        for end in range(number, min(number + 500, len(lines) + 1)):
            with suppress(ValueError):
                return set(_keys_in(tomllib.loads("\n".join(lines[:end]))))
        return set()

    present = keys_up_to(len(lines))
    while key and key not in present:
        key = key[: max(key.rfind("."), key.rfind("["), 0)]
    return max(1, bisect_left(range(len(lines)), True, key=lambda n: key in keys_up_to(n)))


@contextmanager
def with_lines(file: Path) -> Iterator[None]:
    """An error about one of the file's keys gets that key's line."""
    try:
        yield
    except KeyProblem as error:
        if error.file != file or not file.exists():
            raise
        line = _line_of(error.key, file.read_text(encoding="utf-8-sig").split("\n"))
        raise InputError(f"{file}: line {line}: {error.key}: {error.problem}") from error
