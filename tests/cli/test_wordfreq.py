import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import assert_refused, lab

from lab_b_wordfreq import reference

FRENCH = "Le café, le CAFÉ et les cafés;\r\ncafé.\n"


def count(path, ranks, word, *options):
    result = lab("lab_b_wordfreq", ranks, path, word, *options)
    printed = re.fullmatch(rf"Word Frequency: {word} -> (\d+)\ntime: \d+\.\d+\n", result.stdout)
    assert result.ok and printed and result.stderr == "", result
    return int(printed[1])


@settings(max_examples=15)
@given(
    pieces=st.lists(st.sampled_from([*"aAsSßé_1“ \n", "e\u0301", "as", " as ", "𐐀"]), max_size=300),
    ranks=st.integers(1, 4),
    method=st.sampled_from(["b1", "b2", "reduce", "ring"]),
    rule=st.sampled_from([[], ["--ignore-case"], ["--words", "course"], ["--kernel", "textbook"]]),
)
def test_agrees_with_the_reference(tmp_path_factory, pieces, ranks, method, rule):
    text = "".join(pieces)
    path = tmp_path_factory.mktemp("text") / "in.txt"
    path.write_text(text, encoding="utf-8")
    counts = reference.word_counts(
        text, course="course" in rule, ignore_case="--ignore-case" in rule
    )
    assert count(path, ranks, "as", method, *rule) == counts["as"]


def test_no_word_is_cut_between_the_rounds_of_a_long_text(tmp_path):
    (tmp_path / "in.txt").write_text("théthé thé " * 3_000_001, encoding="utf-8")
    assert count(tmp_path / "in.txt", 3, "thé", "b2") == 3_000_001


def test_a_word_longer_than_a_part_is_not_cut(tmp_path):
    word = "ab" * 500
    (tmp_path / "in.txt").write_text(f"{word} {word}a {word}")
    assert count(tmp_path / "in.txt", 32, word, "b2") == 2


@pytest.mark.parametrize(
    ("encoding", "options"),
    [("utf-8-sig", []), ("utf-16", []), ("utf-32", []), ("cp1252", ["--encoding", "windows-1252"])],
)
def test_encodings(tmp_path, encoding, options):
    (tmp_path / "in.txt").write_bytes(FRENCH.encode(encoding))
    assert count(tmp_path / "in.txt", 2, "café", "b1", *options) == 2


@pytest.mark.parametrize(
    ("word", "times", "note"), [("caf\xe9", 1, "2 more .*NFD"), ("cafe\u0301", 2, "1 more .*NFC")]
)
def test_a_spelling_that_looks_alike_is_noted(tmp_path, word, times, note):
    (tmp_path / "in.txt").write_text("cafe\u0301 caf\xe9 cafe\u0301 cafe\u0301s", encoding="utf-8")
    result = lab("lab_b_wordfreq", 2, tmp_path / "in.txt", word, "b1")
    assert result.ok and f"-> {times}\n" in result.stdout
    assert re.fullmatch(f"note: {note}.*\n", result.stderr)


def test_invalid_text_names_the_option(tmp_path):
    (tmp_path / "in.txt").write_bytes(b"one\n" + FRENCH.encode("cp1252"))
    result = lab("lab_b_wordfreq", 3, tmp_path / "in.txt", "le", "b2")
    assert_refused(result, 1, "in.txt", "line 2", "--encoding")


def test_invalid_text_is_found_late_in_a_long_file(tmp_path):
    line = "é€ ".encode() * 1000 + b"\n"
    (tmp_path / "in.txt").write_bytes(line * 2999 + b"\xff" + line)
    assert_refused(lab("lab_b_wordfreq", 2, tmp_path / "in.txt", "le", "b1"), 1, "line 3000:")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["don't", "b1"], ["could never match", "U+0027"]),
        (["café", "b1", "--words", "course"], ["could never match", "--words course"]),
        (["the", "b3"], ["b1|b2"]),
        (["the", "b1", "--encoding", "klingon"], ["klingon"]),
    ],
)
def test_bad_usage(args, words):
    assert_refused(lab("lab_b_wordfreq", 2, __file__, *args), 2, *words)


def test_timings_add_up_to_the_printed_time(tmp_path):
    result = lab("lab_b_wordfreq", 2, __file__, "the", "ring", "--timings", tmp_path / "t.json")
    timings = json.loads((tmp_path / "t.json").read_text())
    assert (timings["variant"], list(timings["phases"])) == ("b2", ["scatter", "count", "combine"])
    printed = float(result.stdout.split()[-1])
    assert sum(timings["phases"].values()) == pytest.approx(printed, abs=1e-9)
