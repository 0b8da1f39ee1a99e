"""What mpilab 0.1.0 wrote or shipped still serves. tests/released/README.md lists the files."""

import html
import importlib
import json
import re
import shutil
import sys
import tomllib
import zipfile
from dataclasses import replace

from running import SOURCE, mpilab
from suites import Suite, rewrite

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process
from mpilab.grading.batch import Batch
from mpilab.grading.gradebook import Entry, write_gradebook
from mpilab.grading.grader import Grader
from mpilab.grading.roster import Student, read_roster
from mpilab.grading.rubric import read_rubric
from mpilab.grading.runner import Runner
from mpilab.grading.sandbox import open_sandbox
from mpilab.grading.submission import Submission
from mpilab.measuring.results import read_results
from mpilab.report.sections import find_sections, replacements

RELEASED = SOURCE / "tests" / "released"


def test_every_name_still_imports():
    lines = [line.split() for line in (RELEASED / "names.txt").read_text().splitlines()]
    assert len(lines) == 119
    for module, *names in lines:
        imported = importlib.import_module(module)
        assert [name for name in names if not hasattr(imported, name)] == [], module


def test_the_reference_needs_no_other_import():
    script = "from data import reference; print(reference.classic_values(2))"
    result = run_process([sys.executable, "-c", script], Limits(), cwd=paths.SHARE)
    assert result.stdout == "[7427, 39356]\n", result


def test_a_rubric():
    rubric, written = (
        read_rubric(RELEASED / "default.toml"),
        (RELEASED / "default.toml").read_text(),
    )
    parts = tomllib.loads(written)["parts"]
    assert [part.name for part in rubric.parts] == ["a", "b1", "b2"]
    assert rubric.manual == {"Timing.pdf": 10}
    for part in rubric.parts:  # whose weights add up to their points
        checks = {
            key: weight for key, weight in parts[part.name]["checks"].items() if weight != "off"
        }
        assert part.checks == {key: 0 if each == "warn" else each for key, each in checks.items()}
    assert [len(part.cases(0)) for part in rubric.parts] == [8, 8, 8]


def test_a_class_keeps_what_was_typed_and_says_what_changed(tmp_path):
    """Its results kept no note of the checks' code, so everyone is graded again."""
    for name in ("ada", "bob"):  # who have now mended it
        (tmp_path / "class" / name).mkdir(parents=True)
        shutil.copy(RELEASED / "class/ada.txt", tmp_path / "class" / name / "Sort.cpp")
    out = shutil.copytree(RELEASED / "grades", tmp_path / "grades")
    header, ada, _ = (out / "gradebook.csv").read_text().splitlines()
    rewrite(out / "gradebook.csv", "bob,,0,0,", "bob,,0,35,")
    typed = (out / "gradebook.csv").read_bytes()
    flags = ["--out", out, "--rubric", "sort", "--seed", 7, "--no-sandbox", "--jobs", 2]
    said = mpilab("grade", "--class", tmp_path / "class", *flags).stdout
    assert "1 score changed:\n  bob: total 0 to 100 (" in said
    assert "gradebook.csv may have been edited, and is kept as gradebook-edited-1.csv" in said
    assert (out / "gradebook-edited-1.csv").read_bytes() == typed
    now = (out / "gradebook.csv").read_text().splitlines()
    assert now[0].startswith(f"{header},") and now[1].startswith(f"{ada},")


