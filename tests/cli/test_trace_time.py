"""Where the time went, in programs whose right shares follow from what they are told to do."""

from dataclasses import replace

import pytest
from running import SOURCE
from simulating import needs_simulator
from tracing import line_of

from mpilab import launch
from mpilab.basics import machine
from mpilab.basics.process import Limits
from mpilab.build.spec import BuildSpec
from mpilab.launch.programs import own_program
from mpilab.launch.simulator.clusters import Cluster
from mpilab.trace import time_split
from mpilab.trace.running import Tracing, run_traced

PLANTED = SOURCE / "tests" / "traced" / "sources" / "planted.c"
HOP = 10e-6  # what a short message takes on the flat cluster


def builder(folder, cluster, *flags):
    launcher = launch.Launcher(cluster=cluster)
    program = own_program(PLANTED, launcher, folder, BuildSpec(flags=flags))

    def trace(kind, ranks=4, microseconds=10_000):
        command = [program, kind, str(microseconds)]
        job = launch.Job(ranks, command, limits=Limits(120), launcher=launcher)
        run = run_traced(job, Tracing(folder / "logs"))
        assert run.result.ok and not run.findings
        return run.trace

    return trace


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return builder(tmp_path_factory.mktemp("simulated"), Cluster("flat"))


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return builder(tmp_path_factory.mktemp("real"), None, "-DCOMPUTE")


def rank_shares(trace, rank):
    split = trace.time_split
    return {
        part: time / split.length
        for part, time in zip(time_split.PARTS, split.parts[rank], strict=True)
    }


# The kind, the ranks, a rank that waits and how, its share, who is blamed, and the line's marker.
PLANTED_WAITS = [
    ("imbalance", 4, 0, "collective", 3 / 4, "ranks 0, 1 and 3 waited for rank 2", "/* imbalance"),
    ("halo", 4, 1, "late sender", 3 / 4, "ranks 0, 1 and 3 waited for rank 2", "first of the halo"),
    ("serial", 4, 3, "collective", 3 / 4, "ranks 1-3 waited for rank 0", "serial section"),
    ("late-receiver", 2, 0, "late receiver", 1, "rank 0 waited for rank 1", "/* late */"),
    ("polling", 2, 1, "late sender", 1, "rank 1 waited for rank 0", "polled for"),
    ("alone", 3, 2, "collective", 1, "ranks 1 and 2 waited for rank 0", "the end"),
    ("two-slow", 4, 0, "collective", 3 / 4, "ranks 0 and 3 waited for ranks 1 and 2", "both are"),
    ("farm", 4, 0, "late sender", 0.998, "rank 0 waited for ranks 1-3", "asks for a task"),
]


@needs_simulator
@pytest.mark.parametrize(("kind", "ranks", "waiter", "part", "share", "who", "line"), PLANTED_WAITS)
def test_a_planted_wait_has_its_share_and_its_cause(
    simulated, kind, ranks, waiter, part, share, who, line
):
    trace = simulated(kind, ranks)
    assert rank_shares(trace, waiter)[part] == pytest.approx(share, abs=0.003)
    said = time_split.sentences(trace)[0]
    assert said == f"{who} for {share:.0%} of the run, at {line_of(PLANTED, line)}"


@needs_simulator
@pytest.mark.parametrize("kind", ["imbalance", "halo", "serial", "chain", "turns"])
def test_every_moment_is_counted_once(simulated, kind):
    split = simulated(kind, 5).time_split
    assert split.length == pytest.approx(split.on_the_clock)
    assert [sum(own) for own in split.parts] == pytest.approx([split.length] * 5)
    assert sum(each.seconds for each in split.critical) == pytest.approx(split.length)
    waiting = sum(sum(own[2:]) for own in split.parts)
    assert sum(each.seconds for each in split.causes) == pytest.approx(waiting)


@needs_simulator
def test_a_chain_of_small_messages_is_blamed_on_no_rank(simulated):
    trace = simulated("chain", 8)
    assert trace.time_split.length == pytest.approx(25 * 8 * HOP, rel=0.01)
    assert time_split.shares(trace)["transfer"] == pytest.approx(1 / 8)
    said, caveat = time_split.sentences(trace)
    assert "add --count-work" in caveat
    assert said.startswith("100% of the run went on a chain of 200 small messages (4 bytes")


