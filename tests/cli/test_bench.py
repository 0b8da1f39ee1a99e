"""That the benchmarks run and check their answers. No speed is asserted."""

import re
from collections import Counter

import pytest
from running import mpilab

from mpilab.basics.errors import InputError
from mpilab.measuring.benchmarking import Bench, Timed


def test_the_labs_agree_with_their_peers():
    names = ["histogram", "wordfreq", "top", "sort", "growth", "kernels"]
    result = mpilab("bench", *names, "--scale", 0.001, "--repeats", 1)
    assert result.ok, result.stderr
    # The headings name the peers too, so only rows with a measurement count.
    rows = re.findall(r"(?m)\d s  (\S.*?) +[\d.]+ s +[\d.]+x  \(", result.stdout)
    assert Counter(rows) == {
        "pgmhist": 4,
        "ripgrep": 3,
        "--read scatter": 2,
        "itself at 2 ranks": 1,
        "tr|sort|uniq -c": 2,
        "classic program": 1,
        "Highway, one core": 2,
    }
    assert len(re.findall(r"\d s/GB +peak -?[\d.]+x the input", result.stdout)) == 12
    kernels = re.findall(r" (fast|textbook) +[\d.]+ GB/s +[\d.]+% of", result.stdout)
    assert Counter(kernels) == {"fast": 7, "textbook": 7}


def test_the_ratio_is_the_median_of_pairs_after_the_warm_up(tmp_path, capsys):
    peer = iter([100, 2, 3, 10])
    Bench(tmp_path, 3, 1, None).compare("", lambda: Timed(1, 0), "", lambda: Timed(next(peer), 0))
    assert "3.00x  (2.00 to 10.00)" in capsys.readouterr().out


def test_a_different_answer_stops_it(tmp_path):
    with pytest.raises(InputError, match="differs"):
        Bench(tmp_path, 1, 1, None).compare("", lambda: Timed(1, 1), "", lambda: Timed(1, 2))
