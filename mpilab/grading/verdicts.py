"""Turns the runs of one part into its checks. It runs nothing itself."""

from collections.abc import Sequence
from dataclasses import replace

from mpilab.grading.model import DEADLOCK, Attempt, Credit, Fault, NotChecked, Rule, Run
from mpilab.grading.results import Check
from mpilab.grading.rubric import ANSWERS, Part
from mpilab.grading.watchdog import OUT_OF_TIME
from mpilab.trace.model import Trace
from mpilab.trace.wording import listed

Judged = tuple[Check, Attempt | None]  # with the run that shows its fault
_MOST_KEPT_CALLS = 10_000
_CUT_SHORT = "the run did not come to a proper end"


def title_of(part: Part, key: str) -> str:
    return part.lab.rules[key].title if key in part.lab.rules else "The answers are right"


def unchecked(part: Part, key: str, reason: str) -> Check:
    return Check(key, title_of(part, key), "not checked", 0, part.checks[key], reason)


def faulted(part: Part, key: str, fault: Fault) -> Check:
    worth = part.checks[key]
    return Check(key, title_of(part, key), "failed" if worth else "warning", 0, worth, fault=fault)


def passed(part: Part, key: str) -> Check:
    return Check(key, title_of(part, key), "passed", part.checks[key], part.checks[key])


def ran_out_of_time(attempt: Attempt) -> bool:
    return bool(attempt.ending and attempt.ending.kind == OUT_OF_TIME)


def hung(attempt: Attempt) -> bool:
    return bool(attempt.ending and attempt.ending.kind in (DEADLOCK, OUT_OF_TIME))


def ended(attempt: Attempt) -> bool:
    """A program that has given the right answer has shown its work, however it then exits."""
    return not attempt.ending or (attempt.excused and not hung(attempt))


def judge_answers(part: Part, attempts: Sequence[Attempt], cases: int) -> Judged:
    """Each case earns an equal share."""
    right = [each.case for each in attempts if not each.fault]
    wrong = [(each, each.fault) for each in attempts if each.fault]
    note = f"{len(right)} of {cases} cases passed"
    if len(right) == cases:
        return replace(passed(part, ANSWERS), note=note), None
    if right and len(right) <= 3:
        note += f" ({listed([case.name for case in right])})"
    if len(attempts) < cases:
        why = "after it hung" if attempts and ran_out_of_time(attempts[-1]) else "for lack of time"
        note += f"; {why}, the last {cases - len(attempts)} were not checked"
    score = part.checks[ANSWERS] * len(right) / cases
    if not wrong:
        return replace(unchecked(part, ANSWERS, note), score=score), None
    attempt, fault = wrong[0]
    first_cases = {other.kind: each.case.name for each, other in reversed(wrong)}
    note += "".join(
        f"; also {k} in case {name}" for k, name in first_cases.items() if k != fault.kind
    )
    return replace(faulted(part, ANSWERS, fault), note=note, score=score), attempt


def _completed(run: Run) -> Run:
    """Without the calls that never returned."""
    ranks = [
        replace(rank, events=rank.events[:-1]) if rank.in_call else rank for rank in run.trace.ranks
    ]
    return replace(run, trace=replace(run.trace, ranks=ranks))


def _credit_so_far(rule: Rule, attempt: Attempt) -> Credit:
    """For a run that was cut short. Only a rank that got to its end has kept a prohibition."""
    run = attempt.run
    if run and run.trace.complete and rule.milestone and not rule.check(_completed(run)):
        return 1.0
    if run and run.trace.complete and rule.any_run:
        verdict = rule.check(run)
        if isinstance(verdict, Fault):
            return verdict
        if hung(attempt) and not verdict and not rule.needs(run):
            return sum(rank.ending == "finalized" for rank in run.trace.ranks) / run.case.ranks
    return NotChecked(_CUT_SHORT)


