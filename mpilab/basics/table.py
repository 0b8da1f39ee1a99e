"""One table of a rubric, from which a lab takes checked values key by key."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from mpilab.basics import toml_file
from mpilab.basics.toml_file import KeyProblem, Schema

MOST_FILE_BYTES = 32 << 20
MOST_RANKS = 64
_REQUIRED: Any = object()
KINDS = {
    bool: toml_file.FLAG,
    str: toml_file.TEXT,
    int: toml_file.INTEGER,
    float: {"type": "number", "description": "a number"},
    list: toml_file.LIST,
    dict: toml_file.TABLE,
}


class Table:
    def __init__(self, values: dict[str, Any], file: Path, used: set[str], place: str = "") -> None:
        self.values = values
        self._file = file
        self._used = used  # gets the name of each input that the rubric refers to
        self._place = place

    @property
    def folder(self) -> Path:
        return self._file.parent

    def problem(self, key: str, problem: str) -> KeyProblem:
        """With no `key`, it is the whole table's."""
        return KeyProblem(self._file, f"{self._place}{key}".removesuffix("."), problem)

    def fail(self, key: str, problem: str) -> NoReturn:
        raise self.problem(key, problem)

    def check(self, schema: Schema) -> None:
        toml_file.validate(self.values, schema, self._file, self._place)

    def allow(self, *keys: str) -> None:
        self.check(toml_file.table(dict.fromkeys(keys, toml_file.ANYTHING)))

    def _value(self, key: str, schema: Schema, default: Any) -> Any:
        self.check({"properties": {key: schema}, "required": [key] * (default is _REQUIRED)})
        return self.values.get(key, default)

    def get(self, key: str, kind: type, default: Any = _REQUIRED) -> Any:
        return self._value(key, KINDS[kind], default)

    def number(self, key: str, default: Any = _REQUIRED) -> float:
        return self._value(key, toml_file.NUMBER, default)

    def whole(self, key: str, least: int, most: int, default: Any = _REQUIRED) -> int:
        return self._value(key, toml_file.whole(least, most), default)

    def choice(self, key: str, choices: Sequence[str], default: Any = _REQUIRED) -> str:
        return self._value(key, toml_file.one_of(choices), default)

    def list_of(self, key: str, kind: type, default: Any = _REQUIRED) -> list[Any]:
        return self._value(key, toml_file.list_of(KINDS[kind]), default)

    def holding(self, values: dict[str, Any], name: str = "") -> "Table":
        """Other values, for which errors name this table or the one with `name` inside it."""
        return Table(values, self._file, self._used, self._place + f"{name}." * bool(name))

    def table(self, key: str) -> "Table":
        return self.holding(self.get(key, dict, {}), key)

    def tables(self, key: str) -> list["Table"]:
        inner = self.list_of(key, dict, [])
        return [self.holding(values, f"{key}[{n}]") for n, values in enumerate(inner, 1)]

    def path(self, key: str) -> Path:
        """An input file, named from the rubric's folder."""
        return self._input(key, self.get(key, str))

    def read(self, key: str, path: Path) -> bytes:
        """An input file that `key` leads to."""
        return self._input(key, os.path.relpath(path, self.folder)).read_bytes()

    def _input(self, key: str, name: str) -> Path:
        path = self.folder / name
        if not path.is_file():
            self.fail(key, f"there is no file {path}")
        if path.stat().st_size > MOST_FILE_BYTES:
            self.fail(key, f"{path} is larger than {MOST_FILE_BYTES >> 20} MiB")
        self._used.add(name)
        return path
