"""What the grader makes of races, and of findings that are no check of a rubric."""

import re

import pytest
from grading import SUBMISSIONS, Graded, variant

LEVELS = "correct/vectors-levels/ImplementationA.cpp"
PACKETS = "correct/nonblocking/ImplementationA.cpp"


@pytest.mark.parametrize(
    "name",
    [
        "c-style-globals",
        pytest.param("chatty-polling", marks=pytest.mark.large),
        pytest.param("nonblocking", marks=pytest.mark.large),
    ],
)
@pytest.mark.parametrize(
    "attempt", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 20))]
)
def test_a_search_that_is_breadth_first_only_by_luck_fails(name, attempt, tmp_path):
    source = SUBMISSIONS / "correct" / name / "ImplementationA.cpp"
    graded = Graded(source, tmp_path, "--rubric=bfs", "--case=a/triangle", f"--seed={attempt}")
    assert graded.faults("a") == {"bfs_depths": "tree not breadth-first"}, graded.text


@pytest.mark.large
def test_a_slip_does_not_hide_a_search_that_is_right_only_by_luck(tmp_path):
    elsewhere = ("argv[4]", '"histogram.txt"')
    source = variant("correct/c-style-globals/ImplementationA.cpp", tmp_path, elsewhere)
    graded = Graded(source, tmp_path, "--rubric=bfs", "--case=a/triangle")
    assert graded.faults("a") == {
        "answers": "no output file",
        "bfs_depths": "tree not breadth-first",
    }, graded.text


def test_a_search_by_levels_is_right_in_every_order(tmp_path):
    graded = Graded(SUBMISSIONS / LEVELS, tmp_path, "--rubric=bfs", "--case=a/triangle")
    assert graded.verdict("a") == "pass", graded.text


def test_a_new_finding_in_a_right_program_is_told_and_costs_nothing(tmp_path):
    received_as = ("slice.data(), length, MPI_SHORT", "slice.data(), length, MPI_UNSIGNED_SHORT")
    graded = Graded(variant(PACKETS, tmp_path, received_as), tmp_path, "--case=a/pair")
    assert graded.verdict("a") == "pass"
    assert re.search(
        "This costs no points, but the tracer found: .*MPI_UNSIGNED_SHORT", graded.text
    )


def test_a_memory_fault_is_given_as_the_cause_of_a_failure(tmp_path):
    the_object = (
        "MPI_Scatter(matrix.data(), nodes, MPI_INT, row.data()",
        "MPI_Scatter(matrix.data(), nodes, MPI_INT, &row",
    )
    graded = Graded(variant(PACKETS, tmp_path, the_object), tmp_path, "--case=a/pair")
    said = " ".join(graded.text.split())
    assert graded.verdict("a") == "fail" and "the buffer &row of MPI_Scatter" in said, said
    assert "Pass its data() in place of &" in said
