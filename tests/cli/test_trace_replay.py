"""What the player is given: rounds, values, shapes and sources."""

import math
from itertools import combinations

import networkx as nx
import pytest
from compiling import build_executable
from running import SOURCE, mpilab
from tracing import replay_in, traced

from mpilab.basics.labs import all_labs
from mpilab.commands import kit
from mpilab.trace import player
from mpilab.trace.layouts import layouts
from mpilab.trace.replay import Replay

REPLAYED = SOURCE / "tests" / "traced" / "sources" / "replayed.c"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_executable(REPLAYED, tmp_path_factory.mktemp("built"))


def data_of(ranks, *command, **tracing):
    run = traced(ranks, *command, values=100, **tracing)
    return Replay(run.trace).data(run.findings)


def rows(data, *names):
    return list(zip(*(data["messages"][name] for name in names), strict=True))


def test_a_total_grows_by_one_rank_a_step(program):
    data = data_of(5, program, "ring")
    totals = [(n + 1, n, str(sum(range(n + 2)))) for n in range(5)]
    assert (rows(data, "step", "source", "values"), data["end"]) == (totals, 6)


def test_values_are_shown_by_their_type(program):
    data = data_of(2, program, "values")
    sent = [row[1:] for row in rows(data, "source", "type", "values") if row[0] == 0]
    assert sent == [
        ("6 MPI_INT", "3, -1, 4, 1, …"),
        ("2 MPI_DOUBLE", "0.1, -2e+30"),
        ("1 MPI_FLOAT", "1.5"),
        ("2 MPI_UNSIGNED_CHAR", "200, 7"),
        ("1 MPI_SHORT", "-300"),
        ("1 MPI_UNSIGNED_LONG_LONG", str(2**64 - 1)),
        ("2 MPI_BYTE", "0x01, 0xfe"),
        ("4 MPI_BYTE", '"a1b2"'),
        ("28 MPI_CHAR", '"</script><img src=x>"'),
        ("50 MPI_CHAR", '"a text that is longer than the p…"'),
        ("3 MPI_INT", "2, 4, 6"),
        ("1 x (1 MPI_INT, 8 MPI_CHAR, 1 MPI_DOUBLE)", '-7, "ab", 2.5'),
        ("", ""),
        ("1 MPI_INT", "10"),
        ("1 MPI_INT", "70"),
        ("1 MPI_INT", "71"),
    ]
    assert [(each["flow"], each["gives"], each["gets"]) for each in data["collectives"]] == [
        ("in", ["11", "10"], ["", "21"]),
        ("", ["11", "10"], ["11", "11"]),
        ("out", ["1, 2", ""], ["1", "2"]),
    ]


@pytest.mark.parametrize(
    ("pattern", "ranks", "rounds", "shape"),
    [
        ("reduction tree", 8, 3, "tree"),
        ("broadcast tree", 8, 3, "tree"),
        ("scatter", 5, 1, "tree"),
        ("butterfly", 8, 3, "network"),
        ("chain", 5, 4, "grid"),
    ],
)
def test_an_algorithm_takes_its_textbook_rounds(pattern, ranks, rounds, shape):
    data = data_of(ranks, "patterns", pattern)
    assert (data["end"] - 1, data["shape"]) == (rounds, shape)


def test_a_rank_that_waits_for_each_send_makes_one_a_round():
    """Four blocks reach five ranks in no fewer than 4 - 1 + ceil(log2(5)) rounds."""
    data = replay_in(SOURCE / "lab_broadcast/replay.html")
    sends = rows(data, "step", "source")
    assert len(set(sends)) == len(sends) == 16 and len({step for step, _ in sends}) == 6


def test_an_end_rank_that_sits_a_phase_out_does_not_run_ahead(program):
    data = data_of(6, program, "odd-even")
    phases = [[(0, 1), (2, 3), (4, 5)], [(1, 2), (3, 4)]] * 2
    swaps = {(step, *pair) for step, pairs in enumerate(phases, 1) for pair in pairs}
    assert {(step, *sorted(ends)) for step, *ends in rows(data, "step", "source", "dest")} == swaps


def test_a_deadlock_ends_in_its_circle(program):
    data = data_of(4, program, "stuck")
    assert data["circle"] == [0, 1, 2, 3, 0] and data["findings"][0]["step"] == data["end"]
    assert [(rank["wrong"], rank["awaits"]) for rank in data["ranks"]] == [
        (True, [(rank + 1) % 4]) for rank in range(4)
    ]


def test_a_finding_has_the_step_of_its_message(program):
    data = data_of(4, program, "mistyped")
    (found,) = data["findings"]
    assert (
        rows(data, "source", "dest", "step")[found["message"]] == (0, 2, 5) and found["step"] == 5
    )


