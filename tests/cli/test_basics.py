"""The first lab: its sheet is true in both languages, and the page of calls agrees with mpi.h."""

import re

import pytest
from grading import Graded
from running import SOURCE
from transcripts import build, check_transcripts

from mpilab.basics import paths, skeletons
from mpilab.basics.process import Limits, run_process
from mpilab.build.toolchain import get_mpi_environment

LAB = SOURCE / "lab_basics"
SOURCES = skeletons.sources(LAB)
EXERCISES = re.findall(r"(?ms)^## Exercise \d.*?(?=^## )", (LAB / "README.md").read_text())
CALL = re.compile(r"\b(MPI_[A-Z][a-z_]+)\(([^()]*)\)")


def written(folder, name, *changes, solved=True):
    text = skeletons.skeleton(SOURCES[name], solved=solved)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / name).write_text(text)
    return folder / name


def test_each_exercise_has_a_picture_its_arguments_and_both_languages():
    assert len(EXERCISES) == 8 and len(SOURCES) == 16
    for number, text in enumerate(EXERCISES, 1):
        assert re.search(r"!\[.+\]\(\w+\.svg\)", text) and "| Argument | Meaning |" in text
        program = re.search(rf"\./(ex{number}_\w+)", text)[1]
        assert {f"{program}.c", f"{program}.cpp"} <= SOURCES.keys()


@pytest.mark.parametrize("name", SOURCES)
def test_the_skeleton_builds_and_the_solution_prints_what_the_sheet_shows(name, tmp_path):
    language = ["-x", "c", "-Wno-stringop-overflow"] * name.endswith(".c")
    build(written(tmp_path, name, solved=False), tmp_path / "unused", "-fsyntax-only", *language)
    build(file := written(tmp_path, name), file.with_suffix(""), *language)
    check_transcripts(EXERCISES[int(name[2]) - 1], tmp_path, order=sorted)


@pytest.fixture(scope="module")
def arguments_of():
    """How many each call has, by the MPI's own header."""
    compilers = get_mpi_environment("c++")
    command = ["env", *compilers, paths.MPICXX, "-E", "-xc", "-include", "mpi.h", "/dev/null"]
    header = run_process(command, Limits(60, 1 << 24)).stdout
    return {name: words.count(",") + (words != "void") for name, words in CALL.findall(header)}


@pytest.mark.parametrize("page", ["docs/calls.md", "lab_basics/README.md"])
def test_each_call_is_shown_with_as_many_arguments_as_it_has(page, arguments_of):
    shown = {
        name: len(re.findall("[^,]+", a)) for name, a in CALL.findall((SOURCE / page).read_text())
    }
    assert len(shown) > 10 and shown == {name: arguments_of[name] for name in shown}


def test_one_page_has_every_call_that_a_todo_needs():
    page = (SOURCE / "docs/calls.md").read_text()
    for source in (s for lab in SOURCE.glob("lab_*") for s in skeletons.sources(lab).values()):
        given, whole = (skeletons.skeleton(source, solved=flag) for flag in (False, True))
        needed = {c for c in re.findall(r"MPI_[A-Z][a-z_]+", whole) if f"{c}(" in whole}
        assert not {call for call in needed if f"{call}(" not in given and f"`{call}" not in page}
    assert len(page.splitlines()) <= 50


def test_a_wrong_hello_is_not_asked_for_messages(tmp_path):
    file = written(tmp_path, "ex1_hello.c", ("&size", "&rank"))
    result = Graded(file, tmp_path)
    assert result.score == 0 and "Hello from rank 0 of 1" in result.text
    assert "send" not in result.text


@pytest.mark.large
@pytest.mark.parametrize(
    ("name", "change", "score", "words"),
    [
        ("ex1_hello.c", ("&rank", "rank"), 0, "(needs & in front|pointer from integer)"),
        ("ex2_pingpong.c", ("MPI_INT", "MPI_DOUBLE"), 8, r"first:\n.*\n.*does not fit.*MPI_DOUBLE"),
        ("ex2_pingpong.c", ("MPI_INT, 1, 0,", "MPI_INT, 0, 1,"), 0, "sent a message to itself"),
        (
            "ex7_exchange.c",
            ("MPI_Waitall(4", "if (0) MPI_Waitall(4"),
            8,
            r"first:\n.*\n.*never wait",
        ),
        ("ex3_ring.c", ("rank + size - 1", "rank - 1"), 9, "peer.* -1"),
        ("ex4_pi.cpp", ("MPI_Bcast(&strips", "if (!rank) MPI_Bcast(&strips"), 5, "MPI_Bcast"),
        ("ex6_uneven.c", (" + (r < n % size ? 1 : 0)", ""), 9, "Rank 0 has 3 of the numbers"),
        (
            "ex7_exchange.c",
            ("  const int primes", "  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);\n int primes"),
            8,
            "no overlap",
        ),
    ],
)
def test_a_usual_mistake_loses_points_and_is_named(name, change, score, words, tmp_path):
    result = Graded(written(tmp_path, name, change), tmp_path)
    assert result.score <= score and re.search(words, result.text), result.text


@pytest.mark.large
def test_the_deadlock_is_real_and_any_cure_will_do(tmp_path):
    result = Graded(written(tmp_path, "ex8_deadlock.c", solved=False), tmp_path)
    assert result.score == 0 and "waits in MPI_Send" in result.text
    assert "Let one side receive first" in " ".join(result.text.split())
    receive = "MPI_Recv(theirs, n, MPI_INT, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"
    cure = [("  MPI_Recv(", "  if (rank % 2 == 0) MPI_Recv(")]
    cure.append(("  MPI_Send(", f"  if (rank % 2 == 1) {receive}\n  MPI_Send("))
    assert Graded(written(tmp_path, "ex8_deadlock.c", *cure, solved=False), tmp_path).score == 10
