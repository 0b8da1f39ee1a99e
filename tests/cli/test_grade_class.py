"""A class from its download to its gradebook, and the forms that a submission can take."""

import json
import re
import sys
import zipfile
from dataclasses import replace

import pytest
from abilities import needs
from classes import grade_class, rows_of, try_class, write_files, write_zip
from grading import SUBMISSIONS, submission
from running import assert_refused, mpilab
from suites import Suite

from mpilab.basics import paths
from mpilab.basics.files import sole_writer
from mpilab.basics.labs import LabFolder
from mpilab.basics.process import Limits, run_process
from mpilab.grading.course.student import Student
from mpilab.grading.gradebook import Entry
from mpilab.grading.roster import read_roster
from mpilab.grading.rubric import read_rubric
from mpilab.grading.submission import Refused, Submission, read_submission

GOOD = (SUBMISSIONS / "correct/c-style-globals/ImplementationB.cpp").read_text()
SLY = "=1+1 <b>é"


def grade(folder, *flags):
    return grade_class(folder, "--case=b1/odd", *flags)


def test_a_class_is_graded_and_then_only_what_changed(tmp_path):
    bad = submission("faulty/b-drops-remainder", tmp_path / "class" / SLY).read_text()
    files = {
        "student-08_18_401_ImplementationB.cpp": bad,
        "ada_LATE_11_501_ImplementationB.cpp": bad,
        "ada_LATE_11_502_ImplementationB-1.cpp": GOOD,
        "ada_LATE_11_503_Timing-1.pdf": "",
        "bo/notes.txt": "",
        "torn.zip": "not a zip",
        "stray.txt": "",
    }
    folder = write_files(tmp_path / "class", files)
    write_zip(folder / "cy.zip", {"lab/ImplementationB.cpp": bad, "__MACOSX/._B.cpp": ""})
    write_zip(folder / "escape.zip", {"../ImplementationB.cpp": GOOD})

    result, rows = grade(tmp_path, "--jobs=2")
    totals = {name: row["total"] for name, row in rows.items()}
    slip = "18.75"  # a dropped remainder costs a quarter of 25
    nothing = dict.fromkeys(["bo", "escape", "stray", "torn"], "0")
    assert totals == {f"'{SLY}": slip, "ada": "25", "cy": slip, "student-08": slip, **nothing}
    assert [rows["ada"][key] for key in ("id", "late", "Timing.pdf")] == ["11", "late", "present"]
    assert "escapes" in rows["escape"]["note"] and rows["bo"]["faults"] == "b1: missing file"
    assert "stray: found only stray.txt" in result.stdout
    assert "3  b1: remainder dropped" in result.stdout
    assert re.search(
        r"grading: 1 of 8, about \d+ \w+ left\n(.*\n)+grading: 8 of 8\n", result.stderr
    )
    for page in ("index.html", rows[f"'{SLY}"]["page"]):
        text = (tmp_path / "out" / page).read_text()
        assert "=1+1 &lt;b&gt;é" in text and "<b>" not in text

    def saved():
        return {
            n: (tmp_path / f"out/students/{n}/results.json").stat().st_ino for n in ("ada", "cy")
        }

    before = saved()
    write_zip(folder / "cy.zip", {"ImplementationB.cpp": GOOD})
    (tmp_path / "out" / rows[f"'{SLY}"]["page"]).with_name("results.json").unlink()
    result, rows = grade(tmp_path)
    assert "8 submissions, 4 unchanged" in result.stdout and saved()["ada"] == before["ada"]
    assert (rows["cy"]["total"], rows[f"'{SLY}"]["total"]) == ("25", slip)
    changed = rf"1 score changed:\n  cy: total {slip} to 25, .*; what changed: their files\n"
    assert re.search(changed, result.stdout)

    seed = "918273645"
    assert "0 unchanged" in grade(tmp_path, f"--seed={seed}", "--jobs=2")[0].stdout
    results = json.loads((tmp_path / "out/students/ada/results.json").read_text())
    assert results["extra_data"]["seed"] == seed
    with zipfile.ZipFile(tmp_path / "out/feedback.zip") as archive:
        sent = b"".join(map(archive.read, archive.namelist()))
        assert any("/cases/b1-odd/" in name for name in archive.namelist())
        assert b"cases/b1-odd/" in archive.read("student-08_18_401_cases.zip")
    assert b'href="student-08_18_401_cases.zip"' in sent
    assert b"--case b1/odd" in sent and seed.encode() not in sent


