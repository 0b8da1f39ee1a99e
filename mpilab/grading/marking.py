"""Marks one part: runs its cases, smallest first, looks for slips, and judges each check."""

import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from markupsafe import Markup

from mpilab.grading import orders, verdicts
from mpilab.grading.charges import charged, charges_for
from mpilab.grading.model import Attempt, Case, Fault, Slip
from mpilab.grading.probing import Prober, Proof
from mpilab.grading.program import Program, attempts_at
from mpilab.grading.replays import replayed
from mpilab.grading.results import Check, PartResult
from mpilab.grading.rubric import ANSWERS, Part
from mpilab.grading.rules import is_idle
from mpilab.grading.runner import PastDeadline, Runner
from mpilab.grading.traced_causes import as_notes, causes_in, with_causes
from mpilab.trace import spacetime
from mpilab.trace.findings import Finding

Item = TypeVar("Item")
_SMALL_ITEMS = 100_000
TODO = re.compile(r"(?m)^[ \t]*(?://|/\*)[ \t]*(TODO\b(?: \d{1,3}\b)?)")


def _in_time(items: Iterable[Item]) -> list[Item]:
    """As many as there are before the deadline."""
    done: list[Item] = []
    with suppress(PastDeadline):
        for item in items:
            done.append(item)  # noqa: PERF402 - list() would lose them all
    return done


def _widest_small(cases: Sequence[Case]) -> Case | None:
    ranked = sorted(cases, key=lambda case: (case.items < _SMALL_ITEMS, case.ranks))
    return ranked[-1] if ranked else None


