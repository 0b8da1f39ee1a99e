"""The ways to compare an answer with the right one. No program runs."""

import math
import re
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpilab.grading.assignments import variation
from mpilab.grading.assignments.comparing import difference, is_empty
from mpilab.grading.assignments.model import Comparison

TEXT, LINES = Comparison("text"), Comparison("lines")
NUMBERS = Comparison("numbers", 1e-6)
ROUNDED = Comparison("numbers", rounding=True)
DOUBLES = Comparison("binary", 1e-6, type="float64")
UNTIMED = Comparison("text", ignore=[re.compile("^time")])
RESULTS = Comparison("text", only=[re.compile("^sum")])


def differs(right, found, how):
    right, found = (each.encode() if isinstance(each, str) else each for each in (right, found))
    return difference(right, found, how, "out.txt")


def doubles(*values):
    return struct.pack(f"={len(values)}d", *values)


@pytest.mark.parametrize(
    ("how", "right", "found"),
    [
        (TEXT, "a\nb\n", "\ufeffa \r\n\r\nb"),
        (TEXT, "a\rb\r", "a\nb\n"),
        (UNTIMED, "a\ntime 1\n", "time 2\na\n"),
        (RESULTS, "sum 3\n", "hello\nsum 3\n"),
        (LINES, "a\nb\na\n", "b\na\na\n"),
        (Comparison("lines", 1e-3), "x 10.0\nx 9.9\n", "x 9.9\nx 9.9999\n"),
        (NUMBERS, "pi = 3.141593\n", "pi=3.141592\n"),
        (ROUNDED, "0.25 0.150D+04 0.00", "0.24 1501 -0.01"),
        (NUMBERS, "1 2\n3\n", "1\n2   3"),
        (NUMBERS, "1500.0 0.0", "0.15D+04 -0.000"),
        (NUMBERS, "2e9", "2000001000.0"),
        (NUMBERS, "nan inf", "-nan Infinity"),
        (Comparison("numbers", words=False), "total: 7", "The sum is 7"),
        (DOUBLES, doubles(1, 1e9, math.nan), doubles(1 + 1e-7, 1e9 + 100, math.nan)),
        (Comparison("binary", 1, type="uint8"), b"\x00\xff", b"\x01\xfe"),
    ],
)
def test_as_good(how, right, found):
    assert differs(right, found, how) == ""


@pytest.mark.parametrize(
    ("how", "right", "found", "said"),
    [
        (TEXT, "a b\n", "a  b\n", "line 1 of out.txt differs at column 3"),
        (TEXT, "a\nb\n", "a\n", "out.txt ends after 1 line of 2"),
        (TEXT, "a\n", "a\n\nb\n", "out.txt should end before line 3"),
        (UNTIMED, "a\n", "the time\na\n", "line 1 of out.txt differs"),
        (LINES, "a\na\nb\n", "a\nb\nb\n", "lacks 1 line and has 1 line that should not be there"),
        (
            NUMBERS,
            "3.141593",
            "3.141597",
            "3.141597 in place of 3.141593; a difference of at most 3.1e-06 is allowed",
        ),
        (ROUNDED, "268695313.0", "268695313.2", "at most 0.1 is"),
        (ROUNDED, "1.50e+03", "1.52e+03", "at most 10 is"),
        (ROUNDED, "0.00e+00", "0.01", "in place of"),
        (NUMBERS, "5000000000", "5000000001", "has 5000000001 in place of 5000000000"),
        (NUMBERS, "9007199254740993", "9007199254740992", "in place of"),
        (NUMBERS, "1" + "0" * 40, "1" + "0" * 39 + "1", "in place of"),
        (NUMBERS, "1.0", "nan", "has nan in place of 1.0"),
        (NUMBERS, "inf", "-inf", "has -inf in place of inf"),
        (NUMBERS, "-1.5", "1.5", "has 1.5 in place of -1.5"),
        (NUMBERS, "sum 1", "max 1", "has max in place of sum"),
        (NUMBERS, "1 2", "1", "ends where 2 should come"),
        (NUMBERS, "1", "1 2", "should end before 2 in line 1"),
        (DOUBLES, doubles(1, 2), doubles(1), "has 8 bytes in place of 16"),
        (DOUBLES, doubles(1, 2), doubles(1, math.nan), "value 1 of out.txt, at byte 8, is nan"),
        (DOUBLES, doubles(math.inf), doubles(1), "is 1.0 in place of inf"),
        (DOUBLES, doubles(1) + b"a", doubles(1) + b"b", "the last bytes"),
        (Comparison("binary", 1, type="uint8"), b"\x00", b"\xff", "is 255 in place of 0"),
        (Comparison("binary", 9, skip=2), b"P5a", b"P6a", "its first 2 bytes, is not right"),
    ],
)
def test_different(how, right, found, said):
    assert said in differs(right, found, how)


