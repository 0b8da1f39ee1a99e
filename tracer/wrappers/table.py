"""Reads calls.txt. The build uses this too, so it needs nothing but Python."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_ENTRY = re.compile(r"(?m)^\[(.+)\]$|^(\w[^(]*)\(([^)]*)\)\n((?:  .*\n)*)")


class Entry(NamedTuple):
    name: str  # without MPI_
    section: str
    parameters: list[str]
    handler: str = ""
    synchronous: str = ""  # the call that --sync-sends makes in its place


def entries() -> Iterator[Entry]:
    text = Path(__file__).with_name("calls.txt").read_text(encoding="utf-8")
    section = ""
    for heading, names, parameters, handler in _ENTRY.findall(re.sub(r"(?m)^#.*", "", text)):
        section = heading or section
        for name, _, twin in (each.partition(">") for each in names.split()):
            yield Entry(name, section, parameters.split(), " ".join(handler.split()), twin)
