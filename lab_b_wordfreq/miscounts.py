"""Part B's slips that its answers alone prove: in every case, it counts what the slip predicts."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise, product

from mpilab.grading import suspects
from mpilab.grading.garbage import fresh_memory
from mpilab.grading.model import Attempt, Case, Fault, Inquiry, Slip
from mpilab.grading.shares import splits

from .answers import SKELETON_WORDS, TEXT, counts_in, with_text
from .rules import combines

WORD = re.compile("[A-z]+")
_Prediction = Callable[[Case], Sequence[int]]  # what a program with some mistake may count
_Weighing = Callable[[list[list[bool]]], Sequence[int]]  # from each rank's hits and misses


def text_of(case: Case) -> str:
    return case.files[TEXT].decode("latin-1")


@lru_cache(maxsize=16)
def words_of(text: str) -> list[str]:
    return WORD.findall(text)


def ends_in_a_letter(case: Case) -> bool:
    return case.files[TEXT][-1:].isalpha()


def expected_count(case: Case) -> int:
    return words_of(text_of(case)).count(case.args[1])


def found_count(attempt: Attempt) -> int | None:
    run = None if attempt.ending else attempt.run
    return next(iter(counts_in(run.output, run.case.args[1])), None) if run else None


def _misses_by(predict: _Prediction, attempt: Attempt) -> float:
    """An int wraps round at 32 bits."""
    found = found_count(attempt)
    if found is None:
        return float("inf")
    return min(abs((found - each + 2**31) % 2**32 - 2**31) for each in predict(attempt.case))


def _fits(predict: _Prediction, attempt: Attempt) -> bool:
    return _misses_by(predict, attempt) == 0


def _roughly_fits(predict: _Prediction, attempt: Attempt) -> bool:
    """But for leftover words, or one at a share's edge."""
    return _misses_by(predict, attempt) < attempt.case.ranks


def _is_predicted(inquiry: Inquiry, predict: _Prediction) -> bool:
    """It must roughly fit every case, and matter in one by more than that."""

    def matters(attempt: Attempt) -> bool:
        found = found_count(attempt)  # too many mistakes give 0 for that to show which it is
        return bool(found and abs(found - expected_count(attempt.case)) > attempt.case.ranks)

    fits = suspects.went_so_throughout(inquiry, partial(_roughly_fits, predict))
    return fits and any(map(matters, (inquiry.failing, *inquiry.attempts)))


def _if_predicted(inquiry: Inquiry, predict: _Prediction, fault: Fault) -> Iterator[Slip]:
    if _is_predicted(inquiry, predict):
        yield Slip(fault, explains=partial(_fits, predict))


def _matching(matches: Callable[[str, str], bool]) -> _Prediction:
    return lambda case: [sum(matches(each, case.args[1]) for each in words_of(text_of(case)))]


def _between_spaces(case: Case) -> list[int]:
    """With each piece's punctuation kept, taken off its ends, or taken out."""
    text, word = text_of(case), case.args[1]
    pieces = [each for each in text.split() if word in each]
    tidied = (r"[^A-z]+$", r"^[^A-z]+|[^A-z]+$", r"[^A-z]")
    counts = [sum(re.sub(marks, "", each) == word for each in pieces) for marks in tidied]
    return [pieces.count(word), text.split(" ").count(word), *counts]


_OTHER_WORDS: dict[str, Callable[[str, str], bool]] = {
    "differ only in case": lambda each, word: each.lower() == word.lower(),
    "begin with it": str.startswith,
    "contain it": lambda each, word: word in each,
    "contain it in any case": lambda each, word: word.lower() in each.lower(),
    "it begins with": lambda each, word: word.startswith(each),
}


def word_rule(inquiry: Inquiry) -> Iterator[Slip]:
    for which, matches in _OTHER_WORDS.items():
        seen = f"the count includes the words that {which}"
        fault = Fault("other words matched", seen, "Compare whole words, case and all.")
        yield from _if_predicted(inquiry, _matching(matches), fault)
    advice = "A word is a run of letters, so any other character ends it, even a hyphen."
    fault = Fault("split at spaces only", "only what lies between spaces is counted", advice)
    yield from _if_predicted(inquiry, _between_spaces, fault)


@lru_cache(maxsize=16)
def _ways_to_share(text: str, ranks: int) -> list[list[slice]]:
    """By words, by the slots of the skeleton's whole array, or by bytes with a cut word moved."""
    found = list(WORD.finditer(text))
    ways = [*splits(len(found), ranks), *splits(SKELETON_WORDS, ranks)]
    for side, shift in product((re.Match.start, re.Match.end), (0, -1)):
        edges = [side(each) + shift for each in found]
        for shares in splits(len(text), ranks):
            cuts = [bisect_left(edges, share.start) for share in shares]
            ways.append([slice(*ends) for ends in pairwise([*cuts, len(found)])])
    return ways


def _weighed(weigh: _Weighing, way: int, case: Case) -> Sequence[int]:
    text, word = text_of(case), case.args[1]
    shares = _ways_to_share(text, case.ranks)[way]
    return weigh([[each == word for each in words_of(text)[share]] for share in shares])


def _under_each_way(inquiry: Inquiry, weigh: _Weighing) -> Iterator[_Prediction]:
    """One program shares out every text in one way."""
    case = inquiry.failing.case
    if all(each.case.ranks > 1 for each in inquiry.attempts):
        for way in range(len(_ways_to_share(text_of(case), case.ranks))):
            yield partial(_weighed, weigh, way)


