"""The course's own files, which may not be redistributed. MPILAB_COURSE_DATA names their folder."""

import os
from pathlib import Path

import pytest
from running import lab

FOLDER = Path(os.environ.get("MPILAB_COURSE_DATA", ""))
pytestmark = pytest.mark.skipif(not FOLDER.name, reason="MPILAB_COURSE_DATA is not set")


@pytest.mark.parametrize(("name", "initiator"), [("tc1", 0), ("tc2", 1), ("tc4", 3)])
def test_images(tmp_path, name, initiator):
    output = tmp_path / "out.txt"
    image, matrix = FOLDER / f"{name}.pgm", FOLDER / "adj_mat.txt"
    assert lab("lab_a_histogram", 4, image, matrix, initiator, output).ok
    assert output.read_bytes() == (FOLDER / f"{name}.histogram.txt").read_bytes()


@pytest.mark.parametrize(
    ("word", "counts"),
    [
        ("the", [4218, 4507, 4218]),
        ("I", [2070, 2070, 2048]),
        ("Darcy", [417, 418, 416]),
        ("Elizabeth", [635, 635, 635]),
        ("incomprehensible", [2, 2, 2]),
    ],
)
def test_pride_and_prejudice(word, counts):
    runs = [(3, "b1"), (2, "b2", "--ignore-case"), (4, "b2", "--words", "course")]
    for (ranks, *options), count in zip(runs, counts, strict=True):
        result = lab("lab_b_wordfreq", ranks, FOLDER / "PnP.txt", word, *options)
        assert result.stdout.startswith(f"Word Frequency: {word} -> {count}\n")
