"""Races are worked out from the trace, and --explore tries their other outcomes."""

import json
import re
import shlex
import subprocess

import pytest
from compiling import build_executable
from running import SOURCE, assert_refused, mpilab
from tracing import line_of, traced

from mpilab.basics import paths
from mpilab.trace.outcomes import differences

ORDERS = SOURCE / "tests" / "traced" / "sources" / "orders.c"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_executable(ORDERS, tmp_path_factory.mktemp("orders"))


def explore(out, program, *args, ranks=3):
    return mpilab("trace", "-n", ranks, "--out", out, "--explore", 8, "--", program, *args)


def test_each_message_that_could_have_come_first_is_a_race(program):
    trace = traced(4, program, "sum").trace
    first, second, third = trace.choices[0]
    races = {(race.choice, race.rival.source) for race in trace.races}
    assert races == {(0, second), (0, third), (1, third)} and {first, second, third} == {1, 2, 3}


def test_a_message_that_is_sent_only_in_answer_does_not_race(program):
    assert traced(4, program, "in_turn").trace.races == []


def test_a_master_that_takes_and_prints_results_in_any_order_is_right(program, tmp_path):
    result = explore(tmp_path, program, "chatty", ranks=4)
    assert result.ok and "\nno findings\n" in result.stdout
    assert "tried 5 other orders, which is all that it found, and none hangs" in result.stdout
    assert result.stdout.count("total 6") == 1, "only the first run is shown"


@pytest.mark.parametrize(
    ("how", "harm", "status", "replayed"),
    [
        ("hang", "hangs", 3, "rank 0 waits in MPI_Recv from rank 2"),
        ("crash", "crashes", 1, "SIGABRT"),
        ("weights", "gives another result", 0, "total 4"),  # 2 * 1 + 1 * 2
        ("waitany", "gives another result", 0, "total 4"),
    ],
)
def test_a_harmful_order_is_found_and_its_command_replays_it(
    how, harm, status, replayed, program, tmp_path
):
    result = explore(tmp_path / "a b", program, how)
    line = line_of(ORDERS, "MPI_Waitany(" if how == "waitany" else "the receive")
    assert result.status == 1 and f"error: the program {harm} if MPI_" in result.stdout
    assert f"{line} on rank 0 takes the message of rank 2 before that of rank 1" in result.stdout
    again = mpilab(*shlex.split(re.search("replay: mpilab (.*)", result.stdout)[1]))
    assert again.status == status and replayed in again.stdout


def test_a_named_file_is_a_result_and_is_left_as_the_first_run_wrote_it(program, tmp_path):
    result = explore(tmp_path, program, "file", tmp_path / "result.txt")
    assert "this run: 'total 5'\n  that run: 'total 4'" in result.stdout
    assert (tmp_path / "result.txt").read_text().startswith("total 5\n")


def test_every_run_gets_the_piped_input(program, tmp_path):
    command = [paths.BIN / "mpilab", "trace", "-n", "3", "--explore", "3", program, "input"]
    done = subprocess.run(command, cwd=tmp_path, input=b"7\n", capture_output=True, timeout=60)
    assert done.returncode == 0 and b"total 21" in done.stdout and b"tried 1 other" in done.stdout


def replay(program, tmp_path, text, how="sum"):
    (tmp_path / "order.json").write_text(text)
    flags = ["--out", tmp_path / "out", "--replay", tmp_path / "order.json"]
    return mpilab("trace", "-n", 3, *flags, "--", program, how)


def order(senders, version=1):
    return json.dumps({"mpilab_order_format": version, "senders": senders, "favoured": []})


def test_an_order_that_cannot_come_about_is_no_deadlock(program, tmp_path):
    result = replay(program, tmp_path, order([[2], [], []]), "in_turn")
    assert result.status == 4 and "did not send the messages that --replay" in result.stdout
    assert "deadlock" not in result.stdout


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[]", "not an order"),
        (order([[1], []]), "for 2 ranks, but -n is 3"),
        (order([[3], [], []]), "not a rank from 0 to 2"),
        (order([[], [], []], 2), "its format is 2"),
    ],
)
def test_a_bad_order_is_refused(text, said, program, tmp_path):
    assert_refused(replay(program, tmp_path, text), 1, said)


@pytest.mark.parametrize(
    ("before", "after", "differs"),
    [
        ("a 1\nb 2", "b 2\na 1", False),
        ("order: 1 2 3", "order: 3 1 2", False),
        ("sum 0.3000001", "sum 0.3000002", False),
        ("pi 3.14, time 0.52 s", "pi 3.14, time 0.71 s", False),
        ("pi 3.14, time 0.52 s", "pi 3.41, time 0.52 s", True),
        ("so far 1\nso far 3", "so far 2\nso far 3", False),
        ("square[0] = 1\nsquare[1] = 4", "square[0] = 4\nsquare[1] = 1", True),
        ("Sorted: 1 2 3", "Sorted: 3 1 2", True),
        ("error 0", "error 1.1e-16", False),
        ("new best 9\nnew best 7\nbest 7", "new best 7\nbest 7", False),
        ("done after 2 rounds", "done after 3 rounds", False),
        ("last value 2", "last value 1", True),
        ("rank 2 came first\nsum 3", "rank 1 came first\nsum 3", False),
        ("winner: ada", "winner: bob", True),
        ("total 5", "total 4", True),
        ("total 5", "", True),
    ],
)
def test_what_counts_as_another_result(before, after, differs):
    assert any(each.is_result for each in differences(before, after)) == differs