def _credit(rule: Rule, attempt: Attempt) -> Credit:
    run = attempt.run
    if not (ended(attempt) or rule.sync_sends):
        return _credit_so_far(rule, attempt)
    if run is None or not run.trace.complete:
        findings = run.findings if run else []
        gaps = (found.summary for found in findings if found.severity == "incomplete")
        return NotChecked(next(gaps, "the trace is incomplete"))
    verdict = rule.check(run)
    if isinstance(verdict, Fault):
        return verdict
    return 1.0 if attempt.case.ranks == 1 else verdict or rule.needs(run) or 1.0


def credit(rule: Rule, attempt: Attempt) -> Credit:
    if rule not in attempt.credits:
        attempt.credits[rule] = _credit(rule, attempt)
    return attempt.credits[rule]


def lightened(part: Part, attempt: Attempt) -> Attempt:
    """A long trace is judged at once and let go, since a part's runs would not fit in memory."""
    run = attempt.run
    if not run or sum(len(rank.events) for rank in run.trace.ranks) <= _MOST_KEPT_CALLS:
        return attempt
    ranks = [replace(rank, events=[], truncated=True) for rank in run.trace.ranks]
    light = replace(attempt, run=replace(run, trace=Trace(ranks, [], [], [], [], [])))
    for rule in (part.lab.rules[key] for key in part.checks if key != ANSWERS):
        if rule.cases is not None and attempt.case.name not in rule.cases:
            continue
        earned = credit(rule, attempt)
        light.credits[rule] = replace(earned, marked=()) if isinstance(earned, Fault) else earned
    return light


def judge_rule(
    part: Part, key: str, rule: Rule, attempts: Sequence[Attempt], cases: int | None = None
) -> Judged:
    """One breach fails it. Otherwise each case earns an equal share, as far as it shows the rule.

    The cases that were left out after a timeout are taken to get as far as that run did.
    """
    whole = [each for each in attempts if ended(each) or rule.sync_sends]
    if not part.checks[key] and whole:  # a warning has nothing to share out
        attempts, cases = whole, None
    credits = [credit(rule, each) for each in attempts]
    for attempt, earned in zip(attempts, credits, strict=True):
        # In a run that was cut short, set-up may look like the algorithm. A whole one decides.
        if isinstance(earned, Fault) and (ended(attempt) or rule.sync_sends or not whole):
            return faulted(part, key, earned), attempt
    cases = cases or len(attempts)
    if attempts and ran_out_of_time(attempts[-1]):
        credits += credits[-1:] * (cases - len(attempts))
    shares = [each for each in credits if isinstance(each, float)]
    if cases and sum(shares) == cases:
        return passed(part, key), None
    reasons = [each.reason for each in credits if isinstance(each, NotChecked)]
    reason = next((each for each in reasons if each != _CUT_SHORT), _CUT_SHORT)
    if len(whole) == len(attempts) < cases and not reasons:
        reason = "there was no time for the run"
    elif not whole:
        reason = "no run that could show it came to a proper end"
    if whole and 1 in shares:
        reason = f"it holds in {shares.count(1)} of its {cases} cases; in the others, {reason}"
    score = part.checks[key] * sum(shares) / max(cases, 1)
    return replace(unchecked(part, key, reason), score=score), None


def judge(part: Part, key: str, attempts: Sequence[Attempt], cases: int) -> Judged:
    if key == ANSWERS:
        return judge_answers(part, attempts, cases)
    rule = part.lab.rules[key]
    seen = [each for each in attempts if rule.cases is None or each.case.name in rule.cases]
    if attempts and not seen:
        is_cut = len(attempts) < cases
        return unchecked(part, key, _CUT_SHORT if is_cut else "its cases were not run"), None
    return judge_rule(part, key, rule, seen, cases - (len(attempts) - len(seen)))


def scores(part: Part, attempts: Sequence[Attempt], cases: int) -> dict[str, float]:
    """Of each check that has points and looks at these runs."""
    counted = [
        key
        for key, worth in part.checks.items()
        if worth and (key == ANSWERS or not part.lab.rules[key].sync_sends)
    ]
    return {key: judge(part, key, attempts, cases)[0].score for key in counted}


def losses(part: Part, attempt: Attempt) -> set[str]:
    """The checks on which this one run loses points."""
    return {key for key, score in scores(part, [attempt], 1).items() if score < part.checks[key]}
