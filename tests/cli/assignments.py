"""What the tests of a course's own assignment share."""

import json
import shutil
import tomllib

from classes import grade_class
from grading import edited
from running import SOURCE

ASSIGNMENTS = SOURCE / "tests" / "assignments"
CHECKS = "[parts.life.checks]\n"


def copy_of(name, folder, *edits):
    """The course's folder, with each (old, new) replaced in its file."""
    shutil.copytree(ASSIGNMENTS / name, folder, ignore=shutil.ignore_patterns("submissions*"))
    file = folder / "assignment.toml"
    file.write_text(edited(file.read_text(), edits))
    return file


def life_with(folder, checks, *edits):
    """With these checks in place of its own."""
    file = copy_of("life", folder, *edits)
    file.write_text(file.read_text().partition(CHECKS)[0] + CHECKS + checks + "\n")
    return file


def submissions(name):
    return tomllib.loads((ASSIGNMENTS / name / "submissions.toml").read_text())


def hand_in(name, student, folder):
    about = submissions(name)[student]
    shutil.copytree(ASSIGNMENTS / name / about.get("base", "solution"), folder)
    for edit in about.get("edit", []):
        (file,) = (each for each in folder.iterdir() if edit["old"] in each.read_text())
        file.write_text(edited(file.read_text(), [(edit["old"], edit["new"])]))
    return folder


def by_check(results):
    return {test["tags"][1]: test for test in results["tests"]}


def losses(results):
    """For each check that loses points, the kind of its fault."""
    if build := by_check(results).get("build"):
        return {"build": build["extra_data"]["fault"]}
    return {
        check: test["extra_data"]["fault"] or test["extra_data"]["verdict"]
        for check, test in by_check(results).items()
        if test["score"] < test["max_score"]
    }


def results_of_class(folder, rubric, *flags):
    grade_class(folder, "--rubric", rubric, *flags)
    files = folder.glob("out/students/*/results.json")
    return {file.parent.name: json.loads(file.read_text()) for file in files}
