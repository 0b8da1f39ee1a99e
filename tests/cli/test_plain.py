"""The plain programs of labs A and B and the sort, beside the tuned ones."""

import re
from collections import Counter

import pytest
from running import lab
from tracing import collectives, messages, traced
from transcripts import without_times

from mpilab.basics import paths

WAVES, NOISE, TINY = (paths.DATA / f"images/{name}.pgm" for name in ("waves", "noise", "tiny"))
NETWORKS = paths.DATA / "networks"
PROSE = paths.DATA / "texts/prose.txt"


def both(name, ranks, args, tuned_args):
    """They must send the same messages. The plain one must not rely on buffering."""
    plain = traced(ranks, paths.BIN / f"{name}_plain", *args, sync_sends=True)
    tuned = traced(ranks, paths.BIN / name, *tuned_args)
    assert plain.result.ok and not plain.findings, plain.findings
    assert sorted(messages(plain)) == sorted(messages(tuned))
    return plain, tuned


@pytest.mark.parametrize(
    ("image", "network", "ranks", "initiator"),
    [(WAVES, "random8", 8, 5), (NOISE, "path1", 1, 0), (TINY, "ring4", 4, 3)],
    ids=["plain image", "binary image on one rank", "fewer pixels than ranks"],
)
def test_the_histogram(image, network, ranks, initiator, tmp_path):
    args = [image, NETWORKS / f"{network}.txt", initiator]
    plain, _ = both("lab_a_histogram", ranks, [*args, tmp_path / "a"], [*args, tmp_path / "b"])
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()
    assert collectives(plain) == ["MPI_Scatter", "MPI_Scatter", "MPI_Scatterv"]


@pytest.mark.parametrize(
    ("text", "ranks", "method"),
    [
        (PROSE.read_text(), 5, "b1"),
        ("the_end the\r\n" + "the" * 40 + " The, the", 7, "b2"),
        ("", 1, "b2"),
    ],
    ids=["prose", "a word longer than a part", "one rank and no text"],
)
def test_the_count(text, ranks, method, tmp_path):
    (tmp_path / "in").write_text(text)
    args = [tmp_path / "in", "the", method]
    runs = both("lab_b_wordfreq", ranks, args, [*args, "--words", "course"])
    count = Counter(re.findall("[A-z]+", text))["the"]
    for run in runs:
        assert without_times(run.result.stdout) == [f"Word Frequency: the -> {count}", "time: T"]
    reduces = ["MPI_Reduce"] if method == "b1" else []
    assert collectives(runs[0]) == ["MPI_Scatter", "MPI_Scatterv", *reduces]
    assert len(messages(runs[0])) == (ranks if method == "b2" and ranks > 1 else 0)


@pytest.mark.parametrize(("count", "ranks"), [(1003, 6), (2, 3), (0, 1)])
def test_the_sort(count, ranks):
    plain, tuned = both("lab_mergesort", ranks, [count], [count])
    assert without_times(plain.result.stdout) == without_times(tuned.result.stdout)
    assert collectives(plain) == ["MPI_Scatterv"] and len(messages(plain)) == ranks - 1


def test_sample_sort_calls_alltoallv():
    run = traced(3, paths.BIN / "lab_mergesort", 100, "--quiet", "--algorithm", "samplesort")
    assert collectives(run).count("MPI_Alltoallv") == 1 and not messages(run)


@pytest.mark.parametrize(
    ("name", "args", "status", "words"),
    [
        ("lab_b_wordfreq", [PROSE, "the"], 2, "b1 or b2"),
        ("lab_b_wordfreq", ["utf16.txt", "the", "b1"], 1, "utf16.txt .* not a UTF-8"),
        ("lab_mergesort", ["8x"], 2, "whole number"),
        ("lab_a_histogram", [TINY, "one-way.txt", 2, "out"], 1, "INITIATOR"),
        ("lab_a_histogram", [PROSE, "one-way.txt", 0, "out"], 1, "not a PGM image"),
        ("lab_a_histogram", [TINY, "one-way.txt", 0, "out"], 1, "symmetric"),
    ],
)
def test_refusals(name, args, status, words, tmp_path):
    (tmp_path / "utf16.txt").write_text("the the", encoding="utf-16")
    (tmp_path / "one-way.txt").write_text("0 1\n0 0\n")
    result = lab(f"{name}_plain", 2, *args, cwd=tmp_path)
    assert result.status == status and re.match(f"error: .*{words}", result.stderr), result
    assert not (tmp_path / "out").exists()
