"""The heat program, in C++ and in C, against a plate that NumPy steps as a whole."""

import numpy as np
import pytest
from compiling import compile_source
from grading import Graded
from running import SOURCE, assert_refused

from mpilab import launch
from mpilab.basics import paths, skeletons

LAB = SOURCE / "lab_stencil"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
LABELS = ["total heat", "weighted sum", "sum of squares", "hottest cell", "time"]


def built(name, folder, *, solved):
    source = folder / name
    source.write_text(skeletons.skeleton(skeletons.sources(LAB)[name], solved=solved))
    standard = "-std=c11" if source.suffix == ".c" else "-std=c++17"
    return compile_source(source, folder / "Heat", "-O2", standard, *STRICT)


@pytest.fixture(scope="module", params=["C++", "C"])
def heat(request, tmp_path_factory):
    if request.param == "C":
        return built("Heat.c", tmp_path_factory.mktemp("heat"), solved=True)
    return paths.BIN / "lab_stencil_plain"


def run(program, ranks, *args):
    settings = launch.preloading("libmpilab_share_cores.so")
    return launch.run(launch.Job(ranks, [program, *map(str, args)], settings))


def plate_after(rows, columns, steps):
    row, column = np.indices((rows, columns))
    y, x = 100 * row // rows, 100 * column // columns
    disc = (y - 36) ** 2 + 2 * (x - 30) ** 2 < 600
    bar = (y >= 62) & (y < 82) & (x >= 46) & (x < 90)
    grain = (7 * row**2 + 13 * column**2 + 5 * row * column + 3 * row) % 89
    plate = 1 + grain / 5 + np.select([disc, bar], [80, 55])
    for _ in range(steps):
        p = np.pad(plate, 1)
        plate = (plate + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]) / 5
    return plate


def assert_prints(result, plate):
    assert result.ok and not result.stderr, result
    labels, values = zip(*(line.split(": ") for line in result.stdout.splitlines()), strict=True)
    row, column = np.indices(plate.shape) + 1
    sums = [plate.sum(), (plate * (row + 3 * column)).sum(), (plate**2).sum(), plate.max()]
    assert list(labels) == LABELS
    assert list(map(float, values[:-1])) == pytest.approx(sums, rel=1e-11)


@pytest.mark.parametrize(
    ("ranks", "rows", "columns", "steps"),
    [(1, 1, 1, 2), (2, 9, 14, 0), (3, 10, 1, 4), (4, 13, 2051, 3), (6, 3, 2, 3), (6, 23, 17, 12)],
)
def test_the_sums(heat, ranks, rows, columns, steps):
    assert_prints(run(heat, ranks, rows, columns, steps), plate_after(rows, columns, steps))


def test_the_picture(heat, tmp_path):
    plate = plate_after(11, 15, 4)
    assert_prints(run(heat, 4, 11, 15, 4, tmp_path / "heat.pgm"), plate)
    words = (tmp_path / "heat.pgm").read_text().split()
    assert words[:4] == ["P2", "15", "11", "255"]
    assert list(map(int, words[4:])) == list((2.55 * plate).astype(int).flat)


@pytest.mark.parametrize("name", ["absent/heat.pgm", "/dev/full"])
def test_a_picture_that_cannot_be_written(heat, name, tmp_path):
    result = run(heat, 2, 4, 4, 1, tmp_path / name)
    assert result.status == 1
    assert result.stderr.startswith(f"error: cannot write the picture {tmp_path / name}\n")


@pytest.mark.parametrize(
    "args", ["4 4", "4 4 1 a b", "4 0 1", "4x 4 1", "4 4 -1", "4294967300 4 1", "100000 100000 1"]
)
def test_bad_arguments(heat, args):
    assert_refused(run(heat, 2, *args.split()), 2, "ROWS COLUMNS STEPS [PICTURE]")


@pytest.mark.parametrize(("rows", "columns"), [(1, 9), (9, 1)])
def test_more_ranks_along_a_side_than_cells(heat, rows, columns):
    assert_refused(run(heat, 4, rows, columns, 1), 2, f"{rows} x {columns} cells", "2 x 2 ranks")


@pytest.mark.parametrize("name", ["Heat.cpp", "Heat.c"])
def test_an_untouched_skeleton_has_no_warnings_and_leaves_the_plate_as_it_was(name, tmp_path):
    result = run(built(name, tmp_path, solved=False), 2, 7, 5, 3, tmp_path / "heat.pgm")
    assert_prints(result, plate_after(7, 5, 0))


@pytest.mark.large
@pytest.mark.parametrize(
    ("name", "solved", "score", "said"),
    [
        ("Heat.c", True, 100, "on 64 ranks it takes"),
        ("Heat.cpp", False, 0, "TODO 1 is at Heat.cpp:"),
    ],
)
def test_it_is_graded_by_its_file_alone(name, solved, score, said, tmp_path):
    (tmp_path / name).write_text(skeletons.skeleton(skeletons.sources(LAB)[name], solved=solved))
    graded = Graded(name, tmp_path)
    assert graded.score == score and said in graded.text
