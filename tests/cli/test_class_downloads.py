"""Whose each file is in a class's download. A program here is one word, and nothing is built."""

import pytest
from classes import tarred, write_files, write_zip, zipped

from mpilab.basics.errors import InputError
from mpilab.grading.roster import read_roster
from mpilab.grading.submission import Refused, read_submission

UUID = "0b7e3c1a-52f4-4d09-9a6e-7c1d2e3f4a5b"
ATTEMPT = "Lab_2_part_1_{}_attempt_2030-03-0{}-10-00-00".format
METADATA = """\
submission_901:
  :submitters:
  - :name: student-01
    :sid: '007'
    :email: one@example.org
  :created_at: 2030-03-02 10:00:00.000000000 Z
  :history:
  - :id: 900
submission_902:
  :submitters:
  - :name: student-02
    :sid:
    :email: two@example.org
  - :name: student-03
    :sid: 33
  :created_at: 2030-03-01 10:00:00.000000000 Z
"""
# Each download, and then each student's name, id and program.
DOWNLOADS = {
    "canvas": (
        {
            "student01_11_99_Sort.cpp": "first",
            "student01_11_507_Sort-7.cpp": "seventh",
            f"student01_11_508_Sort-{UUID}.cpp": "eighth",
            "student02_LATE_12_601_Sort.cpp": "old",
            "student02_LATE_12_602_lab_2_1.zip": zipped({"lab/Sort.cpp": "new"}),
            "student03_13_text.html": "",
            "student03_14_701_Sort.c": "namesake",
        },
        [
            ("student01", "11", "eighth"),
            ("student02", "12", "new"),
            ("student03", "13", None),
            ("student03", "14", "namesake"),
        ],
    ),
    "anonymous canvas": (
        {"anon_aB3xZ_501_Sort.cpp": "one", "LATE_anon_12345_502_Sort.cpp": "two"},
        [("anon_12345", "12345", "two"), ("anon_aB3xZ", "aB3xZ", "one")],
    ),
    "moodle's folders": (
        {
            "Student Één_21_assignsubmission_file_/Sort.cpp": "one",
            "Student Één_21_assignsubmission_onlinetext_/onlinetext.html": "",
            "Student 02_22_assignsubmission_file/lab.tar.gz": tarred({"Sort.cpp": "two"}),
            "Student 03_23_assignsubmission_onlinetext_/onlinetext.html": "",
        },
        [("Student 02", "22", "two"), ("Student 03", "23", None), ("Student Één", "21", "one")],
    ),
    "moodle's prefixes": (
        {
            "Student 01_21_assignsubmission_file_Sort.cpp": "one",
            "Student 01_21_assignsubmission_onlinetext_onlinetext.html": "",
            "Student 02_22_assignsubmission_file_run_4_1_Sort.zip": zipped({"Sort.cpp": "two"}),
        },
        [("Student 01", "21", "one"), ("Student 02", "22", "two")],
    ),
    "blackboard": (
        {
            f"{ATTEMPT('s01', 1)}_Sort.cpp": "old",
            f"{ATTEMPT('s01', 2)}_Sort.cpp": "new",
            f"{ATTEMPT('s02', 1)}_lab.zip": zipped({"Sort.cpp": "two"}),
            f"{ATTEMPT('s03', 1)}.txt": "",
        },
        [("s01", "s01", "new"), ("s02", "s02", "two"), ("s03", "s03", None)],
    ),
    "blackboard's users with underscores": (
        {
            f"{ATTEMPT('s_01', 1)}.txt": "Name: Student 01 (s_01)\r\nAssignment: Lab_2_part_1\r\n",
            f"{ATTEMPT('s_01', 1)}_Sort.cpp": "one",
            f"{ATTEMPT('s_02', 1)}_Sort.cpp": "two",
        },
        [("s_01", "s_01", "one"), ("s_02", "s_02", "two")],
    ),
    "gradescope": (
        {
            "assignment_5_export/submission_metadata.yml": METADATA,
            "assignment_5_export/submission_900/Sort.cpp": "old",
            "assignment_5_export/submission_901/Sort.cpp": "one",
            "assignment_5_export/submission_902/Sort.cpp": "group",
            "assignment_5_export/submission_903/Sort.cpp": "unlisted",
        },
        [
            ("student-01", "007", "one"),
            ("student-02", "two@example.org", "group"),
            ("student-03", "33", "group"),
            ("submission_903", "", "unlisted"),
        ],
    ),
    "by hand": (
        {
            "student-01/Sort.cpp.txt": "one",
            "student-02.tar.gz": tarred({"./lab/sort.cc": "two"}),
            "student-03.zip": zipped({"inner.zip": zipped({"Sort.cpp": "three"})}),
            "student-04/Sort.cpp": "four".encode("utf-16"),
            "student-05_Sort.c": "five",
            "student-05_Timing.pdf": "",
            "student-06.docx": "",
            "__MACOSX/._student-03.zip": "",
        },
        [
            ("student-01", "", "one"),
            ("student-02", "", "two"),
            ("student-03", "", "three"),
            ("student-04", "", "four"),
            ("student-05", "", "five"),
            ("student-06", "", None),
        ],
    ),
    "one student": ({"student-01/lab/Sort.cpp": "one"}, [("student-01", "", "one")]),
}
PACKINGS = {
    "folder": lambda place, files: write_files(place / "class", files),
    "zip": lambda place, files: write_zip(place / "class.zip", files),
    "tar": lambda place, files: write_files(place, {"a.tgz": tarred(files)}) / "a.tgz",
}


