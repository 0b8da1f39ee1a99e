"""Grades a class. Results are saved as they come, and kept until something changes."""

import errno
import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mpilab.basics import loading, paths
from mpilab.basics.errors import InputError
from mpilab.basics.progress import with_progress
from mpilab.build import toolchain
from mpilab.grading.course.student import Student
from mpilab.grading.feedback import checks_html, write_feedback, write_json
from mpilab.grading.gradebook import Entry
from mpilab.grading.grader import Grader
from mpilab.grading.results import FORMAT, Json, Report, gradescope_results
from mpilab.grading.submission import Refused, Submission

CHECKS_FORMAT = 1  # of checks.json, from which a page is made again without grading
# All that a score depends on.
REASONS = {
    "files": "their files",
    "rubric": "the rubric",
    "code": "the checks' code",
    "seed": "the seed",
    "cases": "the choice of --case",
    "tools": "the compiler, CMake, the MPI or mpilab's version",
}
_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE, errno.ENOMEM)


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def read_results(folder: Path) -> Json:
    """Empty if there are none that can be read."""
    with suppress(OSError, ValueError):
        return json.loads((folder / "results.json").read_bytes())
    return {}


def _refusal(error: Exception) -> str:
    """No submission may stop the batch, but a broken machine must."""
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, InputError) or getattr(error, "errno", 0) in _MACHINE_ERRORS:
        raise error
    return f"the grader met {loading.blame(error) or repr(error)}"


class Batch:
    def __init__(self, grader: Grader, out: Path) -> None:
        self.unchanged: list[Student] = []
        self._grader = grader
        self._out = out
        rubric = grader.runner.rubric
        self._setting = {
            "rubric": rubric.data_digest(),
            "code": rubric.code_digest(),
            "seed": str(grader.seed),
            "cases": sorted(set(grader.only_cases)),
            "tools": _digest([FORMAT, paths.VERSION, toolchain.get_fingerprint()]),
        }

    def _folder(self, student: Student) -> Path:
        return self._out / student.place

    def _read(self, student: Student) -> tuple[Submission | str, Json]:
        """The submission, or why it is refused, and the grounds of its score."""
        rubric = self._grader.runner.rubric
        try:
            submission = student.read()
        except Exception as error:
            return (reason := _refusal(error)), self._setting | {"files": _digest(reason)}
        submission.settle(rubric.sources)
        submission.readers.clear()  # which hold whole archives in memory
        # The feedback on a missing source names the other files.
        named = [] if all(map(submission.matches, rubric.sources)) else sorted(submission.others)
        files = _digest([submission.digest(rubric.manual), named])
        return submission, self._setting | {"files": files}

    def _saved(self, student: Student, grounds: Json) -> Entry | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            results = read_results(self._folder(student))
            checks = json.loads((self._folder(student) / "checks.json").read_bytes())
            is_same = results["extra_data"]["fingerprint"] == _digest(grounds)
            has_page = (self._folder(student) / "index.html").exists()
            if is_same and has_page and checks["format"] == CHECKS_FORMAT:
                return Entry(student, results, checks["html"])
        return None

    def _save(self, student: Student, report: Report, grounds: Json) -> Entry:
        """The results come last, so they never vouch for a page that is not there."""
        folder, results = self._folder(student), gradescope_results(report)
        results["extra_data"] |= {"seed": str(report.seed), "grounds": grounds}
        results["extra_data"]["fingerprint"] = "" if report.refusal else _digest(grounds)
        (folder / "results.json").unlink(missing_ok=True)
        shutil.rmtree(folder / "cases", ignore_errors=True)
        write_feedback(folder, student.name, report)
        checks = str(checks_html(replace(report, handed_in={})))  # the page gives their marks
        write_json(folder / "checks.json", {"format": CHECKS_FORMAT, "html": checks})
        write_json(folder / "results.json", results)
        return Entry(student, results, checks)

    def _grade(self, group: list[Student], work: Submission | str, grounds: Json) -> list[Entry]:
        grader = self._grader
        try:
            report = grader.refuse(work) if isinstance(work, str) else grader.grade(work)
        except Exception as error:
            report = grader.refuse(_refusal(error))
        return [self._save(student, report, grounds) for student in group]

    def run(self, students: Sequence[Student], jobs: int) -> list[Entry]:
        """What is unchanged is found first, so that the time remaining is that of real work."""
        groups, entries, stale = defaultdict(list), [], []
        for student in students:
            groups[student.read].append(student)
        for group in groups.values():
            work, grounds = self._read(group[0])
            saved = [entry for student in group if (entry := self._saved(student, grounds))]
            if len(saved) == len(group):
                self.unchanged += group
                entries += saved
            else:
                stale.append((group, work, grounds))
        with ThreadPoolExecutor(jobs) as pool:
            try:
                done = as_completed([pool.submit(self._grade, *each) for each in stale])
                for _ in with_progress(stale, "grading", time_left=True):
                    entries += next(done).result()
            finally:
                self._grader.runner.stop.set()
                pool.shutdown(cancel_futures=True)
        by_folder = {entry.student.folder: entry for entry in entries}
        return [by_folder[student.folder] for student in students]
