"""The tracer's findings that may explain a failure. They cost no points of their own."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mpilab.grading.model import Attempt, Fault
from mpilab.trace.faults.kinds import FAILURES, Finding

_TELLING_WARNINGS = ("bad-access", "request-overwritten", "window-conflict", "addresses-sent")
_MOST_CAUSES = 2


def causes_in(attempt: Attempt) -> list[Finding]:
    return [
        found
        for found in (attempt.run.findings if attempt.run else ())
        if found.kind not in FAILURES
        and (found.severity == "error" or found.kind in _TELLING_WARNINGS)
    ][:_MOST_CAUSES]


def with_causes(fault: Fault, causes: Sequence[Finding]) -> Fault:
    if not causes:
        return fault
    seen = "\n".join([fault.seen, *(f"the tracer found: {found.summary}" for found in causes)])
    return replace(fault, seen=seen, advice=causes[0].advice or fault.advice)


def as_notes(attempts: Iterable[Attempt]) -> list[str]:
    """For a program whose answers are right all the same. Each kind is told once."""
    shown = (each for each in attempts if not each.case.hidden)
    firsts = {found.kind: found for each in reversed(list(shown)) for found in causes_in(each)}
    return [
        f"This costs no points, but the tracer found: {found.summary}. {found.advice}"
        for found in list(firsts.values())[:_MOST_CAUSES]
    ]
