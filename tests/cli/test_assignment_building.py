"""Building a user's files: for an assignment, and for run, trace and time."""

import csv

import pytest
from abilities import needs
from assignments import ASSIGNMENTS, by_check, life_with
from classes import write_files
from grading import Graded
from running import OPEN_MPI, assert_refused, mpilab
from simulating import needs_simulator
from tracing import read_messages

from mpilab.grading.assignments.layout import laid_out
from mpilab.grading.rubric import read_rubric

LIFE = ASSIGNMENTS / "life"
OWN = {file.name: file.read_bytes() for file in (LIFE / "solution").iterdir()}
MAKEFILE = (LIFE / "Makefile").read_bytes()
MAIN = b"int main() {}"
CMAKE = """cmake_minimum_required(VERSION 3.10)
project(life C)
find_package(MPI REQUIRED)
add_executable(life life.c board.c)
target_link_libraries(life MPI::MPI_C)
"""
FORTRAN = {
    "a_main.f90": """program pass
  use mpi
  use sums
  integer :: rank, error, value, status(MPI_STATUS_SIZE)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  value = triangle(10)
  if (rank == 1) call MPI_Send(value, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, error)
  if (rank == 0) call MPI_Recv(value, 1, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, status, error)
  call MPI_Finalize(error)
  if (rank == 1) stop
  print '(i0)', value
end program
""",
    "sums.f90": """module sums
contains
  integer function triangle(n)
    triangle = n * (n + 1) / 2
  end function
end module
""",
}


def layout(files, rubric=LIFE):
    return laid_out(read_rubric(rubric).parts[0].task, files)


@pytest.mark.parametrize(
    "files",
    [
        OWN | {"Makefile": b"all:\n\ttrue\n", "GNUmakefile": b"all:\n\ttrue\n"},
        {f"hand in/life/{name}": data for name, data in OWN.items()},
        {name.replace("life.c", "Life (1).c"): data for name, data in OWN.items()},
    ],
    ids=["their own makefiles", "in folders", "renamed by a browser"],
)
def test_a_submission_as_it_really_comes(files):
    assert layout(files)[0] == OWN | {"Makefile": MAKEFILE}


def test_two_versions_of_the_work_are_not_chosen_between():
    fault = layout({"new/life.c": MAIN, "old/life.c": MAIN + b"\n"})
    assert fault.kind == "ambiguous file" and "new" in fault.seen and "old" in fault.seen


def test_of_two_programs_the_one_with_the_expected_name_is_built(tmp_path):
    rubric = life_with(tmp_path / "life", "answers = 1", ('build = "make"', 'sources = "*.c"'))
    assert layout(OWN | {"a_test.c": MAIN}, rubric)[1].sources == ["life.c", "board.c"]


def test_a_build_can_neither_read_the_reference_nor_write_outside_its_folder(tmp_path):
    edits = ('provided = ["Makefile"]', ""), ("ranks = [1, 3, 4, 6]", "ranks = 1")
    rubric = life_with(tmp_path / "life", "answers = 1", *edits)
    write_files(rubric.parent / "solution", {"Makefile": MAKEFILE})
    recipe = f"life:\n\t-touch {tmp_path}/escaped\n\tmpicc {rubric.parent}/solution/*.c -o life\n"
    write_files(tmp_path / "mine", {"Makefile": recipe, "life.c": MAIN})
    graded = Graded("mine", tmp_path, "--rubric", rubric)
    assert graded.score == 0 and "No such file" in by_check(graded.json)["build"]["output"]
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"Makefile": MAKEFILE.replace(b"= mpicc", b"= /opt/mpi/bin/mpicc").replace(b"\n", b"\r\n")},
        pytest.param({"CMakeLists.txt": CMAKE}, marks=pytest.mark.large),
    ],
    ids=["sources", "a makefile that strips, from another machine", "cmake"],
)
def test_a_folder_is_traced_with_its_lines_and_left_as_it_was(tmp_path, files):
    folder = write_files(tmp_path / "mine", OWN | files)
    result = mpilab("trace", "-n2", "--", "mine", LIFE / "glider.txt", 1, "out.txt", cwd=tmp_path)
    assert result.ok, result
    sites = {each["send_site"] for each in read_messages(tmp_path / "trace")}
    assert sites == {"life.c:17", "life.c:18"}
    assert {file.name for file in folder.iterdir()} == {*OWN, *files}


@pytest.mark.skipif(OPEN_MPI, reason="its Fortran calls pass the tracer by")
@needs("fortran")
def test_fortran_with_a_module(tmp_path):
    write_files(tmp_path / "mine", FORTRAN)
    result = mpilab("trace", "-n2", "--", "mine", cwd=tmp_path)
    assert result.ok and result.stdout.startswith("55\n"), result
    (message,) = read_messages(tmp_path / "trace")
    assert (message["tag"], message["bytes"], message["send_site"]) == ("7", "4", "a_main.f90:8")


@needs_simulator
@needs("fortran")
def test_fortran_in_the_simulator(tmp_path):
    result = mpilab("run", "-n2", "--cluster=flat", "--", write_files(tmp_path, FORTRAN))
    assert result.ok and result.stdout == "55\n", result


@needs_simulator
@pytest.mark.parametrize(
    "files",
    [pytest.param(FORTRAN, marks=needs("fortran")), {"no_init.c": "int main(void) { return 0; }"}],
)
def test_an_untraced_simulation_is_put_down_to_fortran_only_if_it_is(files, tmp_path):
    write_files(tmp_path / "mine", files)
    result = mpilab("trace", "-n2", "--cluster=flat", "--", "mine", cwd=tmp_path)
    assert "not traced" in result.stdout, result
    assert ("cannot trace a Fortran program" in result.stdout) == (files is FORTRAN), result
    assert ("must get through MPI_Init" in result.stdout) == (files is not FORTRAN), result


def test_a_folder_with_two_programs(tmp_path):
    says = '#include <stdio.h>\nint main() { puts("%s"); }'
    write_files(tmp_path, {"one.c": says % "first", "two.c": says % "second"})
    assert_refused(mpilab("run", "-n1", "--", tmp_path), 1, "one.c, two.c", "--executable")
    assert mpilab("run", "-n1", "--executable=two", "--", tmp_path).stdout == "second\n"


@needs_simulator
def test_the_simulator_reads_and_writes_real_files(tmp_path):
    source = (ASSIGNMENTS / "total/total.c").read_text().replace("= {0}", "= {1, 2, 4, 8}")
    write_files(tmp_path, {"total.c": source})
    for name, flags in (("real", []), ("simulated", ["--cluster=flat"])):
        assert mpilab("run", "-n3", *flags, "--", "total.c", name, cwd=tmp_path).ok
        assert list(memoryview((tmp_path / name).read_bytes()).cast("d")) == [9, 11, 15]


@needs_simulator
@pytest.mark.large
def test_counted_work_gives_the_same_times_on_every_run(tmp_path):
    flags = "--cluster=flat", "--ranks=1,4", "--repeats=2", "--out", tmp_path
    command = LIFE / "solution", "--", LIFE / "glider.txt", 100, tmp_path / "out.txt"
    assert mpilab("time", *flags, "--program", *command).ok
    with (tmp_path / "timing.csv").open(newline="") as file:
        times = {(int(row["ranks"]), float(row["seconds"])) for row in csv.DictReader(file)}
    (_, alone), (_, shared) = sorted(times)
    assert 2 < alone / shared < 4
