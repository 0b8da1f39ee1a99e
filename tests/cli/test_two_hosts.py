"""The labs and a timing sweep, across two hosts made of network namespaces."""

import csv
import re
from pathlib import Path

import pytest
from abilities import require

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process

TWO_HOSTS = ["unshare", "--map-root-user", "--net", "--mount"]
TWO_HOSTS += [Path(__file__).with_name("two_hosts.sh")]


@pytest.fixture
def on_two_hosts(tmp_path):
    world = run_process([paths.PRIVATE / "print_world"], Limits()).stdout
    if re.search(r"MPICH Version:\s*4", world):
        pytest.skip("across these hosts MPICH 4 often hangs in MPI_Finalize")
    require("ip", "network namespaces")
    slots = " slots=2" if "Open MPI" in world else ":2"
    (tmp_path / "hosts").write_text(f"10.0.0.1{slots}\n10.0.0.2{slots}\n")

    def mpilab(command, *args):
        words = [paths.BIN / "mpilab", command, "--hostfile", "hosts", *map(str, args)]
        result = run_process([*TWO_HOSTS, *words], Limits(240), cwd=tmp_path)
        assert result.ok, result
        return result.stdout

    return mpilab


def received_by_second_host(folder):
    return int((folder / "received").read_text().split()[1])


def test_histogram(on_two_hosts, tmp_path):
    inputs = paths.DATA / "images/waves.pgm", paths.DATA / "networks/ring4.txt"
    on_two_hosts("run", "-n", 4, "--", "lab_a_histogram", *inputs, 3, "counts")
    assert (tmp_path / "counts").read_text() == (
        paths.SHARE / "lab_a_histogram/expected/waves.txt"
    ).read_text()


@pytest.mark.parametrize("method", ["b1", "b2"])
def test_half_of_a_text_crosses_the_wire(on_two_hosts, tmp_path, method):
    (tmp_path / "text").write_text("the theme " * 400_000)
    printed = on_two_hosts("run", "-n", 4, "--", "lab_b_wordfreq", "text", "the", method)
    assert "the -> 400000\n" in printed
    assert 2_000_000 < received_by_second_host(tmp_path) < 3_000_000


def test_sort(on_two_hosts, tmp_path):
    numbers = paths.DATA / "numbers/random.txt"
    on_two_hosts("run", "-n", 4, "--", "lab_mergesort", "--input", numbers, "--output", "sorted")
    expected = sorted(numbers.read_text().split(), key=int)
    assert (tmp_path / "sorted").read_text().split() == expected


@pytest.mark.parametrize(
    ("lab", "size"),
    [(["lab_broadcast"], 1_000_000), (["lab_alltoall", "--topology", "ring:4"], 4_000_000)],
)
def test_collectives(on_two_hosts, tmp_path, lab, size):
    printed = on_two_hosts("run", "-n", 4, "--", *lab, "--bytes", 1_000_000)
    assert f"verified: {size} bytes on each of 4 ranks" in printed
    assert received_by_second_host(tmp_path) > 1_000_000


def test_timing_sweep(on_two_hosts, tmp_path):
    on_two_hosts("time", "--out", ".", "--lab", "lab_b_wordfreq", "--ranks", "2,4", "--repeats", 1)
    with (tmp_path / "timing.csv").open() as file:
        runs = {(row["variant"], row["ranks"]) for row in csv.DictReader(file)}
    assert runs == {("b1", "2"), ("b1", "4"), ("b2", "2"), ("b2", "4")}
    assert received_by_second_host(tmp_path) > 1_000_000
