"""What an assignment's file says of one part. Nothing here has been built or run."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mpilab.basics.table import Table
from mpilab.build.files import Files
from mpilab.build.spec import BuildSpec
from mpilab.grading.model import Case, Lab, Rule

_MOST_CALLS = 250_000  # on each rank
_SEED_RANGE = 2**31  # so that a seed fits an int


def texts(value: Any) -> list[Any]:
    """A key that takes a list also takes one item."""
    return [] if value is None else value if isinstance(value, list) else [value]


def filled(text: str, **values: object) -> str:
    """Other braces stay, since commands and patterns have their own."""
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)


@dataclass(frozen=True)
class Comparison:
    compare: str = "text"
    tolerance: float = 0
    rounding: bool = False  # whether the last digit that is printed may be off by one
    words: bool = True  # whether the words between numbers must match
    ignore: Sequence[re.Pattern[str]] = ()
    only: Sequence[re.Pattern[str]] = ()
    mask: Sequence[re.Pattern[str]] = ()  # what they match is cut out of a line
    type: str = "uint8"
    skip: int = 0  # the bytes of a header, which must match exactly


@dataclass(frozen=True)
class CourseCommand:
    """A shell command, with the files of the course that it needs."""

    text: str
    files: Files
    table: Table
    key: str


@dataclass(frozen=True)
class Family:
    """One input, on several numbers of ranks."""

    name: str
    table: Table
    ranks: Sequence[int]
    args: Sequence[str]
    inputs: Files
    generate: CourseCommand | None
    stdin: str  # the name of an input
    output: str  # a file's name or a pattern of names; empty for standard output
    hidden: bool
    # At most one of these says what is right. With none, the reference does.
    expected: bytes | None
    patterns: Sequence[re.Pattern[str]]
    checker: CourseCommand | None

    @property
    def needs_reference(self) -> bool:
        return self.expected is None and not self.patterns and not self.checker

    @property
    def grows(self) -> bool:
        """Whether its input depends on the number of ranks."""
        return "{ranks}" in "".join([*self.args, self.generate.text if self.generate else ""])

    def case_name(self, ranks: int) -> str:
        return f"{self.name}-n{ranks}"

    def case(self, ranks: int, seed: int, generated: Files) -> Case:
        """It has no judge yet."""
        args = [filled(word, seed=seed % _SEED_RANGE, ranks=ranks) for word in self.args]
        files = {**self.inputs, **generated}
        about = (
            f"the arguments are {shlex.join(args)}"
            if args
            else "the program is run without arguments"
        )
        about += f", and standard input is saved as {self.stdin}" * bool(self.stdin)
        size = sum(map(len, files.values()))
        case = Case(self.case_name(ranks), about, ranks, args, files, lambda _: None, size)
        facts = {"stdin": self.stdin, "output": self.output, "most_calls": _MOST_CALLS}
        return replace(case, family=self.name, hidden=self.hidden, **facts)

    def generator_values(self, ranks: int, seed: int) -> dict[str, int]:
        return {"seed": seed % _SEED_RANGE, "ranks": ranks}


@dataclass(frozen=True)
class Setting:
    """One check of the file."""

    rule: str
    table: Table  # its settings, which are empty if it is only a weight

    def __getitem__(self, key: str) -> Any:
        return self.table.values.get(key)


@dataclass(frozen=True)
class Task:
    table: Table
    plan: BuildSpec  # its sources are patterns
    files: Sequence[str]  # that a student hands in
    provided: Files
    reference: Files
    serial: Files
    starter: Files
    families: Sequence[Family]
    comparison: Comparison
    checks: Mapping[str, Setting]
    timed: Mapping[str, Family]  # the input of each check of speed-up
    own_rules: Mapping[str, Rule] = field(default_factory=dict)  # of checks.py
    own_lab: Lab | None = None

    @property
    def program(self) -> str:
        return self.plan.program or Path(self.files[0]).stem

    @property
    def is_recorded(self) -> bool:
        """Whether it is a kit's copy, with no reference and no hidden case."""
        return "recorded" in self.table.values

    @property
    def provided_names(self) -> set[str]:
        """Without their folders, as a trace is compared with them."""
        return {Path(name).name for name in self.provided}

    @property
    def times_for_real(self) -> bool:
        return any(self.checks[key]["timed"] for key in self.timed)
