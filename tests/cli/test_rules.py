"""Each rule on traces that keep it and traces that break it. No program runs."""

import re
from itertools import pairwise, permutations

import pytest
from scripts import Script

from lab_a_histogram.reference import histogram as histogram_of
from mpilab.grading.model import NotChecked
from mpilab.trace.model import EXTREME, NOBODY

HISTOGRAM = 1024
# a/tail is the triangle 0, 1, 2 with a tail from 2 to 3, which is the initiator.
SEARCH = [(3, 2), (2, 0), (2, 1)]
REPORTS = [(0, 2), (1, 2), (2, 3)]


def histogram(search=SEARCH, reports=REPORTS, **options):
    return Script("a/tail", **options).scatter().send(*search).send(*reports, size=HISTOGRAM)


class TestPartA:
    def test_a_search_and_reports_along_the_links_keep_every_rule(self):
        run = histogram()
        assert run.faults() == {}
        assert run.verdict("bfs_depths") is run.verdict("only_scatters_first") is None

    def test_a_flood_to_a_rank_that_is_no_neighbour(self):
        run = histogram(search=[*SEARCH, (3, 0)])
        assert run.faults() == {"neighbours": "send to a non-neighbour"}
        fault = run.verdict("neighbours")
        assert "which is not its neighbour, at mine.cpp:7" in fault.seen
        assert [(each.source, each.dest) for each in fault.marked] == [(3, 0)]

    def test_reports_straight_to_the_root(self):
        run = histogram(reports=[(0, 3), (1, 3), (2, 3)])
        assert run.faults() == {"neighbours": "sent straight to the root"}

    def test_a_send_to_itself(self):
        assert histogram(search=[*SEARCH, (1, 1)]).faults() == {"neighbours": "send to self"}

    def test_rank_0_takes_the_initiators_place(self):
        run = histogram([(0, 1), (0, 2), (2, 3)], [(3, 2), (2, 0), (1, 0)])
        assert run.faults() == {"tree": "initiator ignored"}
        assert "rank 0 started the search" in run.verdict("tree").seen

    def test_rank_0_takes_its_place_and_passes_the_total_down(self):
        down = [(0, 1), (0, 2), (2, 3)]
        run = histogram(down, [(3, 2), (2, 0), (1, 0), *down])
        assert run.faults()["tree"] == "initiator ignored"

    def test_a_rank_reports_before_its_child_has(self):
        run = histogram(reports=[(0, 2), (2, 3), (1, 2)])
        assert run.faults() == {"tree": "ranks do not report"}
        assert "from rank 1 to the initiator, rank 3" in run.verdict("tree").seen

    def test_histograms_that_are_passed_on_and_not_added(self):
        run = histogram(reports=[*REPORTS, (2, 3), (2, 3)])
        assert run.faults() == {"tree": "histograms not added"}
        assert "got 2,048 bytes from its 2 children, and sent 3,072" in run.verdict("tree").seen

    def test_a_tree_that_each_rank_works_out_alone(self):
        assert histogram(search=[]).faults() == {"search": "no search"}

    def test_a_search_before_the_last_scatter(self):
        run = Script("a/tail").send(*SEARCH).scatter().send(*REPORTS, size=HISTOGRAM)
        assert run.faults() == {}
        assert run.verdict("only_scatters_first").kind == "more than scatters in set-up"

    def test_a_histogram_that_goes_bin_by_bin(self):
        bins = [link for link in REPORTS for _ in range(256)]
        assert Script("a/tail").scatter().send(*SEARCH, *bins).faults() == {}

    def test_a_reduction_after_set_up(self):
        run = histogram().collective("MPI_Reduce", HISTOGRAM)
        assert run.faults() == {"no_collectives": "collective after set-up"}
        assert "called MPI_Reduce at mine.cpp:7" in run.verdict("no_collectives").seen

    def test_a_barrier_after_set_up(self):
        run = histogram().collective("MPI_Barrier", 0)
        assert run.faults() == {"no_barrier": "barrier after set-up"}

    def test_a_broadcast_in_set_up_breaks_only_the_strict_rule(self):
        run = Script("a/tail").collective("MPI_Bcast").scatter()
        assert run.send(*SEARCH).send(*REPORTS, size=HISTOGRAM).faults() == {}
        assert "called MPI_Bcast" in run.verdict("only_scatters_first").seen

    def test_a_depth_first_tree_breaks_only_the_strict_rule(self):
        run = histogram([(3, 2), (2, 0), (0, 1)], [(1, 0), (0, 2), (2, 3)])
        assert run.faults() == {}
        assert "rank 1 has depth 3 in the tree, but distance 2" in run.verdict("bfs_depths").seen

    def test_a_rubric_may_refuse_scatterv(self):
        assert histogram(scatterv=False).faults() == {"scatter": "MPI_Scatterv used"}

    def test_a_scatter_of_sizes_alone(self):
        run = Script("a/tail").collective("MPI_Scatter").send(*SEARCH)
        run.send(*REPORTS, size=HISTOGRAM)
        assert isinstance(run.verdict("scatter"), NotChecked), "it may have misread the image"
        counts = histogram_of(run.case.files["image.pgm"])
        run.written = "".join(f"{count}\n" for count in counts).encode()
        assert run.faults() == {"scatter": "data not scattered"}
        assert "only 12 bytes" in run.verdict("scatter").seen


