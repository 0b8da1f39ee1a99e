"""The slips that part B may have. mpilab/grading/probing.py finds out whether it has them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from mpilab.grading import suspects
from mpilab.grading.model import Attempt, Case, Fault, Inquiry, Remainder, Slip
from mpilab.trace.set_up import calls_of

from . import miscounts
from .answers import TEXT, with_text
from .miscounts import WORD, ends_in_a_letter, expected_count, found_count, text_of, words_of

_OPERAND = r"""(argv\s*\[\s*3\s*\]|"b[12]"|\b\w+)"""
_COMPARISON = re.compile(rf"{_OPERAND}\s*([=!]=)\s*{_OPERAND}(?![\[(.\w])")


def _in_equal_blocks(case: Case) -> Case:
    """A block for each rank, all alike in words, bytes and lines.

    Each has the word at both ends, and a count of its own, so that no other mistake is hidden.
    """
    text, word, ranks = text_of(case), case.args[1], case.ranks
    starts = [each.start() for each in islice(WORD.finditer(text), case.items // ranks)][:-1]
    if len(starts) <= ranks + 1 or not text.isascii():
        return case
    middle, other = text[: starts[-ranks - 1]], "z" * len(word)
    heads = (f"{word} " * (rank + 1) + f"{other} " * (ranks - rank) for rank in range(ranks))
    blocks = "".join(f"{head}{middle}{word}\n" for head in heads)
    if ends_in_a_letter(case):  # or this would hide a mistake at the end of the file
        blocks = f"{blocks[: -len(word) - 1]} {word}"
    return with_text(case, blocks.encode())


def _scatters_bytes(attempt: Attempt) -> bool:
    """Whether each rank got an equal run of the file's bytes, and not of its words."""
    share = len(attempt.case.files[TEXT]) / attempt.case.ranks
    scatters = calls_of(attempt.run.trace, "scatter") if attempt.run else []
    return any(abs(each.bytes - share) <= 1 for each in scatters if each.rank != each.peer)


def _remainder(attempt: Attempt) -> Fault:
    case, found = attempt.case, found_count(attempt)
    words, ranks, expected = words_of(text_of(case)), case.ranks, expected_count(case)
    proof = f"it is right for a text that falls into {ranks} equal parts, each of whole words"
    seen, missing = f"it counted {found}, not {expected}", 0 if found is None else expected - found
    if missing and _scatters_bytes(attempt):
        seen += f"; it gives each rank {len(case.files[TEXT]) // ranks} bytes, wherever words end"
        advice = "Equal runs of bytes cut words in two. Cut between words, and keep the last one."
        return Fault("words cut", f"{seen}\n{proof}", advice)
    left = len(words) % ranks
    if 0 < missing == words[len(words) - left :].count(case.args[1]):
        seen += f"; {len(words)} words mod {ranks} = {left}, and the last ones are missing"
        advice = "Share out the remainder too: use MPI_Scatterv, or pad with empty words."
        return Fault("remainder dropped", f"{seen}\n{proof}", advice)
    if left and 0 < -missing <= ranks:
        seen += f"; {len(words)} words mod {ranks} = {left}, so some are left over"
        advice = "Each word that is left over must be counted once, and by one rank."
        return Fault("words counted twice", f"{seen}\n{proof}", advice)
    advice = "Work out how much each rank gets, and where it begins, when something is left over."
    return Fault("remainder mishandled", f"{proof}, but not for this one", advice)


def _on_ranks_that_divide(slots: int, case: Case) -> Case:
    ranks = min((n for n in range(2, 9) if slots % n == 0), key=lambda n: abs(n - case.ranks))
    return with_text(replace(case, ranks=ranks), case.files[TEXT])


def _slots_cut(inquiry: Inquiry) -> Iterator[Slip]:
    """For an array with a slot for each word, whose bytes are divided and not its slots."""
    failing, numbers = inquiry.failing, set(map(int, re.findall(r"\b\d{1,9}\b", inquiry.code)))
    scatters = calls_of(failing.run.trace, "scatter") if failing.run and failing.fault else []
    share = max((each.bytes for each in scatters if each.rank != each.peer), default=0)
    for slots in sorted(each for each in numbers if each >= 1000 and each % 2 == 0):
        width = round(share * failing.case.ranks / slots)
        if width and share % width and share == slots * width // failing.case.ranks:
            seen = f"each rank gets {share:,} bytes, which is no whole number of {width}-byte slots"
            seen += f"\nit is right on a number of ranks that divides the {slots:,} slots"
            advice = (
                "Divide the number of words by the ranks first, and then multiply by the width."
            )
            yield Slip(Fault("words cut", seen, advice), case=partial(_on_ranks_that_divide, slots))


def _pointer_comparisons(code: str) -> list[re.Match[str]]:
    def is_text(name: str) -> bool:
        pointer = rf"\b(?:char[\s*]*(?:const\b)?|auto)[\s*]+{re.escape(name)}\b"
        return "[" in name or '"' in name or bool(re.search(pointer, code))

    def is_a_method(name: str) -> bool:
        named = rf'{re.escape(name)}\s*(?:\[\w*\])?\s*=\s*"b[12]"'
        return '"' in name or bool(re.search(named, code))

    return [
        found
        for found in _COMPARISON.finditer(code)
        if all(map(is_text, found.group(1, 3))) and any(map(is_a_method, found.group(1, 3)))
    ]


def _with_strcmp(code: str, _: Case) -> str:
    for found in reversed(_pointer_comparisons(code)):
        call = found.expand(r"(__builtin_strcmp(\1, \3) \2 0)")
        code = code[: found.start()] + call + code[found.end() :]
    return code


def _compares_pointers(inquiry: Inquiry) -> Iterator[Slip]:
    for found in _pointer_comparisons(inquiry.code)[:1]:
        seen = f"`{found[0]}` at {inquiry.place_of(found.start())} compares pointers, "
        seen += "not letters, so its result is the same for b1 and b2"
        fault = Fault("pointers compared", seen, "Compare the letters with strcmp or std::string.")
        yield Slip(fault, code=_with_strcmp, evident=True)


def _swapped_buffers(inquiry: Inquiry) -> Iterator[Slip]:
    run = inquiry.failing.run if inquiry.failing.fault else None
    for call in calls_of(run.trace, "reduction")[:1] if run else []:
        seen = f"it is right once the two buffers of MPI_Reduce{call.site.at} change places"
        advice = "The first argument is this rank's own count, and the second gets the total."
        yield Slip(Fault("buffers swapped", seen, advice), macro="MPILAB_SWAP_REDUCE")


def _holds_the_count(case: Case, text: str) -> bool:
    return bool(re.search(rf"(?<![\d.]){expected_count(case)}(?!\.?\d)", text))


REMAINDER = Remainder(_in_equal_blocks, _remainder)
SUSPECTS = (
    suspects.right_but_for_its_form(_holds_the_count),
    _compares_pointers,
    miscounts.word_rule,
    miscounts.end_of_the_file,
    miscounts.always_off,
    _slots_cut,
    miscounts.shares_left_out,
    miscounts.edges_miscounted,
    _swapped_buffers,
)
