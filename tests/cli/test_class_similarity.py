"""Which programs the class's page puts side by side."""

import re

from abilities import needs
from grading import SUBMISSIONS
from running import SOURCE

from mpilab.basics.skeletons import skeleton
from mpilab.grading.course.similarity import find_similar
from mpilab.grading.course.student import Student
from mpilab.grading.rubric import read_rubric
from mpilab.grading.submission import Submission

NAME = "ImplementationB.cpp"
BLANK, SOLVED = (skeleton(SOURCE / "lab_b_wordfreq/main.cpp", solved=s) for s in (False, True))
STYLES = ["c-style-globals", "classes-depth-first", "nonblocking", "vectors-levels"]
OWN = {style: (SUBMISSIONS / "correct" / style / NAME).read_text() for style in STYLES}


def disguised(text):
    """With other names, comments and layout."""
    text, renamed = re.subn(r"\b(self|nodes|key|own|rank|word|total)\b", r"my_\1", text)
    assert renamed > 5
    return re.sub(r"//.*", "// My own.", text).replace(") {\n", ")\n{\n")


def compared(programs):
    texts = [(Student(name, Submission), text.encode()) for name, text in programs.items()]
    return find_similar(read_rubric("wordfreq"), {NAME: texts})


def names_in(pairs):
    return [[side.student.name for side in pair.sides if side.student] for pair in pairs]


@needs("sim_c++")
def test_a_disguised_copy_comes_first():
    found = compared(OWN | {"copy": disguised(OWN["nonblocking"])})
    assert names_in(found.pairs)[0] == ["nonblocking", "copy"] and found.pairs[0].share > 0.95
    assert all(pair.share < 0.6 for pair in found.pairs[1:]) and not found.copies


@needs("sim_c++")
def test_the_skeleton_is_nobodys_and_the_solution_is_flagged():
    found = compared({"one": BLANK, "two": disguised(BLANK), "copy": disguised(SOLVED)})
    assert (names_in(found.pairs), names_in(found.copies)) == ([], [["copy"]])
    marked = "\n".join(line for line, is_shared in found.copies[0].sides[0].lines if is_shared)
    assert "MPI_Recv(" in marked and "MPI_Init(" not in marked


@needs("sim_c++")
def test_a_courses_own_skeleton_is_known_by_how_many_share_it():
    assert not compared({f"student-{n}": OWN["nonblocking"] for n in range(10)}).pairs


def test_a_missing_tool_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt-get install similarity-tester" in compared(OWN).problem