def test_of_a_long_run_the_start_and_the_end_are_kept():
    trace = traced(6, "patterns", "crowd", values=2000).trace
    data = Replay(trace, most=3000).data([])
    kept = [(int(turn), step) for turn, step in rows(data, "values", "step")]
    assert (min(kept)[0], max(kept)[0], len(kept) + data["leftOut"]) == (0, 1562, 6 * 1563)
    assert len(kept) == 200 and all((turn > 500) == (step > data["gap"]) for turn, step in kept)


def test_values_and_source_can_be_left_out(program, tmp_path):
    for flags, is_there in (([], True), (["--no-values", "--no-source"], False)):
        assert mpilab("trace", "-n", 2, "--out", tmp_path, *flags, program, "values").ok
        written = "".join(file.read_text() for file in tmp_path.iterdir())
        assert ["longer than the p" in written, "static void ring" in written] == [is_there] * 2
        page = tmp_path / "index.html"
        assert replay_in(page)["files"] == ["replayed.c"] and str(SOURCE) not in page.read_text()


def test_a_submission_shows_only_its_own_files():
    read = player.from_files({"a.c": b"top", "lib/a.c": b"inner"})
    assert [read(name) for name in ("/x/source/a.c", "/x/source/lib/a.c")] == [b"top", b"inner"]
    assert [read(name) for name in ("/etc/passwd", "/x/data.c")] == [None, None]


@pytest.mark.parametrize(
    "sheet", sorted(SOURCE.glob("lab_*/README.md")), ids=lambda s: s.parent.name
)
def test_each_sheet_links_a_replay_that_is_not_stale(sheet):
    page = sheet.with_name("replay.html")
    assert "](replay.html)" in sheet.read_text()
    folder = next(sheet.parent.glob("exercises"), sheet.parent)
    files = [(folder / name).read_text() for name in replay_in(page)["files"]]
    assert replay_in(page, "sources") == files, "run mpilab replays"
    assert player._script()[0] in page.read_text(), "run mpilab replays"


def test_the_command_makes_a_replay_and_the_kit_has_it_without_the_solution(tmp_path):
    assert mpilab("replays", "--lab", "lab_b_wordfreq", "--out", tmp_path).ok
    made = replay_in(tmp_path / "lab_b_wordfreq/replay.html")
    assert (
        made["messages"]["values"][-1]
        == (SOURCE / "lab_b_wordfreq/expected/lighthouses-the.txt").read_text().split()[-1]
    )
    for lab in all_labs():
        page = kit.sheet_files(lab)[f"sheets/{lab.name}/replay.html"]
        assert b"SOLUTION" in (lab.path / "replay.html").read_bytes() and b"SOLUTION" not in page


def links_of(graph):
    return list(nx.convert_node_labels_to_integers(graph, ordering="sorted").edges)


@pytest.mark.parametrize(("down", "across"), [(2, 2), (2, 3), (3, 4), (4, 4), (6, 2), (32, 32)])
@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_halo_is_laid_out_as_its_grid(down, across, periodic, by_hand):
    ranks = down * across
    handed_out = [(0, rank) for rank in range(1, ranks)] * (by_hand and ranks > 6)
    used = handed_out + links_of(nx.grid_2d_graph(down, across, periodic))
    shape, shapes = layouts(ranks, used)
    assert (shape, shapes["grid"][-1]) == ("grid", (across - 1, down - 1))


def test_cannons_first_shift_does_not_hide_its_grid():
    skew = [(rank, rank // 4 * 4 + (rank - rank // 4) % 4) for rank in range(16)]
    assert layouts(16, skew + links_of(nx.grid_2d_graph(4, 4, True)))[0] == "grid"


@pytest.mark.parametrize(
    ("graph", "shape"),
    [
        (nx.cycle_graph(3), "ring"),
        (nx.cycle_graph(4), "ring"),
        (nx.cycle_graph(1024), "ring"),
        (nx.complete_graph(9), "ring"),
        (nx.wheel_graph(8), "ring"),
        (nx.Graph([*nx.cycle_graph(4).edges, (1, 3)]), "ring"),
        (nx.empty_graph(1), "ring"),
        (nx.binomial_tree(10), "tree"),
        (nx.petersen_graph(), "network"),
    ],
)
def test_other_shapes(graph, shape):
    assert layouts(len(graph), links_of(graph))[0] == shape


@pytest.mark.parametrize("seed", range(5))
def test_a_network_keeps_its_ranks_apart_and_its_neighbours_near(seed):
    links = links_of(nx.connected_watts_strogatz_graph(12, 4, 0.4, seed=seed))
    shape, shapes = layouts(12, [], links)
    lengths = {
        pair: math.dist(*(shapes[shape][n] for n in pair)) for pair in combinations(range(12), 2)
    }
    linked = [lengths[min(link), max(link)] for link in links]
    assert shape == "network" and min(lengths.values()) > 0.3
    assert sum(linked) / len(linked) < 0.8 * sum(lengths.values()) / len(lengths)
