"""Writes values as TOML, for a draft and for the students' copy of an assignment's file."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from mpilab.trace.sites import printable


def key_of(name: str) -> str:
    return name if re.fullmatch(r"(?a)[\w-]+", name) else value_of(name)


def value_of(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(line(key, each) for key, each in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(value_of, value))}]"
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def line(key: str, value: Any) -> str:
    return f"{key_of(key)} = {value_of(value)}"


def comment(text: str) -> str:
    return textwrap.fill(printable(text), 100, initial_indent="# ", subsequent_indent="# ")


def lines_of(values: Mapping[str, Any], place: str = "") -> Iterator[str]:
    """Tables get headings down to a part's checks, each of which is one line."""

    def has_heading(value: Any) -> bool:
        tables = value if isinstance(value, list) else [value]
        is_inner = place.endswith((".checks.", ".cases.")) and place.count(".") > 2
        return bool(tables) and all(isinstance(each, Mapping) for each in tables) and not is_inner

    yield from (line(key, value) for key, value in values.items() if not has_heading(value))
    for key, value in ((key, value) for key, value in values.items() if has_heading(value)):
        name = place + key_of(key)
        for table in value if isinstance(value, list) else [value]:
            if name != "parts":
                yield from ("", f"[[{name}]]" if isinstance(value, list) else f"[{name}]")
            yield from lines_of(table, f"{name}.")
