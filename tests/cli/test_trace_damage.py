"""A traced program can write anything in its log's place. The trace is still explained."""

import os
import random

import pytest
from tracing import PROGRAMS

from mpilab import launch
from mpilab.trace.findings import find_faults
from mpilab.trace.page import trace_page
from mpilab.trace.patterns import find_patterns
from mpilab.trace.running import Tracing, read_logs, run_traced


def record(folder, scenario):
    tracing = Tracing(folder)
    return tracing, run_traced(launch.Job(2, [PROGRAMS / "calls", scenario]), tracing).result


@pytest.mark.parametrize("rounds", [25, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize("scenario", ["point_to_point", "collectives"])
def test_damaged_logs_still_give_a_page(scenario, rounds, tmp_path):
    tracing, result = record(tmp_path, scenario)
    logs = {
        path: path.read_bytes().rstrip(b"\0") + bytes(72) for path in sorted(tmp_path.iterdir())
    }
    rng = random.Random(1)
    for _ in range(rounds):
        for path, clean in logs.items():
            damaged = bytearray(clean)
            for _ in range(rng.choice([1, 10, 60])):
                # The header's counts and notes come first, and the records last.
                at = rng.randrange(8, 80) if rng.random() < 0.1 else -rng.randrange(1, 2000)
                at = rng.randrange(80, 3000) if rng.random() < 0.1 else at
                damaged[at % len(damaged)] = rng.choice([0, 1, 2, 4, 255, rng.randrange(256)])
            path.write_bytes(damaged)
        trace = read_logs(tracing, 2)
        page = trace_page("damaged", trace, find_faults(trace, result), find_patterns(trace))
        assert page.endswith("</html>") and len(page) < 1_000_000


def test_a_link_or_a_pipe_in_a_logs_place_is_not_read(tmp_path):
    tracing, _ = record(tmp_path, "collectives")
    (tmp_path / "rank-0.log").rename(tmp_path / "elsewhere")
    (tmp_path / "rank-0.log").symlink_to("elsewhere")
    (tmp_path / "rank-1.log").unlink()
    os.mkfifo(tmp_path / "rank-1.log")
    assert [rank.ending for rank in read_logs(tracing, 2).ranks] == ["untraced", "untraced"]
