"""The slips that the sort may have. mpilab/grading/probing.py finds out whether it has them."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial

from mpilab.grading.model import Attempt, Case, Fault, Inquiry, Remainder, Slip
from mpilab.grading.suspects import right_but_for_its_form, went_so_throughout
from mpilab.trace.wording import listed

from . import reference
from .answers import LOST, OTHER_VALUES, array_under, shown_input, sized, whole_arrays


def _dividing(case: Case, ranks: int = 0) -> Case:
    ranks = ranks or case.ranks
    return sized(case, ranks, max(case.items - case.items % ranks, ranks))


def _remainder(attempt: Attempt) -> Fault:
    count, ranks = attempt.case.items, attempt.case.ranks
    seen = f"it is right if the values divide among the ranks, but {count} mod {ranks}"
    seen += f" = {count % ranks}"
    advice = "Share out the remainder too, with MPI_Scatterv. The runs then differ in length."
    return Fault("remainder mishandled", seen, advice)


def _holds_the_result(case: Case, text: str) -> bool:
    inputs = [*shown_input(text, case.items), reference.classic_values(case.items)]
    return any(sorted(values) in whole_arrays(text, case.items) for values in inputs)


def _other_values(inquiry: Inquiry) -> Iterator[Slip]:
    def explains(attempt: Attempt) -> bool:
        return bool(attempt.fault and attempt.fault.kind == OTHER_VALUES)

    if (fault := inquiry.failing.fault) and went_so_throughout(inquiry, explains):
        yield Slip(fault, explains=explains)


def _full_trees_only(inquiry: Inquiry) -> Iterator[Slip]:
    full = [each for each in inquiry.attempts if each.case.ranks.bit_count() == 1]
    ranks, right = inquiry.failing.case.ranks, sorted({each.case.ranks for each in full})
    if ranks.bit_count() > 1 and max(right, default=0) >= 4 and not any(e.fault for e in full):
        seen = f"it is right on {listed(list(map(str, right)))} ranks, but not on {ranks}"
        advice = (
            "If the number of ranks is no power of two, some rank has no partner at a step, "
            "because rank + step does not exist. The runs may then differ in length."
        )
        fault = Fault("needs a power of two", seen, advice)
        yield Slip(fault, case=lambda case: _dividing(case, 1 << (case.ranks - 1).bit_length()))


def _merged_without_tails(values: list[int], ranks: int, forgotten: Collection[int]) -> list[int]:
    """What is left if every merge forgets the tail of its own run (0) or of the other (1)."""
    size = len(values) // ranks
    runs = [values[rank * size : (rank + 1) * size] for rank in range(ranks)]
    while len(runs) > 1:
        pairs, runs = [runs[at : at + 2] for at in range(0, len(runs), 2)], []
        for pair in pairs:
            end = min(max(run) for run in pair)
            kept = ((side, value) for side, run in enumerate(pair) for value in run)
            runs.append([value for side, value in kept if value <= end or side not in forgotten])
    return runs[0]


def _input_and_result(attempt: Attempt) -> tuple[list[int], list[int]]:
    count, printed = attempt.case.items, attempt.run.output.printed if attempt.run else ""
    values = [*shown_input(printed, count), reference.classic_values(count)][0]
    return values, array_under(printed, "sorted") or []


def _loses_tails(forgotten: Collection[int], attempt: Attempt) -> bool:
    case = attempt.case
    if attempt.ending or case.items % case.ranks:
        return False
    values, found = _input_and_result(attempt)
    return set(found) & set(values) == set(_merged_without_tails(values, case.ranks, forgotten))


def _tail_forgotten(inquiry: Inquiry) -> Iterator[Slip]:
    seen = "the values that are lost are those left in one run when the other is used up"
    advice = "When one run is used up, copy the rest of the other. It may be either of the two."
    fault = inquiry.failing.fault
    for forgotten in ({0}, {1}, {0, 1}) if fault and fault.kind == LOST else ():
        if went_so_throughout(inquiry, explains := partial(_loses_tails, forgotten)):
            yield Slip(Fault("merge drops a tail", seen, advice), explains=explains)


def _loses_only_repeats(attempt: Attempt) -> bool:
    if attempt.ending:
        return False
    values, found = _input_and_result(attempt)
    kept = set(found) == set(values) and Counter(found) <= Counter(values)
    return kept and found == sorted(found)


def _repeats_lost(inquiry: Inquiry) -> Iterator[Slip]:
    if went_so_throughout(inquiry, _loses_only_repeats):
        seen = "every value that is lost is equal to one that is kept"
        advice = "Equal values must all be kept. Follow two of them through the sort and the merge."
        yield Slip(Fault("equal values lost", seen, advice), explains=_loses_only_repeats)


REMAINDER = Remainder(_dividing, _remainder)
SUSPECTS = (
    right_but_for_its_form(_holds_the_result),
    _other_values,
    _repeats_lost,
    _tail_forgotten,
    _full_trees_only,
)
