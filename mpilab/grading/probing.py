"""Proves why a part fails: takes one suspected slip away at a time, and runs the program again."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from mpilab.grading import suspects
from mpilab.grading.model import Attempt, Case, Fault, Slip
from mpilab.grading.program import Program, attempts_at
from mpilab.grading.rubric import Part
from mpilab.grading.rules import still_setting_up
from mpilab.grading.runner import Runner
from mpilab.grading.verdicts import losses, ran_out_of_time

_MOST_SLIPS = 3
_MOST_SYMPTOMS = 2  # kinds of wrong answer that are looked into
_BEYOND_LUCK = 3  # cured cases, after which a race is ruled out with no further run


@dataclass(frozen=True)
class Proof:
    slip: Slip
    shown_by: Attempt  # the run that failed
    attempts: Sequence[Attempt]  # of every case, with this slip and the earlier ones taken away


def _changed(case: Case, slips: Sequence[Slip]) -> Case:
    for slip in slips:
        case = slip.case(case) if slip.case else case
    return case


def _kind(attempt: Attempt) -> str | None:
    return attempt.fault.kind if attempt.fault else None


class Prober:
    def __init__(
        self,
        runner: Runner,
        program: Program,
        part: Part,
        cases: Sequence[Case],
        attempts: Sequence[Attempt],
    ) -> None:
        self.runner, self.program, self.part, self.cases = runner, program, part, cases
        self.attempts = attempts  # with the proven slips taken away
        self.slips: list[Slip] = []
        self._runs = {self._key(each.case, []): each for each in attempts}

    def _key(self, case: Case, slips: Sequence[Slip]) -> Hashable:
        inputs = case.name, case.ranks, tuple(case.args), *case.files.values()
        return inputs, self.program.variant(case, slips)

    def run(
        self, case: Case, slips: Sequence[Slip], *, afresh: bool = False, hasty: bool = False
    ) -> Attempt:
        """A run that has been made before is made again only `afresh`."""
        case = _changed(case, slips)
        attempt = None if afresh else self._runs.get(self._key(case, slips))
        if not attempt:
            attempt = self.program.attempt(self.runner, self.part, case, slips, hasty=hasty)
            self._runs.setdefault(self._key(case, slips), attempt)
        if attempt.fault and any(slip.explains and slip.explains(attempt) for slip in slips):
            excused = replace(attempt, excused=True)
            if not attempt.ending:  # its rules are then judged as before
                excused.credits.update(attempt.credits)
            return excused
        return attempt

    def in_its_order(self, case: Case) -> Attempt:
        """Runs a case again without the proven slips, with its messages as `case.order` says."""
        unchanged = next(each for each in self.cases if each.name == case.name)
        return self.run(replace(unchanged, order=case.order), self.slips, afresh=True, hasty=True)

    def proofs(self) -> Iterator[Proof]:
        while len(self.slips) < _MOST_SLIPS:
            found = (proof for place in self._symptoms() for proof in self._proofs_for(place))
            if not (proof := next(found, None)):
                return
            self.slips.append(proof.slip)
            self.attempts = proof.attempts
            yield proof

    def _symptoms(self) -> list[int]:
        """The first case with each kind of wrong answer, and the first that only breaks a rule."""
        firsts: dict[str | None, int] = {}
        for place, attempt in enumerate(self.attempts):
            if losses(self.part, attempt) and not attempt.reordered:
                firsts.setdefault(_kind(attempt), place)
        wrong = [place for kind, place in firsts.items() if kind][:_MOST_SYMPTOMS]
        return wrong + [firsts[None]] if None in firsts else wrong

    def _proofs_for(self, place: int) -> Iterator[Proof]:
        """A remainder comes first. If it is not the only slip, the others are tried without it."""
        case, failing = self.cases[place], self.attempts[place]
        inquiry, remainder = _Inquiry(self, case, self.slips), self.part.lab.remainder
        if remainder and failing.fault and not ran_out_of_time(failing):
            even = Slip(remainder.explain(failing), case=remainder.even)
            if inquiry.cures(even):
                yield from self._proven(inquiry, even, failing)
            elif _kind(inquiry.rerun(even)) == _kind(failing):
                inquiry = _Inquiry(self, case, [*self.slips, even])
        for suspect in (*self.part.lab.suspects, *suspects.EVERY_LAB):
            for slip in suspect(inquiry):
                if inquiry.cures(slip):
                    yield from self._proven(inquiry, slip, failing)

    def _proven(self, inquiry: "_Inquiry", slip: Slip, failing: Attempt) -> Iterator[Proof]:
        """Runs the other failing cases without the slip too."""
        before = {each.case.name: each for each in self.attempts}

        def without_it(case: Case) -> Attempt:
            earlier = before.get(case.name)
            if earlier and not losses(self.part, earlier):
                return earlier
            return self.run(case, [*self.slips, slip])

        after = list(attempts_at(self.cases, without_it))
        alike = [
            each for each in after if _kind(before.get(each.case.name, failing)) == _kind(failing)
        ]
        convincing = len(alike) >= _BEYOND_LUCK and not any(each.fault for each in alike)
        if slip.explains or slip.evident or convincing or inquiry.cures_again(slip):
            yield Proof(replace(slip, fault=_with_symptom(slip.fault, failing)), failing, after)


def _with_symptom(cause: Fault, failing: Attempt) -> Fault:
    symptom = failing.fault.seen.split("\n")[0] if failing.fault else ""
    if not symptom or symptom in cause.seen:
        return cause
    return replace(cause, seen=f"{cause.seen}\nas it stands, {symptom}")


class _Inquiry:
    """model.Inquiry, for a case as it is with some slips already taken away."""

    def __init__(self, prober: Prober, case: Case, slips: Sequence[Slip]) -> None:
        self._prober, self._case, self._slips = prober, case, list(slips)
        self.source, self.code = prober.program.source, prober.program.code
        self.failing, self.attempts = prober.run(case, slips), prober.attempts

    def place_of(self, offset: int) -> str:
        line = self.code.count("\n", 0, offset) + 1
        return f"{self.source}:{line}"

    def rerun(self, slip: Slip, afresh: bool = False) -> Attempt:
        slips, hasty = [*self._slips, slip], ran_out_of_time(self.failing)
        if hasty and not self._is_worth_the_wait(slip):
            return self.failing
        return self._prober.run(self._case, slips, afresh=afresh, hasty=hasty)

    def _is_worth_the_wait(self, slip: Slip) -> bool:
        """A vain try after a timeout is slow. Another input can end only a loop that reads it."""
        run = self.failing.run
        return bool(slip.explains or slip.evident or (slip.case and run and still_setting_up(run)))

    def _is_better(self, trial: Attempt, slip: Slip) -> bool:
        if self.failing.fault and not trial.fault:
            return True
        part = self._prober.part
        return slip.evident and losses(part, trial) < losses(part, self.failing)

    def cures(self, slip: Slip) -> bool:
        return self._is_better(self.rerun(slip), slip)

    def cures_again(self, slip: Slip) -> bool:
        """A program with a race may have been right by luck, and then nothing was mended."""
        return all(
            self._prober.run(self._case, self._slips, afresh=True).fault
            and self._is_better(self.rerun(slip, afresh=True), slip)
            for _ in range(2)
        )

    def warnings(self) -> str:
        return self._prober.program.warnings(self._prober.runner)