def students_in(download):
    return read_roster(download, download.parent / "out", ["Sort.cpp", "Timing.pdf"])[0]


def found_in(download):
    def program_of(student):
        submission = student.read()
        submission.settle(["Sort.cpp"])
        names = submission.matches("Sort.cpp")
        return "+".join(submission.code[name].decode() for name in names) or None

    return [(each.name, each.id, program_of(each)) for each in students_in(download)]


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("platform", DOWNLOADS)
def test_everyone_is_found_with_their_latest_program(platform, packing, tmp_path):
    files, expected = DOWNLOADS[platform]
    assert found_in(PACKINGS[packing](tmp_path, files)) == expected


@pytest.mark.parametrize("platform", [name for name in DOWNLOADS if name != "one student"])
def test_a_folder_or_zip_round_the_download_is_no_student(platform, tmp_path):
    files, expected = DOWNLOADS[platform]
    assert found_in(write_files(tmp_path / "a/submissions", files).parent) == expected
    assert found_in(write_files(tmp_path / "b", {"submissions.zip": zipped(files)})) == expected


def test_canvas_says_who_was_late(tmp_path):
    for platform, late in (("canvas", ["student02"]), ("anonymous canvas", ["anon_12345"])):
        students = students_in(write_files(tmp_path / platform, DOWNLOADS[platform][0]))
        assert [student.name for student in students if student.late] == late


def test_a_zip_need_not_say_that_its_names_are_utf8(tmp_path):
    unflagged = zipped({"student-XX/Sort.cpp": "one"}).replace(b"XX", "é".encode())
    download = write_files(tmp_path, {"class.zip": unflagged}) / "class.zip"
    assert found_in(download) == [("student-é", "", "one")]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (DOWNLOADS["canvas"][0] | DOWNLOADS["blackboard"][0], "mixes downloads from Blackboard"),
        (
            {"monday.zip": zipped(DOWNLOADS["canvas"][0]), "student-09/Sort.cpp": ""},
            "monday.zip is a whole download",
        ),
        (
            {f"section-{s}/student-{n}/Sort.cpp": "" for s in "ab" for n in "12"},
            "each of section-a, section-b holds several submissions",
        ),
        (
            {f"{ATTEMPT('s01', 1)}_Sort.cpp": "", "Quiz_s02_attempt_2030-03-01_Sort.cpp": ""},
            "several assignments",
        ),
        ({"Sort.cpp": "", "Timing.pdf": ""}, "for one submission, leave out --class"),
        ({"submission_metadata.yml": "a: [", "submission_1/Sort.cpp": ""}, "is not YAML"),
        ({"submission_metadata.yml": "- a", "submission_1/Sort.cpp": ""}, "does not list"),
        ({".DS_Store": ""}, "no student's folder"),
    ],
)
def test_an_unclear_layout_is_refused_with_the_reason(files, reason, tmp_path):
    with pytest.raises(InputError, match=reason):
        students_in(write_files(tmp_path / "class", files))


@pytest.mark.parametrize(
    ("name", "contents", "reason"),
    [
        ("lab.rar", "", "lab.rar is a kind of archive that mpilab cannot open"),
        ("lab.tar.gz", tarred({"Sort.cpp": "x" * 999})[:40], "lab.tar.gz cannot be read as a tar"),
        ("lab.tar.gz", tarred({"../Sort.cpp": ""}), "escapes"),
        (
            "a.zip",
            zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"Sort.cpp": ""})})})}),
            "d.zip lies inside 3 other archives",
        ),
    ],
    ids=["rar", "torn", "escaping", "deep"],
)
def test_an_archive_that_is_not_opened_is_named(name, contents, reason, tmp_path):
    with pytest.raises(Refused, match=reason):
        read_submission(write_files(tmp_path, {name: contents}))
    submission = read_submission(write_files(tmp_path, {"Sort.cpp": "loose"}))
    assert submission.code == {"Sort.cpp": b"loose"} and reason in submission.notes[0]


def test_archives_within_one_another_share_the_limit(tmp_path):
    half = zipped({"zeros.dat": bytes(51 << 20)})
    with pytest.raises(Refused, match="100 MiB"):
        read_submission(
            write_zip(tmp_path / "lab.zip", {"a.zip": half, "zeros.dat": bytes(51 << 20)})
        )
