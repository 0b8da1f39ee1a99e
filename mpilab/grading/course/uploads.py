"""What goes back to the course's platform: the marks for Canvas and Moodle, and the feedback."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from mpilab.basics.files import csv_bytes, replacing
from mpilab.grading.course.final import final_worth
from mpilab.grading.course.record import Record
from mpilab.grading.course.student import CANVAS, MOODLE, Student
from mpilab.grading.course.student_page import student_page
from mpilab.grading.gradebook import Entry
from mpilab.grading.rubric import Rubric
from mpilab.grading.submission import listed

FILES = _CANVAS, _MOODLE, _FEEDBACK = "canvas.csv", "moodle.csv", "feedback.zip"


def _canvas(rubric: Rubric, entries: Sequence[Entry], caveat: str) -> bytes:
    """Another platform's id could be a different student's in Canvas."""
    rows = ([e.student.name, e.student.canvas_id, "", e.final.mark] for e in entries)
    return csv_bytes(["Student", "ID", "Section", rubric.title + caveat], rows)


def _moodle(rubric: Rubric, entries: Sequence[Entry], caveat: str) -> bytes:
    """An offline grading worksheet, which knows students by the numbers in the download."""
    header = ["Identifier", "Full name", f"Grade{caveat}", "Maximum Grade"]
    header += ["Last modified (grade)", "Feedback comments"]
    rows = (
        [
            f"Participant {entry.student.id}" if entry.student.platform == MOODLE else "",
            entry.student.name,
            entry.final.mark,
            final_worth(rubric),
            "",
            entry.final.typed.comment,
        ]
        for entry in entries
    )
    return csv_bytes(header, rows)


def _archive(file: Path | io.BytesIO) -> zipfile.ZipFile:
    return zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def _feedback(out: Path, rubric: Rubric, entry: Entry) -> Iterator[tuple[str, bytes]]:
    """Only what the page needs: results.json, beside it, holds the seed."""
    student = entry.student
    folder = out / student.place
    is_flat = student.platform == CANVAS  # which takes files named like the student's own
    prefix = student.entry if is_flat else ""
    place = prefix or f"{student.entry if student.platform == MOODLE else student.folder}/"
    cases = [file for file in sorted(folder.glob("cases/**/*")) if file.is_file()]
    inputs = {file.relative_to(folder).as_posix(): file.read_bytes() for file in cases}
    if cases_zip := f"{prefix}cases.zip" if is_flat and inputs else "":
        with _archive(packed := io.BytesIO()) as archive:
            for name, contents in inputs.items():
                archive.writestr(name, contents)
        inputs = {"cases.zip": packed.getvalue()}
    page = student_page(entry, rubric, prefix, cases_zip)
    yield f"{place}index.html", page.encode(errors="replace")
    yield from ((place + name, (folder / name).read_bytes()) for name in entry.documents)
    yield from ((place + name, contents) for name, contents in inputs.items())


def unknown_to_the_platform(students: Sequence[Student]) -> Iterator[str]:
    """Such as one who sent their work by mail, and whom the instructor added to the download."""
    without_id = {
        (CANVAS, _CANVAS): [each.label for each in students if not each.canvas_id],
        (MOODLE, _MOODLE): [each.label for each in students if each.platform != MOODLE],
    }
    for (platform, file), names in without_id.items():
        if names and any(each.platform == platform for each in students):
            yield f"{file} has no {platform} id for {listed(names)}, so enter those marks by hand."


def files_for(students: Sequence[Student]) -> list[str]:
    """A platform's sheet is of no use without its ids, unless there are none for either."""
    on_moodle = any(each.platform == MOODLE for each in students)
    on_canvas = any(each.canvas_id for each in students)
    sheets = [_CANVAS] * on_canvas + [_MOODLE] * on_moodle
    return [*sheets, _FEEDBACK] if sheets else list(FILES)


def write_uploads(
    record: Record, rubric: Rubric, entries: Sequence[Entry], only_cases: Sequence[str]
) -> None:
    # Under this heading, neither platform takes the marks for the assignment's.
    caveat = f" (PARTIAL: only {', '.join(only_cases)})" if only_cases else ""
    record.write(_CANVAS, _canvas(rubric, entries, caveat))
    record.write(_MOODLE, _moodle(rubric, entries, caveat))
    with replacing(record.out / _FEEDBACK) as draft, _archive(draft) as archive:
        for entry in entries:
            for name, contents in _feedback(record.out, rubric, entry):
                archive.writestr(name.encode(errors="replace").decode(), contents)
