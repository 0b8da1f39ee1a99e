"""The right answers, from serial code that shares nothing with the lab's programs."""

import re
import unicodedata
from collections import Counter
from itertools import groupby


def _split_words(token: str, *, course: bool) -> list[str]:
    if course:
        return re.findall("[A-z]+", token)
    runs = groupby(token, lambda character: unicodedata.category(character)[0] in "LM")
    return ["".join(run) for is_word, run in runs if is_word]


def word_counts(text: str, *, course: bool = False, ignore_case: bool = False) -> Counter[str]:
    """No word contains white space, so each distinct token between spaces is split only once."""
    counts = Counter[str]()
    for token, token_count in Counter(text.split()).items():
        for word in _split_words(token, course=course):
            counts[word.casefold() if ignore_case else word] += token_count
    return counts