def test_a_script_grades_a_class_with_the_old_arguments(tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/student01_LATE_11_501_notes.txt").touch()
    out, rubric = tmp_path / "out", read_rubric("sort")
    students, ignored = read_roster(tmp_path / "class", out)
    assert [(s.name, s.canvas_id, s.late) for s in students] == [("student01", "11", True)]
    grader = Grader(Runner(rubric, open_sandbox(False, [])), 0, {"sort": []}, [])
    entries = Batch(grader, out).run(students, 1)
    stored = json.loads((RELEASED / "grades/students/bob/results.json").read_text())
    write_gradebook(out, rubric, 0, [*entries, Entry(Student("bob", Submission), stored)])
    *_, late, bob = (out / "gradebook.csv").read_text().splitlines()
    assert late.startswith("student01,11,0,0,100,late,") and not ignored
    assert bob.startswith((RELEASED / "grades/gradebook.csv").read_text().splitlines()[2])


def test_a_reports_data_gives_the_same_pages(tmp_path):
    then = html.unescape((RELEASED / "report/index.html").read_text())
    results = read_results(RELEASED / "report")
    pages = [page for each in find_sections(results.run.sections) for page in each.pages(results)]
    assert [page.name for page in pages] == re.findall(r'<section id="(.*)">', then)
    claims = [claim.text for page in pages for claim in page.claims]
    assert claims == re.findall(r"<dt>(?!Theory)\w.*</dt><dd>(.*)</dd>", then.split("</nav>")[1])
    assert [page.caption for page in pages] == re.findall(r"<figcaption>(.*)</fig", then)

    shutil.copytree(RELEASED / "report", tmp_path, dirs_exist_ok=True)
    run = (tmp_path / "run.json").read_text()
    one = re.sub(r'(?s)("sections": \[).*?\]', r'\1"collectives", "gone"]', run)
    (tmp_path / "run.json").write_text(one)
    result = mpilab("report", "--out", tmp_path, "--redraw")
    assert result.ok and "no lab has the section gone" in result.stderr
    assert sorted(path.stem for path in tmp_path.glob("figures/*")) == ["alltoall", "broadcast"]


def test_experiments():
    given = replacements(RELEASED / "experiments")
    assert sum(map(len, given.values())) == 17
    for section, experiments in given.items():
        written = tomllib.loads(experiments[0].file.read_text())
        shipped = {each.name: each for each in section.experiments()}
        for each in experiments:
            own = shipped[each.name]
            assert (each.program, each.workload) == (own.program, own.workload)
            keys = written[each.name].keys() - {"workload"}
            assert replace(each, **{key: written[each.name][key] for key in keys}) == each


def test_a_lab_written_after_the_old_guide(tmp_path):
    suite = Suite(tmp_path)
    package = suite.editable("mpilab") / "grading/labs"
    shutil.copy(RELEASED / "sort.py", package / "mine.py")
    # As it was released, with one more entry.
    (package / "__init__.py").write_text(
        "from mpilab.grading.labs import alltoall, histogram, mine, sort, wordfreq\n"
        'LABS = {"histogram": histogram.LAB, "sort": sort.LAB, "mine": mine.LAB}\n'
    )
    lab = suite.share / "lab_mine"
    for folder in ("rubrics", "starter"):
        (lab / folder).mkdir(parents=True)
    (lab / "README.md").write_text("# My own sort\n")
    program = (RELEASED / "class/ada.txt").read_text()
    (lab / "starter/Mine.cpp").write_text(f"// Mine.\n\n{program}")
    rubric = shutil.copy(suite.share / "lab_mergesort/rubrics/sort.toml", lab / "rubrics/mine.toml")
    for old, new in (('"sort"', '"mine"'), ("parts.sort", "parts.mine"), ("Sort.cpp", "Mine.cpp")):
        rewrite(rubric, old, new)
    rubric.write_text(rubric.read_text() + "[[parts.mine.cases]]\ncount = 30\nranks = 3\n")

    assert suite.run("handout", "--out", "kit", "--solutions").ok
    assert "[My own sort](sheets/lab_mine/README.md)" in (tmp_path / "kit/README.md").read_text()
    graded = suite.run("grade", "kit/Mine.cpp", "--case", "mine/own-1")
    assert graded.ok and "Total: 100 of 100" in graded.stdout, graded
    assert suite.run("gradescope", "--rubric", "mine", "--out", "mine.zip").ok
    needed = {"mpilab/grading/labs/mine.py", "lab_mergesort/reference.py"}
    assert {f"share/mpilab/{name}" for name in needed} <= set(
        zipfile.ZipFile(tmp_path / "mine.zip").namelist()
    )
