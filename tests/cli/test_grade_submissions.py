"""The grader against tests/submissions, whose verdicts were written without sight of it."""

import os
import re
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from grading import NAMES, SUBMISSIONS, Graded, expectation, submission, variant
from running import OPEN_MPI, mpilab
from tracing import line_of

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.labs import all_labs
from mpilab.grading import suite

PARTS = ("a", "b1", "b2", "sort")

# A faulty program, a case that exposes it, and what the feedback must say.
EXPOSED = [
    ("a-counts-padding", "a/pair", "(padding counted)"),
    ("a-floods-non-neighbours", "a/tail", "which is not its neighbour, at ImplementationA.cpp:"),
    ("a-hangs-on-star", "a/star", "waits in MPI_Recv from any rank"),
    ("a-initiator-ignored", "a/star", "(initiator ignored)"),
    ("a-no-search", "a/tail", "(no search)"),
    ("a-reduce-after-setup", "a/pair", "called MPI_Reduce at ImplementationA.cpp:"),
    ("a-relies-on-buffering", "a/pair", "(relies on buffering)"),
    ("a-uninitialised-visited", "a/triangle", "(not initialised)"),
    ("a-unwaited-isend", "a/pair", "(request never waited for)"),
    ("b-cuts-words", "b1/edges", "(words cut)"),
    ("b-drops-remainder", "b2/edges", "mod 3 = 1"),
    ("b-no-scatter", "b1/odd", "MPI_Scatter was never called"),
    ("b-prefix-matches", "b1/odd", "the words that begin with it"),
    ("b-reads-past-end", "b1/edges", "it counted 152, not 151"),
    ("b1-compares-pointers", "b1/odd", "compares pointers"),
    ("b2-quadratic-messages", "b2/many-edges", "42 messages passed among 7 ranks"),
    ("b2-ring-in-name-only", "b2/even", "(not a ring)"),
    ("b2-timer-stops-early", "b2/odd", "(timer stops early)"),
    ("sort-loses-values", "sort/eight", "(merge drops a tail)"),
    ("sort-merges-on-root", "sort/ranks-4", "rank 0 merges 3 runs"),
    ("tarry-not-a-token", "a/triangle", "did not hold the token"),
]
# test_rules.py and test_causes.py have the others without running a program.
END_TO_END = ("a-hangs-on-star", "a-uninitialised-visited", "b-cuts-words", "sort-merges-on-root")


def graded(name, folder, *flags):
    expected = expectation(name)
    rubric = ["--rubric", expected["rubric"]] if "rubric" in expected else []
    return Graded(submission(name, folder), folder, *rubric, *flags), expected


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_every_verdict_on_every_case(name, tmp_path):
    result, expected = graded(name, tmp_path, "--seed", os.environ.get("MPILAB_SEED", 0))
    if OPEN_MPI and name == "faulty/b2-receives-from-minus-one":
        expected["b2"]["verdict"] = "pass"  # there, -1 is MPI_ANY_SOURCE
    verdicts = {part: expected[part]["verdict"] for part in PARTS if part in expected}
    assert {part: result.verdict(part) for part in verdicts} == verdicts, result.text


@pytest.mark.parametrize(
    ("name", "case", "words"),
    [
        pytest.param(*row, id=row[0], marks=[] if row[0] in END_TO_END else pytest.mark.slow)
        for row in EXPOSED
    ],
)
def test_a_fault_is_found_and_explained(name, case, words, tmp_path):
    result, expected = graded(f"faulty/{name}", tmp_path, "--case", case)
    part = case.split("/")[0]
    assert result.verdict(part) == expected[part]["verdict"], result.text
    assert words in result.text
    assert result.result.status == (result.verdict(part) == "fail")


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("master-writes", ["a/star", "b2/edges"]),
        ("nonblocking", ["a/tail", "b2/even"]),
        ("tarry-edition", ["a/tail"]),
        ("sort-vectors", ["sort/ranks-5"]),
    ],
)
def test_a_correct_program_loses_nothing(name, cases, tmp_path):
    result, _ = graded(f"correct/{name}", tmp_path, *(f"--case={case}" for case in cases))
    assert result.result.ok and {test["status"] for test in result.json["tests"]} == {"passed"}
    assert "warning" not in result.text


def test_a_case_that_needs_buffering_is_still_judged_with_it(tmp_path):
    result, _ = graded("faulty/b2-relies-on-buffering", tmp_path, "--case=b2/odd", "--case=b2/even")
    assert result.score == 25 and result.faults("b2") == {"unbuffered": "relies on buffering"}


