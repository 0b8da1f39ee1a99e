import random
import re
from collections import Counter

import pytest
from running import assert_refused, lab


def top(path, ranks, *args):
    result = lab("lab_b_wordfreq", ranks, path, *args)
    assert result.ok, result
    *lines, time = result.stdout.splitlines()
    assert time.startswith("time: ")
    return lines


@pytest.mark.parametrize(("method", "ranks", "limit"), [("b1", 3, 0), ("b2", 5, 0), ("b1", 1, 7)])
def test_the_list_is_what_a_counter_gives(method, ranks, limit, tmp_path):
    text = "".join(random.Random(1).choices("abAéß語  —.\n", k=60_000))
    (tmp_path / "text").write_text(text, encoding="utf-8")
    counts = Counter(re.findall(r"\w+", text))
    words = sorted(counts, key=lambda word: (-counts[word], word.encode()))[: limit or None]
    expected = [f"{word} -> {counts[word]}" for word in words]
    assert top(tmp_path / "text", ranks, "--top", limit, method) == expected


def test_more_ranks_than_words_and_folded_case(tmp_path):
    (tmp_path / "text").write_text("To to be")
    assert top(tmp_path / "text", 4, "ring", "--top=9", "--ignore-case") == ["to -> 2", "be -> 1"]
    (tmp_path / "text").write_text("")
    assert top(tmp_path / "text", 2, "--top", 3, "b1") == []


@pytest.mark.parametrize(
    ("args", "word"), [(["--top", "x", "b1"], "--top"), (["the", "--top", 3, "b1"], "METHOD")]
)
def test_refusals(args, word):
    assert_refused(lab("lab_b_wordfreq", 2, __file__, *args), 2, word)
