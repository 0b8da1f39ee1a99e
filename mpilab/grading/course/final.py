"""Adds the instructor's marks to the automatic points, and applies the late policy."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from mpilab.grading.course.marks import DAYS_LATE, OVERRIDE, Marks, automatic_worth, override_of
from mpilab.grading.results import Json, points
from mpilab.grading.rubric import Rubric

Step = tuple[str, float | None]  # a line of the sum, whose points may be awaited


@dataclass(frozen=True)
class Final:
    mark: float | None = None  # None while it waits
    waits_for: Sequence[str] = ()
    steps: Sequence[Step] = ()  # what it is the sum of
    manual: Mapping[str, float] = field(default_factory=dict)
    penalty: float = 0
    typed: Marks = field(default_factory=Marks)
    notes: Sequence[str] = ()


def final_worth(rubric: Rubric) -> float:
    return points(automatic_worth(rubric) + sum(rubric.manual.values()))


def _sum(steps: Sequence[Step]) -> float:
    return points(sum(value or 0 for _, value in steps))


def _automatic(rubric: Rubric, results: Json, typed: Marks) -> list[Step]:
    """An override is shown as what it adds, so that the checks' own points stay in sight."""
    steps = [("Automatic points", results["score"])]
    if (whole := typed.numbers.get(OVERRIDE)) is not None:
        return [*steps, (f"Set to {whole:g} by the instructor", points(whole - results["score"]))]
    for part in rubric.parts:
        if (given := typed.numbers.get(override_of(part.name))) is not None:
            change = points(given - results["extra_data"]["parts"][part.name])
            steps.append((f"{part.title} set to {given:g} by the instructor", change))
    return steps


def work_out(
    rubric: Rubric, results: Json, typed: Marks, is_late: bool, to_mark: Collection[str]
) -> Final:
    """`to_mark` has the manual files for which something was handed in."""
    steps, waits, notes = _automatic(rubric, results, typed), [], []
    is_refused = results["extra_data"]["refusal"]
    if len(steps) > 1:
        notes.append(f"an override makes the automatic points {_sum(steps):g}")
    elif is_refused:
        waits.append("an override")
    manual = {file: typed.numbers[file] for file in rubric.manual if file in typed.numbers}
    for file, worth in rubric.manual.items():
        if file in manual:
            steps.append((f"{file}, out of {worth:g}", points(manual[file])))
        elif file in to_mark or is_refused:  # it may lie in what could not be opened
            steps.append((f"{file}, not marked yet", None))
            waits.append(f"the mark for {file}")
        else:
            steps.append((f"{file}, not handed in", 0))
            notes.append(f"{file} was not found and has no mark, so it counts 0")
    earned = _sum(steps)
    days, penalty = typed.numbers.get(DAYS_LATE), 0.0
    if not rubric.late:
        if days or is_late:
            notes.append("lateness costs nothing, as the rubric has no [late] table")
    elif days:
        penalty = points(rubric.late.penalty(days, earned, final_worth(rubric)))
        steps.append((f"{days:g} day{'s' * (days != 1)} late", -penalty))
    elif days is None and is_late:
        waits.append("the days late")
    mark = None if waits else points(earned - penalty)
    return Final(mark, waits, steps, manual, penalty, typed, notes)
