import json
import math

import pytest
from costs import printed_fields, printed_schedule
from running import assert_refused, lab


def schedule(*args):
    return printed_schedule("lab_broadcast", "round,source,dest,block", "--schedule", *args)


# tests/mpi/collectives.cpp runs every schedule, from every root.
@pytest.mark.parametrize("algorithm", ["scatter-allgather", "mpi"])
def test_a_run_is_verified_and_timed(algorithm, tmp_path):
    timings = tmp_path / "timings.json"
    flags = ["--algorithm", algorithm, "--bytes", 100_003, "--root", 2, "--timings", timings]
    fields = printed_fields(lab("lab_broadcast", 3, *flags))
    assert fields["verified"] == "100003 bytes on each of 3 ranks"
    assert list(fields)[-1] == "time"
    written = json.loads(timings.read_text())
    assert written["variant"] == algorithm
    assert written["seconds"] == pytest.approx(float(fields["time"]), abs=1e-9)


def test_costs_stand_beside_their_bounds():
    fields = printed_fields(lab("lab_broadcast", 6, "--bytes", 4000, "--blocks", 4))
    assert fields["rounds"] == "6 (lower bound 6)"
    assert fields["messages"] == "20 (lower bound 20)"
    assert fields["load"] == "6000 (lower bound 4000)"
    bound = (math.sqrt(2 * 10e-6) + math.sqrt(4000e-9)) ** 2
    assert fields["formula"] == f"0.000066000 (lower bound {bound:.9f})"


def test_the_printed_schedule_is_a_broadcast_from_the_root():
    rows = schedule(11, "--blocks", 6, "--root", 4)
    arrived = {(4, block): -1 for block in range(6)}
    for when, source, dest, block in rows:
        assert arrived[source, block] < when and (dest, block) not in arrived
        arrived[dest, block] = when
    assert (len(arrived), rows[-1][0] + 1) == (11 * 6, 4 - 1 + 6)
    assert len({row[:2] for row in rows}) == len({(row[0], row[2]) for row in rows}) == len(rows)


@pytest.mark.parametrize(
    ("algorithm", "rounds"), [("binomial", 12), ("chain", 9), ("binary-tree", 10)]
)
def test_the_algorithm_is_chosen_by_its_name(algorithm, rounds):
    assert schedule(7, "--blocks", 4, "--algorithm", algorithm)[-1][0] + 1 == rounds


def test_alpha_and_beta_choose_the_blocks():
    rows = schedule(9, "--bytes", 2**20, "--alpha", 1000, "--beta", 1)
    assert {row[3] for row in rows} == set(range(56))


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--root", 2], 2, ["--root", "0 to 1"]),
        (["--blocks", 0], 2, ["--blocks"]),
        (["--algorithm", "mpi", "--schedule", 4], 2, ["no schedule"]),
        (["--bytes", 10**15], 1, ["memory"]),
        (["--timings", "/no/such/folder/t.json"], 1, ["/no/such/folder"]),
    ],
)
def test_refusals(flags, status, words):
    assert_refused(lab("lab_broadcast", 2, *flags), status, *words)
