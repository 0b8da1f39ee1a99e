import subprocess

import networkx as nx
import pytest
from running import assert_refused, mpilab

from data import generators, samples
from lab_a_histogram import reference
from mpilab.basics import paths
from mpilab.basics.labs import all_labs
from mpilab.basics.network import read_network
from mpilab.grading.samples import expected_files


def test_data_is_what_the_generators_and_the_reference_give():
    for name, contents in samples.inputs().items():
        assert (paths.DATA / name).read_bytes() == contents, name
    for lab in all_labs():
        assert expected_files(lab) == {
            f"expected/{file.name}": file.read_bytes() for file in lab.path.glob("expected/*")
        }


@pytest.mark.parametrize("pattern", generators.IMAGE_PATTERNS)
def test_netpbm_reads_both_forms_alike_and_agrees_with_the_reference(pattern):
    def netpbm(program, pgm):
        return subprocess.run(program, input=pgm, capture_output=True, check=True).stdout

    plain, binary = (b"".join(generators.image(pattern, 301, 7, 5, p)) for p in (True, False))
    assert netpbm(["pamtopnm"], plain) == binary
    counts = list(map(int, netpbm(["pgmhist", "-machine"], binary).split()[1::2]))
    assert reference.histogram(plain) == reference.histogram(binary) == counts


@pytest.mark.parametrize(
    ("shape", "model"),
    [
        ("ring", nx.cycle_graph(12)),
        ("path", nx.path_graph(12)),
        ("star", nx.star_graph(11)),
        ("grid", nx.grid_2d_graph(3, 4)),
        ("complete", nx.complete_graph(12)),
    ],
)
def test_shapes(shape, model):
    assert nx.is_isomorphic(nx.Graph(dict(enumerate(generators.network(shape, 12)))), model)


def test_every_network_is_connected_and_the_reference_finds_its_bfs_tree():
    for shape in generators.NETWORK_SHAPES:
        for nodes in range(1, 20):
            network = generators.network(shape, nodes, seed=nodes)
            graph = nx.Graph(dict(enumerate(network)))
            assert nx.is_connected(graph) and nx.number_of_selfloops(graph) == 0
            nearer = nx.predecessor(graph, nodes // 2)
            lowest = {node: min(others) for node, others in nearer.items() if others}
            assert reference.bfs_parents(network, nodes // 2) == lowest


@pytest.mark.parametrize("size", [0, 1, 57, 9999])
def test_text_has_the_size_asked_for(size):
    text = b"".join(generators.text(size, 3))
    assert len(text) == size and text.decode().encode() == text


def test_the_seed_decides(tmp_path):
    first, again, other = (mpilab("generate", "numbers", "--seed", s).stdout for s in (4, 4, 5))
    assert first == again != other and len(first.split()) == 1000
    out = tmp_path / "new folder" / "graph.txt"
    assert mpilab("generate", "graph", "--shape", "star", "--nodes", 3, "--out", out).ok
    assert read_network(out) == [{1, 2}, {0}, {0}]


def test_bad_usage():
    assert_refused(mpilab("generate", "image", "--width", "0"), 2, "--width")
