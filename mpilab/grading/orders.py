"""Runs cases again with their wildcards matched in other orders, so that luck earns nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from mpilab.grading.model import Attempt, Case
from mpilab.grading.verdicts import ran_out_of_time
from mpilab.trace import races
from mpilab.trace.model import Trace

_FIRST_CASES = 2  # the others are tried only once one of these has gone wrong
_ORDERS_OF_A_CASE = 2

Rerun = Callable[[Case], Attempt]
IsWorse = Callable[[Attempt, Attempt], bool]  # whether the second is, in another order


def _in_a_worse_order(attempt: Attempt, rerun: Rerun, is_worse: IsWorse) -> Attempt | None:
    assert attempt.run
    made = attempt

    def run(trial: races.Trial) -> Trace | None:
        nonlocal made
        made = rerun(replace(attempt.case, order=trial.order))
        return made.run.trace if made.run and made.run.trace.choices else None

    for trial in islice(races.explore(attempt.run.trace, run), _ORDERS_OF_A_CASE):
        is_real = made.run and made.run.trace.choices and trial.came_about(made.run.trace)
        if is_real and not ran_out_of_time(made) and is_worse(attempt, made):
            told = replace(made, reordered=f"this happens when {trial.change}, as MPI allows")
            told.credits.update(made.credits)
            return told
    return None


def reordered(attempts: Sequence[Attempt], rerun: Rerun, is_worse: IsWorse) -> list[Attempt]:
    """The attempts, each in the worst order that was found for it."""
    racy = {
        at: list(each.run.trace.races[0].harmlessness)
        for at, each in enumerate(attempts)
        if each.run and each.run.trace.races and not each.fault
    }
    worst = list(attempts)
    for tried, at in enumerate(sorted(racy, key=racy.__getitem__)):
        if tried == _FIRST_CASES and not any(each.reordered for each in worst):
            break
        worst[at] = _in_a_worse_order(attempts[at], rerun, is_worse) or attempts[at]
    return worst
