"""A source builds as it did for its student, and work that is not begun is told so briefly."""

import pytest
from grading import SUBMISSIONS, Graded, edited, variant

from mpilab.basics import paths, skeletons

SORT = "correct/sort-c-style/Sort.cpp"
HEAD = "#include <mpi.h>"


def test_c_is_built_as_c(tmp_path):
    edits = [("(int*)calloc", "calloc"), ("int id, p,", "int new, class, id, p,")]
    (tmp_path / "Sort.c").write_text(edited((SUBMISSIONS / SORT).read_text(), edits))
    result = Graded(tmp_path / "Sort.c", tmp_path, "--rubric=sort", "--case=sort/eight")
    assert result.score == 100 and "costs nothing" not in result.text


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("int up() { return ceil(0.5) + INT_MAX; }", ["<cmath>", "<climits>"]),
        pytest.param(
            "#include <vector>\nint count;\nvoid f(int* v) { std::sort(v, v + 1); }",
            ["`sort` without #include <algorithm>"],
            marks=pytest.mark.large,
        ),
        pytest.param("std::bitset<4> bits;", ["`bitset` without"], marks=pytest.mark.large),
    ],
    ids=["two of C's", "one of C++'s", "a rare one"],
)
def test_a_missing_header_is_forgiven_with_a_note(code, told, tmp_path):
    source = variant(SORT, tmp_path, (HEAD, f"{HEAD}\n{code}"))
    result = Graded(source, tmp_path, "--case=sort/eight")
    assert result.score == 100 and all(words in result.json["output"] for words in told)


def test_a_real_error_is_shown_without_the_forgiven_ones(tmp_path):
    source = variant(
        SORT, tmp_path, (HEAD, f"{HEAD}\nint up() {{ return ceil(0.5); }}\nint x = y;")
    )
    result = Graded(source, tmp_path, "--case=sort/eight")
    assert result.score == 0 and "'y' was not declared" in result.text
    assert "ceil" not in result.text


@pytest.mark.parametrize(
    "lab",
    [
        "lab_b_wordfreq",
        *(
            pytest.param(lab, marks=pytest.mark.large)
            for lab in ("lab_a_histogram", "lab_mergesort", "lab_broadcast", "lab_alltoall")
        ),
    ],
)
def test_an_untouched_skeleton_gets_nothing_and_three_lines(lab, tmp_path):
    ((name, source),) = skeletons.sources(paths.SHARE / lab).items()
    text = skeletons.skeleton(source, solved=False)
    (tmp_path / name).write_text(text)
    result = Graded(tmp_path / name, tmp_path)
    line = text[: text.index("// TODO 1")].count("\n") + 1
    assert result.score == 0
    for part in result.text.split("Total:")[0].strip().split("\n\n"):
        assert len(part.splitlines()) == 3 and f"TODO 1 is at {name}:{line}." in part
