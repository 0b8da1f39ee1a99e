"""Marks one part of an assignment: as a lab's, and then on what takes more than one run."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mpilab.basics import fingerprints
from mpilab.build.spec import Project
from mpilab.grading import verdicts
from mpilab.grading.assignments import schema, speedup
from mpilab.grading.assignments.builds import COUNTED, BuiltProgram
from mpilab.grading.assignments.layout import laid_out, without_idle_twins
from mpilab.grading.assignments.prepared import Prepared, Race
from mpilab.grading.assignments.rules import NO_MESSAGES, SILENT, Across
from mpilab.grading.assignments.traffic import talking_files
from mpilab.grading.confined_builder import ConfinedBuilder
from mpilab.grading.marking import TODO, Marking
from mpilab.grading.model import ANSWERS, Attempt, Case, Fault, NotChecked, Slip
from mpilab.grading.probing import Proof
from mpilab.grading.results import Check, PartResult
from mpilab.grading.rubric import Part
from mpilab.grading.runner import PastDeadline, Runner
from mpilab.grading.submission import Submission
from mpilab.trace import outcomes

_F08 = re.compile(rb"(?im)^[ \t]*use[ \t:]+mpi_f08\b")
_NO_F08 = "The simulator has no mpi_f08. Write `use mpi` to earn the points for speed."


def build_submission(
    runner: Runner, part: Part, submission: Submission, folder: Path
) -> BuiltProgram | Fault:
    assert part.task
    blank = fingerprints.of_skeletons(part.folder.path).values() if part.folder else ()
    handed_in = without_idle_twins(submission.code | submission.build_files, blank)
    layout = laid_out(part.task, handed_in, sorted(submission.others), runner.rubric.sources)
    if isinstance(layout, Fault):
        return layout
    builder = ConfinedBuilder(Project(*layout), folder, runner.rubric.build_policy)
    if isinstance(built := builder.build(runner, COUNTED), Fault):
        return built
    return BuiltProgram.of(builder, built, part.task.files)


@dataclass(frozen=True)
class TaskMarking(Marking):
    program: BuiltProgram
    prepared: Prepared
    unveiled: Collection[str] | None = None  # the hidden cases that may be shown; None for all
    draws: bool = True

    @staticmethod
    def of(runner: Runner, prepared: Prepared, program: BuiltProgram) -> "TaskMarking":
        """Its own part has only the checks that look at one run at a time."""
        whole, apart = prepared.part, {*prepared.across, *prepared.races}
        part = replace(whole, checks={k: w for k, w in whole.checks.items() if k not in apart})
        part = replace(part, slip=whole.slip * whole.worth / (part.worth or 1))
        program = replace(program, figures={})
        return TaskMarking(runner, program, part, prepared.cases, [], False, prepared)

    def _attempt(self, case: Case) -> Attempt:
        """Synchronous sends change the counts of polls, so they get a run of their own."""
        return self.program.attempt(self.runner, self.part, case)

    def _is_worse(self, first: Attempt, other: Attempt) -> bool:
        """An assignment's rules and its way to compare were not made for every order."""
        if other.ending or not (first.run and other.run and other.fault):
            return bool(other.ending)
        outputs = [first.run.output, other.run.output]
        texts = [each.printed + (each.written or b"").decode(errors="replace") for each in outputs]
        workers = outcomes.workers_with_other_tasks(first.run.trace, other.run.trace)
        return any(each.is_result for each in outcomes.differences(texts[0], texts[1], (), workers))

    def _buffers(self, key: str, attempts: Sequence[Attempt]) -> Check:
        """One case runs again with the memory checks: the first that failed, if any did."""
        rule = self.part.lab.rules[key]
        runs = [each for each in attempts if each.case.name in (rule.cases or ())]
        runs = sorted(runs, key=lambda each: not each.fault)[:1]
        with suppress(PastDeadline):
            if runs and (program := self.program.checked(self.runner)):
                case = replace(runs[0].case, checked=True)
                runs = [self.runner.attempt(program, self.part, case)]
        return self._shown(*verdicts.judge_rule(self.part, key, rule, runs))

    def _check(self, key: str, attempts: Sequence[Attempt], slips: Sequence[Slip]) -> Check:
        setting = self.part.task.checks.get(key) if self.part.task else None
        if setting and setting.rule == schema.BUFFERS:
            return self._buffers(key, attempts)
        check = super()._check(key, attempts, slips)
        if check.note != NO_MESSAGES or check.score or any(each.fault for each in attempts):
            return check
        seen = f"the answers are right, but {NO_MESSAGES}"
        advice = "This assignment asks for an algorithm in which neighbours send to each other."
        return verdicts.faulted(self.part, key, Fault("no messages to neighbours", seen, advice))

    def _unbuffered(self, attempts: Sequence[Attempt], slips: Sequence[Slip]) -> list[Attempt]:
        """A student can repeat only a public case, so that is shown if it hangs too."""
        runs = super()._unbuffered(attempts, slips)
        if not any(each.case.hidden and verdicts.hung(each) for each in runs):
            return runs
        public = super()._unbuffered([each for each in attempts if not each.case.hidden], slips)
        return public if any(map(verdicts.hung, public)) else runs

    def _idleness(self, attempts: Sequence[Attempt]) -> str:
        """A skeleton may already hand out the input, and collect the results."""
        reference = self.prepared.reference.values()
        if reference and not any(each.talking_files for each in reference):
            return ""
        if not any(each.run and talking_files(each.run.trace) for each in attempts):
            return super()._idleness(attempts)
        if not TODO.search(self.program.text) or any(each.ending for each in attempts):
            return ""
        own, theirs = (
            sum(each.point_to_point for each in runs.values())
            for runs in (self.program.figures, self.prepared.reference)
        )
        if theirs and not own:
            return "ranks do not send each other any point-to-point messages yet"
        return "ranks do little of the work yet" * all(map(self._is_unfinished, attempts))

    def _veiled(self, check: Check, case: Case) -> Check | None:
        if not (check.fault and case.hidden) or self.unveiled is None or case.name in self.unveiled:
            return None
        seen = f"this happens in case {case.name}, whose input is hidden from students"
        advice = "Try inputs of your own, of other sizes and on other numbers of ranks."
        return replace(check, fault=Fault(check.fault.kind, seen, advice), case=None)

    def _shown(self, check: Check, attempt: Attempt | None) -> Check:
        if not (attempt and check.fault):
            return check
        if veiled := self._veiled(check, attempt.case):
            return veiled
        if not self.draws:
            return replace(check, case=attempt.case)
        rule = self.part.lab.rules.get(check.key)
        if rule and attempt.run and not attempt.run.trace.communicators:
            # Its long trace was let go, and a picture needs it.
            with suppress(PastDeadline):
                again = self.program.whole_attempt(
                    self.runner, self.part, attempt.case, attempt.sync_sends
                )
                if isinstance(fault := verdicts.credit(rule, again), Fault):
                    return super()._shown(replace(check, fault=fault), again)
        return super()._shown(check, attempt)

    def _is_unfinished(self, attempt: Attempt) -> bool:
        """A wrong program that hardly works has nothing to share out yet."""
        own, theirs = (
            runs.get(attempt.case.name) for runs in (self.program.figures, self.prepared.reference)
        )
        if not (own and attempt.fault):
            return False
        return sum(own.work) < sum(theirs.work) / 2 if theirs else not own.talking_files

    def _across(self, key: str, rule: Across, attempts: Sequence[Attempt]) -> Check:
        part, verdict = self.prepared.part, rule.check(self.program.figures)
        attempt = next((each for each in attempts if each.case.name == rule.pair.many), None)
        if attempt and self._is_unfinished(attempt):
            return verdicts.unchecked(part, key, "the answer is wrong, and little work is done yet")
        if isinstance(verdict, Fault) and attempt:
            check = self._shown(verdicts.faulted(part, key, verdict), attempt)
            return replace(check, repeat=check.repeat and self._repeat(attempt.case.family))
        if verdict or not attempt:
            reason = verdict.reason if isinstance(verdict, NotChecked) else "its case was not run"
            return verdicts.unchecked(part, key, reason)
        if self._is_silent:
            return verdicts.unchecked(part, key, SILENT)
        return verdicts.passed(part, key)

    @property
    def _is_silent(self) -> bool:
        """Its ranks work apart, in cases in which the reference's do not."""
        own, theirs = self.program.figures, self.prepared.reference
        names = [name for name in own if name in theirs and theirs[name].messages]
        return bool(names) and not any(own[name].talking_files for name in names)

    def _seconds(self, race: Race, program: Path, case: Case) -> float | Fault:
        run = race.timer.time(self.runner, program, case)
        return run if isinstance(run, Fault) else case.judge(run.output) or run.seconds

    def _race(self, key: str, race: Race) -> Check:
        part, (*others, last) = self.prepared.part, race.cases
        source = f"simulated on {race.timer.cluster}" if race.timer.cluster else "by the clock"
        repeat = self._repeat(key)
        built = self.program.builder.build(self.runner, race.timer.compile_options)
        seconds = built if isinstance(built, Fault) else self._seconds(race, built, last)
        if isinstance(built, Fault) or isinstance(seconds, Fault):
            assert isinstance(seconds, Fault)
            seen = f"{'in the simulator' if race.timer.cluster else 'when timed'}, {seconds.seen}"
            check = verdicts.faulted(part, key, replace(seconds, seen=seen))
            return replace(check, case=last, repeat=repeat)
        times = {last.ranks: seconds}
        with suppress(PastDeadline):
            for case in others if self.draws else []:
                if not isinstance(more := self._seconds(race, built, case), Fault):
                    times[case.ranks] = more
        target = speedup.target_of(race.setting, race.reference, last.ranks)
        value = speedup.speedups(times, race.reference)[last.ranks]
        words = speedup.in_words(times, race.reference, last.ranks, target)
        check = replace(verdicts.passed(part, key), note=words.split("\n")[0])
        if (share := speedup.share_earned(value, target)) < 1:
            check = verdicts.faulted(
                part, key, Fault("too slow", words, speedup.advice(times, race.reference))
            )
            check = replace(check, score=share * check.worth, case=last, repeat=repeat)
        curve = speedup.curve(times, race.reference, target, source)
        return replace(check, curve=curve, speedup=value)

    def _if_right(self, key: str, race: Race, attempts: Sequence[Attempt]) -> Check:
        part = self.prepared.part
        if not race.cases:
            return verdicts.unchecked(part, key, "its case was not run")
        if any(each.fault for each in attempts) or len(attempts) < len(self.cases):
            return verdicts.unchecked(part, key, "speed counts only once every answer is right")
        if self._is_silent:
            return verdicts.unchecked(part, key, SILENT)
        if any(each.case.finalizes for each in attempts):
            race = replace(race, cases=[replace(case, finalizes=True) for case in race.cases])
        with suppress(PastDeadline):
            return self._race(key, race)
        return verdicts.unchecked(part, key, "there was no time for the run")

    def _proofs(self, attempts: Sequence[Attempt]) -> list[Proof]:
        return super()._proofs(attempts) if ANSWERS in self.part.checks else []

    def _result(self, attempts: Sequence[Attempt], proofs: Sequence[Proof]) -> PartResult:
        prepared, mended = self.prepared, proofs[-1].attempts if proofs else attempts
        result = PartResult(self.part, [], self.program.builder.notes)
        if self.part.checks:
            result = super()._result(attempts, proofs)
        checks = {check.key: check for check in result.checks}
        checks |= {key: self._across(key, rule, mended) for key, rule in prepared.across.items()}
        checks |= {key: self._if_right(key, race, mended) for key, race in prepared.races.items()}
        ordered = [checks[key] for key in prepared.part.checks]
        is_simulated = any(race.timer.cluster for race in prepared.races.values())
        lacks_f08 = is_simulated and any(map(_F08.search, self.program.files.values()))
        notes = [*result.notes, *[_NO_F08] * lacks_f08]
        return replace(result, part=prepared.part, checks=ordered, notes=notes)
