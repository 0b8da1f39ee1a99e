"""marks.csv, the final mark, and the files that go back to the course's platform.

Nobody here hands in a program, so every automatic score is 0 until it is overridden.
"""

import re
import zipfile

import pytest
from classes import grade_class, rows_of, try_class, write_files
from running import SOURCE, assert_refused
from suites import rewrite

from mpilab.basics.errors import InputError
from mpilab.grading.course.marks import MarkSheet
from mpilab.grading.course.student import Student
from mpilab.grading.rubric import LatePolicy, read_rubric
from mpilab.grading.submission import Submission

# Parts b1 and b2 are worth 25 each, and Timing.pdf 10.
RUBRIC = (SOURCE / "lab_b_wordfreq/rubrics/wordfreq.toml").read_text()
RUBRIC += "\n[late]\npercent_per_day = 10\n"
CANVAS = {
    "student01_11_501_Timing.pdf": "the first report",
    "student02_LATE_12_502_timing-1.PDF": "the second report",
    "student03_13_503_notes.txt": "",
    "student04_14_504_lab.zip": "torn",
}
TYPED = """\
student,id,Timing.pdf,override_b1,override,days_late,comment
student01,11,8.5,20,,,"Good, but <b>see</b> ""ring"" in\nfigure 2: café"
student02,12,10,,40,1.5,=1+1
"""
STUDENTS = [Student("student-é", Submission, "007"), Student("student-02", Submission, "12")]


def grade(folder):
    return grade_class(folder, "--rubric=course.toml")


@pytest.fixture
def course(tmp_path):
    write_files(tmp_path / "class", CANVAS)
    return write_files(tmp_path, {"course.toml": RUBRIC})


def column(rows, heading):
    return [row[heading] for row in (rows.values() if isinstance(rows, dict) else rows)]


def test_a_final_mark_waits_for_the_instructor(course):
    result, rows = grade(course)
    assert (course / "out/marks.csv").read_text("utf-8-sig").splitlines() == [
        "student,id,Timing.pdf,override_b1,override_b2,override,days_late,comment",
        *(f"student0{n},1{n},,,,,," for n in range(1, 5)),
    ]
    assert column(rows, "final") == ["", "", "0", ""]
    assert column(rows, "waits_for") == [
        "the mark for Timing.pdf",
        "the mark for Timing.pdf; the days late",
        "",
        "an override; the mark for Timing.pdf",
    ]
    assert "No final mark yet for 3 students" in result.stdout
    assert "student03: found only notes.txt" in result.stdout
    assert column(rows_of(course / "out/canvas.csv"), "Word frequency") == ["", "", "0", ""]


def test_what_is_typed_reaches_the_gradebook_the_pages_and_canvas(course):
    grade(course)
    out = write_files(course / "out", {"marks.csv": TYPED})
    result, rows = grade(course)
    # 20 + 8.5, and 40 + 10 less two days at 10% of 60.
    assert column(rows, "final") == ["28.5", "38", "0", ""]
    assert column(rows, "total") == ["0"] * 4 and rows["student02"]["late_penalty"] == "12"
    assert rows["student02"]["comment"] == "'=1+1"
    assert "changed:" not in result.stdout
    assert "an override makes the automatic points 20" in rows["student01"]["note"]
    assert (out / "marks.csv").read_text() == TYPED + "student03,13,,,,,\nstudent04,14,,,,,\n"
    assert (out / "canvas.csv").read_text().splitlines()[:3] == [
        "Student,ID,Section,Word frequency",
        "student01,11,,28.5",
        "student02,12,,38",
    ]

    page = (out / "students/student01/index.html").read_text()
    assert "&lt;b&gt;see&lt;/b&gt; &#34;ring&#34; in\nfigure 2: café" in page
    assert '<a href="Timing.pdf">' in page and "student02" not in page
    assert (out / "students/student02/Timing.pdf").read_text() == "the second report"
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        assert archive.read("student01_11_501_Timing.pdf") == b"the first report"
        page = archive.read("student01_11_501_index.html").decode()
    assert '<a href="student01_11_501_Timing.pdf">' in page and "28.5" in page

    rewrite(out / "marks.csv", "8.5", "9")
    rewrite(course / "course.toml", "percent_per_day = 10", "percent_per_day = 5")
    assert re.findall(r"\d unchanged|  student.*", grade(course)[0].stdout) == [
        "3 unchanged",
        "  student01: final 28.5 to 29; what changed: marks.csv",
        "  student02: final 38 to 44; what changed: the late policy",
    ]


