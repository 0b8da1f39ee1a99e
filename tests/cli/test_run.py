"""mpilab run, and --cluster on the other commands."""

import csv
import os
import shutil
import signal
import subprocess

import psutil
import pytest
from running import SOURCE, assert_refused, mpilab
from simulating import needs_simulator
from tracing import GALLERY, line_of, read_messages

from mpilab.basics import paths
from mpilab.launch import simulator

PROGRAM = SOURCE / "tests/cli/echo_program.cpp"
PROSE = paths.DATA / "texts/prose.txt"
FLAT = pytest.param(["--cluster", "flat"], marks=needs_simulator)


def started(*args, tmp_path, **options):
    (temporary := tmp_path / "tmp a,b").mkdir()
    env = os.environ | {"TMPDIR": str(temporary)}
    command = [paths.BIN / "mpilab", *map(str, args)]
    return subprocess.Popen(command, cwd=tmp_path, env=env, text=True, **options), temporary


@pytest.mark.parametrize("cluster", [[], FLAT])
@pytest.mark.parametrize("command", ["run", "trace"])
def test_arguments_and_input_reach_a_source_file_unchanged(tmp_path, command, cluster):
    source = shutil.copy(PROGRAM, tmp_path / "my program.cpp")
    args = ["a b", "*", "", "--help", "--cfg=x:1", "$HOME"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    words = [command, "-n", 2, *cluster, "--", source, *args]
    process, temporary = started(*words, tmp_path=tmp_path, **pipes)
    printed, _ = process.communicate("typed\n", timeout=120)
    assert process.returncode == 0
    assert printed.startswith("[a b][*][][--help][--cfg=x:1][$HOME]typed\n")
    assert not list(temporary.glob("*mpilab*"))


@pytest.mark.parametrize("cluster", [[], FLAT])
def test_a_labs_status_and_message_are_passed_on(cluster):
    result = mpilab("run", "-n", 3, *cluster, "--", "lab_b_wordfreq", "no such.txt", "the", "b1")
    assert_refused(result, 1, "no such.txt")


def test_a_launcher_gets_the_host_file(tmp_path):
    (tmp_path / "hosts").write_text("localhost\n")
    for command in ("run", "trace"):
        flags = ["--launcher", "echo --flag", "--hostfile", "hosts"]
        printed = mpilab(command, "-n", 3, *flags, "--", "lab_mergesort", 8, cwd=tmp_path).stdout
        assert printed.startswith(f"--flag -hostfile {tmp_path}/hosts -n 3 ")


@needs_simulator
@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--cluster", "star"], 2, "fat-tree"),
        (["--cluster", "gone.xml"], 1, "gone.xml"),
        (["--cluster", PROSE], 1, "not a SimGrid platform file"),
        (["--cluster", "mesh:2x1"], 2, "too few"),
        (["--cluster", "mesh:1"], 2, "too few"),
        (["--cluster", "flat", "--latency", "5"], 2, "5us"),
        (["--cluster", "flat", "--launcher", "srun"], 2, "--launcher"),
        (["--latency", "1us"], 2, "--cluster"),
    ],
)
def test_a_bad_cluster_is_refused(flags, status, cause):
    assert_refused(mpilab("run", "-n", 3, *flags, "--", "lab_mergesort", 8), status, cause)


@needs_simulator
def test_a_platform_that_simgrid_rejects_gets_one_line(tmp_path):
    (tmp_path / "p.xml").write_text('<platform version="4.1"><host id="a"/></platform>')
    result = mpilab("run", "-n", 1, "--cluster", tmp_path / "p.xml", "--", "lab_mergesort", 8)
    assert_refused(result, 1, "p.xml")


@needs_simulator
def test_a_program_that_cannot_be_simulated_is_refused(tmp_path):
    (tmp_path / "broken.cpp").write_text("int missing(); int main() { return missing(); }")
    for program, cause in ((tmp_path / "broken.cpp", "missing()"), ("true", ".cpp")):
        assert_refused(mpilab("run", "-n", 2, "--cluster", "flat", "--", program), 1, cause)


def test_without_simgrid_the_reason_is_given(monkeypatch):
    monkeypatch.setattr(paths, "NO_SIMULATOR", "")
    monkeypatch.setattr(paths, "SMPIMAIN", "/nonexistent/smpimain")
    assert "libsimgrid-dev" in simulator.why_unavailable()


@needs_simulator
def test_ctrl_c_leaves_no_process_and_no_file(tmp_path):
    words = ["run", "-n", 4, "--cluster", "ring", "--", GALLERY / "endless_poll.cpp"]
    process, temporary = started(*words, tmp_path=tmp_path, stdout=subprocess.PIPE)
    with process:
        assert "workers" in process.stdout.readline()
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert children and not any(child.is_running() for child in children)
    assert not list(temporary.iterdir())


@needs_simulator
def test_a_simulated_deadlock_is_explained(tmp_path):
    source = GALLERY / "send_first.cpp"
    result = mpilab(
        "trace", "-n", 4, "--cluster", "ring", "--sync-sends", "--", source, cwd=tmp_path
    )
    assert result.status == 3
    assert f"rank 2 waits in MPI_Send to rank 3 at {line_of(source, 'MPI_Send(')}" in result.stdout


@needs_simulator
def test_a_simulated_trace_has_simulated_times(tmp_path):
    flags = ["--cluster", "flat", "--latency", "1ms", "--out", tmp_path]
    assert mpilab("trace", "-n", 40, *flags, "--", "lab_b_wordfreq", PROSE, "the", "b2").ok
    messages = read_messages(tmp_path)
    assert [(int(m["source"]), int(m["dest"])) for m in messages] == [
        (rank, (rank + 1) % 40) for rank in range(40)
    ]
    last = messages[-1]
    assert float(last["received_s"]) - float(last["sent_s"]) == pytest.approx(2e-3, rel=1e-3)
    assert last["send_site"].startswith("ring.cpp:")
    assert "(simulated: " in (tmp_path / "index.html").read_text()


@needs_simulator
def test_simulated_times_are_marked_as_such(tmp_path):
    labs = ["--lab", "lab_b_wordfreq", "--lab", "lab_broadcast", "--lab", "lab_alltoall"]
    assert mpilab("time", "--cluster", "mesh", "--ranks", 4, *labs, "--out", tmp_path).ok
    with (tmp_path / "timing.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {(row["source"], row["repeat"]) for row in rows} == {("simulated", "1")}
    assert {"b1", "b2", "optimal", "scheduled"} <= {row["variant"] for row in rows}
    assert "Simulated" in (tmp_path / "timing.svg").read_text()
