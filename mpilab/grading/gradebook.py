"""A class's results as a spreadsheet, and as a page that names the commonest faults."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mpilab.basics import pages
from mpilab.basics.files import csv_bytes, write_text
from mpilab.grading.course.final import Final, final_worth
from mpilab.grading.course.marks import automatic_worth
from mpilab.grading.course.record import Record
from mpilab.grading.course.similarity import Similarity
from mpilab.grading.course.student import Student
from mpilab.grading.results import Json, points
from mpilab.grading.rubric import Rubric

FORMAT = 1


@dataclass(frozen=True)
class Entry:
    student: Student
    results: Json
    checks: str = ""  # their HTML
    found: Sequence[str] = ()  # notes on what was handed in
    copies: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of each manual file
    final: Final = field(default_factory=Final)

    @property
    def documents(self) -> list[str]:
        """The files beside the page that are marked by hand."""
        return list(dict.fromkeys(name for own in self.copies.values() for name in own))

    @property
    def page(self) -> str:
        return f"{self.student.place}/index.html"

    @property
    def only_cases(self) -> Sequence[str]:
        return self.facts.get("grounds", {}).get("cases", ())

    @property
    def facts(self) -> Json:
        return self.results["extra_data"]

    def faults(self, *verdicts: str) -> list[str]:
        """Such as `a: remainder dropped`."""
        faults = []
        for test in self.results["tests"]:
            facts = test["extra_data"]
            if facts["fault"] and facts["verdict"] in verdicts:
                faults.append(f"{test['tags'][0]}: {facts['fault']}")
        return list(dict.fromkeys(faults))

    def presence(self, file: str) -> str:
        return {True: "present", False: "missing", None: ""}[self.facts["handed_in"].get(file)]

    @property
    def note(self) -> str:
        gaps = Counter(
            "checked in part" if test["score"] else "not checked"
            for test in self.results["tests"]
            if test["extra_data"]["verdict"] == "not checked"
        )
        notes = [f"{count} {gap}" for gap, count in gaps.items()]
        if self.facts["refusal"]:
            notes = [f"not graded: {self.facts['refusal']}"]
        notes += [*self.found, *self.final.notes]
        if self.only_cases:
            notes.append(f"only --case {', '.join(self.only_cases)} was run")
        return "; ".join(notes)


@dataclass(frozen=True)
class Change:
    student: Student
    scores: str  # such as `total 80 to 90`
    reasons: Sequence[str]
    checks: Sequence[str]


@dataclass(frozen=True)
class Overview:
    """What the class's page says beside the scores."""

    remarks: Sequence[str] = ()
    changes: Sequence[Change] = ()
    similarity: Similarity = Similarity(problem="it was not asked for")
    only_cases: Sequence[str] = ()


def commonest_faults(entries: Sequence[Entry]) -> list[tuple[str, list[Student]]]:
    students = defaultdict(list)
    for entry in entries:
        warnings = [f"{fault} (warning)" for fault in entry.faults("warning")]
        for fault in [*entry.faults("failed"), *warnings]:
            students[fault].append(entry.student)
    return sorted(students.items(), key=lambda pair: (-len(pair[1]), pair[0]))


def _row(entry: Entry, rubric: Rubric) -> list[object]:
    final = entry.final
    return [
        entry.student.name,
        entry.student.id,
        *(entry.facts["parts"][part.name] for part in rubric.parts),
        entry.results["score"],
        automatic_worth(rubric),
        *map(entry.presence, rubric.manual),
        "late" if entry.student.late else "",
        "; ".join(entry.faults("failed")),
        "; ".join(entry.faults("warning")),
        entry.note,
        entry.page,
        FORMAT,
        *(points(final.manual[file]) if file in final.manual else "" for file in rubric.manual),
        final.penalty or "",
        final.mark,
        final_worth(rubric),
        "; ".join(final.waits_for),
        final.typed.comment,
    ]


def write_gradebook(
    out: Path,
    rubric: Rubric,
    seed: int,
    entries: Sequence[Entry],
    overview: Overview | None = None,
    record: Record | None = None,
) -> None:
    """New columns go at the end, where they upset no formula that counts columns."""
    header = ["student", "id", *(part.name for part in rubric.parts), "total", "out_of"]
    header += [*rubric.manual, "late", "faults", "warnings", "note", "page", "format"]
    header += [*(f"{file} mark" for file in rubric.manual), "late_penalty"]
    header += ["final", "final_out_of", "waits_for", "comment"]
    book, overview = record or Record(out), overview or Overview()
    book.write("gradebook.csv", csv_bytes(header, (_row(entry, rubric) for entry in entries)))
    if not record:
        book.save()
    values = {"rubric": rubric, "seed": seed, "entries": entries, "overview": overview}
    values |= {"faults": commonest_faults(entries), "remarks": [*book.remarks, *overview.remarks]}
    values |= {"worth": automatic_worth(rubric), "final_worth": final_worth(rubric)}
    write_text(out / "index.html", pages.render("class.html", **values))
