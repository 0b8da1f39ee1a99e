"""Kills, interrupts, full disks and inputs past the limits."""

import os
import shlex
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from abilities import needs
from running import assert_refused, eventually, is_alive, lab

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process

LABS = sorted(path.parent.name for path in paths.SHARE.glob("lab_*/tuned"))
IMAGE, PAIR = paths.DATA / "images/waves.pgm", "0 1\n1 0\n"
MEMORY_CAP = ["prlimit", f"--as={1 << 30}"]


@contextmanager
def job_with_ranks(command, name, folder, *, status_tells=True):
    """Yields once two ranks of `name` run, and afterwards checks that the job failed cleanly."""

    def ranks():
        with suppress(psutil.Error):
            found = [
                child for child in job.children(recursive=True) if name.startswith(child.name())
            ]
            return len(found) == 2 and found

    job = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, start_new_session=True)
    family = [job]
    try:
        running = eventually(ranks)
        family += job.children(recursive=True)
        yield job, running
        assert job.wait(60) != 0 or not status_tells
        eventually(lambda: not any(map(is_alive, family)))
    finally:
        for process in filter(is_alive, family):
            process.kill()


def writer_among(ranks, folder):
    """The rank that has begun to write a file in `folder`."""
    for rank in ranks:
        with suppress(OSError):
            for descriptor in os.scandir(f"/proc/{rank.pid}/fd"):
                if os.readlink(descriptor).startswith(str(folder)) and descriptor.stat().st_size:
                    return rank
    return None


@pytest.mark.parametrize("mishap", ["kill", "interrupt"])
def test_stopping_a_lab_while_it_writes(tmp_path, mishap):
    (tmp_path / "out.txt").write_text("earlier")
    args = [paths.BIN / "lab_mergesort", "40000000", "--quiet", "--output", "out.txt"]
    command = launch.command_line(launch.Job(2, args))
    tells = mishap != "kill"  # MPICH 4.2.1's mpiexec sometimes returns 0 for a killed rank
    with job_with_ranks(command, "lab_mergesort", tmp_path, status_tells=tells) as (job, ranks):
        writer = eventually(lambda: writer_among(ranks, tmp_path))
        if mishap == "kill":
            writer.kill()
        else:
            writer.suspend()  # so that it cannot finish before the launcher passes the signal on
            os.killpg(job.pid, signal.SIGINT)
            time.sleep(0.5)
            with suppress(psutil.NoSuchProcess):
                writer.resume()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("command", ["run", "trace"])
def test_killing_mpilab_leaves_no_rank(command, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = [paths.BIN / "mpilab", command, "-n", "2", "--", "sleep", "600"]
    with job_with_ranks(words, "sleep", tmp_path) as (job, _):
        job.kill()


def test_a_reader_that_leaves_ends_the_traced_job(tmp_path):
    talk = "echo $$; read -r _; while echo more; do sleep 0.1; done; exec sleep 600"
    words = [paths.BIN / "mpilab", "trace", "-n", "1", "--", "sh", "-c", talk]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as tracer:
        rank = psutil.Process(int(tracer.stdout.readline()))
        tracer.stdout.close()
        _, said = tracer.communicate(b"\n", timeout=60)
    assert tracer.returncode == 128 + signal.SIGPIPE and b"Traceback" not in said
    eventually(lambda: not is_alive(rank))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_sweep(tmp_path, stop):
    command = [
        paths.BIN / "mpilab",
        "time",
        "--out",
        ".",
        "--lab",
        "lab_b_wordfreq",
        "--ranks",
        "2",
    ]
    with job_with_ranks([*command, "--repeats", "1000"], "lab_b_wordfreq", tmp_path) as (job, _):
        os.killpg(job.pid, stop)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "command",
    [
        launch.command_line(
            launch.Job(2, [paths.BIN / "lab_mergesort", "99999", "--quiet", "--output", "out.txt"])
        ),
        [str(paths.BIN / "mpilab"), "generate", "image", "--out", "out.txt"],
    ],
    ids=["lab", "mpilab"],
)
@needs("small disk")
def test_a_full_disk(tmp_path, command):
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", "65536", "--tmpfs", tmp_path]
    script = f"echo earlier > out.txt; {shlex.join(command)}; echo $?; ls -A; cat out.txt"
    result = run_process([*small_disk, "--chdir", tmp_path, "sh", "-c", script], Limits())
    assert result.stdout.split() == ["1", "out.txt", "earlier"]
    assert result.stderr.startswith("error: out.txt") and "No space left" in result.stderr