def test_a_grading_of_one_case_says_so_everywhere(tmp_path):
    result, rows = grade(write_files(tmp_path, {"class/student-01/notes.txt": ""}))
    assert "only --case b1/odd was run" in result.stdout
    assert "only --case b1/odd was run" in rows["student-01"]["note"]
    for page in ("index.html", "students/student-01/index.html"):
        assert "This is not a full grading" in (tmp_path / "out" / page).read_text()
    for upload in ("canvas.csv", "moodle.csv"):
        assert "PARTIAL: only b1/odd" in "".join(rows_of(tmp_path / "out" / upload)[0])


def test_the_note_tells_checks_that_were_made_in_part_from_those_that_were_not():
    verdicts = [("not checked", 0), ("not checked", 1.5), ("not checked", 0), ("passed", 4)]
    tests = [{"score": score, "extra_data": {"verdict": verdict}} for verdict, score in verdicts]
    results = {"tests": tests, "extra_data": {"refusal": ""}}
    entry = Entry(Student("student-01", Submission), results)
    assert entry.note == "2 not checked; 1 checked in part"


@needs("sim_c++")
def test_a_copy_in_c_is_graded_and_shown_beside_its_original(tmp_path):
    program = (SUBMISSIONS / "correct/sort-c-style/Sort.cpp").read_text() + "// </pre><b>\n"
    files = {"class/student-01/Sort.cpp": program, "class/student-02/Sort.c": program}
    result, rows = grade_class(write_files(tmp_path, files), "--rubric=sort", "--case=sort/eight")
    assert [row["final"] for row in rows.values()] == ["100", "100"]
    assert "1 pair of similar programs" in result.stdout
    pairs = (tmp_path / "out/index.html").read_text().split('id="pairs"')[1]
    assert re.search(r"100%.*student-01.*student-02.*Sort\.cpp", pairs)
    assert "<mark>" in pairs and "&lt;/pre&gt;&lt;b&gt;" in pairs


def test_editing_a_rule_regrades_and_says_so(tmp_path):
    suite = Suite(tmp_path)
    lab = suite.editable("lab_mergesort")
    program = (SUBMISSIONS / "correct/sort-c-style/Sort.cpp").read_text()
    write_files(tmp_path, {"class/student-01/Sort.cpp": program})
    command = ["grade", "--class=class", "--out=out", "--rubric=sort", "--case=sort/eight"]
    assert suite.run(*command).ok
    with (lab / "checks.py").open("a") as file:
        file.write(
            "import dataclasses\nfrom mpilab.grading.model import Fault\n"
            "LAB.rules['tree_merge'] = dataclasses.replace(\n"
            "    LAB.rules['tree_merge'], check=lambda run: Fault('stricter', 'no'))\n"
        )
    said = suite.run(*command).stdout
    assert "student-01: total 100 to 70, final 100 to 70 (sort/tree_merge 30 to 0)" in said
    assert "what changed: the checks' code" in said


def test_every_file_that_a_score_depends_on_is_watched(tmp_path, monkeypatch):
    rubric, suite = read_rubric("sort"), Suite(tmp_path)
    for name in ("mpilab", "data"):
        suite.editable(name)
    lab = suite.editable("lab_mergesort")
    monkeypatch.setattr(paths, "SHARE", suite.share)
    rubric = replace(rubric, parts=[replace(rubric.parts[0], folder=LabFolder(lab))])
    patterns = ["mpilab/grading/*.py", "mpilab/native/*.[ch]", "mpilab/build/*.py"]
    patterns += ["mpilab/trace/graphs.py", "lab_mergesort/*.py"]
    digests = {rubric.code_digest()}
    for file in (file for pattern in patterns for file in suite.share.glob(pattern)):
        file.write_bytes(file.read_bytes() + b"\n")
        assert (digest := rubric.code_digest()) not in digests, file
        digests.add(digest)
    assert len(digests) > 30


