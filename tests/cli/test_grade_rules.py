"""Rules at their edges: odd programs that are right, sly ones that are not, and strict rubrics.

test_rules.py has each of these on a written trace, so most of the real programs are marked slow.
"""

import pytest
from grading import Graded, edited, variant

from mpilab.basics import paths, skeletons

A = "correct/c-style-globals/ImplementationA.cpp"
B = "correct/c-style-globals/ImplementationB.cpp"
LOCAL_TREE = "faulty/a-no-search/ImplementationA.cpp"
DEPTH_FIRST = "correct/classes-depth-first/ImplementationA.cpp"
DEFAULT = (paths.SHARE / "lab_a_histogram/rubrics/default.toml").read_text()
W = "MPI_COMM_WORLD"
END = "MPI_Finalize();"
HEAD = "#include <mpi.h>"
slow = pytest.mark.slow


def row(name, *values, marks=()):
    return pytest.param(*values, id=name, marks=marks)


SECOND_LAP = f"""if (argv[3][1] == '2') {{
  if (rank) MPI_Recv(&total, 1, MPI_INT, rank - 1, 1, {W}, &st);
  MPI_Send(&total, 1, MPI_INT, (rank + 1) % nprocs, 1, {W});
  if (!rank) MPI_Recv(&total, 1, MPI_INT, nprocs - 1, 1, {W}, &st); }}"""
SLOWEST = f"MPI_Reduce(&start, &end, 1, MPI_DOUBLE, MPI_MAX, 0, {W});"
SLOWEST_LATER = f"""MPI_Request request;
MPI_Ireduce(&start, &end, 1, MPI_DOUBLE, MPI_MAX, 0, {W}, &request); MPI_Wait(&request, &st);"""
BIN_BY_BIN = [
    ("MPI_Recv(got.data(), 256,", "for (int& bin : got) MPI_Recv(&bin, 1,"),
    ("MPI_Send(h.data(), 256,", "for (int bin : h) MPI_Send(&bin, 1,"),
]
EARLY_SEARCH = [
    (
        "// split by whole rows",
        f"if (rank == root) MPI_Send(dims, 1, MPI_INT, 1 - root, 5, {W});\n"
        f"else MPI_Recv(dims, 1, MPI_INT, root, 5, {W}, MPI_STATUS_IGNORE);",
    )
]
GATHERED = [
    ("total += count;", ""),
    (
        "  if (rank == 0) {\n    end",
        f"int all[8]; MPI_Gather(&count, 1, MPI_INT, all, 1, MPI_INT, 0, {W}); total = 0;\n"
        "for (int i = 0; i < nprocs; i++) total += all[i];\nif (rank == 0) {\n end",
    ),
]
SIZES_ONLY = [
    ("if (rank == 0) {\n    read_image", "{\n    read_image"),
    ("MPI_Scatterv(image,", "mine = image + displs[rank];  //"),
]


@pytest.mark.parametrize(
    ("base", "edits", "case", "faults"),
    [
        row("second lap", B, [(END, SECOND_LAP + SLOWEST + END)], "b2/many-edges", {}, marks=slow),
        row("bin by bin", LOCAL_TREE, BIN_BY_BIN, "a/tail", {"search": "no search"}, marks=slow),
        row("search before the last scatter", LOCAL_TREE, EARLY_SEARCH, "a/pair", {}, marks=slow),
        row("slowest time by MPI_Ireduce", B, [(END, SLOWEST_LATER + END)], "b2/even", {}),
        row("no return", B, [("void read_words", "int read_words")], "b1/odd", {}),
        row("c++20", B, [(HEAD, f"{HEAD}\nconsteval int two() {{ return 2; }}")], "b1/odd", {}),
        row("c++11", B, [(HEAD, f"{HEAD}\nvoid f() throw(int);")], "b1/odd", {}, marks=slow),
        row(
            "naps in turn",
            B,
            [(HEAD, f"{HEAD}\n#include <unistd.h>"), (END, f"sleep(rank); {END}")],
            "b1/ends",
            {},
            marks=slow,
        ),
        row("ring for show", B, GATHERED, "b2/long", {"ring": "ring carries no sum"}),
        row(
            "scatters no pixel",
            A,
            SIZES_ONLY,
            "a/ring",
            {"scatter": "data not scattered"},
            marks=slow,
        ),
        row(
            "total passed down from rank 0",
            "correct/master-writes/ImplementationA.cpp",
            [("atoi(argv[3])", "0")],
            "a/star",
            {"tree": "initiator ignored"},
            marks=slow,
        ),
        row("never finalizes", B, [(END, "")], "b1/odd", {"answers": "bad exit"}),
    ],
)
def test_the_default_rubric(base, edits, case, faults, tmp_path):
    result = Graded(variant(base, tmp_path, *edits), tmp_path, "--case", case)
    assert result.faults(case.split("/")[0]) == faults, result.text
    assert result.result.ok == (not faults)


STRICT = edited(
    DEFAULT,
    [
        ('bfs_depths = "off"', "bfs_depths = 1"),
        ('only_scatters_first = "off"', "only_scatters_first = 1"),
        ('direction = "either"', 'direction = "up"'),
        ("closed = false", "closed = true"),
        (
            "[parts.a.checks]",
            "[parts.a.options]\nscatterv = false\none_rank = true\n[parts.a.checks]",
        ),
    ],
)


@pytest.mark.parametrize(
    ("base", "case", "failed"),
    [
        (A, "a/path", {"scatter", "only_scatters_first"}),
        pytest.param(DEPTH_FIRST, "a/triangle", {"bfs_depths", "only_scatters_first"}, marks=slow),
        pytest.param(DEPTH_FIRST, "a/alone", {"only_scatters_first"}, marks=slow),
        pytest.param("correct/vectors-levels/ImplementationB.cpp", "b2/even", {"ring"}, marks=slow),
        pytest.param("correct/chatty-polling/ImplementationB.cpp", "b2/even", {"ring"}, marks=slow),
    ],
)
def test_a_strict_rubric_refuses_what_the_default_allows(base, case, failed, tmp_path):
    (tmp_path / "strict.toml").write_text(STRICT)
    result = Graded(variant(base, tmp_path), tmp_path, "--rubric=strict.toml", "--case", case)
    assert result.faults(case.split("/")[0]).keys() == failed, result.text


@pytest.mark.parametrize(
    ("case", "failed"), [("broadcast/ranks-5", {"rounds"}), ("alltoall/ranks-5", {"sends", "load"})]
)
def test_a_collective_before_its_last_todo_has_the_right_bytes_and_the_wrong_messages(
    case, failed, tmp_path
):
    part = case.split("/")[0]
    ((name, source),) = skeletons.sources(paths.SHARE / f"lab_{part}").items()
    (tmp_path / name).write_text(skeletons.skeleton(source, solved=False, up_to=3))
    result = Graded(tmp_path / name, tmp_path, "--case", case)
    assert result.faults(part).keys() == failed, result.text
