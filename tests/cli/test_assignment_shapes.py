"""The shapes of an assignment, against the graphs that NetworkX makes. No program runs."""

from itertools import combinations

import networkx as nx
import pytest
from scripts import Script

from mpilab.grading.assignments.shapes import Shape


def verdict(ranks, links, shape, **settings):
    return Shape(shape, **settings).check(Script("a/tail", ranks=ranks).send(*links).run())


def in_rows(graph):
    return nx.convert_node_labels_to_integers(graph, ordering="sorted")


def both_ways(graph):
    return list(graph.to_directed().edges)


KINGS = nx.strong_product(nx.path_graph(3), nx.path_graph(4))
SHAPES = [
    ("ring", {}, nx.cycle_graph(7)),
    ("line", {}, nx.path_graph(5)),
    ("star", {}, nx.star_graph(5)),
    ("hypercube", {}, in_rows(nx.hypercube_graph(3))),
    ("grid", {}, in_rows(nx.grid_2d_graph(3, 4))),
    ("grid", {}, in_rows(nx.grid_2d_graph(3, 2))),
    ("grid", {}, nx.path_graph(5)),
    ("grid", {"strips": True}, nx.path_graph(6)),
    ("grid", {"diagonals": True}, in_rows(KINGS)),
    ("grid", {"dimensions": 3}, in_rows(nx.grid_graph([2, 3, 2]))),
    ("torus", {}, in_rows(nx.grid_2d_graph(4, 3, periodic=True))),
    ("tree", {}, nx.binomial_tree(3)),
    ("tree", {}, nx.balanced_tree(2, 2)),
]


@pytest.mark.parametrize(("shape", "settings", "graph"), SHAPES)
def test_a_shape_has_its_links_and_no_other(shape, settings, graph):
    links = both_ways(graph)
    assert verdict(len(graph), [*links, (1, 1)], shape, **settings) is None
    for stray in (pair for pair in combinations(sorted(graph), 2) if pair not in graph.edges):
        fault = verdict(len(graph), [*links, stray], shape, **settings)
        assert [each[:2] for each in fault.marked] == [stray]
        assert "mine.cpp:7" in fault.seen


def test_a_ring_may_have_to_be_closed():
    assert verdict(5, nx.path_graph(5).edges, "ring") is None
    assert verdict(5, nx.cycle_graph(5).edges, "ring", every_link=True) is None
    assert "ranks 0 and 4" in verdict(5, nx.path_graph(5).edges, "ring", every_link=True).seen


def test_each_rank_may_have_a_few_other_messages():
    links = [*nx.cycle_graph(6).edges, (1, 4), (2, 5), (2, 4)]
    assert verdict(6, links, "ring", other_messages=2) is None
    assert {each.source for each in verdict(6, links, "ring", other_messages=1).marked} == {2}


def test_strips_are_no_grid_where_the_ranks_allow_one():
    assert verdict(6, both_ways(nx.path_graph(6)), "grid").kind == "send to a non-neighbour"


def test_a_star_and_a_chain_are_no_tree():
    assert "rank 0 talks to 7 ranks" in verdict(8, nx.star_graph(7).edges, "tree").seen
    assert "a chain of 7" in verdict(8, nx.path_graph(8).edges, "tree").seen


def test_the_way_up_may_be_another_tree_than_the_way_down():
    down = list(nx.full_rary_tree(2, 8).edges)
    up = [(child, parent) for parent, child in nx.binomial_tree(3).edges]
    assert verdict(8, [*up, *down], "tree") is None


def test_rank_0_may_hand_out_and_collect():
    links = [*both_ways(nx.cycle_graph(6)), *both_ways(nx.star_graph(5))]
    assert verdict(6, links, "ring", root_messages=2) is None
    assert len(verdict(6, links, "ring", root_messages=1).marked) == 6
    assert len(verdict(6, [*links, (3, 0)], "ring", root_messages=2).marked) == 3


def test_a_harness_may_try_every_root_but_no_star():
    def from_each_root(graph):
        script = Script("a/tail", ranks=8)
        for root in range(8):
            script.send(*(((a + root) % 8, (b + root) % 8) for a, b in graph.edges))
            script.collective("MPI_Barrier")
        return Shape("tree").check(script.run())

    assert from_each_root(nx.binomial_tree(3)) is None
    assert from_each_root(nx.star_graph(7)).kind == "not a tree"
