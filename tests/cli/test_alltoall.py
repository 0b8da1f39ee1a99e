import json

import pytest
from costs import printed_fields, printed_schedule
from running import assert_refused, lab


def schedule(topology, block):
    flags = ["--topology", topology, "--bytes", block, "--schedule"]
    return printed_schedule("lab_alltoall", "step,source,dest,bytes", *flags)


# The C++ tests run the rings and lines under MPI, and replay every shape against its bound.
@pytest.mark.parametrize(
    ("topology", "ranks", "rounds", "load"), [("torus:3x3", 9, 2, 3), ("mesh:2x3", 6, 5, 4)]
)
def test_the_bounds_are_met(topology, ranks, rounds, load):
    fields = printed_fields(lab("lab_alltoall", ranks, "--topology", topology, "--bytes", 10_000))
    assert fields["rounds"] == f"{rounds} (lower bound {rounds})"
    assert fields["load"].endswith(f"(lower bound {load * 10_000})")
    assert fields["most on a link"] == "1"
    assert list(fields)[-2:] == ["verified", "time"]


def test_a_product_of_two_files(tmp_path):
    (tmp_path / "path.txt").write_text("0 1 0\n1 0 1\n0 1 0\n")
    (tmp_path / "pair.csv").write_text("0,1\r\n1,0\r\n")
    flags = ["--topology", "product:path.txt,pair.csv", "--timings", "t.json"]
    fields = printed_fields(lab("lab_alltoall", 6, *flags, cwd=tmp_path))
    assert fields["rounds"] == "5 (lower bound 5)"
    assert json.loads((tmp_path / "t.json").read_text())["variant"] == "phased"


@pytest.mark.parametrize(("algorithm", "rounds"), [("bruck", 2), ("mpi", "unknown")])
def test_a_baseline_stands_beside_the_networks_bound(algorithm, rounds, tmp_path):
    flags = ["--topology", "ring:3", "--algorithm", algorithm, "--timings", tmp_path / "t.json"]
    fields = printed_fields(lab("lab_alltoall", 3, *flags))
    assert fields["rounds"] == f"{rounds} (lower bound 1)"
    assert json.loads((tmp_path / "t.json").read_text())["variant"] == algorithm


@pytest.mark.parametrize(
    ("topology", "sizes"), [("ring:8", [28, 20, 12, 4]), ("torus:5x5", [40, 20, 40, 20])]
)
def test_message_sizes_step_by_step(topology, sizes):
    assert {(row[0], row[3]) for row in schedule(topology, 8)} == set(enumerate(sizes))


def test_a_printed_mesh_schedule_uses_no_link_twice_in_a_step():
    rows = schedule("mesh:3x5", 1)
    used = []
    for step, node, dest, _ in rows:
        while node != dest:
            across = dest % 3 - node % 3
            move = (1 if across > 0 else -1) if across else (3 if dest > node else -3)
            used.append((step, node, move))
            node += move
    assert len(used) == len(set(used))
    assert len({row[1:3] for row in rows}) == len(rows) == 15 * 14


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["torus:3x3"], 2, ["9 nodes", "-n 9"]),
        (["torus:1x2"], 2, ["square"]),
        (["mesh:2x"], 2, ["mesh:AxB"]),
        (["mesh:99999x99999"], 2, ["limit"]),
        (["mesh:2", "--algorithm", "indirect"], 2, ["phased"]),
        (["ring:2", "--bytes", 10**12], 1, ["memory"]),
        (["product:absent.txt,absent.txt"], 1, ["absent.txt"]),
    ],
)
def test_refusals(flags, status, words):
    assert_refused(lab("lab_alltoall", 2, "--topology", *flags), status, *words)
