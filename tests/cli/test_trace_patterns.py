"""Patterns are named from evidence, and the suite's labs trace clean."""

import math

import pytest
from compiling import compile_source
from running import SOURCE
from tracing import traced, words

from mpilab.basics import paths
from mpilab.basics.network import read_network
from mpilab.trace import samples, topology
from mpilab.trace.patterns import NAME_OF_CALL, find_patterns


def names(run):
    assert run.findings == [], words(run)
    return [pattern.name for pattern in find_patterns(run.trace)]


@pytest.mark.parametrize(
    "scenario",
    [
        "broadcast",
        "scatter",
        "gather",
        "broadcast tree",
        "reduction tree",
        "ring",
        "all-gather",
        "all-to-all",
        "butterfly",
        "scatter, ring, gather",
    ],
)
def test_patterns_made_by_hand(scenario):
    assert names(traced(8 if scenario == "butterfly" else 5, "patterns", scenario)) == (
        scenario.split(", ")
    )


GRIDS = ["4", "5", "2x2", "2x3", "2x2x2"]
GRIDS += [pytest.param(grid, marks=pytest.mark.slow) for grid in ("3x3", "4x4", "3x2x2", "3x3x3")]


def halo(grid, style, edges, rounds, around):
    sides = list(map(int, grid.split("x")))
    return traced(math.prod(sides), "patterns", "halo", style, edges, rounds, around, *sides)


@pytest.mark.parametrize(("rounds", "around"), [(1, "bare"), (6, "wrapped")])
@pytest.mark.parametrize("edges", ["open", "periodic"])
@pytest.mark.parametrize("style", ["sendrecv", "requests", "parity"])
@pytest.mark.parametrize("grid", GRIDS)
def test_a_halo_exchange(grid, style, edges, rounds, around):
    found = [name for name in names(halo(grid, style, edges, rounds, around)) if name != "barrier"]
    wrapped = ["scatter", "halo exchange", "gather"]
    assert found == (wrapped if around == "wrapped" else ["halo exchange"])


@pytest.mark.parametrize(
    ("grid", "style", "edges", "name"),
    [
        ("2", "sendrecv", "open", "halo exchange"),
        ("2", "requests", "open", "neighbour exchange"),
        ("3", "sendrecv", "open", "halo exchange"),
        ("3", "parity", "open", "halo exchange"),
        ("3", "requests", "periodic", "halo exchange"),
    ],
)
def test_the_smallest_halos(grid, style, edges, name):
    assert names(halo(grid, style, edges, 4, "bare")) == [name]


@pytest.mark.parametrize(
    ("ranks", "scenario", "expected"),
    [
        (2, ["ping-pong"], ["ping-pong"]),
        (4, ["ping-pong"], ["ping-pong"]),
        *((n, ["farm", tasks], ["master and workers"]) for n in (2, 3, 5) for tasks in (3, 5, 40)),
        (4, ["odd-even sort"], ["neighbour exchange"]),
        (5, ["odd-even sort"], ["neighbour exchange"]),
    ],
    ids=str,
)
def test_messages_that_go_both_ways(ranks, scenario, expected, monkeypatch):
    run = traced(ranks, "patterns", *scenario)
    assert names(run) == expected
    monkeypatch.setattr(samples, "MOST_UNTHINNED", 0)
    assert names(run) == expected


@pytest.mark.parametrize(
    ("ranks", "scenario", "expected"),
    [
        *((n, [s], ["butterfly"]) for n in (4, 8) for s in ("butterfly", "all-reduce", "bitonic")),
        (3, ["ring"], ["ring"]),
        (3, ["all-to-all"], ["all-to-all"]),
        (4, ["chain"], ["chain"]),
        (4, ["there and back"], ["token traversal"]),
        *((n, ["scatter, gather", k], ["scatter", "gather"]) for n in (3, 5) for k in (1, 4)),
    ],
    ids=str,
)
def test_what_only_looks_like_a_halo_or_a_farm(ranks, scenario, expected):
    assert names(traced(ranks, "patterns", *scenario)) == expected


def test_a_non_blocking_collective_has_the_name_of_its_blocking_one():
    for call in [call for call in NAME_OF_CALL if not call.startswith("MPI_I")]:
        assert NAME_OF_CALL[f"MPI_I{call[4:].lower()}"] == NAME_OF_CALL[call]


def test_the_classic_sort_answers_its_textbook_question(tmp_path):
    source = SOURCE / "tests" / "submissions" / "correct" / "sort-c-style" / "Sort.cpp"
    compile_source(source, tmp_path / "sort")
    patterns = find_patterns(traced(8, tmp_path / "sort", 800).trace)
    assert {(pattern.name, pattern.by_hand, pattern.textbook) for pattern in patterns} >= {
        ("scatter", False, "scatter and gather"),
        ("reduction tree", True, "all-to-one reduction"),
    }
    assert not any(pattern.textbook.startswith(("all-to-all", "all-red")) for pattern in patterns)


def test_the_sort_scatters_and_merges_up_a_tree():
    run = traced(8, paths.BIN / "lab_mergesort", 800, sync_sends=True)
    assert {"scatter", "reduction tree"} <= set(names(run))
    links = {(each.source, each.dest) for each in run.trace.messages}
    assert links == {(1, 0), (3, 2), (5, 4), (7, 6), (2, 0), (6, 4), (4, 0)}


@pytest.mark.parametrize(
    ("mode", "seen", "unseen"), [("b1", "reduction", "ring"), ("b2", "ring", "reduction")]
)
def test_the_word_count_reduces_or_makes_a_ring(mode, seen, unseen):
    text = paths.DATA / "texts" / "prose.txt"
    found = names(traced(4, paths.BIN / "lab_b_wordfreq", text, "the", mode, sync_sends=True))
    assert "scatter" in found and seen in found and unseen not in found


@pytest.mark.parametrize("traversal", ["bfs", "echo", "tarry"])
def test_the_histogram_follows_its_network_and_its_tree_is_found(traversal, tmp_path):
    matrix = paths.DATA / "networks" / "random8.txt"
    args = [paths.DATA / "images" / "tiny.pgm", matrix, 3, tmp_path / "out.txt"]
    args += ["--traversal", traversal]
    run = traced(8, paths.BIN / "lab_a_histogram", *args, sync_sends=True)
    assert "scatter" in names(run)
    assert all(each.received.site.file.endswith(".cpp") for each in run.trace.messages)
    network = read_network(matrix)
    assert topology.illegal_messages(run.trace, network) == []
    parents = topology.reporting_tree(run.trace)
    assert set(parents) == set(range(8)) - {3}
    assert all(parent in network[child] for child, parent in parents.items())
