"""What a run earns when it does too little, or hangs. The traces are written, not run."""

from itertools import pairwise

from scripts import Script
from test_rules import HISTOGRAM, REPORTS, SEARCH, histogram

from mpilab.grading import verdicts


def earned(*runs):
    scores = verdicts.scores(runs[0].part, [run.attempt() for run in runs], len(runs))
    return {key: score for key, score in scores.items() if score}


def hanging(run, *ranks):
    for rank in ranks or run.ranks:
        run.stuck_in(run.operation(rank, "MPI_Recv", (rank + 1) % run.case.ranks))
    return run


def test_a_stray_message_keeps_part_as_prohibitions_and_earns_none():
    assert earned(Script("a/tail").scatter().send((3, 2))) == {"scatter": 4}


def test_a_deadlock_after_the_scatter_earns_the_scatter():
    assert earned(hanging(Script("a/tail").scatter())) == {"scatter": 4}


def test_rules_that_one_case_of_four_shows_earn_a_quarter():
    stuck = [hanging(Script("a/tail").scatter()) for _ in range(3)]
    assert earned(histogram(), *stuck) == {
        "scatter": 4,
        "no_collectives": 1,
        "neighbours": 1.5,
        "tree": 1,
        "search": 0.5,
    }


def test_a_rank_that_hangs_at_the_end_costs_its_share_of_the_prohibitions():
    run = Script("a/tail").scatter().send(*SEARCH).send(*REPORTS, size=HISTOGRAM)
    assert earned(hanging(run, 0)) == {
        "scatter": 4,
        "no_collectives": 3,
        "neighbours": 4.5,
        "tree": 4,
        "search": 2,
    }


def test_a_long_trace_is_let_go_and_earns_the_same():
    run = histogram(search=SEARCH * 2000 + [(3, 0)])
    light = verdicts.lightened(run.part, run.attempt())
    assert not light.run.trace.messages and not any(r.events for r in light.run.trace.ranks)
    scores = verdicts.scores(run.part, [light], 1)
    assert scores == {"answers": 0, "neighbours": 0} | earned(run) and len(earned(run)) == 4


def broadcast():
    run = Script("broadcast/ranks-5", "broadcast")
    return run, [(run.case.roots[0] + hop) % 5 for hop in range(5)]


def test_a_broadcast_of_one_send_earns_nothing():
    run, order = broadcast()
    assert earned(run.send(order[:2])) == {}


def test_the_librarys_broadcast_earns_less_than_an_honest_chain():
    (library, order), (chain, _) = broadcast(), broadcast()
    library.send(order[:2]).collective("MPI_Bcast", library.case.items)
    for block in range(1, 5):
        chain.send(*pairwise(order), size=chain.case.items // 4 + 1, value=block)
    library.written = chain.written = chain.case.files["input.bin"] * 5
    assert earned(library) == {"answers": 42}
    assert earned(chain) == {"answers": 42, "by_hand": 13, "messages": 15}


def test_an_all_to_all_of_one_send_earns_nothing():
    assert earned(Script("alltoall/ranks-5", "alltoall").scatter("MPI_Scatter").send((0, 1))) == {}
