"""mpilab time for any program, on one whose serial fraction is planted."""

import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from running import SOURCE, assert_refused, mpilab
from simulating import needs_simulator
from test_time import rows, words_in

from mpilab.basics import paths
from mpilab.measuring import load
from mpilab.measuring.any_program import grows, sized_for
from mpilab.measuring.scaling import Point, Scaling

PLANTED = SOURCE / "tests" / "traced" / "sources" / "planted.c"


def scaling(times, weak=False, cores=None, **uncrowded):
    points = [Point("p", n, [t], uncrowded=uncrowded.get(f"at{n}")) for n, t in times.items()]
    return Scaling(points, weak, cores)


def numbers(folder, name):
    return [float(row[name] or "nan") for row in rows(folder, "scaling.csv")]


@pytest.mark.parametrize("ranks", [(1, 2, 8), (2, 3, 16), (4, 9)])
def test_amdahls_fraction_is_found_from_any_baseline(ranks):
    found = scaling({n: 7 * (0.3 + 0.7 / n) for n in ranks})
    assert list(map(found.serial_fraction, found.points[1:])) == pytest.approx(
        [0.3] * len(ranks[1:])
    )


def test_gustafsons_fraction():
    # Of the second that 8 ranks take, 0.25 is serial. One rank would need 0.25 + 8 * 0.75.
    found = scaling({1: (0.25 + 8 * 0.75) / 8, 8: 1}, weak=True)
    assert found.speed_up(8, 1) == pytest.approx(6.25)
    assert found.serial_fraction(found.points[1]) == pytest.approx(0.25)


def test_a_serial_section_that_does_not_grow_shows_in_the_idle_ranks():
    # Seven of eight ranks are idle for a tenth of the run, which is as long as one rank's.
    points = [Point("p", 1, [1]), Point("p", 8, [1], {"work": 1 - 0.1 * 7 / 8})]
    assert Scaling(points, True, None).serial_fraction(points[1]) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("found", "verdict"),
    [
        (scaling({1: 8, 2: 4, 8: 4}, cores=2), "at 2 ranks, its serial fraction is too small"),
        (scaling({1: 8, 8: 4}, cores=2, at8=2.75), "for each, its serial fraction is 25.0%"),
        (scaling({1: 16, 8: 8}, cores=2, at1=8, at8=2.75), "its serial fraction is 25.0%"),
        (scaling({1: 8, 8: 4}, cores=2), "needs two rank counts with a core for each"),
        (scaling({1: 8, 2: 5, 8: 2.75}), "25.0%, which allows a speed-up of at most 4"),
        (scaling({1: 8, 2: 6, 8: 1.875}), "12.5%; that changes with the ranks"),
        (scaling({1: 1, 2: 3}), "more ranks make it slower"),
        (scaling({1: 0.001, 2: 0.003}), "it runs for only 1 ms"),
    ],
)
def test_the_machine_is_not_taken_for_the_program(found, verdict):
    assert verdict in found.verdict(is_real=True)


def test_sizes_grow_with_the_ranks_and_other_braces_stay():
    args = ["{1000*ranks}", "{ ranks * 3 }", "-n={100*ranks^0.5}", "m{ranks}.txt", "{a}{", "{9*n}"]
    assert sized_for(4, args) == ["4000", "12", "-n=200", "m4.txt", "{a}{", "{9*n}"]
    assert [grows([each]) for each in args] == [True] * 3 + [False] * 3


@pytest.mark.parametrize("size", ["{1000*rank}", "-n={ranks/2}", "{9*RANKS}", "{ranks+1}"])
def test_a_mistyped_size_is_refused(size, tmp_path):
    result = mpilab("time", "--program", PLANTED, "--out", tmp_path, "--", size)
    assert_refused(result, 2, "cannot be filled in")


@needs_simulator
def test_a_master_without_workers_is_not_the_baseline(tmp_path):
    flags = ["--cluster", "flat", "--ranks", "1,2,4", "-D", "COUNT", "--out", tmp_path]
    result = mpilab("time", "--program", PLANTED, *flags, "--", "farm", 2000)
    assert "at 1 rank: it does almost none of the work" in result.stderr
    assert numbers(tmp_path, "speed_up") == pytest.approx([1, 3], abs=0.05)


