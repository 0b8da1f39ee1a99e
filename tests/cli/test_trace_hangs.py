"""A deadlock is proven from the ranks' state, and a slow program is left alone."""

import pytest
from tracing import kinds, traced, words


@pytest.mark.parametrize(
    ("program", "scenario", "said"),
    [
        ("waiting", "long_sends", "rank 0 waits in MPI_Send to rank 1 at waiting.cpp:"),
        ("waiting", "waitall", "rank 1 waits in MPI_Waitall on MPI_Irecv from rank 0"),
        ("waiting", "skipped_barrier", "rank 1 has already called MPI_Finalize"),
        ("waiting", "sleepy_poll", "rank 0 waits in a loop of MPI_Iprobe from rank 1"),
        ("waiting_optimised", "test_loop", "rank 0 waits in a loop of MPI_Test on MPI_Irecv"),
    ],
)
def test_a_deadlock_is_found_without_a_time_limit(program, scenario, said):
    run = traced(2, program, scenario)
    assert run.result.stopped == "watch"
    assert kinds(run)[0] == "deadlock" and said in words(run), words(run)


def test_some_ranks_can_deadlock_while_another_runs():
    assert traced(3, "waiting", "beside_a_sleeper").trace.deadlocked == [0, 1]


@pytest.mark.parametrize("program", ["waiting", "waiting_optimised"])
def test_ranks_that_compute_sleep_or_poll_for_a_while_are_not_deadlocked(program):
    run = traced(10, program, "slow")
    assert run.findings == [] and len(run.trace.messages) == 5, words(run)


def test_a_rank_that_gets_no_core_is_not_deadlocked():
    run = traced(2, "waiting", "frozen")
    assert run.findings == [] and run.result.ok, words(run)


def test_a_stopped_job_says_where_each_rank_was():
    run = traced(2, "waiting", "counted_poll", seconds=2)
    assert kinds(run) == ["stopped"]
    assert "rank 1 waits in a loop of MPI_Iprobe from rank 0" in words(run)