def test_moodle_gets_a_worksheet_and_folders_that_it_knows(tmp_path):
    theirs = "Student 01_21_assignsubmission_file_"
    marks = "student,Timing.pdf,comment\nStudent 01,7,Clear\n"
    files = {f"class/{theirs}/report.pdf": "text", "course.toml": RUBRIC, "out/marks.csv": marks}
    result, _ = grade(write_files(tmp_path, files | {"class/student-02.txt": ""}))
    assert "there is no Timing.pdf, but there is report.pdf" in result.stdout
    assert "moodle.csv has no Moodle id for student-02, so enter" in result.stdout
    row, _ = rows_of(tmp_path / "out/moodle.csv")
    wanted = {"Identifier": "Participant 21", "Grade": "7", "Feedback comments": "Clear"}
    assert wanted.items() <= row.items() and row["Maximum Grade"] == "60"
    assert column(rows_of(tmp_path / "out/canvas.csv"), "ID") == ["", ""]
    names = zipfile.ZipFile(tmp_path / "out/feedback.zip").namelist()
    assert names == [f"{theirs}/index.html", f"{theirs}/report.pdf", "student-02/index.html"]


def test_an_edited_file_is_kept(course):
    grade(course)
    assert "edited" not in grade(course)[0].stdout
    out = course / "out"
    for number in (1, 2):
        edits = dict.fromkeys(["gradebook.csv", "canvas.csv"], f"typed {number}")
        write_files(out, edits | {"students/student01/Timing.pdf": "annotated"})
        result, rows = grade(course)
        said = f"gradebook.csv was edited, and is kept as gradebook-edited-{number}.csv"
        assert said in result.stdout and said in (out / "index.html").read_text()
        assert len(rows) == 4
    kept = [file.read_text() for file in sorted(out.glob("*-edited-*"))]
    assert kept == ["typed 1", "typed 2"] * 2
    feedback = zipfile.ZipFile(out / "feedback.zip")
    assert feedback.read("student01_11_501_Timing.pdf") == b"annotated"


def test_a_report_that_is_replaced_after_it_was_marked_is_pointed_out(course):
    out = write_files(course / "out", {"marks.csv": TYPED})
    assert "check its mark" not in grade(course)[0].stdout
    write_files(out, {"students/student01/Timing.pdf": "annotated"})
    write_files(course / "class", {"student01_11_505_Timing-1.pdf": "a better report"})
    said = "student01 has handed in another Timing.pdf; check its mark"
    assert said in grade(course)[0].stdout
    assert (out / "students/student01/Timing-edited-1.pdf").read_text() == "annotated"


def test_a_bad_cell_stops_it_before_any_grading(course):
    write_files(course / "out", {"marks.csv": TYPED.replace("8.5", "85")})
    refusal = try_class(course, "--rubric=course.toml", "--seed=5")
    assert_refused(refusal, 1, "marks.csv: row 2, column Timing.pdf: '85'", "0 to 10")
    assert [file.name for file in (course / "out").iterdir()] == ["marks.csv"]


def sheet_of(contents, folder, students=STUDENTS):
    path = write_files(folder, {"marks.csv": contents}) / "marks.csv"
    return MarkSheet(path, read_rubric("wordfreq"), students)


