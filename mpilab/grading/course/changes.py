"""Says whose score has changed since the last run, and why."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from mpilab.grading.batch import REASONS, read_results
from mpilab.grading.course.marks import DAYS_LATE, FILE
from mpilab.grading.course.record import Record
from mpilab.grading.course.student import Student
from mpilab.grading.gradebook import Change, Entry
from mpilab.grading.results import Json
from mpilab.grading.rubric import Rubric

_REASONS = REASONS | {"marks": FILE, "policy": "the late policy", "to_mark": "their files"}


def _scores(results: Json) -> Json:
    checks = {"/".join(test["tags"][:2]): test["score"] for test in results["tests"]}
    return {"total": results["score"], "checks": checks}


def adopt_results(record: Record, students: Sequence[Student]) -> None:
    """Saves the scores of results that have no record, such as release 0.1's, before they go."""
    known = len(record.students)
    for student in (each for each in students if each.folder not in record.students):
        with suppress(LookupError, TypeError):
            results = read_results(record.out / student.place)
            facts = results["extra_data"]
            grounds = facts.get("grounds", {"seed": facts["seed"]})
            record.students[student.folder] = _scores(results) | {"grounds": grounds}
    if len(record.students) > known:
        record.save()


def _standing(entry: Entry, rubric: Rubric) -> Json:
    final = entry.final
    grounds = entry.facts["grounds"] | {"marks": final.typed.numbers}
    if entry.student.late or final.typed.numbers.get(DAYS_LATE):
        grounds["policy"] = ascii(rubric.late)
    grounds["to_mark"] = [entry.student.late, bool(entry.documents)]
    return _scores(entry.results) | {"final": final.mark, "grounds": grounds}


def _moves(before: Json, after: Json, absent: float | None) -> Iterator[str]:
    for name in after | before:
        old, new = before.get(name, absent), after.get(name, absent)
        if old != new:
            yield f"{name} " + " to ".join("none" if v is None else f"{v:g}" for v in (old, new))


def _change(student: Student, before: Json, after: Json) -> Change | None:
    """A first final mark is no change. Listing a whole class's would bury the real ones."""
    names = [name for name in ("total", "final") if before.get(name) is not None]
    old, new = ({name: each[name] for name in names} for each in (before, after))
    scores = ", ".join(_moves(old, new, None))
    checks = list(_moves(before["checks"], after["checks"], 0))
    if not scores and not checks:
        return None
    then, now = before["grounds"], after["grounds"]
    changed = {key for key in then.keys() & now.keys() if then[key] != now[key]}
    reasons = [why for key, why in _REASONS.items() if key in changed]
    if "code" not in then:
        reasons.append("mpilab's release (the earlier one kept no note of other changes)")
    reasons = list(dict.fromkeys(reasons)) or ["nothing, but the program ran differently"]
    return Change(student, scores or f"total still {after['total']:g}", reasons, checks)


def changes_since(
    record: Record, rubric: Rubric, entries: Sequence[Entry]
) -> tuple[list[Change], dict[str, Json]]:
    """And what the record should hold once they have been reported."""
    standings = {entry.student.folder: _standing(entry, rubric) for entry in entries}
    students = [entry.student for entry in entries if entry.student.folder in record.students]
    changes = (_change(s, record.students[s.folder], standings[s.folder]) for s in students)
    return [change for change in changes if change], standings
