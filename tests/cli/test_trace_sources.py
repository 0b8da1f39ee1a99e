"""Programs that the tracer builds itself, each with what must be said of it, and nothing more."""

import json
import os
import shutil
from dataclasses import replace

import pytest
from abilities import require
from compiling import build_executable
from running import OPEN_MPI, SOURCE, assert_refused, mpilab
from tracing import GALLERY, kinds, line_of, traced, words

from mpilab.basics.process import Limits, run_process
from mpilab.trace.faults import endings

SOURCES = SOURCE / "tests" / "traced" / "sources"
SLIPS = SOURCES / "slips.c"

# The kinds, what must be said, and a part of the line that {} stands for.
CASES = {
    "total_as_the_receive_count": (
        "size-mismatch",
        "at {}, rank 0 sends 1 MPI_DOUBLE (8 bytes) to itself, but expects 3 MPI_DOUBLE (24 bytes)",
        "the total",
    ),
    "another_type_for_its_own_block": (
        "type-mismatch",
        "at {}, rank 0 sends 3 MPI_SHORT (6 bytes) to itself, but expects 3 MPI_LONG (24 bytes)",
        "shorts as longs",
    ),
    "bytes_as_the_count": ("buffer-overflow", "at {} uses 64 bytes from &limit", "// sizeof"),
    "size_before_init": ("outside-init", "MPI_Comm_size at {} before MPI_Init", "too early"),
    "two_communicators_for_one_sum": (
        "deadlock wrong-communicator",
        "the communicator from MPI_Comm_split at {}",
        "0, rank, &workers",
    ),
    "wait_for_nobody_after_writing": ("deadlock", "MPI_Probe from rank 1 at {}", "never sent"),
    "one_rank_in_a_rare_collective": ("deadlock", "_block for ranks 0 and 2 ({})", "alone"),
    "abort_at_once": ("abort", "rank 2 called MPI_Abort with code 5 at {}", "still be starting"),
    "datatype_never_set": ("mpi-error", "at {}\n  its datatype is not one that", "no such"),
    "negative_block_length": ("mpi-error", "at {}\n  its blocklength is -2", "unrecorded"),
    "nothing_attached": ("mpi-error", "at {}\n  there is no attached buffer", "not lost"),
    "attached_buffer_freed": ("buffer-freed", "at {}, rank 0 frees the buffer", "the detach"),
    "attached_buffer_too_short": ("buffer-overflow", "at {} uses 800 bytes", "more than there"),
    "attached_buffer_gone": ("buffer-freed", "MPI_Buffer_attach at {} is a local", "too briefly"),
    "attached_twice_in_turn": ("", "no findings", "and taken back"),
    "modes_that_clash": ("error-returned", "MPI_File_open at {} returned", "no-such-file"),
    "file_that_may_not_exist": ("", "no findings", "no-such-file"),
    "own_rank_as_the_root": (
        "collective-mismatch",
        "at {}\n  These are the roots' ranks in MPI_COMM_WORLD",
        "of another communicator",
    ),
    "nobody_is_mpi_root": ("deadlock collective-mismatch", "passes MPI_ROOT", "the other side"),
    "columns_dealt_out": ("", "no findings\npattern: scatter", "&grid[0][to]"),
    "offsets_by_exclusive_scan": ("", "no findings\npattern: prefix sum", "no result"),
    "freed_datatype_handed_out_again": ("", "no findings", "MPI_Type_get_contents"),
}
# What MPI itself makes of these is MPICH's own affair.
OF_MPICH = ("total_as", "another_type", "datatype_never", "nothing_attached")


def trace(out, ranks, *command, flags=()):
    result = mpilab("trace", "-n", ranks, "--out", out, *flags, "--", *command, seconds=120)
    return result, json.loads((out / "findings.json").read_text())


@pytest.mark.large
@pytest.mark.parametrize("name", CASES)
def test_a_small_fault_gets_its_own_finding(name, tmp_path, monkeypatch):
    if OPEN_MPI and name.startswith(OF_MPICH):
        pytest.skip("Open MPI fails in another way")
    monkeypatch.chdir(tmp_path)
    expected, said, line = CASES[name]
    result, found = trace(tmp_path, 3, SLIPS, name)
    assert [each["kind"] for each in found["findings"]] == expected.split(), result.stdout
    assert said.format(line_of(SLIPS, line)) in result.stdout


@pytest.mark.skipif(OPEN_MPI, reason="it cancels no send, as MPICH does only for a lone rank")
def test_a_send_that_is_cancelled_and_freed_is_not_lost(tmp_path):
    assert trace(tmp_path, 1, SLIPS, "offer_withdrawn")[1]["findings"] == []