@pytest.mark.parametrize(
    "saved",
    [
        "student,id,Timing.pdf\nstudent-é,007,8.5\n",
        "\ufeffstudent,id,Timing.pdf\r\nstudent-é,7.0,8.50E+00\r\n,,\r\n",
        "sep=;\r\nstudent;id;Timing.pdf\r\nstudent-é;7;8,5",
        'Lab 2,,\r\rStudent, ID ,"timing pdf"\r"STUDENT-e\u0301 ",7,"8,5"\r',
        "Timing.pdf\tmine\tstudent\n8.5\tx\tstudent-é\n",
        "student,id,Timing.pdf\nrenamed,7,8.5\n",
    ],
    ids=["clean", "excel", "semicolons", "typed", "tabs", "by id"],
)
def test_it_is_read_as_a_spreadsheet_saves_it_and_only_grows(saved, tmp_path):
    sheet_of(saved, tmp_path).add_missing_rows()
    grown = (tmp_path / "marks.csv").read_bytes()
    assert grown.startswith(saved.encode()) and grown.count(b"student-02") == 1
    marks = sheet_of(grown, tmp_path).marks
    assert [marks[student.folder].numbers for student in STUDENTS] == [{"Timing.pdf": 8.5}, {}]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("student,Timing.pdf\nstudent-é,8\n".encode("cp1252"), "line 2: .* as CSV UTF-8"),
        ("student,Timing.pdf\n".encode("utf-16"), "as CSV UTF-8"),
        (b"PK\3\4\0\0", "not a CSV file"),
        ("name,Timing.pdf\nstudent-02,8\n", "no column is headed 'student'"),
        ("student,Timing.pdf,timing.pdf\n", "two columns are headed 'Timing.pdf'"),
        ("student,Timing.pdf,days_late\nstudent-02,8,5,\n", "row 2 has 4 cells under 3"),
        ('student,comment\nstudent-02,"open\n', "row 2: check its quotation marks"),
        ("student,Timing.pdf\nstudent-02,08-May\n", "'08-May' is not a number from 0 to 10"),
        ("student,days_late\nstudent-02,-1\n", "column days_late: '-1' is not a number"),
        ("student,override\nstudent-02,8\nstudent-02,9\n", "row 3.* differs from row 2"),
        ("student,id,override\nstudent-02,7,8\n", "could be any of student-02 .12., student-é"),
        (bytes(17 << 20), "at most 16 MiB"),
    ],
    ids=lambda each: each[:24] if isinstance(each, str) else "bytes",
)
def test_what_cannot_be_read_is_named(saved, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        sheet_of(saved, tmp_path)


def test_what_is_not_used_is_pointed_out(tmp_path):
    (tmp_path / "marks.xlsx").touch()
    assert sheet_of("student,bonus\nstudent-99,3\n", tmp_path).remarks == [
        "marks.csv: the column 'bonus' is not read.",
        "marks.csv has no column Timing.pdf; add one.",
        "marks.csv: row 2, 'student-99', matches no student and is not used.",
        "marks.xlsx is not read; save it as marks.csv.",
    ]


def test_a_mark_stays_with_its_student_when_a_namesake_arrives(tmp_path):
    both = [Student("student-02", Submission, id, namesake=f"_{id}") for id in ("11", "12")]
    sheet_of("student,id,Timing.pdf\nstudent-02,12,9\n", tmp_path, both).add_missing_rows()
    marks = sheet_of((tmp_path / "marks.csv").read_bytes(), tmp_path, both).marks
    assert [marks[student.folder].numbers for student in both] == [{}, {"Timing.pdf": 9}]


@pytest.mark.parametrize(
    ("policy", "days", "penalty"),
    [
        ({}, 0.1, 10),
        ({}, 9, 80),
        ({"of": "earned"}, 2, 16),
        ({"free_days": 2}, 2, 0),
        ({"free_days": 0.1}, 1.1, 10),
        ({"most_percent": 25}, 4, 25),
        ({"zero_after_days": 3}, 3, 30),
        ({"zero_after_days": 3}, 3.5, 80),
    ],
)
def test_the_late_policy_on_80_of_100(policy, days, penalty):
    assert LatePolicy(10, **policy).penalty(days, 80, 100) == pytest.approx(penalty)
