"""What a lab's workload.py is asked for and gives back, and the checks that several labs use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mpilab.basics.outputs import first_difference, one_a_line
from mpilab.launch.simulator.clusters import Cluster
from mpilab.trace.model import Trace


@dataclass(frozen=True)
class Request:
    scratch: Path  # every host can reach it
    cluster: Cluster | None
    size: int | None  # the experiment's
    case: int | str | None  # None for mpilab time
    text: Path | None  # --text
    word: str | None  # --word
    by_student: bool  # the program is that of --program


class Unsuitable(Exception):
    """A workload cannot use an experiment's size or case. The message says what it needs."""


@dataclass(frozen=True)
class Workload:
    description: str
    values: Callable[[int], dict[str, object]]  # the arguments' names, at a rank count
    fault: Callable[[str], str | None]  # given what was printed, what is wrong with the answer
    phases: Callable[[Trace], dict[str, float]] | None = None  # of a student's program


def output_checker(output: Path, values: list[int]) -> Callable[[str], str | None]:
    expected = one_a_line(values)

    def fault(_: str) -> str | None:
        if not output.exists():
            return "it wrote no output file"
        found = output.read_text(encoding="utf-8", errors="replace")
        output.unlink()
        return None if found == expected else first_difference(expected, found)

    return fault


def unverified(stdout: str) -> str | None:
    """For a program that checks its own answer."""
    return None if "\nverified: " in stdout else "it printed no line 'verified:'"


def size_and_costs(size: int, cluster: Cluster | None) -> dict[str, object]:
    links = cluster or Cluster()
    return {"bytes": size, "alpha": max(links.alpha, 1e-12), "beta": 1 / links.bandwidth}
