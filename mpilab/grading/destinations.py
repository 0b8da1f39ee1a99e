"""Refuses, before any work, an --out or --json that is unwritable or would replace an input."""

from pathlib import Path

from mpilab.basics.errors import UsageError
from mpilab.basics.files import require_writable
from mpilab.grading.archives import read_file

# What shows that a file among the student's is one that an earlier grading wrote.
_OUR_PAGE, _OUR_RESULTS = b"<title>Feedback for", b'"mpilab_results_format"'
_CLASS_FILES = ("students", "gradebook.csv", "marks.csv")


def _is_theirs(file: Path, submission: Path, sign: bytes) -> bool:
    is_inside = file.is_file() and file.resolve().is_relative_to(submission.resolve())
    return is_inside and file.stat().st_size > 0 and sign not in read_file(file, 1 << 20)


def check_for_one(submission: Path, out: Path, json: Path | None, rubric: Path) -> None:
    work, page = submission.resolve(), out / "index.html"
    if work.is_relative_to(out.resolve() / "cases") or _is_theirs(page, submission, _OUR_PAGE):
        raise UsageError(f"--out {out} would overwrite the submission; choose another folder")
    require_writable(page)
    if not json:
        return
    if json.resolve() == work or _is_theirs(json, submission, _OUR_RESULTS):
        raise UsageError(f"--json {json} would overwrite the submission; choose another file")
    if json.resolve() in (rubric.resolve(), page.resolve(), out.resolve()):
        raise UsageError(
            f"--json {json} is also the rubric, the page or --out; choose another file"
        )
    require_writable(json)


def check_for_class(download: Path, out: Path) -> None:
    work, place = download.resolve(), out.resolve()
    if work == place:
        raise UsageError("--out must be another folder than the class's")
    is_students = work in place.parents and place.is_dir() and any(place.iterdir())
    is_students = is_students and not any((place / name).exists() for name in _CLASS_FILES)
    if is_students or work.is_relative_to(place / "students") or work == place / "feedback.zip":
        raise UsageError(f"--out {out} would overwrite what was handed in; choose another folder")
    for file in ("gradebook.csv", "students/index.html"):
        require_writable(out / file)
