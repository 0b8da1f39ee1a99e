"""Turns the addresses of calls into files and lines, when somebody first asks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from mpilab.basics.process import Limits, run_process

STANDARD_HEADERS = "/include/c++/"  # in the path of each
_PLACE = re.compile(r"(.+):([1-9][0-9]{0,8})(?: \(discriminator \d+\))?")


def printable(text: str) -> str:
    """Text from a traced program, safe to show in a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _is_library(file: str) -> bool:
    return STANDARD_HEADERS in file or file.startswith("/usr/include/") or file.endswith("/mpi.h")


class Site:
    """Where a call is. str() gives `name.cpp:57`, or nothing if there is no debug information."""

    def __init__(self, table: "SiteTable", binary: Path | None, address: int) -> None:
        self._table = table
        self._key = (binary, address)

    def _resolved(self) -> tuple[str, int]:
        return self._table.place(*self._key)

    @property
    def file(self) -> str:
        return self._resolved()[0]

    @property
    def line(self) -> int:
        return self._resolved()[1]

    @property
    def at(self) -> str:
        """` at name.cpp:57`, or nothing: the end of a sentence."""
        return f" at {self}" if self.line else ""

    def __str__(self) -> str:
        return f"{PurePosixPath(self.file).name}:{self.line}" if self.line else ""


class ScriptSite(Site):
    """A line of a Python program, which needs no looking up."""

    def __init__(self, file: str, line: int) -> None:
        self._place = printable(file), line

    def _resolved(self) -> tuple[str, int]:
        return self._place


class OwnSite(Site):
    """Of the calls on a stack, the innermost that is not in the standard library's headers."""

    def __init__(self, stack: Sequence[Site]) -> None:
        self._stack = stack

    def _resolved(self) -> tuple[str, int]:
        places = [site._resolved() for site in self._stack]
        return next((p for p in places if p[1] and not _is_library(p[0])), places[0])


class SiteTable:
    """A trace's sites. One run of addr2line resolves all that lie in a binary."""

    def __init__(self) -> None:
        self._addresses: dict[Path, list[int]] = defaultdict(list)
        self._places: dict[Path, dict[int, tuple[str, int]]] = {}

    def add(self, binary: Path | None, address: int) -> Site:
        if binary:
            self._addresses[binary].append(address)
        return Site(self, binary, address)

    def place(self, binary: Path | None, address: int) -> tuple[str, int]:
        if binary is None:
            return "", 0
        if binary not in self._places:
            self._places[binary] = _look_up(binary, self._addresses[binary][:10_000])
        return self._places[binary].get(address, ("", 0))


def _own_place(frames: str) -> re.Match[str] | None:
    """Code that is inlined from the standard library is placed where the program uses it."""
    places = [found for line in frames.split("\n") if (found := _PLACE.fullmatch(line))]
    own = [found for found in places if not _is_library(found[1])]
    return next(iter(own or places), None)


def _look_up(binary: Path, addresses: list[int]) -> dict[int, tuple[str, int]]:
    command = ["addr2line", "--addresses", "--inlines", f"--exe={binary}", *map(hex, addresses)]
    frames = re.split(r"(?m)^0x[0-9a-f]+\n", run_process(command, Limits(20)).stdout)[1:]
    if len(frames) != len(addresses):
        return {}
    places = zip(addresses, map(_own_place, frames), strict=True)
    return {address: (printable(found[1]), int(found[2])) for address, found in places if found}
