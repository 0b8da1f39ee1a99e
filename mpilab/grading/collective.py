"""For labs on a collective operation: an output of known bytes, made by hand."""

from collections import Counter
from collections.abc import Callable

from mpilab.grading.model import Case, Fault, NotChecked, Output, Rule, Run, Verdict
from mpilab.grading.rules import NO_MESSAGES, called, right_answer
from mpilab.trace.set_up import calls_of

_SMALL_BYTES = 16  # a size or a time, which the skeletons broadcast and reduce


def judge_bytes(expected: bytes, ranks: int, output: Output) -> Fault | None:
    found = output.written
    if found is None:
        return Fault("no output file", "nothing was written to OUTPUT")
    if len(found) != len(expected):
        return Fault("wrong size", f"OUTPUT has {len(found)} bytes, not {len(expected)}")
    if found == expected:
        return None
    first = next(place for place, byte in enumerate(found) if byte != expected[place])
    rank, place = divmod(first, len(expected) // ranks)
    seen = f"byte {place} of rank {rank}'s data is {found[first]}, not {expected[first]}"
    return Fault("wrong bytes", seen)


def by_hand(*allowed: str, due: Callable[[Case, int], int] = lambda *_: 0) -> Rule:
    """`allowed` names the collectives that carry the data from and to the files.

    `due` gives the bytes that must reach a rank in messages.
    """

    def check(run: Run) -> Verdict:
        free = set(calls_of(run.trace, *allowed))
        for event in calls_of(run.trace):
            if event.bytes > _SMALL_BYTES and event not in free:
                advice = "Move the blocks with sends and receives."
                return Fault("the library moves the data", called(event), advice)
        return None if run.trace.messages else NO_MESSAGES

    def delivered(run: Run) -> NotChecked | None:
        got = Counter[int]()
        for each in run.trace.messages:
            got[each.dest] += each.bytes if each.received and each.source != each.dest else 0
        for rank in range(run.case.ranks):
            if got[rank] < (needed := due(run.case, rank)):
                return NotChecked(
                    f"messages bring rank {rank} only {got[rank]:,} of its {needed:,} bytes"
                )
        return None

    return Rule("Sends and receives move the data", check, needs=delivered)


def moved_by(hand: Rule) -> Callable[[Run], NotChecked | None]:
    """For `Rule.needs`: the messages keep the rule that `by_hand` gave."""

    def needs(run: Run) -> NotChecked | None:
        if hand.check(run):
            return NotChecked("sends and receives do not move the data yet")
        return hand.needs(run)

    return needs


def bound(title: str, check: Callable[[Run], Verdict], hand: Rule) -> Rule:
    """Doing less keeps a bound, so it counts only if the right data came in those messages."""
    return Rule(title, check, needs=lambda run: moved_by(hand)(run) or right_answer(run))