def test_feedback_gives_the_smallest_case_its_cause_and_a_command_that_repeats_it(tmp_path):
    source = submission("faulty/a-drops-remainder", tmp_path / "it's here")
    result = Graded(
        source, tmp_path, "--seed", 7, "--case=a/ring", "--case=a/path", "--case=a/star"
    )
    assert result.score == 30
    image = (tmp_path / "feedback/cases/a-path/image.pgm").read_text().split()
    pixels = int(image[1]) * int(image[2])
    cause = f"missing, and {pixels} mod 5 = {pixels % 5}"
    page = (tmp_path / "feedback/index.html").read_text()
    assert cause in result.text and cause in page and page.count("<svg") == 2
    command = shlex.split(result.text.split("Repeat: ")[1].splitlines()[0])
    assert cause in mpilab(*command[1:], cwd=tmp_path).stdout


def test_a_part_that_does_not_build_leaves_the_others_and_is_not_checked(tmp_path):
    broken = submission("faulty/a-does-not-compile", tmp_path / "work")
    variant("correct/c-style-globals/ImplementationB.cpp", tmp_path / "work")
    (tmp_path / "work/timing.PDF").touch()
    result = Graded(tmp_path / "work", tmp_path, "--case=a/pair", "--case=b1/odd")
    assert result.json["extra_data"]["parts"] == {"a": 0, "b1": 25}
    build, *rest = result.tests("a")
    assert line_of(broken, "histogram[mine") in build["output"]
    assert all(t["output"].startswith("not checked") and t["status"] == "failed" for t in rest)
    assert sum(test["max_score"] for test in rest) == 40
    assert "Timing.pdf is present; its 10 points" in result.json["output"]


def test_a_program_that_bypasses_the_tracer_is_not_checked(tmp_path):
    base = "correct/c-style-globals/ImplementationB.cpp"
    result = Graded(
        variant(base, tmp_path, ("MPI_Reduce", "PMPI_Reduce")), tmp_path, "--case=b1/odd"
    )
    assert result.score == 12 and "not checked: the program imports PMPI_Reduce" in result.text


def test_the_suites_own_labs_keep_the_rules():
    result = mpilab("grade")
    runs = Counter(re.findall(r"(?m)^pass  mpirun -n \d+ (\w+)", result.stdout))
    assert runs == {
        lab.name: len(lab.settings.samples) for lab in all_labs() if lab.settings.samples
    }
    assert result.ok and result.stdout.endswith(
        f"\n{runs.total()} of {runs.total()} cases passed\n"
    )
    assert "The rules were not checked" not in result.stdout


@pytest.mark.parametrize(
    ("args", "expected", "words"),
    [
        (["the", "b2", "--words", "course"], "prose-zebra.txt", "expected 'Word Frequency: zebra"),
        (["the", "ring"], "lighthouses-the.txt", "never added with MPI_Reduce"),
    ],
    ids=["a wrong answer", "a broken rule"],
)
def test_the_suites_check_of_itself_can_fail(args, expected, words):
    """Only the word b2 makes a sample answer to the ring's rules."""
    (lab,) = (lab for lab in all_labs() if lab.name == "lab_b_wordfreq")
    args = ["texts/lighthouses.txt", *args]
    sample = replace(lab.settings.samples[1], ranks=2, args=args, expected=f"expected/{expected}")
    assert any(words in fault for fault in suite.faults_of(sample, launch.Launcher()))


@pytest.mark.slow
@pytest.mark.skipif("MPILAB_COURSE_DATA" not in os.environ, reason="needs the course's files")
def test_the_courses_own_files_as_cases(tmp_path):
    data = Path(os.environ["MPILAB_COURSE_DATA"])
    rubric = (paths.SHARE / "lab_a_histogram/rubrics/default.toml").read_text()
    rubric += f"[[parts.a.cases]]\nimage = '{data}/tc1.pgm'\nmatrix = '{data}/adj_mat.txt'\n"
    rubric += f"[[parts.b2.cases]]\ntext = '{data}/PnP.txt'\nword = 'I'\nranks = 7\n"
    (tmp_path / "course.toml").write_text(rubric)
    flags = ["--rubric=course.toml", "--case=a/own-1", "--case=b2/own-1"]
    assert Graded(SUBMISSIONS / "correct/vectors-levels", tmp_path, *flags).score == 65
