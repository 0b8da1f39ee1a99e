"""The trace holds what the program did, and says so where it does not."""

import shutil
from pathlib import Path

import pytest
from abilities import needs
from tracing import PROGRAMS, kinds, traced, words

from mpilab import launch
from mpilab.basics import paths
from mpilab.trace.running import RECORD_BYTES, Tracing, run_traced


@pytest.mark.parametrize("sync_sends", [False, True])
def test_every_way_to_send_and_receive(sync_sends):
    run = traced(2, "calls", "point_to_point", sync_sends=sync_sends)
    assert run.findings == []
    messages = run.trace.messages
    assert [each[:4] for each in messages] == [(0, 1, tag, tag) for tag in range(1, 15)]
    sends = "Send Ssend Bsend Isend Issend Ibsend" + " Start" * 8
    assert [each.sent.call[4:] for each in messages] == sends.split()
    receives = (
        "Recv Recv Recv Wait Waitall Waitany Waitsome Test Testall Testany Testsome "
        "Mprobe Improbe Wait"
    )
    assert [each.received.call[4:] for each in messages] == receives.split()
    assert all(each.sent.begin <= each.received.end for each in messages)
    assert messages[0].received[7:10] == (0, 1, 1), "the wildcards are resolved"


def test_collectives_keep_root_and_block():
    run = traced(2, "calls", "collectives")
    assert run.findings == []
    rooted = "Bcast Scatter Scatterv Gather Gatherv Reduce"
    expected = [(name, 1) for name in rooted.split()]
    expected += [(name, None) for name in ("Allreduce", "Allgather", "Alltoall", "Scan")]
    expected += [("Ibcast", 1)]
    for rank in run.trace.ranks:
        calls = [event for event in rank.events if event.collective >= 0]
        assert [(e.call[4:], e.peer if e.peer >= 0 else None) for e in calls] == expected
        assert {event.bytes for event in calls} == {12}
        others = [event.call[4:] for event in rank.events if event.collective < 0]
        assert others == ["Init", "Wtime", "Wait", "Finalize"]


def test_derived_communicators_map_to_world_ranks():
    run = traced(4, "calls", "split")
    assert run.findings == []
    messages = run.trace.messages
    assert sorted(each[:3] for each in messages) == [(2, 0, 1), (2, 0, 2), (3, 1, 1), (3, 1, 2)]
    assert len({each.communicator for each in messages}) == 4
    assert all(each.received.tag == each.tag for each in messages)


def test_a_polling_loop_is_one_event():
    run = traced(2, "waiting", "late_message")
    (loop,) = (event for event in run.trace.ranks[1].events if event.call == "MPI_Iprobe")
    assert loop.calls > 1 and loop.peer == 0
    assert run.findings == []


@pytest.mark.parametrize(
    ("scenario", "kind", "said"),
    [
        ("sigkill", "crash", "rank 1 was killed by signal 9 (SIGKILL)"),
        ("sigabrt", "crash", "rank 1 crashed with signal 6 (SIGABRT) at calls.cpp:"),
        ("mpi_abort", "abort", "rank 1 called MPI_Abort with code 7 at calls.cpp:"),
        ("quick_exit", "not-finalized", "rank 1 exited with status 0"),
        ("bad_rank", "mpi-error", "in MPI_Send at scenario.hpp:"),
    ],
)
def test_the_log_survives_every_ending(scenario, kind, said):
    run = traced(2, "calls", scenario)
    assert kinds(run) == [kind] and said in words(run), words(run)
    (message,) = run.trace.messages
    assert message[:4] == (0, 1, 5, 4) and message.received


def test_minus_one_is_named_only_where_a_ring_was_meant():
    assert "peer-minus-one" in kinds(traced(4, "calls", "half_wrapped"))
    assert traced(4, "calls", "open_chain").findings == []


def test_mismatched_collectives_are_named_even_if_they_return():
    run = traced(2, "calls", "different_roots")
    assert "collective-mismatch" in kinds(run) and "different roots" in words(run)


def test_a_full_log_says_so_and_the_program_goes_on():
    run = traced(2, "calls", "rounds", log_bytes=1 << 20)
    assert run.result.ok and kinds(run) == ["log-full"]
    assert 0.97 < len(run.trace.messages) / ((1 << 20) // RECORD_BYTES) < 1


@pytest.mark.parametrize(
    ("command", "kind", "said"),
    [
        (["bypass"], "pmpi-import", "PMPI_Barrier"),
        ([shutil.which("true")], "not-traced", "ranks 0 and 1"),
    ],
)
def test_what_was_not_seen_is_never_clean(command, kind, said):
    run = traced(2, *command)
    assert kinds(run) == [kind] and said in words(run), words(run)
    assert not run.trace.complete


def test_an_unknown_call_blinds_only_what_it_touches():
    run = traced(2, "calls", "unknown_call")
    assert kinds(run) == ["unsupported-call", "error-returned"] and not run.trace.complete
    assert "MPI_Comm_connect at calls.cpp:" in words(run)
    assert kinds(traced(2, "calls", "unknown_call_and_deadlock"))[0] == "deadlock"


@needs("sandbox")
def test_a_sandboxed_job_needs_only_its_log_folder(tmp_path):
    box = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev"]
    box += ["--proc", "/proc", "--tmpfs", "/tmp", "--ro-bind", paths.PREFIX, paths.PREFIX]
    mpi = Path(paths.MPIEXEC).parents[1]
    box += ["--ro-bind", mpi, mpi, "--bind", tmp_path, "/tmp/logs", "--chdir", "/"]
    program = PROGRAMS / "waiting"
    job = launch.Job(2, [program, "waitall"], prefix=list(map(str, box)))
    run = run_traced(job, Tracing(tmp_path, logs_in_sandbox="/tmp/logs", program=program))
    assert kinds(run) == ["deadlock"] and "at waiting.cpp:" in words(run), words(run)