class TestTarry:
    def triangle(self):
        return Script("a/triangle", "tarry").scatter()

    def test_one_token(self):
        run = self.triangle().send(*pairwise([1, 0, 2, 1, 2, 0, 1]))
        assert run.verdict("token") is None

    def test_a_flood(self):
        run = self.triangle().at_once([(1, 0), (1, 2)]).at_once([(0, 2), (2, 0)])
        assert "did not hold the token" in run.send((0, 1), (2, 1)).verdict("token").seen

    def test_a_flood_from_the_other_allowed_initiator(self):
        run = self.triangle().at_once([(2, 0), (2, 1)]).at_once([(0, 1), (1, 0)])
        assert "did not hold the token" in run.send((0, 2), (1, 2)).verdict("token").seen

    def test_back_to_the_parent_too_soon(self):
        run = self.triangle().send(*pairwise([1, 0, 1, 2, 0, 2, 1]))
        assert "while it had other links left" in run.verdict("token").seen


class TestHygiene:
    def test_a_message_that_nobody_receives(self):
        (run := histogram()).start(0, 1)
        assert run.faults() == {"all_received": "unreceived messages"}

    def test_a_request_that_nobody_waits_for(self):
        run = histogram()
        run.unfinished.append(run.operation(2, "MPI_Isend", 0))
        assert run.faults() == {"all_waited": "request never waited for"}

    def test_a_peer_of_minus_one(self):
        run = histogram()
        run.edges.append(run.operation(0, "MPI_Recv", NOBODY, minus_one=True))
        assert run.faults() == {"portable": "depends on this MPI"}

    def test_two_ranks_that_both_send_first(self):
        run = Script("a/pair").scatter()
        for rank in (0, 1):
            run.stuck_in(run.operation(rank, "MPI_Send", 1 - rank, forced_sync=True))
        fault = run.verdict("unbuffered")
        assert fault.kind == "relies on buffering"
        assert "rank 0 waits in MPI_Send to rank 1" in fault.seen


def started(case, **options):
    (run := Script(case, **options)).call(0, "MPI_Wtime", after=0.01)
    return run.scatter()


def stopped(run):
    run.call(0, "MPI_Wtime")
    return run


def lap(run, order):
    for total, link in enumerate(pairwise(order), 1):
        run.send(link, value=total)
    return run


UP, DOWN = [0, 1, 2, 3, 0], [0, 3, 2, 1, 0]


class TestPartB:
    def test_a_reduction(self):
        assert stopped(started("b1/even").collective("MPI_Reduce")).faults() == {}

    def test_a_broadcast_in_place_of_the_scatter(self):
        (run := Script("b1/even")).call(0, "MPI_Wtime")
        stopped(run.collective("MPI_Bcast", 9000).collective("MPI_Reduce"))
        assert run.faults() == {"scatter": "data not scattered"}
        assert run.verdict("scatter").seen == "MPI_Scatter was never called"

    def test_b1_runs_the_ring(self):
        run = stopped(lap(started("b1/even"), UP))
        assert run.faults() == {"reduce": "no MPI_Reduce"}

    def test_b1_reduces_only_the_slowest_time(self):
        run = started("b1/even").collective("MPI_Gather").collective("MPI_Reduce", tag=EXTREME)
        assert run.faults()["reduce"] == "no MPI_Reduce"

    @pytest.mark.parametrize(
        ("order", "strict"),
        [(UP, {}), (DOWN, {"ring": "not a ring"}), (UP[1:], {"ring": "not a ring"})],
    )
    def test_any_ring_will_do_unless_the_rubric_is_strict(self, order, strict):
        assert stopped(lap(started("b2/even"), order)).faults() == {}
        run = started("b2/even", direction="up", closed=True)
        assert stopped(lap(run, order)).faults() == strict

    def test_a_second_lap_and_a_reduction_of_the_slowest_time(self):
        run = lap(lap(started("b2/many-edges"), [*range(7), 0]), [*range(7), 0])
        assert stopped(run).collective("MPI_Reduce", 8, NOBODY, EXTREME).faults() == {}

    def test_a_reduction_in_the_ring(self):
        run = stopped(lap(started("b2/even"), UP).collective("MPI_Allreduce"))
        assert run.faults() == {"ring": "reduction in the ring"}

    def test_every_rank_sends_straight_to_the_master(self):
        run = stopped(started("b2/even").send((1, 0), (2, 0), (3, 0)))
        assert run.faults()["ring"] == "not a ring"

    def test_every_count_goes_all_the_way_round(self):
        run = started("b2/many-edges")
        for _ in range(6):
            run.at_once(list(pairwise([*range(7), 0])))
        assert "42 messages passed among 7 ranks" in stopped(run).verdict("ring").seen

    def test_a_ring_that_passes_on_one_value(self):
        assert stopped(lap(started("b2/long"), [*range(8), 0])).faults() == {}
        run = stopped(started("b2/long").send(*pairwise([*range(8), 0]), value=5))
        assert run.faults() == {}, "the ranks may have had nothing to add"
        text, word = run.case.files["text.txt"].decode(), run.case.args[1]
        run.printed += f"Word Frequency: {word} -> {re.findall('[A-z]+', text).count(word)}\n"
        assert run.faults() == {"ring": "ring carries no sum"}

    def test_the_timer_stops_before_the_total_is_back(self):
        run = stopped(lap(started("b2/even"), UP[:-1])).send((3, 0))
        assert run.faults() == {"timer": "timer stops early"}

    def test_the_timer_starts_when_the_total_is_there(self):
        run = stopped(stopped(Script("b1/even").scatter().collective("MPI_Reduce")))
        assert run.faults() == {"timer": "timer starts late"}

    def test_the_timer_includes_the_reading(self):
        run = Script("b1/long")
        run.call(0, "MPI_Init"), run.call(0, "MPI_Wtime")
        run.clock += 0.02
        stopped(run.scatter().collective("MPI_Reduce"))
        assert run.faults() == {"timer": "timer includes reading"}


