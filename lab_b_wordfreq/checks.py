"""Part B's cases."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mpilab.basics.table import MOST_RANKS, Table
from mpilab.grading.model import Case, Lab, Option, Options
from mpilab.grading.rules import SCATTER_OPTIONS

from . import causes, reference
from .answers import SKELETON_WORDS, TEXT, with_text
from .rules import LONG_CASE, REDUCE_RULES, RING_RULES

# The drawn texts stay within the course skeleton's 130,000 words of 15 letters, and hold no
# character that the course's rule and the suite's would take differently.
_TARGETS = ("keeper", "beacon", "signal", "harbor", "island", "anchor")
_LENGTHY_TARGETS = ("accomplishments", "characteristics", "congratulations", "recommendations")
_MOST_LETTERS = 15
_FILLERS = ("a", "an", "the", "of", "and", "sea", "It", "was", "lamp", "night", "on", "to", "we")
_PHRASE = 10  # words; a long text is drawn a phrase at a time, which is quicker
_GAPS = (" ",) * 12 + (", ", ". ", "; ", "! ", "-", "'", ' "', "\n", ".\n\n")


def _case(
    method: str, name: str, about: str, ranks: int, data: bytes, word: str, course: bool = True
) -> Case:
    bare = Case(name, "", ranks, [TEXT, word, method], {}, lambda _: None, 0)
    case = with_text(bare, data, course)
    return replace(case, about=f"{word!r} in {case.items:,} words{about}")


def _phrase(draw: random.Random, vocabulary: Sequence[str], size: int) -> str:
    words, gaps = draw.choices(vocabulary, k=size), draw.choices(_GAPS, k=size)
    return "".join(map(str.__add__, words, gaps))


def _prose(draw: random.Random, word: str, size: int, weight: int = 3) -> bytes:
    """It begins and ends with the word, and holds others that resemble it."""
    near = [word + "s", word + "ing", "un" + word, word[:-1], word.capitalize(), word.swapcase()]
    near += [f"A{word}", f"{word}Z", f"a{word}", f"{word}z"]  # the ends of the alphabet
    near = [each for each in near if 0 < len(each) <= _MOST_LETTERS]
    vocabulary = [*_FILLERS * 3, *near, *[word] * weight]
    phrases = [_phrase(draw, vocabulary, _PHRASE) for _ in range(min(size // _PHRASE, 500))]
    whole, left = divmod(size - 2, _PHRASE)
    middle = "".join(draw.choices(phrases, k=whole)) + _phrase(draw, vocabulary, left)
    return f"{_phrase(draw, [word], 1)}{middle}{word}\n".encode()


def _repeated(draw: random.Random, word: str, ranks: int, remainder: int) -> bytes:
    """However this is shared out, the word is at each chunk's edge."""
    size = ranks * draw.randrange(40, 80) + remainder
    return "".join(word + " \n"[n % 9 == 0 or n == size] for n in range(1, size + 1)).encode()


def _dense(draw: random.Random, word: str, size: int) -> bytes:
    """Almost any word that is lost changes the count, and yet no two ranks count the same."""
    words = [word] * size
    for place in draw.sample(range(100, size - 100), size // 50):
        words[place] = draw.choice(_FILLERS[:5])
    return "".join(" ".join(words[at : at + 12]) + "\n" for at in range(0, size, 12)).encode()


def _cases(method: str, draw: random.Random, options: Options) -> list[Case]:
    """A short text lands wholly on rank 0 if the whole array is scattered, so three are long."""
    word, size = draw.choice(_TARGETS), 20 * draw.randrange(20, 40)
    lengthy, full = draw.choice(_LENGTHY_TARGETS), SKELETON_WORDS - 1
    plans = [
        ("odd", ", with look-alikes", 2, _prose(draw, word, size + 1), word),
        ("edges", ", all the same", 3, _repeated(draw, word, 3, 1), word),
        ("even", ", which the ranks divide", 4, _prose(draw, word, size), word),
        ("ends", ", first and last only", 5, _prose(draw, lengthy, size + 3, weight=0), lengthy),
        ("many-edges", ", all the same", 7, _repeated(draw, word, 7, 3), word),
        ("letter", ", which is one letter", 3, _prose(draw, "I", 120_002 + 3 * size), "I"),
        ("full", ", nearly all of them the same", 7, _dense(draw, "sea", full), "sea"),
        (LONG_CASE, "", 8, _prose(draw, word, 120_001 + 2 * size), word),
    ]
    if options["one_rank"]:
        plans.append(("alone", "", 1, _prose(draw, word, size), word))
    return [_case(method, *plan) for plan in plans]


def _own_case(method: str, name: str, table: Table, options: Options) -> Case:
    table.allow("text", "word", "ranks")
    text, word = table.path("text"), table.get("word", str)
    course = options["words"] == "course"
    if list(reference.word_counts(word, course=course)) != [word]:
        table.fail("word", f"{word!r} is not one word by the rule {options['words']!r}")
    ranks = table.whole("ranks", 1, MOST_RANKS)
    return _case(method, name, f" of {text.name}", ranks, text.read_bytes(), word, course)


_OPTIONS = SCATTER_OPTIONS | {
    "one_rank": Option(False),
    "words": Option("course", ["course", "letters"]),
}
_RING_OPTIONS = {"direction": Option("either", ["either", "up", "down"]), "closed": Option(False)}
_lab = partial(Lab, dirty_memory=True, suspects=causes.SUSPECTS, remainder=causes.REMAINDER)
REDUCE = _lab(partial(_cases, "b1"), partial(_own_case, "b1"), REDUCE_RULES, _OPTIONS)
RING = _lab(partial(_cases, "b2"), partial(_own_case, "b2"), RING_RULES, _OPTIONS | _RING_OPTIONS)