_PASS_IT_ON = "Each rank must add its own count to the total that it receives, and send that sum."
_PARTIAL_SUMS: tuple[tuple[Callable[[list[int]], Sequence[int]], str, str], ...] = (
    (
        lambda own: own[:1],
        "rank 0's own count alone",
        "Either the other ranks count nothing, or their counts are not in the printed total.",
    ),
    (lambda own: [own[1], own[-1]], "the count of one neighbour of rank 0 alone", _PASS_IT_ON),
    (
        lambda own: [own[0] + own[1], own[0] + own[-1]],
        "rank 0's count and one neighbour's",
        _PASS_IT_ON,
    ),
    (lambda own: [sum(own[1:])], "every count but rank 0's", "Rank 0 must add its own count too."),
    (
        lambda own: [sum(own) + own[0]],
        "the total with rank 0's count twice",
        "Add each count once.",
    ),
)


def _of_own_counts(
    add: Callable[[list[int]], Sequence[int]], hits: list[list[bool]]
) -> Sequence[int]:
    return add(list(map(sum, hits)))


def shares_left_out(inquiry: Inquiry) -> Iterator[Slip]:
    """If there is no reduction or ring at all, more than a slip is wrong."""
    failing = inquiry.failing
    for add, what, advice in _PARTIAL_SUMS if failing.run and combines(failing.run) else ():
        if advice != _PASS_IT_ON or failing.case.args[2] == "b2":
            fault = Fault("wrong sum", f"what it prints is {what}", advice)
            for predict in _under_each_way(inquiry, partial(_of_own_counts, add)):
                if _is_predicted(inquiry, predict):
                    yield Slip(fault, explains=partial(_roughly_fits, predict))


def _at_edges(sign: int, ranks: slice, end: slice, hits: list[list[bool]]) -> list[int]:
    return [sum(map(sum, hits)) + sign * sum(sum(own[end]) for own in hits[ranks])]


_FIRST, _LAST = slice(1), slice(-1, None)
_EDGES = (
    (-1, slice(None), _FIRST, "word missed", "the first word of each rank's share is not counted"),
    (-1, slice(None), _LAST, "word missed", "the last word of each rank's share is not counted"),
    (-1, slice(-1), _LAST, "word missed", "the last word of each full share is not counted"),
    (1, slice(1, None), _FIRST, "words counted twice", "the word after each share counts twice"),
    (1, slice(1, 2), _FIRST, "words counted twice", "the word after rank 0's share counts twice"),
)


def edges_miscounted(inquiry: Inquiry) -> Iterator[Slip]:
    """Such an error is small, so it must fit exactly, on several numbers of ranks."""
    advice = "Check where each rank's share, and the loop over it, begin and end."
    for sign, ranks, end, kind, seen in _EDGES if suspects.ended_on_several_sizes(inquiry) else ():
        for predict in _under_each_way(inquiry, partial(_at_edges, sign, ranks, end)):
            if suspects.went_so_throughout(inquiry, explains := partial(_fits, predict)):
                yield Slip(Fault(kind, seen, advice), explains=explains)


def _ends_with_the_word(case: Case) -> bool:
    return words_of(text_of(case))[-1:] == [case.args[1]]


def _last_word_lost(case: Case) -> list[int]:
    return [expected_count(case) - (_ends_with_the_word(case) and ends_in_a_letter(case))]


def _last_word_twice(case: Case) -> list[int]:
    return [expected_count(case) + (_ends_with_the_word(case) and not ends_in_a_letter(case))]


def _with_a_newline(case: Case) -> Case:
    return with_text(case, case.files[TEXT] + b"\n" * ends_in_a_letter(case))


def _with_another_last_word(case: Case) -> Case:
    return with_text(case, re.sub(rb"[A-z](?=[^A-z]*\Z)", b"Q", case.files[TEXT]))


def end_of_the_file(inquiry: Inquiry) -> Iterator[Slip]:
    if suspects.went_so_throughout(inquiry, partial(_fits, _last_word_lost)):
        seen = "it loses the last word, and is right once a newline follows that word"
        advice = "The end of the file ends a word too. Keep the word that was being read."
        yield Slip(Fault("word missed", seen, advice), case=_with_a_newline)
    if suspects.went_so_throughout(inquiry, partial(_fits, _last_word_twice)):
        seen = "it counts the last word twice, and is right if the text ends in another word"
        advice = "Keep a word only if reading it worked, as in while (file >> word)."
        yield Slip(Fault("words counted twice", seen, advice), case=_with_another_last_word)


def always_off(inquiry: Inquiry) -> Iterator[Slip]:
    """By the same amount in every case, or by the same for each rank."""
    failing, found = inquiry.failing, found_count(inquiry.failing)
    if found is None or not suspects.ended_on_several_sizes(inquiry):
        return
    error = found - expected_count(failing.case)
    for each_rank, amount in ((0, error), (1, error // failing.case.ranks)):

        def explains(attempt: Attempt, power: int = each_rank, amount: int = amount) -> bool:
            off = amount * attempt.case.ranks**power
            return _fits(lambda case: [expected_count(case) + off], attempt)

        if amount and suspects.went_so_throughout(inquiry, explains):
            yield from fresh_memory(inquiry)  # which names the variable, if that is it
            seen = f"in every case the count is {abs(amount)} too {'low' if amount < 0 else 'high'}"
            seen += " for each rank" * each_rank
            if (each_rank, amount) in ((0, -1), (0, -2)):
                advice = "Each of these texts begins and ends with the word. Are both counted?"
                yield Slip(Fault("word missed", seen, advice), explains=explains)
            elif abs(amount) <= 2:  # many mistakes give that
                yield Slip(Fault("count always off", seen), explains=explains)
            else:
                advice = "Is the counter set to 0 before it is used?"
                yield Slip(Fault("garbage counts", seen, advice), explains=explains)