class TestSort:
    @pytest.mark.parametrize(
        ("links", "seen"),
        [
            ([(1, 0), (3, 2), (2, 0)], None),
            ([(1, 0), (2, 0), (3, 0)], "rank 0 merges 3 runs"),
            ([(3, 2), (2, 1), (1, 0)], "rank 3's values are sent 3 times"),
            ([(1, 0), (2, 0), (3, 2)], "no chain of sends carries the values of rank 3"),
        ],
    )
    def test_the_merge(self, links, seen):
        run = Script("sort/ranks-4", "sort").scatter()
        run.send(*links, size=run.case.items)
        assert run.faults() == ({"tree_merge": "no tree merge"} if seen else {})
        assert not seen or seen in run.verdict("tree_merge").seen


class TestCollectives:
    def broadcast(self, rounds):
        """Each round lists (source, dest, block), with ranks counted from the root."""
        run = Script("broadcast/ranks-3", "broadcast")
        (root,) = run.case.roots
        for messages in rounds:
            for source, dest, block in messages:
                link = (source + root) % 3, (dest + root) % 3
                run.send(link, size=run.case.items // 2 + 1, value=block + 1)
        return run

    def test_a_broadcast_in_the_fewest_rounds(self):
        run = self.broadcast([[(0, 1, 0)], [(0, 1, 1), (1, 2, 0)], [(1, 2, 1)]])
        assert run.faults() == {}

    def test_the_root_sends_every_block_itself(self):
        run = self.broadcast([[(0, dest, block)] for block in (0, 1) for dest in (1, 2)])
        assert run.faults() == {"rounds": "too many rounds"}
        assert "need 4 rounds" in run.verdict("rounds").seen

    def test_a_chain_of_five_ranks(self):
        run = Script("broadcast/ranks-5", "broadcast")
        for block in range(1, 5):
            chain = pairwise((run.case.roots[0] + hop) % 5 for hop in range(5))
            run.send(*chain, size=run.case.items // 4 + 1, value=block)
        assert run.faults() == {"rounds": "too many rounds"}

    def test_the_library_broadcasts(self):
        faults = self.broadcast([]).collective("MPI_Bcast", 1000).faults()
        assert faults["by_hand"] == "the library moves the data"
        assert faults["messages"] == "wrong number of messages"

    def test_an_all_to_all_that_goes_the_shorter_way(self):
        run = Script("alltoall/ranks-5", "alltoall").scatter("MPI_Scatter")
        links = [(rank, (rank + way) % 5) for rank in range(5) for way in (1, -1)]
        for blocks in (2, 1):
            run.at_once(links, size=blocks * run.case.items // 25)
        assert run.faults() == {}

    def test_an_all_to_all_that_sends_straight_to_every_rank(self):
        run = Script("alltoall/ranks-5", "alltoall").scatter("MPI_Scatter")
        links = [*permutations(range(5), 2), *((rank, rank) for rank in range(5))]
        run.at_once(links, size=run.case.items // 25)
        assert run.faults().keys() == {"neighbours", "sends", "load"}
