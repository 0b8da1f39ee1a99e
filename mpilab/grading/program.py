"""One source of a submission: as it was handed in, and with suspected slips taken away."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from mpilab.build.files import Files, strip_comments
from mpilab.build.spec import CHECKED, BuildSpec, CompileOptions, Project
from mpilab.grading.confined_builder import ConfinedBuilder
from mpilab.grading.model import Attempt, Case, Fault, Slip
from mpilab.grading.rubric import Part
from mpilab.grading.runner import Runner
from mpilab.grading.verdicts import lightened, ran_out_of_time

_Variant = tuple[str | None, tuple[str, ...]]  # changed code, and the macros of mends.h


def attempts_at(cases: Sequence[Case], attempt: Callable[[Case], Attempt]) -> Iterator[Attempt]:
    """A timeout is slow, so a part stops at its second, or at its first if no run has ended."""
    timeouts, some_ended = 0, False
    for case in cases:
        yield (made := attempt(case))
        timeouts += ran_out_of_time(made)
        some_ended |= not made.ending
        if timeouts > some_ended:
            return


@dataclass
class Program:
    builder: ConfinedBuilder
    source: str
    options: CompileOptions  # of the program as it was handed in

    @staticmethod
    def build(
        runner: Runner, directory: Path, files: Files, source: str, part: Part
    ) -> "Program | Fault":
        project = Project(files, BuildSpec(sources=[source]))
        builder = ConfinedBuilder(project, directory, runner.rubric.build_policy)
        options = CompileOptions(optimized=False, poisoned=part.lab.dirty_memory)
        result = builder.build(runner, options)
        return result if isinstance(result, Fault) else Program(builder, source, options)

    @property
    def files(self) -> Files:
        return self.builder.project.files

    @cached_property
    def text(self) -> str:
        """Latin-1 gives back the same bytes, whatever the file's encoding."""
        return self.files[self.source].decode("latin-1")

    @cached_property
    def code(self) -> str:
        return strip_comments(self.text)

    def variant(self, case: Case, slips: Sequence[Slip]) -> _Variant:
        code = self.code
        for slip in slips:
            code = slip.code(code, case) if slip.code else code
        macros = tuple(sorted({slip.macro for slip in slips if slip.macro}))
        return code if code != self.code else None, macros

    def _build_variant(self, runner: Runner, variant: _Variant) -> Path | Fault:
        code, patches = variant
        patched_source = (self.source, code.encode("latin-1")) if code else None
        return self.builder.build(runner, replace(self.options, patches=patches), patched_source)

    def attempt(
        self,
        runner: Runner,
        part: Part,
        case: Case,
        slips: Sequence[Slip] = (),
        *,
        sync_sends: bool = False,
        hasty: bool = False,
    ) -> Attempt:
        """`case` is as the slips have changed it. A `hasty` run gets half the time."""
        if isinstance(program := self._build_variant(runner, self.variant(case, slips)), Fault):
            return Attempt(case, None, Fault("does not compile", "the mend does not suit it"))
        limits = runner.rubric.allowance
        if hasty:
            halves = {name: getattr(limits, name) / 2 for name in ("seconds", "seconds_per_rank")}
            limits = replace(limits, **halves)
        return lightened(part, runner.attempt(program, part, case, sync_sends, limits))

    def checked(self, runner: Runner) -> Path | None:
        """As it was handed in, with the tracer's memory checks."""
        result = self.builder.build(runner, replace(CHECKED, optimized=self.options.optimized))
        return None if isinstance(result, Fault) else result

    def warnings(self, runner: Runner) -> str:
        return self.builder.get_warnings(runner)