def test_a_second_grader_on_one_folder_is_refused(tmp_path):
    write_files(tmp_path, {"class/student-01/Sort.cpp": ""})
    with sole_writer(tmp_path / "out"):
        one = mpilab("grade", "class/student-01", "--out=out", cwd=tmp_path)
        for result in (try_class(tmp_path), one):
            assert_refused(result, 1, "out: another mpilab is writing there")
    assert not any((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("class/one/Sort.cpp --json class/one/Sort.cpp", 2, "would overwrite the submission"),
        ("class/one --json class/one/../one/Sort.cpp", 2, "would overwrite the submission"),
        ("class/one --out class/one", 2, "would overwrite the submission"),
        ("class/one --rubric file --json file", 2, "is also the rubric"),
        ("class/one --json class", 1, "class cannot be written: Is a directory"),
        ("class/one --out file/out", 1, "cannot be written: Not a directory"),
        ("--class class --out file/out", 1, "cannot be written: Not a directory"),
        ("--class class --out class/one", 2, "would overwrite what was handed in"),
        ("--class file --out out", 1, "a class must be a folder, a zip or a tar"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(words, status, cause, tmp_path):
    files = dict.fromkeys(["class/one/Sort.cpp", "class/one/index.html", "file"], "theirs")
    write_files(tmp_path, files)
    assert_refused(mpilab("grade", *words.split(), cwd=tmp_path), status, cause)
    assert [f.read_text() for f in tmp_path.rglob("*") if f.is_file()] == ["theirs"] * 3


def test_grading_one_submission_needs_nothing_of_a_class():
    script = "import sys, mpilab.commands.grade; print(*sys.modules)"
    modules = run_process([sys.executable, "-c", script], Limits(), cwd=paths.SHARE).stdout.split()
    assert "mpilab.grading.grader" in modules and not {"yaml", "mpilab.grading.course"} & {*modules}


@pytest.mark.parametrize(
    "name", ["../A.cpp", "/A.cpp", "a/../../A.cpp", "..\\A.cpp", "C:\\A.cpp", "../notes.txt"]
)
def test_a_zip_that_escapes_is_refused(name, tmp_path):
    with pytest.raises(Refused, match="escapes"):
        read_submission(write_zip(tmp_path / "a.zip", {name: ""}))


def test_a_zip_past_a_limit_is_refused(tmp_path):
    write_zip(tmp_path / "big.zip", {"zeros.dat": bytes(101 << 20)})
    assert_refused(mpilab("grade", tmp_path / "big.zip"), 1, "100 MiB")
    with pytest.raises(Refused, match="8 MiB of source"):
        read_submission(write_zip(tmp_path / "a.zip", {"a.cpp": bytes(9 << 20)}))
    with pytest.raises(Refused, match="deflate"):
        read_submission(write_zip(tmp_path / "a.zip", {"a.cpp": ""}, zipfile.ZIP_BZIP2))


def test_links_are_not_followed(tmp_path):
    folder = write_files(tmp_path, {"other/ImplementationB.cpp": GOOD, "me/notes.txt": ""}) / "me"
    (folder / "ImplementationB.cpp").symlink_to("../other/ImplementationB.cpp")
    (folder / "lab").symlink_to("../other")
    assert read_submission(folder).code == {}


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"lab 2/implementation_b (1).CPP": "1"}, ["lab 2/implementation_b (1).CPP"]),
        ({"ImplementationB.cpp": "1", "old/ImplementationB.cpp": "2"}, ["ImplementationB.cpp"]),
        ({"ImplementationB.cpp": "1", "ImplementationB-1.cpp": "2"}, ["ImplementationB.cpp"]),
        (
            {"x/ImplementationB.cpp": "1", "y/ImplementationB.cpp": "2"},
            ["x/ImplementationB.cpp", "y/ImplementationB.cpp"],
        ),
        ({"ImplementationA.cpp": "1", "._ImplementationB.cpp": "2"}, []),
    ],
)
def test_a_source_is_found_as_students_name_it(files, found, tmp_path):
    assert read_submission(write_files(tmp_path, files)).matches("ImplementationB.cpp") == found


def test_students_are_never_merged(tmp_path):
    names = ["li_1_10_A.cpp", "li_2_11_A.cpp", "a b/A.cpp", "a_b/A.cpp", "jo/A.cpp", "jo.zip"]
    names += ["cs_2024_1_al.zip", "cs_2024_1_ed.zip"]
    students, _ = read_roster(write_files(tmp_path, dict.fromkeys(names, "")), tmp_path / "out")
    assert len({student.folder for student in students}) == len(names)


@pytest.mark.slow
def test_a_class_is_timed_against_its_bare_work():
    result = mpilab("bench", "class", "--scale", 0.001)
    assert result.ok and "grading: 1 of 1" in result.stderr, result
    assert re.search(r"A class of 1, .*\n.*\nGrading took [\d.]+ times as long", result.stdout)


@pytest.mark.parametrize(
    ("entry", "sheets"),
    [
        ("first_12_34_notes.txt", ["canvas"]),
        ("First Student_12_assignsubmission_file_/notes.txt", ["moodle"]),
        ("first/notes.txt", ["canvas", "moodle"]),
    ],
)
def test_only_the_platforms_own_sheet_is_offered(tmp_path, entry, sheets):
    result, _ = grade(write_files(tmp_path, {f"class/{entry}": ""}))
    [line] = [line for line in result.stdout.splitlines() if line.startswith("For uploading")]
    assert [name for name in ("canvas", "moodle") if f"{name}.csv" in line] == sheets