@dataclass(frozen=True)
class Marking:
    runner: Runner
    program: Program
    part: Part
    cases: Sequence[Case]
    command: Sequence[str]  # that grades this submission again
    hides_seed: bool  # so that `command` draws other inputs
    probing: bool = field(default=False, kw_only=True)  # whether a failure is looked into

    def _attempt(self, case: Case) -> Attempt:
        """One case is tried with synchronous sends first. If it is right, that run serves twice."""
        if case is _widest_small(self.cases[1:]):
            attempt = self.program.attempt(self.runner, self.part, case, sync_sends=True)
            if not attempt.fault:
                return attempt
        return self.program.attempt(self.runner, self.part, case)

    def _unbuffered(self, attempts: Sequence[Attempt], slips: Sequence[Slip]) -> list[Attempt]:
        """A run with synchronous sends, of a case that ends without them."""
        if made := [each for each in attempts if each.sync_sends]:
            return made
        case = _widest_small([each.case for each in attempts if not each.ending])
        return _in_time(
            self.program.attempt(self.runner, self.part, each, slips, sync_sends=True)
            for each in filter(None, [case])
        )

    def _pictures(self, attempt: Attempt, fault: Fault) -> list[Markup]:
        run = attempt.run
        if run is None or not any(rank.events for rank in run.trace.ranks):
            return []
        pictures = [figure.svg for figure in spacetime.steps_figures(run.trace, fault.marked)]
        return pictures + [picture.draw(run, fault) for picture in self.part.lab.pictures]

    def _repeat(self, case: str) -> str:
        repeat = shlex.join([*self.command, "--case", f"{self.part.name}/{case}"])
        return repeat + "  # on the public input for this case" * self.hides_seed

    def _shown(self, check: Check, attempt: Attempt | None) -> Check:
        if not (attempt and check.fault):
            return check
        repeat, pictures = self._repeat(attempt.case.name), self._pictures(attempt, check.fault)
        replay = (
            replayed(attempt.run, check.fault, self.program.files)
            if attempt.run and pictures
            else None
        )
        return replace(check, case=attempt.case, repeat=repeat, pictures=pictures, replay=replay)

    def _check(self, key: str, attempts: Sequence[Attempt], slips: Sequence[Slip]) -> Check:
        if key != ANSWERS and (rule := self.part.lab.rules[key]).sync_sends:
            runs = self._unbuffered(attempts, slips)
            return self._shown(*verdicts.judge_rule(self.part, key, rule, runs))
        check, attempt = verdicts.judge(self.part, key, attempts, len(self.cases))
        if attempt and check.fault:
            causes = self._causes(attempt, slips) if key == ANSWERS else []
            seen = "\n".join(filter(None, [check.fault.seen, attempt.reordered]))
            check = replace(check, fault=with_causes(replace(check.fault, seen=seen), causes))
        return self._shown(check, attempt)

    def _causes(self, attempt: Attempt, slips: Sequence[Slip]) -> list[Finding]:
        """Where nothing else explains a crash or a wrong answer, its memory is checked."""
        causes = causes_in(attempt)
        if causes or slips or attempt.reordered or verdicts.hung(attempt) or not self.probing:
            return causes
        with suppress(PastDeadline):
            if program := self.program.checked(self.runner):
                case = replace(attempt.case, checked=True)
                return causes_in(self.runner.attempt(program, self.part, case))
        return []

    def _with_slips(self, attempts: Sequence[Attempt], proofs: Sequence[Proof]) -> list[Check]:
        part, slips, checks = self.part, [proof.slip for proof in proofs], []
        tales = []
        for charge in charges_for(part, attempts, proofs, len(self.cases)):
            tale = replace(verdicts.faulted(part, charge.key, charge.proof.slip.fault), slip=True)
            tales.append((charge, self._shown(tale, charge.proof.shown_by)))
        for key in part.checks:
            raw, shown = verdicts.judge(part, key, attempts, len(self.cases))
            # This warning is about the source as it was handed in, which the mend has hidden.
            if key == "portable" and raw.status == "warning":
                checks.append(self._shown(raw, shown))
            else:
                checks.append(charged(self._check(key, proofs[-1].attempts, slips), raw, tales))
        return checks

    def _not_begun(self, first: Attempt, lacks: str) -> list[str]:
        source = self.program.source
        said = f"{source} builds and runs, but its {lacks}."
        if todos := list(TODO.finditer(self.program.text)):
            todo = min(todos, key=lambda found: int(found[1][4:] or 1000))
            line = self.program.text.count("\n", 0, todo.start()) + 1
            advice = "Work through the TODOs in order, and delete the comment of each that is done."
            return [said, f"{advice} {todo[1]} is at {source}:{line}."]
        seen = first.fault.seen.split("\n")[0] if first.fault else ""
        seen = "the answer is wrong" if first.case.hidden else seen
        return [said, f"In case {first.case.name}, {first.case.on_ranks}, {seen}."]

    def result(self, probing: bool) -> PartResult:
        attempts = _in_time(attempts_at(self.cases, self._attempt))
        rerun = partial(self.program.attempt, self.runner, self.part, hasty=True)
        with suppress(PastDeadline):
            attempts = orders.reordered(attempts, rerun, self._is_worse)
        marking = replace(self, probing=probing)
        return marking._result(attempts, marking._proofs(attempts) if probing else [])

    def _is_worse(self, first: Attempt, other: Attempt) -> bool:
        return bool(verdicts.losses(self.part, other) - verdicts.losses(self.part, first))

    def _idleness(self, attempts: Sequence[Attempt]) -> str:
        """How the runs show that the work is not begun, if they do."""
        return "ranks do not send each other any results yet" * all(map(is_idle, attempts))

    def _proofs(self, attempts: Sequence[Attempt]) -> list[Proof]:
        """None if luck decides the runs before the mends and after, since it may be the cure."""
        prober = Prober(self.runner, self.program, self.part, self.cases, attempts)
        if not (proofs := _in_time(prober.proofs())):
            return []
        mended = proofs[-1].attempts
        with suppress(PastDeadline):
            mended = orders.reordered(mended, prober.in_its_order, self._is_worse)
        if all(any(each.reordered for each in runs) for runs in (attempts, mended)):
            return []
        return [*proofs[:-1], replace(proofs[-1], attempts=mended)]

    def _result(self, attempts: Sequence[Attempt], proofs: Sequence[Proof]) -> PartResult:
        notes = self.program.builder.notes
        if not any(each.fault for each in attempts):
            notes = [*notes, *as_notes(attempts)]
        if proofs:
            return PartResult(self.part, self._with_slips(attempts, proofs), notes)
        idle = self._idleness(attempts) if attempts else ""
        if idle and not any(verdicts.scores(self.part, attempts, len(self.cases)).values()):
            checks = [verdicts.unchecked(self.part, key, f"the {idle}") for key in self.part.checks]
            lines = self._not_begun(attempts[0], idle)
            checks[0] = verdicts.faulted(
                self.part, checks[0].key, Fault("not begun", lines[0], lines[1])
            )
            return PartResult(self.part, checks, notes, lines)
        return PartResult(
            self.part, [self._check(k, attempts, []) for k in self.part.checks], notes
        )
