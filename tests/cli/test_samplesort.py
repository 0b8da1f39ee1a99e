import json
import random

import pytest
from running import lab


@pytest.mark.parametrize(
    ("ranks", "count", "spread"), [(1, 100, 2**31), (3, 0, 1), (5, 3, 9), (6, 20_001, 1)]
)
def test_it_sorts(ranks, count, spread, tmp_path):
    values = random.Random(1).choices(range(-spread, spread), k=count)
    (tmp_path / "in").write_text("".join(f"{value}\n" for value in values))
    files = ["--input", "in", "--output", "out", "--timings", "times"]
    result = lab("lab_mergesort", ranks, "--algorithm", "samplesort", *files, cwd=tmp_path)
    assert result.ok, result
    assert list(map(int, (tmp_path / "out").read_text().split())) == sorted(values)
    timings = json.loads((tmp_path / "times").read_text())
    assert timings["variant"] == "samplesort"
    assert list(timings["phases"]) == ["scatter", "sort", "split", "exchange", "merge", "gather"]
