"""A student's page in a class: the checks, the files marked by hand, the comment and the mark."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from markupsafe import Markup

from mpilab.basics import pages
from mpilab.grading.archives import MOST_ZIP_BYTES, Reader, Refused
from mpilab.grading.course.final import final_worth
from mpilab.grading.course.marks import automatic_worth
from mpilab.grading.course.record import Record
from mpilab.grading.course.student import Student
from mpilab.grading.gradebook import Entry
from mpilab.grading.rubric import Rubric
from mpilab.grading.submission import Submission, name_key

_MOST_STAND_INS = 3
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt")


def documents_for(submission: Submission, file: str) -> dict[str, Reader]:
    """The manual file or, without it, documents that may be it under another name."""
    names = sorted(submission.readers, key=lambda name: (name.count("/"), name))
    if named := [name for name in names if name_key(name) == name_key(file)]:
        spelt = [name for name in named if name == file]
        return {file: submission.readers[(spelt or named)[0]]}
    names = [name for name in names if name.lower().endswith(_DOCUMENTS)][:_MOST_STAND_INS]
    return {} if submission.has(file) else {name: submission.readers[name] for name in names}


def copy_documents(
    record: Record, student: Student, documents: Mapping[str, Reader]
) -> tuple[list[str], list[str]]:
    """The names of the copies, and why any is lacking. A copy that was annotated stays."""
    copies, problems = [], []
    for name, read in documents.items():
        path = PurePosixPath(name)
        copy = re.sub(r"[^\w.-]+", "_", path.stem)[:60] + path.suffix
        if copy in ("index.html", "results.json", "checks.json"):
            copy = f"handed-in-{copy}"
        try:
            if len(contents := read(MOST_ZIP_BYTES + 1)) > MOST_ZIP_BYTES:
                raise Refused(f"it is larger than {MOST_ZIP_BYTES >> 20} MiB")
        except (Refused, OSError) as error:
            problems.append(f"{name} was not copied: {error}")
            continue
        if copy not in copies:
            copies.append(copy)
            if not record.is_current(place := f"{student.place}/{copy}", contents):
                record.write(place, contents)
    return copies, problems


def student_page(entry: Entry, rubric: Rubric, prefix: str = "", cases_zip: str = "") -> str:
    """`prefix` goes before the names of the files beside the page."""
    values = {"entry": entry, "rubric": rubric, "prefix": prefix, "name": entry.student.name}
    values |= {"worth": automatic_worth(rubric), "final_worth": final_worth(rubric)}
    return pages.render("student.html", checks=Markup(entry.checks), cases_zip=cases_zip, **values)
