"""What cases, rules and labs are. Nothing here runs a program."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from markupsafe import Markup

from data.network import Network
from mpilab.basics.table import Table
from mpilab.trace.findings import Finding
from mpilab.trace.model import Message, Order, Trace

OUTPUT_FILE = "output.txt"
ANSWERS = "answers"  # the one check that every lab has, and the one that is no rule
DEADLOCK = "deadlock"
MISFIT = "buffer does not fit"
Options = Mapping[str, Any]


@dataclass(frozen=True)
class Fault:
    kind: str  # a few words, the same for every student who makes this mistake
    seen: str  # what happened, with its numbers and lines
    advice: str = ""  # only what is true of every program that gives this evidence
    marked: Sequence[Message] = ()  # drawn in red


@dataclass(frozen=True)
class NotChecked:
    reason: str


Verdict = Fault | NotChecked | None  # None is a pass
Credit = Fault | NotChecked | float  # a breach, or how much of a rule is shown, from 0 to 1


@dataclass(frozen=True)
class Output:
    printed: str  # each rank's standard output, whole, rank 0's first
    written: bytes | None  # the case's output file, if there is one
    others: Mapping[str, bytes] = field(default_factory=dict)  # the first few other new files


@dataclass(frozen=True)
class Case:
    name: str
    about: str
    ranks: int
    args: Sequence[str]
    files: Mapping[str, bytes]  # the inputs, which `args` name
    judge: Callable[[Output], Fault | None]
    items: int  # pixels, words, values or bytes
    network: Network = ()
    roots: Sequence[int] = (0,)  # the ranks that may be the initiator, or the root
    blocks: int = 1
    output: str = OUTPUT_FILE  # or a pattern of names, whose files are read one after the other
    stdin: str = ""  # one of `files`, which rank 0 reads as its standard input
    family: str = ""  # shared by the cases that differ only in their ranks
    hidden: bool = False  # students learn only the kind of its fault
    seconds: float = 0  # that it may take beyond the rubric's limit
    finalizes: bool = False  # the tracer calls MPI_Finalize, if the program forgets to
    most_calls: int = 65_536  # that are recorded for each rank
    order: Order = Order()
    checked: bool = False  # the program is built with the tracer's memory checks

    @property
    def on_ranks(self) -> str:
        """Scripts may read "on 1 ranks" of a lab's case, so only an assignment's is singular."""
        return "on 1 rank" if self.ranks == 1 and self.family else f"on {self.ranks} ranks"


@dataclass(frozen=True)
class Run:
    """All that a rule may look at."""

    case: Case
    options: Options
    trace: Trace
    findings: Sequence[Finding]
    output: Output


@dataclass(frozen=True)
class Attempt:
    case: Case
    run: Run | None  # None if the trace could not be read
    ending: Fault | None  # why it did not come to a proper end
    sync_sends: bool = False
    excused: bool = False  # a slip that is charged apart explains its fault
    seconds: float = 0
    reordered: str = ""  # how its messages were made to arrive, if that is why it fails
    # What it earns of each rule, which the search for slips asks again and again.
    credits: dict["Rule", Credit] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def fault(self) -> Fault | None:
        """What is wrong with its ending or its answer."""
        if self.excused:
            return None
        return self.ending or (self.case.judge(self.run.output) if self.run else None)


@dataclass(frozen=True)
class Slip:
    """A small mistake that may explain a failure, and the way to find out.

    Either the case is run again with `case`, `code` or `macro` in force, which would take the
    mistake away, or `explains` says whether a run went exactly as the mistake would make it.
    """

    fault: Fault
    case: Callable[[Case], Case] | None = None
    code: Callable[[str, Case], str] | None = None
    macro: str = ""  # chooses a section of native/mends.h
    explains: Callable[[Attempt], bool] | None = None
    # The source or the trace shows the mistake itself. Mending it need only help, and not cure.
    evident: bool = False


class Inquiry(Protocol):
    """What there is to know about one failing case."""

    source: str  # the file's name
    code: str  # its text, with the comments blanked
    failing: Attempt
    attempts: Sequence[Attempt]  # of all the part's cases

    def place_of(self, offset: int) -> str:
        """Such as `main.cpp:12`, for an offset into `code`."""

    def rerun(self, slip: Slip) -> Attempt: ...

    def cures(self, slip: Slip) -> bool: ...

    def warnings(self) -> str:
        """What the compiler says of the source when it looks hard."""


Suspect = Callable[[Inquiry], Iterable[Slip]]


@dataclass(frozen=True)
class Remainder:
    """How a lab finds out that a program is wrong only where its input does not divide."""

    even: Callable[[Case], Case]  # gives one that is like it, but divides
    explain: Callable[[Attempt], Fault]  # a failure that this has cured


@dataclass(frozen=True)
class Picture:
    draw: Callable[[Run, Fault], Markup]  # as SVG
    caption: str


@dataclass(frozen=True)
class Rule:
    title: str
    check: Callable[[Run], Verdict]
    sync_sends: bool = False  # it looks at an extra run, in which no send is buffered
    any_run: bool = False  # it can find a fault in a run that did not end
    picture: Picture | None = None  # shown with every fault of a lab that has this rule
    milestone: bool = False  # once it is met, it stays met, even if the run then hangs
    # A run that keeps the rule earns nothing unless it has this too. Doing nothing keeps a bound.
    needs: Callable[[Run], NotChecked | None] = lambda _: None
    cases: frozenset[str] | None = None  # the names of those that it looks at, if not all


@dataclass(frozen=True)
class Option:
    default: Any
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Lab:
    cases: Callable[[random.Random, Options], list[Case]]
    own_case: Callable[[str, Table, Options], Case]  # from a name and a rubric's table
    rules: Mapping[str, Rule]
    options: Mapping[str, Option] = field(default_factory=dict)
    # Whether fresh memory is filled with garbage, so that a missing initialiser fails on every run.
    dirty_memory: bool = False
    suspects: Sequence[Suspect] = ()  # beside those of suspects.py, which every lab has
    remainder: Remainder | None = None

    @property
    def pictures(self) -> list[Picture]:
        return [rule.picture for rule in self.rules.values() if rule.picture]