def test_the_first_difference_is_shown_after_the_lines_before_it():
    assert differs("1\n2\n3\n4\n5\n", "time\n1\n2\n3\n9\n9\n", UNTIMED).splitlines() == [
        "line 5 of out.txt differs at column 1",
        "line 3    2",
        "line 4    3",
        "expected  4",
        "found     9",
    ]


def test_a_long_line_is_shown_where_it_differs():
    said = differs("1 " * 900 + "7 " + "1 " * 900, "1 " * 900 + "8 " + "1 " * 900, NUMBERS)
    _, expected, found = said.splitlines()
    assert expected.index("7") == found.index("8") and len(found) < 120


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=6), st.data())
def test_a_number_is_right_within_the_tolerance_and_wrong_beyond_it(values, data):
    place = data.draw(st.integers(0, len(values) - 1))
    for factor in (-2, -0.5, 0.5, 2):
        moved = list(values)
        moved[place] += factor * 1e-6 * max(1, abs(values[place]))
        as_text = differs(" ".join(map(repr, values)), " ".join(map(repr, moved)), NUMBERS)
        as_binary = differs(doubles(*values), doubles(*moved), DOUBLES)
        assert bool(as_text) == bool(as_binary) == (abs(factor) > 1)


@given(st.binary(max_size=24), st.sampled_from([TEXT, LINES, NUMBERS, DOUBLES]))
def test_no_bytes_pass_for_an_answer_that_they_do_not_hold(found, how):
    assert differs("the answer is 1234567 and no other\n", found, how)


def test_an_answer_that_is_all_ignored_is_empty():
    assert is_empty(b"time 3\n\n", UNTIMED) and not is_empty(b"0", UNTIMED)


@pytest.mark.parametrize(
    ("first", "second", "wrong"),
    [
        ("sum 5\nTime: 0.31\n", "sum 5\nTime: 0.52\n", "sum 6\nTime: 0.31\n"),
        ("sum 5\n4 ranks took 0.31 s\n", "sum 5\n4 ranks took 0.52 s\n", "sum 6\n"),
        ("sum 5\nDone in 0.31 s\n", "sum 5\nDone in 0.52 s\n", "sum 6\n"),
        ("bcast: pass (400.9 us)", "bcast: pass (1428.8 us)", "bcast: FAIL (400.9 us)"),
        ("n=7 time=1.2e-03 sum=5", "n=7 time=3.4e-04 sum=5", "n=7 time=1.2e-03 sum=6"),
        ("pi 3.141593 in 0.31 seconds", "pi 3.141593 in 0.52 seconds", "pi 3.1416 in 0.31 seconds"),
        ("time step 3: 1.50\ntime 0.3", "time step 3: 1.50\ntime 0.5", "time step 3: 1.70\n"),
        ("sum=268695313.0", "sum=268695313.0", "sum=268691799.0"),
        ("rest 0.62068D-11", "rest 0.62068D-11", "rest 0.00000D+00"),
        ("rank 0 on lab7\n", "rank 0 on node-3.x\n", "rank 1 on lab7\n"),
        ("a 1\nb 2\n", "b 2\na 1\n", "a 2\nb 1\n"),
        ("pi is about 3.14212", "pi is about 3.14034", "pi is about 2.35602"),
    ],
)
def test_a_draft_overlooks_what_varies_and_no_more(first, second, wrong):
    settings = variation.comparison([first.encode(), second.encode()], host="lab7")
    for key in settings.keys() & {"ignore", "mask"}:
        settings[key] = list(map(re.compile, settings[key]))
    how = Comparison(**settings)
    assert differs(first, second, how) == "" and differs(first, wrong, how)
