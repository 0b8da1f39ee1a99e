"""The command's arguments and its three files."""

import json
import os
import shutil
import signal
import subprocess
import time
from itertools import combinations

import psutil
import pytest
from compiling import compile_source
from running import assert_refused, mpilab
from simulating import needs_simulator
from tracing import GALLERY, PROGRAMS, read_messages

from mpilab.basics import paths
from mpilab.trace import svg

HOSTILE = "=<img src=x onerror=alert(1)>"


def trace(out, ranks, *command, flags=()):
    return mpilab("trace", "-n", ranks, "--out", out, *flags, "--", *command)


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    out = tmp_path_factory.mktemp("ring") / "a new folder"
    assert trace(out, 3, PROGRAMS / "patterns", "ring").ok
    return out


def test_the_table_has_a_row_for_each_message(ring):
    rows = read_messages(ring)
    cells = sorted(
        ",".join(row[name] for name in ("source", "dest", "tag", "bytes")) for row in rows
    )
    assert cells == ["0,1,0,4", "1,2,0,4", "2,0,0,4"]
    assert all(float(row["sent_s"]) <= float(row["received_s"]) for row in rows)


@pytest.mark.parametrize("flags", [[], pytest.param(["--cluster", "flat"], marks=needs_simulator)])
def test_perfetto_draws_each_arrow_from_its_sender(tmp_path, flags):
    """It binds each end to the innermost slice round it, and the earlier slice is the source."""
    assert trace(tmp_path, 8, "lab_mergesort", "64", flags=flags).ok
    content = json.loads((tmp_path / "trace.json").read_text())
    assert content["otherData"] == {"mpilab_trace_format": 1}
    events = content["traceEvents"]
    slices = [
        (
            each["tid"],
            round(each["ts"] * 1e3),
            round((each["ts"] + each["dur"]) * 1e3),
            each["name"],
        )
        for each in events
        if each["ph"] == "X"
    ]
    for a, b in combinations(sorted(slices), 2):
        assert a[1] < a[2] and (a[0] != b[0] or a[2] <= b[1] or b[2] <= a[2])

    def bound(end):
        return max(s for s in slices if s[0] == end["tid"] and s[1] < round(end["ts"] * 1e3) < s[2])

    tails, heads = ({e["id"]: bound(e) for e in events if e["ph"] == ph} for ph in "sf")
    rows = read_messages(tmp_path)
    assert len(tails) == len(heads) == len(rows) >= 7
    for number, row in enumerate(rows, 1):
        tail, head = tails[number], heads[number]
        assert (tail[0] - 1, tail[3], head[0] - 1) == (
            int(row["source"]),
            row["send_call"],
            int(row["dest"]),
        )
        assert tail[1] < head[1]


def test_the_pictures_with_hostile_names(tmp_path):
    source, program = tmp_path / f"{HOSTILE}.cpp", tmp_path / HOSTILE
    shutil.copy(GALLERY / "shortcut.cpp", source)
    compile_source(source, tmp_path / "a", "-O0", "-gdwarf-4")
    (tmp_path / "a").rename(program)
    flags = ["--topology", GALLERY / "line.txt"]
    assert trace(tmp_path, 4, program, "</title><script>", flags=flags).status == 1
    assert all(row["send_site"].startswith("'=") for row in read_messages(tmp_path))

    page = (tmp_path / "index.html").read_text()
    assert "<img" not in page and page.count("<script") == 3 and "&lt;img src=x" in page
    parts = ["not its neighbour", 'id="steps-1"', 'id="network"', 'id="matrix"', 'id="waiting"']
    assert sorted(parts, key=page.index) == parts
    diagram = page[page.index('id="steps-1"') : page.index('id="network"')]
    assert (diagram.count("<polygon"), diagram.count(f'stroke="{svg.RED}"')) == (3, 2)


@pytest.mark.slow
def test_the_page_stays_small_at_64_ranks_and_100_000_messages(tmp_path):
    assert trace(tmp_path, 64, PROGRAMS / "patterns", "crowd").ok
    assert len(read_messages(tmp_path)) == 64 * 1563
    page = (tmp_path / "index.html").read_text()
    assert len(page) < 8_000_000 and page.count("<polygon") < 1000 and "rank 63" in page


def test_an_incomplete_trace_has_a_status_of_its_own(tmp_path):
    result = trace(tmp_path, 2, "true")
    assert result.status == 4 and "not traced" in result.stdout
    assert "no findings" not in result.stdout


def test_ctrl_c_ends_the_job_and_still_writes_its_trace(tmp_path):
    command = [paths.BIN / "mpilab", "trace", "-n", "2", "--out", tmp_path / "out"]
    command += ["--", PROGRAMS / "waiting", "counted_poll"]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as tracer:
        while len(list(tmp_path.glob("**/rank-*.log"))) < 2 and tracer.poll() is None:
            time.sleep(0.05)
        job = psutil.Process(tracer.pid).children(recursive=True)
        tracer.send_signal(signal.SIGINT)
        said = tracer.communicate(timeout=60)[0]
    assert tracer.returncode == 1 and "the job was interrupted" in said
    assert (tmp_path / "out" / "index.html").exists()
    _, left = psutil.wait_procs(job, timeout=0.5)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


def test_bad_arguments_are_refused_before_anything_runs(tmp_path):
    out = tmp_path / "out"
    assert_refused(trace(out, 2, "./missing"), 1, "no such program")
    assert_refused(trace(out, 2, GALLERY / "line.txt"), 1, "compile it")
    assert_refused(trace(out, 0, "true"), 2, "-n")
    assert_refused(trace(out, 2, "true", flags=["--topology", GALLERY / "line.txt"]), 1, "4 nodes")
    assert not out.exists()
