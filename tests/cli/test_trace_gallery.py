"""Each broken program of the gallery gets its finding, and its twin gets none."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from running import mpilab
from tracing import GALLERY, line_of, traced, words

from mpilab.basics import paths
from mpilab.trace.findings import SEVERITIES

BUILT = paths.PREFIX / "gallery"
FLAGS = {
    "send_first": ["--sync-sends"],
    "shortcut": ["--topology", GALLERY / "line.txt"],
    "broadcast_first": ["--sync-sends"],
    "arrival_order": ["--explore", 5],
}

# The exit status, what must be said, and a part of the line that {} stands for.
LESSONS = {
    "receive_first": (3, "rank 0 waits in MPI_Recv from rank 3 at {}", "if (!starts)"),
    "send_first": (3, "MPI_Send at {} on ranks 0-3 cannot finish", "MPI_Send("),
    "wrong_tag": (
        3,
        "asks for tag 2, but rank 1 sent it tag 1 at {}",
        "0, question, MPI_COMM_WORLD);",
    ),
    "one_too_many": (3, "rank 0 waits in MPI_Recv from any rank at {}", "MPI_Recv"),
    "lonely_collective": (3, "rank 0 called MPI_Reduce with root 0 at {}", "0) MPI_Reduce"),
    "endless_poll": (3, "rank 3 waits in a loop of MPI_Iprobe from rank 0 at {}", "MPI_Iprobe"),
    "lost_message": (0, "rank 3 sent 1 message with tag 0 to rank 0 at {}", "MPI_Send"),
    "forgotten_wait": (0, "MPI_Isend at {} on rank 1 has no MPI_Wait", "MPI_Isend"),
    "crash": (1, "rank 3 crashed with signal 11 (SIGSEGV) at {}", "the last entry"),
    "early_return": (1, "exited with status 0 and never called MPI_Finalize", "return 0"),
    "minus_one": (0, "rank 0 receives from -1 in MPI_Recv at {}", "MPI_Recv"),
    "shortcut": (1, "rank 2 sent to rank 0, which is not its neighbour, at {}", "MPI_Send"),
}
# The kinds that those programs are there for.
KINDS = {
    "receive_first": "deadlock",
    "send_first": "needs-buffering",
    "wrong_tag": "wrong-tag",
    "one_too_many": "deadlock",
    "lonely_collective": "collective-mismatch",
    "endless_poll": "deadlock",
    "lost_message": "unreceived-message",
    "forgotten_wait": "unwaited-request",
    "crash": "crash",
    "early_return": "not-finalized",
    "minus_one": "peer-minus-one",
    "shortcut": "not-neighbours",
}


class Lesson(NamedTuple):
    status: int
    kinds: dict  # each with a part of every line that it must name
    may_follow: tuple = ()  # kinds that depend on what the MPI makes of the fault


FATAL = ("mpi-error", "crash")
# These are traced from their source, which the checks of memory need.
SOURCES = {
    "wrong_communicator.c": Lesson(
        3, {"wrong-communicator": ["MPI_Send", "rank - 1"], "deadlock": ["rank - 1"]}
    ),
    "received_broadcast.c": Lesson(
        3, {"collective-as-message": ["Rank 0 sends", "MPI_Recv"], "deadlock": ["MPI_Recv"]}
    ),
    "broadcast_first.c": Lesson(
        3, dict.fromkeys(["unsafe-order", "deadlock"], ["MPI_Bcast", "MPI_Recv"])
    ),
    "never_converges.c": Lesson(1, {"stopped": ["(&total, &error"]}),
    "arrival_order.c": Lesson(
        1, dict.fromkeys(["order-dependent", "race"], ["MPI_Recv", "MPI_Send"])
    ),
    "past_the_end.c": Lesson(1, {"mpi-error": ["MPI_Sendrecv"]}),
    "after_the_end.c": Lesson(1, {"outside-init": ["Wait for the others"]}),
    "lost_remainder.c": Lesson(1, {"abort": ["MPI_Abort"]}),
    "only_root_knows.c": Lesson(1, {"exit-status": []}),
    "negative_colour.c": Lesson(1, {"bad-argument": ["MPI_Comm_split"]}, FATAL),
    "unchecked_open.c": Lesson(0, {"error-returned": ["MPI_File_open", "MPI_File_write"]}),
    "int_to_float.c": Lesson(1, {"type-mismatch": ["MPI_Send", "MPI_FLOAT"]}),
    "double_as_float.c": Lesson(1, {"wrong-c-type": ["MPI_FLOAT"]}),
    "no_room.c": Lesson(1, {"truncation": ["MPI_Send", "text, 5"], "mpi-error": ["text, 5"]}),
    "total_count.c": Lesson(1, {"size-mismatch": ["hand, 8"]}, (*FATAL, "collective-size")),
    "short_block.c": Lesson(
        1, dict.fromkeys(["size-mismatch", "collective-size"], ["MPI_Gather("]), FATAL
    ),
    "two_operators.c": Lesson(1, {"operator-mismatch": ["&idle", "MPI_SUM"]}),
    "separate_rows.c": Lesson(1, {"buffer-overflow": ["&rows[0][0]", "malloc"]}),
    "pointer_table.c": Lesson(1, {"addresses-sent": ["MPI_Send(rows"]}),
    "vector_object.cpp": Lesson(1, {"addresses-sent": ["&primes"]}),
    "global_index.c": Lesson(0, {"bad-access": ["i = 2 * rank", "calloc"]}),
    "same_buffer.c": Lesson(1, {"aliased-buffers": ["MPI_Sendrecv("]}, FATAL),
    "all_in_place.c": Lesson(1, {"in-place": ["(MPI_IN_PLACE"]}, FATAL),
    "reused_buffer.c": Lesson(1, {"buffer-changed": ["result = step", "MPI_Isend"]}),
    "read_too_soon.c": Lesson(1, {"buffer-read": ["mine + left", "MPI_Irecv"]}),
    "shared_buffer.c": Lesson(1, {"buffer-shared": ["MPI_Irecv(scores"]}),
    "freed_buffer.c": Lesson(1, {"buffer-freed": ["has been sent", "MPI_Isend"]}),
    "one_request.c": Lesson(
        0, dict.fromkeys(["request-overwritten", "unwaited-request"], ["WORLD, &request)"])
    ),
    "freed_request.c": Lesson(
        1, {"request-freed": ["MPI_Request_free", "MPI_Irecv"]}, ("unreceived-message",)
    ),
    "never_started.c": Lesson(
        3, {"request-not-started": ["MPI_Wait", "MPI_Send_init"], "deadlock": ["MPI_Recv"]}
    ),
    "started_twice.c": Lesson(1, {"request-restarted": ["MPI_Start"]}, FATAL),
    "too_ready.c": Lesson(1, {"ready-send": ["MPI_Rsend", "MPI_Irecv"]}),
    "wrong_thread.c": Lesson(1, {"wrong-thread": ["MPI_Allreduce"]}),
    "leaked_type.c": Lesson(0, {"handle-leak": ["MPI_Type_vector"]}),
    "no_fence.c": Lesson(1, {"epoch": ["MPI_Put"]}, FATAL),
    "lonely_fence.c": Lesson(
        3,
        {"handle-mismatch": ["1) MPI_Win_fence", "MPI_Win_free"], "deadlock": ["MPI_Win_free"]},
    ),
    "small_window.c": Lesson(1, {"window-range": ["MPI_Put", "MPI_Win_create"]}, FATAL),
    "same_place.c": Lesson(0, {"window-conflict": ["MPI_Put"]}),
    "behind_the_back.c": Lesson(4, {"pmpi-import": []}),
    "second_thread.c": Lesson(4, {"threads": []}),
}
# The numbers and names that these must give, as worked out from their sources.
NUMBERS = {
    "int_to_float.c": ["rank 1 sends 1 MPI_INT (4 bytes)", "rank 0 expects 1 MPI_FLOAT (4 bytes)"],
    "no_room.c": ["sends 6 MPI_CHAR (6 bytes)", "has room for only 5 MPI_CHAR (5 bytes)"],
    "two_operators.c": ["rank 0 gives MPI_MAX", "rank 1 gives MPI_SUM"],
    "separate_rows.c": ["uses 24 bytes", "has only 12 bytes"],
    "reused_buffer.c": ["rank 1 writes to the 4 bytes"],
    "all_in_place.c": ["but only the root, rank 0, may"],
    "past_the_end.c": ["rank 3 sent to rank 4, but the ranks are 0 to 3"],
}
WITHOUT_A_PROGRAM = {
    "not-traced": "it comes from how a program is linked",
    "unsupported-call": "those calls need other jobs",
    "log-full": "it comes from --log-limit, or from millions of calls",
    "log-damaged": "only a stray write into the tracer's own memory causes it",
    "other-order": "it comes from a file for --replay that does not fit",
}


def findings_in(out):
    return json.loads((out / "findings.json").read_text())["findings"]


def trace_source(file, out, *flags):
    flags = [*FLAGS.get(file.split(".")[0], []), *flags]
    return mpilab("trace", "-n", 4, "--out", out, *flags, "--", GALLERY / file, cwd=out, seconds=60)


def trace(name, program, out):
    flags = FLAGS.get(name, [])
    return mpilab("trace", "-n", 4, "--out", out, *flags, "--", BUILT / program, seconds=60)


def test_every_program_has_a_lesson():
    files = {*(f"{name}.cpp" for name in LESSONS), *SOURCES}
    assert {source.name for source in GALLERY.glob("?*.c*")} == files
    readme = (GALLERY / "README.md").read_text()
    assert [file for file in files if f"]({file})" not in readme] == []


def test_every_kind_has_a_program():
    shown = {*KINDS.values(), *(kind for lesson in SOURCES.values() for kind in lesson.kinds)}
    assert shown == set(SEVERITIES) - set(WITHOUT_A_PROGRAM)
    assert {SEVERITIES[kind] for kind in WITHOUT_A_PROGRAM} == {"incomplete"}


@pytest.mark.parametrize("name", LESSONS)
def test_the_fault_is_named(name, tmp_path):
    status, said, line = LESSONS[name]
    result = trace(name, name, tmp_path)
    assert said.format(line_of(GALLERY / f"{name}.cpp", line)) in result.stdout
    assert result.status == status
    assert ("deadlock" in result.stdout) == (status == 3)
    assert KINDS[name] in [each["kind"] for each in findings_in(tmp_path)]


@pytest.mark.parametrize("name", LESSONS)
def test_the_twin_has_no_finding(name, tmp_path):
    result = trace(name, f"{name}_fixed", tmp_path)
    assert result.ok and "\nno findings\n" in result.stdout, result.stdout


@pytest.mark.parametrize("file", SOURCES)
def test_the_fault_in_a_source_is_named(file, tmp_path):
    status, kinds, may_follow = SOURCES[file]
    result = trace_source(file, tmp_path, *["--timeout", 2] * ("stopped" in kinds))
    found = findings_in(tmp_path)
    assert result.status == status, result.stdout
    for kind, texts in kinds.items():
        lines = [line for each in found if each["kind"] == kind for line in each["lines"]]
        named = {f"{os.path.basename(line['file'])}:{line['line']}" for line in lines}
        assert named == {line_of(GALLERY / file, text) for text in texts}, result.stdout
    others = {each["kind"] for each in found} - set(may_follow)
    assert others == set(kinds), result.stdout
    assert [said for said in NUMBERS.get(file, []) if said not in result.stdout] == []


@pytest.mark.large
@pytest.mark.parametrize("file", SOURCES)
def test_the_twin_of_a_source_has_no_finding(file, tmp_path):
    result = trace_source(file, tmp_path, "-D", "FIXED")
    assert result.ok and "\nno findings\n" in result.stdout, result.stdout
    # This twin still takes its messages in any order.
    notes = ["race"] * (file == "arrival_order.c")
    assert [each["kind"] for each in findings_in(tmp_path)] == notes


def test_buffering_hides_the_fault_of_sending_first():
    assert traced(4, BUILT / "send_first").findings == []


@pytest.fixture
def load():
    command = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(command) for _ in range(os.cpu_count())]
    yield
    for spinner in spinners:
        spinner.kill()
        spinner.wait()


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_the_twin_has_no_finding_in_50_runs_under_load(name, load):
    for attempt in range(50):
        run = traced(4, BUILT / f"{name}_fixed", sync_sends=attempt % 2 == 1)
        assert run.findings == [], words(run)
