"""Each assignment of tests/assignments, on its class of right and wrong submissions."""

import json

import pytest
from assignments import (
    ASSIGNMENTS,
    CHECKS,
    by_check,
    hand_in,
    life_with,
    losses,
    results_of_class,
    submissions,
)
from grading import Graded, edited
from running import OPEN_MPI

NAMES = sorted(file.parent.name for file in ASSIGNMENTS.glob("*/submissions.toml"))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Gives an assignment's folder and its students' results. A class is graded once."""
    classes = {}

    def of(name):
        if name not in classes:
            folder = tmp_path_factory.mktemp(name)
            for student in submissions(name):
                hand_in(name, student, folder / "class" / student)
            classes[name] = folder, results_of_class(folder, ASSIGNMENTS / name, "--seed=5")
        return classes[name]

    return of


@pytest.mark.large
@pytest.mark.parametrize(("name", "student"), [(n, s) for n in NAMES for s in submissions(n)])
def test_a_submission_loses_what_it_should(graded, name, student):
    results, expected = graded(name)[1][student], submissions(name)[student]
    if OPEN_MPI and expected.get("only_mpich"):
        pytest.skip("this program behaves otherwise under Open MPI")
    lost = {k: kind for k, kind in losses(results).items() if k not in expected.get("may_lose", [])}
    assert lost == expected.get("loses", {})
    for words in expected.get("says", []):
        assert words in json.dumps(results)


def speedup(results):
    (column,) = results["leaderboard"]
    return by_check(results)["speedup"]["score"], column["value"]


@pytest.mark.large
def test_a_slower_run_on_one_rank_earns_no_more(graded):
    results = graded("life")[1]
    points, value = speedup(results["half-on-rank-0"])
    assert 0 < points < 10 and 1 < value < 67 / 33  # rank 0 has 33 of the 67 rows
    assert speedup(results["slow-alone"]) == pytest.approx((points, value), rel=0.01)
    assert speedup(results["fast-but-wrong"]) == speedup(results["wrong-rule"]) == (0, 0)


@pytest.mark.large
def test_every_grading_gives_the_same_speedup(graded, tmp_path):
    folder, results = graded("life")
    again = Graded(folder / "class/half-on-rank-0", tmp_path, "--rubric", ASSIGNMENTS / "life")
    assert speedup(again.json) == speedup(results["half-on-rank-0"])


@pytest.mark.large
def test_the_page_draws_the_breach_and_the_curve(graded):
    page = (graded("life")[0] / "out/students/chatty/index.html").read_text()
    assert "The square shows who sent to whom." in page and "Speed-up, simulated on flat" in page


@pytest.mark.large
def test_buffering_is_shown_on_a_public_case_if_one_hangs(tmp_path):
    hidden = (
        '[[parts.life.cases]]\nranks = 7\nhidden = true\nargs = ["glider.txt", "2", "out.txt"]\n'
    )
    hidden += 'inputs = ["glider.txt"]\noutput = "out.txt"\n\n'
    file = life_with(tmp_path / "life", "answers = 1\nunbuffered = 1", (CHECKS, hidden + CHECKS))
    source = hand_in("life", "solution", tmp_path / "class/sends-first") / "life.c"
    ring = "  if (size > 1) MPI_Send(now, 1, MPI_CHAR, up, 9, MPI_COMM_WORLD);\n"
    ring += (
        "  if (size > 1) MPI_Recv(now, 1, MPI_CHAR, down, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);\n"
    )
    source.write_text(edited(source.read_text(), [("  MPI_Request ", f"{ring}  MPI_Request ")]))
    said = by_check(results_of_class(tmp_path, file)["sends-first"])["unbuffered"]["output"]
    assert "Case 1-n6" in said and "MPI_Send to rank 5 at life.c:14" in said
