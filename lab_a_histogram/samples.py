"""The answers and the rules for the samples in lab.toml."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mpilab.basics import paths
from mpilab.basics.network import read_network
from mpilab.basics.outputs import one_a_line
from mpilab.grading.model import Case, Lab

from . import checks, reference


def answer(args: Sequence[str], files: Mapping[str, bytes]) -> str:
    return one_a_line(reference.histogram(files[args[0]]))


def graded_as(case: Case, expected: str) -> tuple[Lab, Case]:
    """Tarry's token belongs to another edition of the lab."""
    rules = {key: rule for key, rule in checks.LAB.rules.items() if key != "token"}
    network, initiator = read_network(paths.DATA / case.args[1]), int(case.args[2])
    case = replace(case, items=sum(map(int, expected.split())), network=network, roots=[initiator])
    return replace(checks.LAB, rules=rules), case