@needs_simulator
@pytest.mark.parametrize("ranks", [4, 8, 16])
def test_a_delay_is_followed_through_the_ranks_that_pass_it_on(simulated, ranks):
    trace = simulated("shifts", ranks)
    said = f"ranks 0, 1 and 3{f'-{ranks - 1}' * (ranks > 4)} waited for rank 2 for 75% of the run"
    assert time_split.sentences(trace)[0] == f"{said}, at {line_of(PLANTED, '/* shift')}"


@needs_simulator
def test_a_serial_section_is_not_charged_for_the_turns_after_it(simulated):
    """Each of three ranks waits for its 200 units, and for rank 0's 25 turns."""
    causes = simulated("serial-turns").time_split.causes
    assert sum(each.seconds for each in causes if each.rank == 0) == pytest.approx(6.75, rel=0.01)


@needs_simulator
def test_no_one_line_stands_for_two_serial_sections(simulated):
    why = time_split.sentences(simulated("two-sections"))[1]
    first, second = why.split(", and ")
    assert first.startswith("  55% of that") and line_of(PLANTED, "serial section") in first
    assert second.startswith("45% on") and second.endswith(line_of(PLANTED, "the end"))


@needs_simulator
def test_ranks_that_are_slow_in_turn_are_not_excused_by_each_other(simulated):
    why = time_split.sentences(simulated("relay"))[1]
    assert why == "  those worked at different times, and waited for each other for 50%"


@needs_simulator
@pytest.mark.parametrize(("microseconds", "stretched"), [(10_000, 12), (300, 0.03)])
def test_a_wait_within_the_error_of_sharing_cores_is_not_blamed(simulated, microseconds, stretched):
    trace = simulated("imbalance", 4, microseconds)
    split = trace.time_split._replace(simulated=False, sees_cores=True, on_the_clock=stretched)
    (said,) = time_split.sentences(replace(trace, time_split=split))
    assert said.startswith("waiting for a core stretched")


@needs_simulator
def test_the_critical_path_follows_the_work(simulated):
    assert [hop.rank for hop in simulated("turns").time_split.path] == [0, 1, 2, 3] * 25 + [0]
    assert {hop.rank for hop in simulated("imbalance").time_split.path if hop.end > hop.begin} == {
        2
    }


@needs_simulator
def test_ranks_that_take_turns_or_keep_pace_have_no_culprit(simulated):
    assert time_split.sentences(simulated("balanced")) == []
    assert time_split.sentences(simulated("turns")) == [
        "the ranks waited for each other for 75% of the run",
        "  each had about as much work, but they did not do it at the same time",
    ]


@needs_simulator
def test_counted_work_is_paid_for_before_the_call_that_follows_it(tmp_path):
    trace = builder(tmp_path, Cluster("flat", count_work=True), "-DCOUNT")("serial", 4, 100)
    assert rank_shares(trace, 1)["collective"] == pytest.approx(3 / 4, abs=0.01)


def test_waiting_for_a_core_is_not_blamed_on_the_program(real):
    ranks = min(4 * machine.cores(), 32)
    trace = real("balanced", ranks, 3000)
    if not trace.time_split.sees_cores or ranks < 4 * machine.cores():
        pytest.skip("the system does not say how long a rank waits for a core, or has too many")
    assert time_split.core_share(trace.time_split) > 0.3
    said = time_split.sentences(trace)
    assert "waiting for a core" in said[-1] and not any("waited for rank" in s for s in said)


@needs_simulator
def test_a_worker_that_kept_its_core_and_so_got_the_tasks_is_not_blamed(simulated):
    """The run was no longer for it, since that worker never stopped."""
    trace = simulated("farm")
    split = trace.time_split._replace(simulated=False, sees_cores=True, most_queued=0.05)
    starved = replace(trace, time_split=split, choices=[[3] * 22 + [1, 2]])
    assert "nobody is blamed" in time_split.sentences(starved)[0]


def test_a_slow_rank_is_found_although_the_ranks_share_cores(real):
    trace = real("halo", 4, 5000)
    if not trace.time_split.sees_cores:
        pytest.skip("the system does not say how long a rank waits for a core")
    assert "waited for rank 2" in time_split.sentences(trace)[0]


def test_a_rank_that_has_a_core_to_itself_while_it_watches_the_clock_is_not_blamed(tmp_path):
    trace = builder(tmp_path, None, "-DWATCH")("balanced", min(machine.cores() + 1, 33), 30_000)
    assert not any("waited for" in said for said in time_split.sentences(trace, machine.cores()))
