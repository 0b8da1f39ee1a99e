"""The published costs of broadcast and all-to-all, on the simulator, which is deterministic."""

import math
from functools import cache

import pytest
from costs import printed_fields
from simulating import needs_simulator, simulated

pytestmark = needs_simulator

LINK_LATENCY, BETA = 5e-6, 1e-9
MESSAGE, BLOCK = 1 << 20, 4096


@cache
def broadcast_seconds(algorithm, ranks):
    result = simulated("lab_broadcast", ranks, "--algorithm", algorithm, "--bytes", MESSAGE)
    return float(printed_fields(result)["time"])


def alltoall_seconds(algorithm, topology):
    flags = ["--topology", topology, "--bytes", BLOCK, "--algorithm", algorithm]
    result = simulated("lab_alltoall", 64, *flags, shape=topology.split(":")[0])
    return float(printed_fields(result)["time"])


@pytest.mark.parametrize("ranks", [30, 100, pytest.param(1000, marks=pytest.mark.large)])
def test_the_optimal_broadcast_meets_its_bound(ranks):
    alpha = 2 * LINK_LATENCY  # up to the switch, and down
    rounds = math.ceil(math.log2(ranks))
    bound = (math.sqrt((rounds - 1) * alpha) + math.sqrt(BETA * MESSAGE)) ** 2
    assert bound <= broadcast_seconds("optimal", ranks) <= 1.02 * bound


@pytest.mark.parametrize("other", ["binomial", "chain", "binary-tree", "scatter-allgather"])
def test_the_optimal_broadcast_beats_the_others(other):
    assert broadcast_seconds(other, 100) >= 1.5 * broadcast_seconds("optimal", 100)


@pytest.mark.parametrize(
    ("topology", "rounds", "blocks"), [("ring:64", 32, 64**2 / 8), ("torus:8x8", 8, 64**1.5 / 8)]
)
def test_all_to_all_meets_its_formula_and_beats_the_others(topology, rounds, blocks):
    seconds = alltoall_seconds("indirect", topology)
    assert seconds == pytest.approx(rounds * LINK_LATENCY + blocks * BLOCK * BETA, rel=0.05)
    for other in ("pairwise", "bruck"):
        assert alltoall_seconds(other, topology) >= 3 * seconds
