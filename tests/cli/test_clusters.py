"""The simulator: its networks, what a rank sees, and the labs' answers at scale."""

import argparse
import json

import pytest
from costs import printed_fields
from running import SOURCE, lab, mpilab
from simulating import needs_simulator, simulated

from data import generators
from data.network import matrix_text
from lab_a_histogram.reference import bfs_parents, histogram
from lab_b_wordfreq.reference import word_counts
from lab_mergesort.reference import classic_values
from mpilab import launch
from mpilab.basics import paths
from mpilab.launch.programs import own_program
from mpilab.launch.simulator import clusters
from mpilab.launch.simulator.clusters import Cluster
from mpilab.launch.simulator.job import lab_module
from mpilab.trace.running import Tracing, run_traced

pytestmark = needs_simulator

PROSE = paths.DATA / "texts/prose.txt"
WAVES = paths.DATA / "images/waves.pgm"
ENVELOPE = 16  # the bytes that SimGrid adds to each message


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    source, scratch = SOURCE / "tests/cli/simulated_program.cpp", tmp_path_factory.mktemp("a b,")
    program = own_program(source, launch.Launcher(cluster=Cluster()), scratch)

    def make(ranks, *args, hostfile=None, **cluster):
        launcher = launch.Launcher(hostfile=hostfile, cluster=Cluster(**cluster))
        return launch.Job(ranks, [program, *map(str, args)], launcher=launcher)

    return make


def numbers(job):
    result = launch.run(job)
    assert result.ok, result
    return list(map(float, result.stdout.split()))


def around(a, b, side):
    return min((a - b) % side, (b - a) % side)