@pytest.mark.parametrize(
    ("name", "args", "start", "size", "words"),
    [
        ("lab_a_histogram", ["big", "pair", 0, "out"], b"P5 65536 65536 255\n", 5 << 30, "memory"),
        ("lab_a_histogram", [IMAGE, "big", 0, "out"], b"0 1", 1 << 40, "limit is 134217728"),
        ("lab_a_histogram", [IMAGE, "big", 0, "out"], b"0 " * 10**6, 2 * 10**6, "4096 nodes"),
        ("lab_a_histogram", [IMAGE, "big", 0, "out"], b"0\n" * 10**6, 2 * 10**6, "4096 nodes"),
        ("lab_b_wordfreq", ["big", "the", "b1"], b"the", 1 << 40, "memory"),
        ("lab_mergesort", ["--input", "big"], b"1", 1 << 40, "memory"),
        ("lab_mergesort", [10**12], b"", 0, "memory"),
        ("lab_broadcast", ["--algorithm", "optimal", "--bytes", 2 * 10**9], b"", 0, "memory"),
        ("lab_alltoall", ["--topology", "ring:2", "--bytes", 10**9], b"", 0, "memory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_under_a_memory_cap(tmp_path, name, args, start, size, words):
    (tmp_path / "pair").write_text(PAIR)
    (tmp_path / "big").write_bytes(start)
    os.truncate(tmp_path / "big", size)
    assert_refused(lab(name, 2, *args, cwd=tmp_path, prefix=MEMORY_CAP), 1, words)


@pytest.mark.parametrize("name", LABS)
def test_help_prints_once(name):
    result = lab(name, 3, "--help")
    assert result.ok and result.stdout.count("[OPTIONS]") == 1


def test_another_mpis_launcher_is_noticed():
    """Open MPI's launcher sets these, and an MPICH program then starts alone; and the reverse."""
    foreign = ["env", "OMPI_COMM_WORLD_SIZE=4", "OMPI_COMM_WORLD_RANK=0"]
    result = run_process([*foreign, paths.BIN / "lab_mergesort", "8"], Limits())
    assert_refused(result, 1, "another MPI", "mpilab doctor")


@pytest.mark.slow
def test_past_two_to_the_31(tmp_path):
    """Each rank's part, and the count of black pixels, is more than 32 bits can hold."""
    side, limits = 70_001, Limits(600)
    with (tmp_path / "big").open("wb") as file:
        file.write(f"P5 {side} {side} 255 ".encode())
        file.seek(side * side - 4, os.SEEK_CUR)
        file.write(b" the")
    (tmp_path / "pair").write_text(PAIR)
    assert lab("lab_a_histogram", 2, "big", "pair", 1, "out", cwd=tmp_path, limits=limits).ok
    counts = list(map(int, (tmp_path / "out").read_text().split()))
    assert (counts[0], counts[ord("e")], sum(counts)) == (side * side - 4, 1, side * side)

    with (tmp_path / "big").open("wb") as file:
        file.writelines([b"a " * 2**20] * 2100)
    printed = lab("lab_b_wordfreq", 2, "big", "a", "b2", cwd=tmp_path, limits=limits).stdout
    assert f"a -> {2100 * 2**20}\n" in printed
    (tmp_path / "big").unlink()

    count = 2**31 + 11
    assert lab(
        "lab_mergesort", 2, count, "--quiet", "--output", "out", cwd=tmp_path, limits=limits
    ).ok
    check = "uniq -c out | awk '$2 != NR { exit 1 } { n += $1 } END { printf \"%.0f\", n }'"
    assert subprocess.check_output(check, shell=True, cwd=tmp_path) == str(count).encode()
    (tmp_path / "out").unlink()
