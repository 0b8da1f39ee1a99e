"""A submission's results, and their form in Gradescope's JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from markupsafe import Markup

from mpilab.grading.model import DEADLOCK, MISFIT, Case, Fault
from mpilab.grading.replays import Replayed
from mpilab.grading.rubric import ANSWERS, Part, Rubric
from mpilab.grading.watchdog import OUT_OF_TIME
from mpilab.trace.sites import printable

FORMAT = 1
Status = Literal["passed", "warning", "failed", "not checked"]
Json = dict[str, Any]
_STOPPERS = (DEADLOCK, OUT_OF_TIME, "crash")


def points(value: float) -> float:
    """To two decimals, and whole where it can be."""
    rounded = round(value, 2)
    return int(rounded) if rounded == int(rounded) else rounded


@dataclass(frozen=True)
class Check:
    key: str
    title: str
    status: Status
    score: float
    worth: float
    note: str = ""  # how many cases passed, or why it was not checked
    fault: Fault | None = None
    case: Case | None = None  # the smallest that shows the fault
    repeat: str = ""
    pictures: Sequence[Markup] = ()
    slip: bool = False  # its fault is a recognised slip, whose cost is limited
    further: Sequence["Check"] = ()  # what else it shows once that slip is mended
    speedup: float | None = None
    curve: Markup | None = None  # of that speed-up
    replay: Replayed | None = None  # of the run that shows the fault

    @property
    def label(self) -> str:
        return "in part" if self.status == "not checked" and self.score else self.status

    @property
    def faulty(self) -> list["Check"]:
        return [each for each in (self, *self.further) if each.fault]

    def lines(self) -> list[str]:
        note = f"{self.label}: {self.note}" if self.status == "not checked" else self.note
        return [printable(note)] * bool(note) + [
            line for each in self.faulty for line in each.fault_lines()
        ]

    def fault_lines(self) -> list[str]:
        lines = []
        if self.case:
            lines.append(f"Case {self.case.name}, {self.case.on_ranks}: {self.case.about}")
        if self.fault:
            label = "Warning" if self.status == "warning" else "Fault"
            first, *rest = self.fault.seen.split("\n")
            lines += [f"{label} ({self.fault.kind}): {first}", *(f"  {line}" for line in rest)]
            lines.append(self.fault.advice)
        lines.append(self.repeat and f"Repeat: {self.repeat}")
        return [printable(line) for line in lines if line]


@dataclass(frozen=True)
class PartResult:
    part: Part
    checks: Sequence[Check]
    notes: Sequence[str] = ()  # on its build
    not_begun: Sequence[str] = ()  # if no data moves yet, all that there is to say

    @property
    def first_to_mend(self) -> Check | None:
        """A proven cause, then what stops the program, then a broken rule, and then the answers."""

        def place(check: Check) -> tuple[bool, ...]:
            kind = check.fault.kind if check.fault else ""
            return kind != MISFIT, not check.slip, kind not in _STOPPERS, check.key == ANSWERS

        failed = [check for check in self.checks if check.status == "failed" and check.fault]
        return min(failed, key=place) if failed else None

    @property
    def score(self) -> float:
        return points(sum(check.score for check in self.checks))

    @property
    def worth(self) -> float:
        return points(sum(check.worth for check in self.checks))


@dataclass(frozen=True)
class Report:
    rubric: Rubric
    seed: int
    parts: Sequence[PartResult]
    handed_in: dict[str, bool] = field(default_factory=dict)  # of the files marked by hand
    refusal: str = ""
    seconds: float = 0
    hides_seed: bool = False  # from the results too, where a student could read those
    only_cases: Sequence[str] = ()  # such as a/star, if the others were left out

    @property
    def score(self) -> float:
        return points(sum(part.score for part in self.parts))

    @property
    def worth(self) -> float:
        return points(sum(part.worth for part in self.parts))

    def notes(self) -> list[str]:
        notes = [printable(f"Not graded: {self.refusal}")] if self.refusal else []
        notes += dict.fromkeys(printable(note) for part in self.parts for note in part.notes)
        if self.only_cases:
            notes.append("Only the cases of --case were run.")
            notes.append(f"These points are for {', '.join(self.only_cases)} alone.")
        for file, there in self.handed_in.items():
            worth = f"its {self.rubric.manual[file]:g} points are left to the instructor"
            notes.append(f"{file} is {'present' if there else 'missing'}; {worth}.")
        return notes


def _lead(result: PartResult) -> list[str]:
    if result.not_begun:
        return [f"{result.part.title}: {' '.join(result.not_begun)}"]
    if (first := result.first_to_mend) and (fault := first.fault):
        seen = fault.seen.split("\n")[0]
        return [printable(f"{result.part.title}, first to mend ({fault.kind}): {seen}")]
    return []


def _test(part: Part, check: Check, number: str) -> Json:
    return {
        "name": f"{part.title}: {check.title}" + " (warning)" * (check.status == "warning"),
        "number": number,
        "score": points(check.score),
        "max_score": points(check.worth),
        "status": "passed" if check.status in ("passed", "warning") else "failed",
        "output": "\n".join(check.lines()),
        "output_format": "text",
        "tags": [part.name, check.key],
        "visibility": "visible",
        "extra_data": {"verdict": check.status, "fault": check.fault and check.fault.kind},
    }


def _leaderboard(report: Report) -> Json:
    """A submission with no speed-up has 0, so that every column has a number."""
    columns = [
        {"name": f"{result.part.title}: {check.key}", "value": round(check.speedup or 0, 3)}
        for result in report.parts
        for check in result.checks
        if result.part.task and check.key in result.part.task.timed
    ]
    return {"leaderboard": columns} if columns else {}


def gradescope_results(report: Report) -> Json:
    tests, notes = [], report.notes()
    for place, result in enumerate(report.parts, 1):
        for number, check in enumerate(result.checks, 1):
            # Gradescope has no third status, and would show a test worth nothing as passed.
            if check.status != "not checked" or check.worth:
                tests.append(_test(result.part, check, f"{place}.{number}"))
            elif not result.not_begun:
                notes.append(f"{result.part.title}: {check.title}: {check.lines()[0]}")
    total = f"{report.score:g} of {report.worth:g} automatic points"
    leads = [line for result in report.parts for line in _lead(result)]
    return {
        "score": report.score,
        "execution_time": round(report.seconds),
        "output": "\n".join([total, *leads, *notes]),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {
            "mpilab_results_format": FORMAT,
            "seed": "" if report.hides_seed else str(report.seed),
            "parts": {result.part.name: result.score for result in report.parts},
            "handed_in": report.handed_in,
            "refusal": printable(report.refusal),
        },
        "tests": tests,
    } | _leaderboard(report)
