import json
import re
import subprocess

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import assert_refused, lab

from data import generators
from data.network import matrix_text
from mpilab.basics import paths

IMAGE = paths.DATA / "images/waves.pgm"
PAIR = "0 1\n1 0\n"


def pgmhist(image):
    printed = subprocess.run(["pgmhist", "-machine", image], capture_output=True, check=True).stdout
    counts = [int(count) for count in printed.split()[1::2]]
    return "".join(f"{count}\n" for count in counts + [0] * (256 - len(counts)))


def histogram(folder, ranks=2, image=IMAGE, matrix=PAIR, initiator=0, *options):
    (folder / "matrix.txt").write_text(matrix)
    return lab(
        "lab_a_histogram", ranks, image, "matrix.txt", initiator, "out.txt", *options, cwd=folder
    )


@st.composite
def images(draw):
    width, height = draw(st.integers(1, 40)), draw(st.integers(1, 9))
    maxval = draw(st.sampled_from([1, 32, 254, 255]))
    random = draw(st.randoms(use_true_random=True))
    pixels = [random.randint(0, maxval) for _ in range(width * height)]
    pixels[0] = min(maxval, draw(st.sampled_from(b"\n\r \t#0")))
    gap = st.sampled_from([" ", "\n", "\r\n", "\t \n", "#1 2\n", " # P5\r\n"])
    header = "".join(f"{draw(gap)}{number}" for number in (width, height, maxval))
    if draw(st.booleans()):
        return f"P5{header}\n".encode() + bytes(pixels)
    raster = "".join(f"{random.choice([' ', '  ', chr(10), chr(13) + chr(10)])}{p}" for p in pixels)
    return f"P2{header}{raster}\n".encode()


@settings(max_examples=15)
@given(pgm=images(), kernel=st.sampled_from(["fast", "textbook"]))
def test_agrees_with_pgmhist(tmp_path_factory, pgm, kernel):
    folder = tmp_path_factory.mktemp("image")
    (folder / "in.pgm").write_bytes(pgm)
    assert histogram(folder, 2, "in.pgm", PAIR, 1, "--kernel", kernel).ok
    assert (folder / "out.txt").read_text() == pgmhist(folder / "in.pgm")


@pytest.mark.parametrize(
    ("traversal", "ranks"), [("bfs", 1), ("bfs", 11), ("bfs", 32), ("echo", 7), ("tarry", 7)]
)
def test_tree_spans_the_network(tmp_path, traversal, ranks):
    network = generators.network("random", ranks, seed=ranks)
    root = ranks // 2
    matrix = f"{matrix_text(network)}initiator {root}\n"
    options = ["--traversal", traversal, "--tree", "tree.dot", "--timings", "t.json"]
    result = histogram(tmp_path, ranks, IMAGE, matrix, "-", *options)
    assert result.ok and result.stdout == result.stderr == ""
    assert (tmp_path / "out.txt").read_text() == pgmhist(IMAGE)

    graph = nx.Graph(dict(enumerate(network)))
    links = re.findall(r"(\d+) -> (\d+)", (tmp_path / "tree.dot").read_text())
    tree = nx.DiGraph((int(parent), int(child)) for parent, child in links)
    tree.add_node(root)
    assert nx.is_arborescence(tree) and len(tree) == ranks and tree.in_degree(root) == 0
    assert all(graph.has_edge(*link) for link in tree.edges)
    if traversal == "bfs":
        nearer = nx.predecessor(graph, root)
        assert set(tree.edges) == {(min(nearer[n]), n) for n in graph if n != root}

    timings = json.loads((tmp_path / "t.json").read_text())
    assert (timings["version"], timings["variant"], timings["ranks"]) == (1, traversal, ranks)
    assert list(timings["phases"]) == ["scatter", "count", "search", "combine"]
    assert timings["seconds"] == pytest.approx(sum(timings["phases"].values()))


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        ("0 1 0\n1 0\n0 1 0\n", ["line 2", "ragged"]),
        ("0 1 1\n1 0 1\n0 1 0\n", ["one-way", "row 0, column 2"]),
        ("0 1 0\n1 0 0\n0 0 0\n", ["unreachable", ": 2"]),
        (PAIR, ["-n 2"]),
    ],
)
def test_bad_matrix_leaves_the_output_whole(tmp_path, matrix, words):
    (tmp_path / "out.txt").write_text("earlier")
    assert_refused(histogram(tmp_path, 3, IMAGE, matrix), 1, "matrix.txt", *words)
    assert (tmp_path / "out.txt").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("pgm", "words"),
    [
        (b"P6 1 1 255\nrgb", ["colour", "ppmtopgm"]),
        (b"P5 1 1 65535\nxx", ["16-bit", "pamdepth 255"]),
        (b"P2 2000000000 2000000000 255 1\n", ["truncated"]),
        (b"P2 2 1 255\n1\nx\n", ["line 3", "'x'"]),
    ],
)
def test_bad_image(tmp_path, pgm, words):
    (tmp_path / "in.pgm").write_bytes(pgm)
    assert_refused(histogram(tmp_path, 2, "in.pgm"), 1, "in.pgm", *words)


@pytest.mark.parametrize(("initiator", "status"), [("2", 2), ("one", 2), ("-", 1)])
def test_bad_initiator(tmp_path, initiator, status):
    assert_refused(histogram(tmp_path, 2, IMAGE, PAIR, initiator), status, "INITIATOR")


def test_output_may_not_replace_an_input(tmp_path):
    (tmp_path / "out.txt").write_bytes(IMAGE.read_bytes())
    assert_refused(histogram(tmp_path, 2, "out.txt"), 1, "out.txt")
    assert (tmp_path / "out.txt").read_bytes() == IMAGE.read_bytes()