def test_a_rank_whose_finalize_fails_because_another_died_is_not_blamed(tmp_path):
    """That is a race with the launcher, so the bystander's ending is written in."""
    program = build_executable(SLIPS, tmp_path)
    run = traced(3, program, "negative_block_length")
    died, other, _ = run.trace.ranks
    cut_off = replace(other, ending="exited", call="MPI_Finalize", phase="during", code=1)

    def blamed(*ranks):
        found = endings.find(replace(run.trace, ranks=ranks), run.result)
        return [rank for each in found for rank in each.ranks]

    assert blamed(died, cut_off) == [0]
    assert blamed(replace(died, ending="killed", call=""), cut_off) == [1]


def test_the_size_of_an_attached_buffer_is_said_to_be_in_bytes(tmp_path):
    (found,) = trace(tmp_path, 1, SLIPS, "attached_buffer_too_short")[1]["findings"]
    assert found["advice"] == "An attached buffer's size is that of its memory, in bytes."
    assert "uses 800 bytes from room, but" in found["summary"]


def test_a_null_buffer_is_named_whether_mpi_refuses_it_or_crashes(tmp_path):
    result, _ = trace(tmp_path, 2, SLIPS, "only_the_root_allocates")
    assert result.status == 1 and result.stdout.count(" a null pointer") == 1, result.stdout
    assert f"MPI_Bcast at {line_of(SLIPS, 'no memory')}" in result.stdout


@pytest.mark.parametrize(
    ("what", "free", "line"),
    [("datatype", "Type_free", "gone for both"), ("communicator", "Comm_free", "gone for all")],
)
def test_a_copy_of_a_freed_handle_is_named_whatever_mpi_makes_of_it(what, free, line, tmp_path):
    result, found = trace(tmp_path, 2, SLIPS, f"copy_of_a_freed_{what}")
    said = f"the {what} that MPI_{free} at {line_of(SLIPS, line)} has already freed"
    assert result.stdout.count(said) == 1
    assert {each["kind"] for each in found["findings"]} <= {"bad-argument", "crash", "mpi-error"}


def test_a_broadcast_met_by_a_receive_is_suggested_under_sync_sends_too(tmp_path):
    result, _ = trace(tmp_path, 3, GALLERY / "received_broadcast.c", flags=["--sync-sends"])
    assert "it must be MPI_Bcast too" in result.stdout


def test_findings_json_has_a_version_the_status_and_both_lines(tmp_path):
    source = GALLERY / "int_to_float.c"
    result, found = trace(tmp_path, 2, source)
    (only,) = found.pop("findings")
    assert found == {"mpilab_findings_format": 1, "ranks": 2, "complete": True, "status": 1}
    assert (result.status, only["severity"], only["ranks"]) == (1, "error", [0, 1])
    assert only["lines"] == [
        {"rank": 0, "call": "MPI_Recv", "file": str(source), "line": 19},
        {"rank": 1, "call": "MPI_Send", "file": str(source), "line": 12},
    ]
    assert f"error: {only['summary']}\n  {only['advice']}\n" in result.stdout
    assert only["advice"] in (tmp_path / "index.html").read_text()


def test_without_memory_checks_only_the_other_faults_are_found(tmp_path):
    flags = ["--no-memory-checks"]
    assert trace(tmp_path, 3, SLIPS, "bytes_as_the_count", flags=flags)[1]["findings"] == []
    result, _ = trace(tmp_path, 2, GALLERY / "reused_buffer.c", flags=flags)
    assert "before MPI_Wait at reused_buffer.c:20, rank 1 writes to" in result.stdout


def test_a_source_that_cannot_take_the_macros_keeps_the_other_checks(tmp_path):
    text = SLIPS.read_text().replace("MPI_Send(&limit, sizeof limit,", "MPI_Send(ARGUMENTS,")
    (source := tmp_path / "macro.c").write_text(f"#define ARGUMENTS &limit, 8\n{text}")
    result, found = trace(tmp_path, 3, source, "bytes_as_the_count")
    assert "the C types of the buffers" in result.stderr
    assert [each["kind"] for each in found["findings"]] == ["buffer-overflow"]


def test_a_crash_within_the_standard_library_is_placed_at_the_programs_own_line(tmp_path):
    (source := tmp_path / "grow.cpp").write_text(
        "#include <mpi.h>\n#include <vector>\nint main() {\n  MPI_Init(nullptr, nullptr);\n"
        "  auto* volatile nowhere = reinterpret_cast<std::vector<int>*>(8);\n"
        "  nowhere->insert(nowhere->end(), 1000, 7);\n}\n"
    )
    (tmp_path / "Makefile").write_text("grow:\n\tmpicxx -O0 grow.cpp -o grow\n")
    result, _ = trace(tmp_path / "out", 1, tmp_path, flags=["--no-memory-checks"])
    assert f"(SIGSEGV) at {line_of(source, 'insert')}" in result.stdout
    assert "==== backtrace" not in result.stderr


