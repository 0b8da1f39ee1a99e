"""Runs a program again with its wildcards matched in other orders, and compares the outcomes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from mpilab.trace import outcomes, races
from mpilab.trace.faults.kinds import Finding, finding
from mpilab.trace.model import Order, Trace
from mpilab.trace.races import Trial
from mpilab.trace.running import TracedRun
from mpilab.trace.sites import printable
from mpilab.trace.wording import counted

_MEND = (
    "MPI allows either order. Name the source in the receive, use a tag of its own for each round, "
    "or use status.MPI_SOURCE to put each message in its place."
)


class Outcome(NamedTuple):
    run: TracedRun
    output: str  # what it printed, and what it wrote to the files that its arguments name

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.run.findings if each.severity == "error"]


class Verdict(NamedTuple):
    said: str  # how the search went
    found: Finding | None = None
    order: Order = Order()  # that brings about what was found


def _quoted(line: str) -> str:
    return f"'{printable(line[:100])}'" if line else "no such line"


def _both(change: outcomes.Difference) -> list[str]:
    return [f"this run: {_quoted(change.before)}", f"that run: {_quoted(change.after)}"]


@dataclass
class Explorer:
    first: Outcome
    rerun: Callable[[Order], Outcome]
    _varying: set[str] = field(default_factory=set)
    _orders: int = 0
    _found: Verdict | None = None
    _aside: outcomes.Difference | None = None  # the first that may be no result

    def _changes(self, outcome: Outcome) -> list[outcomes.Difference]:
        workers = outcomes.workers_with_other_tasks(self.first.run.trace, outcome.run.trace)
        found = outcomes.differences(self.first.output, outcome.output, self._varying, workers)
        return [each for each in found if each.is_result or not self._aside]

    def _harm(self, trial: Trial, outcome: Outcome) -> tuple[str, list[str]] | None:
        """Each order is run once more first, since what varies by itself is not its doing."""
        if not (outcome.errors or self._changes(outcome)):
            return None
        control = self.rerun(races.order_of(self.first.run.trace))
        if control.errors:
            said = "--explore stopped, since the program fails when run again in the same order"
            self._found = Verdict(f"{said}: {control.errors[0].summary}")
            return None
        if errors := outcome.errors:
            kinds = {"deadlock": "hangs", "stopped": "does not end", "crash": "crashes"}
            lines = [line for each in errors[:2] for line in (each.summary, *each.details[:4])]
            return kinds.get(errors[0].kind, "fails"), lines
        again = self.rerun(trial.as_run(outcome.run.trace))
        self._varying |= outcomes.varying_forms(self.first.output, control.output)
        self._varying |= outcomes.varying_forms(outcome.output, again.output)
        changes = self._changes(outcome)
        if not (results := [each for each in changes if each.is_result]):
            self._aside = self._aside or next(iter(changes), None)
            return None
        before = next((each.before for each in results if each.before), "")
        after = results[0].after or next((each.after for each in results if each.after), "")
        return "gives another result", _both(outcomes.Difference(before, after, True))

    def _try(self, trial: Trial) -> Trace:
        outcome = self.rerun(trial.order)
        trace = outcome.run.trace
        if trial.came_about(trace):
            self._orders += 1
            if harm := self._harm(trial, outcome):
                found = finding(
                    "order-dependent",
                    f"the program {harm[0]} if {trial.change}",
                    (line.rank for line in trial.lines),
                    harm[1],
                    advice=_MEND,
                    lines=trial.lines,
                )
                said = f"--explore tried {counted(self._orders, 'other order')} to find this"
                self._found = Verdict(said, found, trial.as_run(trace))
        return trace

    def search(self, most: int) -> Verdict:
        if self.first.errors:
            return Verdict("--explore tried no other order, since this one already fails")
        if not self.first.run.trace.races:
            return Verdict("--explore found no receive that could have matched another message")
        runs = 0
        for _ in islice(races.explore(self.first.run.trace, self._try), most):
            runs += 1
            if self._found:
                return self._found
        more = ", though there may be more" if runs == most else ", which is all that it found"
        said = f"--explore tried {counted(self._orders, 'other order')}{more}, and none "
        if not self._aside:
            return Verdict(said + "hangs, crashes or prints another result")
        said += "hangs or crashes. What it prints depends on the order, which is fine unless this "
        return Verdict("\n  ".join([said + "line is a result:", *_both(self._aside)]))
