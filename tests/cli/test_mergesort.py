import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import assert_refused, lab

from lab_mergesort import reference


def written(folder, ranks, *args):
    result = lab("lab_mergesort", ranks, *args, "--quiet", "--output", "out.txt", cwd=folder)
    assert re.fullmatch(rf"Quicksort \d+ ints on {ranks} procs: \d+\.\d+ secs\n", result.stdout)
    return [int(line) for line in (folder / "out.txt").read_text().splitlines()]


def test_prints_what_the_classic_program_prints():
    *lines, last = lab("lab_mergesort", 2, 8).stdout.splitlines()
    assert lines == [
        "Number of Elements is 8",
        "Elements in the unsorted array:",
        "7427 39356 9595 54062 67371 42578 92585 76990",
        "Total number of Elements given as input : 8",
        "Sorted array is:",
        "7427 9595 39356 42578 54062 67371 76990 92585",
    ]
    assert re.fullmatch(r"Quicksort 8 ints on 2 procs: \d\.\d{6} secs", last)


@pytest.mark.parametrize(("count", "ranks", "seed"), [(0, 3, 1), (5, 32, 7), (100_003, 7, 0)])
def test_any_count_with_any_ranks(tmp_path, count, ranks, seed):
    expected = sorted(reference.classic_values(count, seed))
    assert written(tmp_path, ranks, count, "--seed", seed) == expected


@settings(max_examples=10)
@given(
    values=st.lists(st.integers(-(2**31), 2**31 - 1), max_size=200),
    ranks=st.integers(1, 5),
    kernel=st.sampled_from(["fast", "textbook"]),
    separator=st.sampled_from([" ", "\n", "\r\n", ", ", ";", "\t"]),
)
def test_sorts_a_file(tmp_path_factory, values, ranks, kernel, separator):
    folder = tmp_path_factory.mktemp("numbers")
    values = [*values, 2**31 - 1, -(2**31)]
    (folder / "in.txt").write_text(separator.join(map(str, values)))
    assert written(folder, ranks, "--input", "in.txt", "--kernel", kernel) == sorted(values)


@pytest.mark.parametrize(("text", "words"), [("1\n2147483648\n", "32-bit"), ("1\n2.5\n", "'2.5'")])
def test_bad_list_leaves_the_output_whole(tmp_path, text, words):
    (tmp_path / "in.txt").write_text(text)
    (tmp_path / "out.txt").write_text("earlier")
    result = lab("lab_mergesort", 2, "--input", "in.txt", "--output", "out.txt", cwd=tmp_path)
    assert_refused(result, 1, "in.txt", "line 2", words)
    assert (tmp_path / "out.txt").read_text() == "earlier"


@pytest.mark.parametrize("args", [[], ["-1"], ["8x"]])
def test_bad_usage(args):
    assert_refused(lab("lab_mergesort", 2, *args), 2, "N")