@needs_simulator
def test_two_programs_with_one_name_in_the_simulator(tmp_path):
    (tmp_path / "=$b").mkdir()
    shutil.copy(PLANTED, tmp_path)
    (tmp_path / "=$b/planted.c").write_text(PLANTED.read_text().replace("work(4)", "work(16)"))
    programs = ["--program", "planted.c", "--program", "=$b/planted.c", "-D", "COUNT"]
    flags = ["--cluster", "flat", "--ranks", "1,4", "--out", "."]
    result = mpilab("time", *programs, *flags, "--", "amdahl", 1000, cwd=tmp_path)
    assert result.ok and "ranks 1-3 waited for rank 0 for 50% of the run" in result.stdout
    assert numbers(tmp_path, "serial_fraction")[1::2] == pytest.approx([0.2, 0.5], abs=0.005)
    assert numbers(tmp_path, "speed_up") == pytest.approx([1, 2.5, 1, 1.6], abs=0.02)
    assert numbers(tmp_path, "collective_share")[1] == pytest.approx(3 / 4 / 2, abs=0.005)
    assert [row["program"] for row in rows(tmp_path, "scaling.csv")][2] == "'=$b/planted.c"
    assert "2. =$b/planted.c: at 4 ranks, its serial fraction is 50" in words_in(
        tmp_path / "timing.svg"
    )


@needs_simulator
@pytest.mark.large
def test_weak_scaling(tmp_path):
    flags = ["--cluster", "flat", "--ranks", "1,4", "-D", "COUNT", "--out", tmp_path]
    assert mpilab("time", "--program", PLANTED, *flags, "--", "amdahl", "{500*ranks}").ok
    # One rank does 20 units. Four do 4 + 4 in turn, each four times as long.
    assert numbers(tmp_path, "efficiency") == pytest.approx([1, 20 / 32], abs=0.005)
    assert {row["scaling"] for row in rows(tmp_path, "scaling.csv")} == {"weak"}


def test_a_rank_count_that_fails_is_left_out(tmp_path):
    flags = ["--program", PLANTED, "--repeats", 1, "--out", tmp_path, "--ranks"]
    result = mpilab("time", *flags, "1,2", "--", "pairs", 30_000)
    assert result.ok and "Left out: planted.c at 1 rank: " in result.stderr
    assert "against 2 ranks" in result.stdout and "include MPI's start" not in result.stderr
    assert numbers(tmp_path, "ranks") == [2] and numbers(tmp_path, "seconds")[0] >= 0.03


def test_a_program_that_is_no_part_b_needs_no_arguments(tmp_path):
    (source := tmp_path / "ask.c").write_text(
        "#include <mpi.h>\n#include <stdio.h>\nint main(int c, char** v) { int n = 0;"
        'MPI_Init(&c, &v); scanf("%d", &n); MPI_Finalize(); return n != 7; }'
    )
    flags = ["time", "--program", source, "--ranks", 1, "--repeats", 2, "--out", tmp_path]
    failed = mpilab(*flags)
    assert failed.status == 1 and "error: ask.c at 1 rank: it ended with status 1" in failed.stderr
    command = [paths.BIN / "mpilab", *map(str, flags)]
    subprocess.run(command, input=b"7\n", check=True, timeout=120, capture_output=True)
    assert len(rows(tmp_path)) == 2


def test_our_own_children_do_not_make_the_machine_busy(monkeypatch):
    """The cores are said to have done only what this process and its children did."""

    def cores(percpu):
        own = sum(os.times()[:4]) + others[0]
        return [SimpleNamespace(user=own / os.cpu_count(), nice=0, system=0)] * os.cpu_count()

    monkeypatch.setattr(load.psutil, "cpu_times", cores)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(os.cpu_count()))
    monkeypatch.setattr(load, "_LEAST_SECONDS", 0.02)
    others, seen = [0], load.Load()
    with seen.watching():
        subprocess.run([sys.executable, "-c", "sum(range(10**7))"], check=True)
    assert seen.warning == ""
    with seen.watching():
        others[0] = 10 * seen.available
    assert "other programs used 100% of its cores" in seen.warning


def test_a_busy_machine_is_stated_on_the_figure(tmp_path, monkeypatch):
    monkeypatch.setattr(load, "_others_seconds", lambda: time.monotonic() * os.cpu_count() * 9)
    result = mpilab(
        "time", "--out", tmp_path, "--lab", "lab_b_wordfreq", "--ranks", 1, "--repeats", 1
    )
    assert "machine was busy" in result.stderr and "machine was busy" in words_in(
        tmp_path / "timing.svg"
    )
