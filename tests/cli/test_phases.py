"""Each phase of --timings against the model of docs/clusters.md, in which times are exact.

The parts are short, so the master's sends return at once and its own clock would show no scatter.
"""

import json

import pytest
from simulating import needs_simulator, simulated

from data import generators
from data.network import matrix_text

pytestmark = needs_simulator

RANKS, PART_BYTES = 16, 2000
ALPHA, BETA, ENVELOPE = 10e-6, 1e-9, 16
# The master's link carries every other rank's part.
SCATTER = ALPHA + (RANKS - 1) * (PART_BYTES + ENVELOPE) * BETA
# The master leaves a barrier this long before the others.
BARRIER_LEAD = ALPHA + (RANKS - 1) * ENVELOPE * BETA


def phases(folder, name, *args):
    result = simulated(name, RANKS, *args, "--timings", folder / "t.json")
    assert result.ok, result
    return json.loads((folder / "t.json").read_text())["phases"]


def exactly(seconds):
    return pytest.approx(seconds, abs=2e-8)


@pytest.mark.parametrize(("method", "hops"), [("b1", 4), ("b2", RANKS)])
def test_both_methods_scatter_alike(tmp_path, method, hops):
    (tmp_path / "in").write_text("the " * (RANKS * PART_BYTES // 4))
    assert phases(tmp_path, "lab_b_wordfreq", tmp_path / "in", "the", method) == {
        "scatter": exactly(BARRIER_LEAD + SCATTER),
        "count": 0,
        "combine": exactly(hops * (ALPHA + (8 + ENVELOPE) * BETA)),
    }


@pytest.mark.parametrize(("initiator", "lead"), [(0, BARRIER_LEAD), (5, 0)])
def test_the_histograms_scatter(tmp_path, initiator, lead):
    image, matrix = tmp_path / "in", tmp_path / "matrix"
    image.write_bytes(f"P5 {RANKS} {PART_BYTES} 255\n".encode() + bytes(RANKS * PART_BYTES))
    matrix.write_text(matrix_text(generators.network("ring", RANKS)))
    found = phases(tmp_path, "lab_a_histogram", image, matrix, initiator, tmp_path / "out")
    assert (found["scatter"], found["count"]) == (exactly(lead + SCATTER), 0)


@pytest.mark.parametrize("algorithm", ["tree", "samplesort"])
def test_the_sorts_scatter(tmp_path, algorithm):
    args = [RANKS * PART_BYTES // 4, "--quiet", "--algorithm", algorithm]
    found = phases(tmp_path, "lab_mergesort", *args)
    assert (found["scatter"], found["sort"]) == (exactly(BARRIER_LEAD + SCATTER), 0)
