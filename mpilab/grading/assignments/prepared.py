"""An assignment's part, once the reference has shown what is right."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from mpilab.grading.assignments.model import Setting
from mpilab.grading.assignments.rules import Across
from mpilab.grading.assignments.sharing import Runs
from mpilab.grading.assignments.speedup import Times
from mpilab.grading.assignments.timing import Timer
from mpilab.grading.model import Case
from mpilab.grading.rubric import Part


@dataclass(frozen=True)
class Race:
    """A check of speed-up."""

    setting: Setting
    timer: Timer
    cases: Sequence[Case]  # the last earns the points, and the others make the curve
    reference: Times


@dataclass(frozen=True)
class Prepared:
    part: Part  # whose lab now has the rules that look at one run
    cases: Sequence[Case]
    across: Mapping[str, Across]
    races: Mapping[str, Race]
    reference: Runs

    def only(self, names: Collection[str]) -> "Prepared":
        """Cases, families of them, or checks of speed-up, which need one right answer first."""
        cases = [case for case in self.cases if {case.name, case.family} & set(names)]
        races = {k: r if k in names else replace(r, cases=[]) for k, r in self.races.items()}
        is_timed = any(race.cases for race in races.values())
        return replace(self, cases=cases or self.cases[:is_timed], races=races)
