"""--read own in labs A and B. tests/unit/own_reading.cpp tries every cut; these run the jobs."""

import json
import os
import random

import pytest
from running import assert_refused, lab
from simulating import needs_simulator, simulated

from lab_a_histogram.reference import histogram
from lab_b_wordfreq.reference import word_counts
from mpilab import launch
from mpilab.basics import paths

OWN = ["--read", "own"]
TEXT = "".join(random.Random(1).choices([*"aAsSßé_“ \n𐐀", "e\u0301", " as ", " é "], k=3000))


def lab_a(folder, pgm, *options, **job):
    """At 3 ranks, of which the last writes the answer."""
    if pgm is not None:
        (folder / "in").write_bytes(pgm)
    (folder / "matrix").write_text("0 1 0\n1 0 1\n0 1 0\n")
    return lab("lab_a_histogram", 3, "in", "matrix", 2, "out", *options, cwd=folder, **job)


def lab_b(folder, text, *args, **job):
    if text is not None:
        (folder / "in").write_bytes(text)
    return lab("lab_b_wordfreq", 3, "in", *args, cwd=folder, **job)


def counts_in(folder):
    return list(map(int, (folder / "out").read_text().split()))


@pytest.mark.parametrize(
    "pgm",
    [
        b"P5 #" + b"x" * 9000 + b"\n7 143 255#\n" + random.Random(1).randbytes(1010),
        b"P5 1 1 9 \x09",
    ],
    ids=["comments and bytes after the image", "more ranks than pixels"],
)
def test_the_histogram(tmp_path, pgm):
    assert lab_a(tmp_path, pgm, *OWN, "--timings", "t.json").ok
    assert counts_in(tmp_path) == histogram(pgm)
    phases = json.loads((tmp_path / "t.json").read_text())["phases"]
    assert list(phases) == ["read_and_count", "search", "combine"]


def test_one_word_and_the_note_about_its_other_spelling(tmp_path):
    result = lab_b(tmp_path, TEXT.encode("utf-8-sig"), "é", "b2", "--ignore-case", *OWN)
    counts = word_counts(TEXT, ignore_case=True)
    assert result.ok and result.stdout.startswith(f"Word Frequency: é -> {counts['é']}\ntime: ")
    assert result.stderr.startswith("note: {} more".format(counts["e\u0301"]))
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("text", [TEXT, "é", ""], ids=["long", "more ranks than bytes", "empty"])
def test_the_top_words(tmp_path, text):
    result = lab_b(tmp_path, text.encode(), "--top", 0, "b1", *OWN)
    expected = {f"{word} -> {count}" for word, count in word_counts(text).items()}
    assert result.ok and set(result.stdout.splitlines()[:-1]) == expected


@pytest.mark.parametrize(
    ("pgm", "words"),
    [
        (b"P5 3 2 100\nABCxAy", ["row 1, column 0 is 120"]),  # in the last two parts
        (b"P5 3 2 255\nABCDE", ["truncated", "it holds 5"]),
        (b"P2 1 1 255 7\n", ["plain", "--read scatter", "pamtopnm"]),
    ],
)
def test_a_bad_image(tmp_path, pgm, words):
    assert_refused(lab_a(tmp_path, pgm, *OWN), 1, *words)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (
            b"a\r\nb\rc \xe9 d\ne \xff",
            [],
            ["in: line 3: the byte '\\xe9'"],
        ),  # in the last two parts
        ("a".encode("utf-16"), [], ["not UTF-16LE", "--read scatter"]),
        (b"a", ["--encoding", "latin1"], ["not latin1", "--read scatter"]),
    ],
)
def test_a_bad_text(tmp_path, text, options, words):
    assert_refused(lab_b(tmp_path, text, "a", "b2", *options, *OWN), 1, *words)


def test_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "in")
    assert_refused(lab_b(tmp_path, None, "a", "b1", *OWN), 1, "pipe", "save the input to a file")


@pytest.mark.parametrize(
    ("copy", "words"),
    [(None, "rank 2: in: cannot read"), ("a", "3 bytes on rank 0 but 1 on rank 2")],
)
def test_a_rank_that_does_not_see_the_same_file(tmp_path, copy, words):
    (tmp_path / "2").mkdir()
    if copy:
        (tmp_path / "2/in").write_text(copy)
    move = ["sh", "-c", 'cd "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" 2>/dev/null; exec "$@"', "sh"]
    (tmp_path / "in").write_text("a a")
    command = [*move, paths.BIN / "lab_b_wordfreq", "in", "a", "b1", *OWN]
    assert_refused(launch.run(launch.Job(3, command, cwd=tmp_path)), 1, words, "--read scatter")


def test_memory_does_not_grow_with_the_file(tmp_path):
    """The file is an image to lab A, and to lab B a text that is mostly one word."""
    measure = ["time", "-f", "%M", "-a", "-o", "peaks"]

    def peaks(height):
        pgm = f"P5 {1 << 20} {height} 255 a ".encode() + b"a" * (height << 20)
        assert lab_a(tmp_path, pgm, *OWN, prefix=measure).ok
        assert counts_in(tmp_path)[ord("a")] == (height << 20) - 1
        assert "a -> 1\n" in lab_b(tmp_path, None, "a", "b1", *OWN, prefix=measure).stdout
        return max(map(int, (tmp_path / "peaks").read_text().split()))

    assert peaks(12) + 6000 > peaks(60)  # in kB; a rank's part grows by 16,000


@needs_simulator
def test_in_the_simulator(tmp_path):
    (tmp_path / "in").write_text(TEXT, encoding="utf-8")
    result = simulated("lab_b_wordfreq", 100, tmp_path / "in", "as", "b1", *OWN)
    assert result.ok and f"as -> {word_counts(TEXT)['as']}\n" in result.stdout


@pytest.mark.slow
def test_past_4_gib_under_a_cap_of_1_gib(tmp_path):
    side, cap = 70_001, ["prlimit", f"--as={1 << 30}"]
    with (tmp_path / "in").open("wb") as file:
        file.write(f"P5 {side} {side} 255 ".encode())
        file.seek(side * side - 4, os.SEEK_CUR)
        file.write(b" the")
    assert lab_a(tmp_path, None, *OWN, prefix=cap).ok
    assert (counts_in(tmp_path)[0], sum(counts_in(tmp_path))) == (side * side - 4, side * side)
    assert "the -> 1\n" in lab_b(tmp_path, None, "the", "b2", *OWN, prefix=cap).stdout