@pytest.fixture(scope="module")
def corners(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("corners")
    return build_executable(SOURCES / "corners.c", scratch)


@pytest.mark.parametrize(
    "corner",
    [
        "chain_with_one_open_end",
        "receive_in_a_callback",
        "large_counts",
        "threads_unused",
        "datatype_held_twice",
        "intercommunicator_from_groups",
    ],
)
def test_a_right_program_in_a_corner_of_mpi(corner, corners):
    run = traced(3, corners, corner)
    assert run.result.ok and run.findings == [] and run.trace.complete, words(run)


def test_the_programs_own_choice_of_error_handler_changes_nothing(corners):
    run = traced(2, corners, "own_fatal_handler")
    assert kinds(run) == ["mpi-error"]
    assert f"in MPI_Send at {line_of(SOURCES / 'corners.c', 'past the last')}" in words(run)
    assert "rank 0 sent to rank 2, but the ranks are 0 to 1" in words(run)


def test_calls_from_a_second_thread_are_said_to_be_unseen(corners):
    assert kinds(traced(2, corners, "put_from_a_thread")) == ["threads"]


@pytest.mark.parametrize(
    ("corner", "ranks", "said"),
    [
        ("detach_first", 2, "rank 0 waits in MPI_Buffer_detach on MPI_Bsend to rank 1"),
        ("lock_held_at_a_barrier", 2, "for a lock that rank 0 asked for too"),
        (
            "nobody_completes",
            2,
            "MPI_Win_wait ends only when the other ranks have called MPI_Win_s",
        ),
        ("leaders_with_other_tags", 4, "rank 0 waits in MPI_Intercomm_create for rank 1"),
        ("uneven_counts", 2, "rank 1 sends nothing in MPI_Alltoallv"),
    ],
)
def test_a_deadlock_outside_sends_and_receives(corner, ranks, said, corners):
    if OPEN_MPI and corner in ("detach_first", "lock_held_at_a_barrier", "nobody_completes"):
        pytest.skip("Open MPI waits elsewhere, or does not show that it is idle")
    run = traced(ranks, corners, corner)
    assert kinds(run)[0] == "deadlock" and said in words(run), words(run)


def test_like_ranks_in_a_deadlock_share_a_line(corners):
    (found,) = traced(12, corners, "all_receive_first").findings
    assert found.details[1] == "ranks 1-11 wait there too, each for the rank before it"
    assert len(found.details) == 3


FORTRAN = """program mismatch
  {}
  integer :: rank, error, whole(4) = 1
  real :: parts(4)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 0) call MPI_Send(whole, 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  if (rank == 1) call MPI_Recv(parts, 4, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  if (rank == 0) call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
"""
PYTHON = """import array
from mpi4py import MPI
world = MPI.COMM_WORLD
assert world.allreduce(1) == world.bcast(2)
if world.rank == 0:
    world.send({"pickled": True}, dest=1)
    world.Send(array.array("i", [1] * 4), dest=1)
    world.Barrier()
else:
    world.recv(source=0)
    world.Recv(array.array("f", [0] * 4), source=0)
"""


def assert_mismatch_and_hang(source, out, send, receive, barrier):
    result, found = trace(out, 2, source)
    lines = {each["kind"]: [at["line"] for at in each["lines"]] for each in found["findings"]}
    expected = {"deadlock": [barrier], "collective-mismatch": [barrier]}
    assert lines == expected | {"type-mismatch": [receive, send]}, result.stdout
    assert f"MPI_Send at {source.name}:{send}" in result.stdout and "with -g" not in result.stdout


@pytest.mark.parametrize("binding", ["include 'mpif.h'", "use mpi", "use mpi_f08"])
def test_fortran_has_its_own_lines(binding, tmp_path):
    (source := tmp_path / "mismatch.f90").write_text(FORTRAN.format(binding))
    require("fortran")
    assert_mismatch_and_hang(source, tmp_path, 7, 8, 9)


def test_mpi4py_has_its_own_lines(tmp_path, monkeypatch):
    (source := tmp_path / "mismatch.py").write_text(PYTHON)
    monkeypatch.setenv("PATH", os.environ.get("MPILAB_MPI4PY", "."), prepend=":")
    if OPEN_MPI or not run_process(["python3", "-c", "import mpi4py"], Limits()).ok:
        pytest.skip("MPILAB_MPI4PY names no folder whose python3 has mpi4py for this MPI")
    assert_mismatch_and_hang(source, tmp_path, 7, 11, 8)


def test_a_macro_needs_a_source(tmp_path):
    result = mpilab("trace", "-n", 2, "--out", tmp_path, "-D", "FIXED", "--", shutil.which("true"))
    assert_refused(result, 2, "-D is for a source")


def test_a_call_in_a_header_is_placed_in_that_header(tmp_path):
    (folder := tmp_path / "two_files").mkdir()
    meet = "__attribute__((noinline)) void meet() { MPI_Barrier(MPI_COMM_WORLD); }"
    (folder / "meet.h").write_text(f"#include <mpi.h>\n{meet}")
    main = '#include "meet.h"\nint main() { MPI_Init(0, 0); meet(); return MPI_Finalize(); }'
    (folder / "main.c").write_text(main)
    result, _ = trace(tmp_path / "out", 2, folder, flags=["--no-memory-checks"])
    assert "MPI_Barrier, at meet.h:2" in result.stdout