@pytest.mark.parametrize(
    ("shape", "sides", "ranks", "links"),
    [
        ("flat", (), 6, lambda a, b: 2),
        ("ring", (), 2, lambda a, b: 1),
        ("ring", (), 7, lambda a, b: around(a, b, 7)),
        ("torus", (), 20, lambda a, b: around(a % 5, b % 5, 5) + around(a // 5, b // 5, 4)),
        ("mesh", (), 20, lambda a, b: abs(a % 5 - b % 5) + abs(a // 5 - b // 5)),
        ("mesh", (), 5, lambda a, b: abs(a - b)),
        ("mesh", (2, 2, 2), 8, lambda a, b: (a ^ b).bit_count()),
        (
            "fat-tree",
            (),
            70,
            lambda a, b: 2 if a // 8 == b // 8 else 4 if a // 64 == b // 64 else 6,
        ),
    ],
)
def test_a_message_takes_its_routes_latency_and_its_size(job, shape, sides, ranks, links):
    for source in (0, ranks - 1):
        cluster = {"shape": shape, "sides": sides, "latency": 3e-6, "bandwidth": 2e8}
        routes = [links(source, dest) for dest in range(ranks) if dest != source]
        expected = [count * 3e-6 + (1000 + ENVELOPE) / 2e8 for count in routes]
        assert numbers(job(ranks, "ping", source, 1000, **cluster)) == pytest.approx(expected)


def test_the_mesh_routes_as_the_lab_assumes():
    """No two messages of a phase share a link, or this would take longer."""
    result = simulated("lab_alltoall", 16, "--topology", "mesh:4x4", shape="mesh", latency=0)
    assert float(printed_fields(result)["time"]) <= 16 * (4096 + ENVELOPE) * 1e-9 * 1.001


def test_a_platform_files_hosts_go_in_its_own_order(job, tmp_path):
    platform, hosts = tmp_path / "my ring.xml", tmp_path / "my hosts"
    platform.write_text(
        '\ufeff<?xml version="1.0"?>\r\n'
        '<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-11" speed="1Gf"'
        ' bw="1PBps" lat="1ms" topology="TORUS" topo_parameters="12"/></platform>'
    )
    found = numbers(job(4, "ping", 0, 0, shape=platform))
    assert found == pytest.approx([1e-3, 2e-3, 3e-3], rel=1e-4)
    hosts.write_bytes(b"\xef\xbb\xbfn0\r\n\r\nn6  # opposite\r\n")
    found = numbers(job(2, "ping", 0, 0, shape=platform, hostfile=hosts))
    assert found == pytest.approx([6e-3], rel=1e-4)


def test_each_rank_has_its_own_globals_and_random_numbers(job):
    lines = sorted(launch.run(job(3, "state")).stdout.splitlines())
    assert lines == [f"{r} 1 {classic_values(1, r + 1)[0]}" for r in range(3)]


@pytest.mark.parametrize("how", [[], ["polling"]])
def test_a_probe_ends_when_its_message_is_sent(job, how):
    assert numbers(job(2, "wait", *how)) == pytest.approx([3 + 10e-6], abs=1e-7)


@pytest.mark.parametrize(
    ("args", "status", "words", "kind"),
    [
        (["fail", "deadlock"], 3, "deadlock", "deadlock"),
        (["fail", "probe"], 3, "deadlock", "deadlock"),
        (["fail", "abort"], 7, "rank 1 called MPI_Abort with code 7", "abort"),
        (["fail", "abort-0"], 1, "MPI_Abort with code 0", "abort"),
        (["fail", "leave"], 1, "never called MPI_Finalize", "not-finalized"),
        (["fail", "throw"], 134, "no such luck", "crash"),
        (["fail", "bad-rank"], 134, "MPI_ERR_RANK", "mpi-error"),
        (["status"], 5, "", "exit-status"),
    ],
)
def test_a_failure_has_a_status_a_reason_and_a_finding(job, tmp_path, args, status, words, kind):
    result = launch.run(job(3, *args))
    assert (result.status, result.stopped) == (status, None)
    assert words in result.stderr and len(result.stderr.splitlines()) <= 2
    traced = run_traced(job(3, *args), Tracing(tmp_path))
    assert [(finding.kind, finding.ranks) for finding in traced.findings] == [(kind, [1])]


def test_times_repeat_unless_computation_is_counted(tmp_path):
    def phases(**cluster):
        flags = ["--quiet", "--kernel", "textbook", "--timings", tmp_path / "t.json"]
        assert simulated("lab_mergesort", 4, 200_000, *flags, **cluster).ok
        return json.loads((tmp_path / "t.json").read_text())["phases"]

    free = phases()
    assert free == phases() and free["sort"] == 0
    assert phases(count_computation=True)["sort"] > 0


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("lab_b_wordfreq", [PROSE, "--top", 20, "b2"]),
        ("lab_mergesort", [50, "--algorithm", "samplesort"]),
        ("lab_broadcast", ["--bytes", 9999, "--root", 2]),
        ("lab_alltoall", ["--topology", "mesh:3x2"]),
    ],
)
def test_a_lab_prints_what_it_does_under_the_real_mpi(name, args):
    """All but the last line, which has the time."""
    real, found = lab(name, 6, *args), simulated(name, 6, *args, shape="torus")
    assert real.ok and found.ok
    assert found.stdout.splitlines()[:-1] == real.stdout.splitlines()[:-1] != []


@pytest.mark.parametrize("traversal", ["bfs", "echo", "tarry"])
def test_the_histogram_at_1024_ranks(tmp_path, traversal):
    network = generators.network("random", 1024)
    matrix, output, tree = (tmp_path / name for name in ("matrix", "counts", "tree"))
    matrix.write_text(matrix_text(network))
    flags = ["--traversal", traversal, "--tree", tree]
    assert simulated("lab_a_histogram", 1024, WAVES, matrix, 5, output, *flags).ok
    assert list(map(int, output.read_text().split())) == histogram(WAVES.read_bytes())
    if traversal == "bfs":
        links = (line.split(" -> ") for line in tree.read_text().splitlines()[1:-1])
        assert {int(child): int(up) for up, child in links} == bfs_parents(network, 5)


@pytest.mark.large
@pytest.mark.parametrize("method", ["b1", "b2"])
def test_part_b_at_4096_ranks(method):
    count = word_counts(PROSE.read_text(encoding="utf-8"))["the"]
    assert f"the -> {count}\n" in simulated("lab_b_wordfreq", 4096, PROSE, "the", method).stdout


@pytest.mark.parametrize("algorithm", ["tree", pytest.param("samplesort", marks=pytest.mark.slow)])
def test_the_sort_at_1024_ranks(tmp_path, algorithm):
    flags = ["--quiet", "--algorithm", algorithm, "--output", tmp_path / "sorted"]
    assert simulated("lab_mergesort", 1024, 20_001, *flags).ok
    found = list(map(int, (tmp_path / "sorted").read_text().split()))
    assert found == sorted(classic_values(20_001))


def test_sample_sort_among_many_ranks_sends_no_empty_part(tmp_path):
    command = [lab_module("lab_mergesort"), "200", "--algorithm", "samplesort"]
    job = launch.Job(65, command, launcher=launch.Launcher(cluster=Cluster()))
    run = run_traced(job, Tracing(tmp_path))
    assert run.result.stdout.splitlines()[-2].split() == list(map(str, sorted(classic_values(200))))
    assert 0 < len(run.trace.messages) <= 200 and all(each.bytes for each in run.trace.messages)


def test_the_collectives_at_scale():
    fields = printed_fields(simulated("lab_broadcast", 1024, "--bytes", 5000))
    assert fields["verified"] == "5000 bytes on each of 1024 ranks"
    flags = ["--topology", "torus:16x16", "--bytes", 8]
    fields = printed_fields(simulated("lab_alltoall", 256, *flags, shape="torus"))
    assert fields["verified"] == "2048 bytes on each of 256 ranks"


def test_links_are_read_in_the_usual_units():
    for text in ("5us", "5 µs", "0.005ms", "5e-6", "5000ns"):
        assert clusters.latency(text) == pytest.approx(5e-6)
    for text in ("1GB/s", "1GBps", "8Gbps", "8 Gbit/s", "1e9", "1000MB/s"):
        assert clusters.bandwidth(text) == pytest.approx(1e9)
    for read, text in [
        (clusters.latency, "5"),
        (clusters.bandwidth, "1"),
        (clusters.latency, "-1"),
    ]:
        with pytest.raises(argparse.ArgumentTypeError):
            read(text)


def test_calls_that_simgrid_lacks_or_gets_wrong_give_what_the_real_mpi_does():
    real, simulated = (
        mpilab("run", "-n9", "--timeout=60", *flags, "--", SOURCE / "tests/cli/as_real_mpi.cpp")
        for flags in ([], ["--cluster=flat", "--count-work"])
    )
    assert simulated.ok and len(real.stdout.splitlines()) == 9 * 8
    assert simulated.stdout == real.stdout
