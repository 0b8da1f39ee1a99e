"""mpilab grade in a starter kit says what is done, and what comes next."""

import re
import shutil

import pytest
from grading import Graded
from running import assert_refused, mpilab

HELLO = "MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Comm_size(MPI_COMM_WORLD, &size);"


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kits") / "blank"
    assert mpilab("handout", "--out", folder).ok
    return folder


@pytest.fixture
def kit(blank, tmp_path):
    return shutil.copytree(blank, tmp_path / "kit")


def states(result):
    return re.findall(r"(?m)^  (done|not begun|no file|[\d.]+ of \d+)  ", result.stdout)


def say_hello(file, code=HELLO):
    """As beginners do, it leaves the TODO where it is."""
    file.write_text(re.sub(r"(?m)^(  (std::)?printf)", rf"  {code}\n\1", file.read_text()))


def test_a_new_kit_starts_with_hello_however_its_files_were_saved(kit):
    for file in kit.glob("*.c"):
        file.write_text(file.read_text().replace("  ", "\t"), "utf-8-sig", newline="\r\n")
    result = mpilab("grade", cwd=kit)
    assert result.status == 1 and states(result) == ["not begun"] * 14
    assert "Next: begin Exercise 1, hello, in ex1_hello.c or ex1_hello.cpp." in result.stdout
    assert result.stdout.index("ImplementationB") < result.stdout.index("ImplementationA")
    assert states(mpilab("grade", "--rubric", "basics", cwd=kit)) == ["not begun"] * 8
    assert "is ../sheets/lab_basics/README.md" in mpilab("grade", cwd=kit / "gallery").stdout


def test_it_follows_the_work(kit):
    say_hello(kit / "ex1_hello.cpp")
    result = mpilab("grade", cwd=kit)
    assert states(result) == ["done", *["not begun"] * 13]
    assert "Next: begin Exercise 2" in result.stdout

    # What was done is remembered only while it stays the same.
    say_hello(kit / "ex1_hello.cpp", "size = nothing;")
    result = mpilab("grade", cwd=kit)
    assert states(result)[0] == "0 of 10" and "does not compile" in result.stdout
    assert "Next: finish Exercise 1, hello, in ex1_hello.cpp." in result.stdout
    assert "does not compile" in (kit / "feedback/index.html").read_text().lower()


def test_a_finished_kit_says_so_and_is_not_run_again(kit):
    for file in kit.glob("*.c*"):
        if not file.name.startswith("ex1"):
            file.unlink()
    assert states(mpilab("grade", cwd=kit)) == ["not begun", *["no file"] * 13]
    shutil.rmtree(kit / "sheets")
    say_hello(kit / "ex1_hello.c")
    first = mpilab("grade", cwd=kit)
    assert first.ok and "You have done 1 of 1." in first.stdout
    assert mpilab("grade", "--time-limit", "0.001", cwd=kit).stdout == first.stdout


def test_a_whole_kit_is_graded_on_the_language_that_was_worked_on(kit, tmp_path):
    say_hello(kit / "ex1_hello.cpp")
    for file in kit.glob("ex[2-8]*"):
        file.unlink()
    rubric = ["--rubric", "basics", "--case", "ex1/few-n2", "--case", "ex2/small-n2"]
    result = Graded(kit, tmp_path, *rubric)
    assert result.score == 10 and "there is no ex2_pingpong.c" in result.text, result.text


def test_a_kit_of_a_later_release_is_refused(kit):
    (kit / "kit.toml").write_text("format = 2\n")
    assert_refused(mpilab("grade", cwd=kit), 1, "kit.toml", "format")
