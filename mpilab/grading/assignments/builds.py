"""An assignment's program, built as it was handed in, and its runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from mpilab.build.files import get_language
from mpilab.build.spec import CompileOptions
from mpilab.grading.assignments.figures import Figures, figures_of
from mpilab.grading.confined_builder import ConfinedBuilder
from mpilab.grading.model import Attempt, Case, Slip
from mpilab.grading.program import Program
from mpilab.grading.rubric import Part
from mpilab.grading.runner import Runner
from mpilab.grading.verdicts import lightened

COUNTED = CompileOptions(counted=True)
_FINALIZE = "MPILAB_FINALIZE"  # the one mend that needs no new build


@dataclass
class BuiltProgram(Program):
    """It is built only as it was handed in, so few slips can be proven."""

    executable: Path
    figures: dict[str, Figures] = field(default_factory=dict)  # of each case's first whole run

    @staticmethod
    def of(builder: ConfinedBuilder, executable: Path, own: Sequence[str]) -> "BuiltProgram":
        """`own` names the files that the student writes."""
        project = builder.project
        names = [name for name in project.spec.sources or project.files if get_language(name)]
        stems = [PurePosixPath(name).stem for name in own]
        source = max(names, key=lambda name: PurePosixPath(name).stem in stems)
        return BuiltProgram(builder, source, COUNTED, executable)

    def warnings(self, runner: Runner) -> str:
        return ""

    def variant(self, case: Case, slips: Sequence[Slip]) -> tuple[None, tuple[str, ...]]:
        return None, tuple({slip.macro for slip in slips} & {_FINALIZE})

    def whole_attempt(self, runner: Runner, part: Part, case: Case, sync_sends: bool) -> Attempt:
        made = runner.attempt(self.executable, part, case, sync_sends)
        is_wanted = case.name not in self.figures or case.finalizes
        if is_wanted and made.run and made.run.trace.complete and not _cut_short(made):
            self.figures[case.name] = figures_of(made.run.trace)
        return made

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
        case = replace(case, finalizes=bool(self.variant(case, slips)[1]))
        return lightened(part, self.whole_attempt(runner, part, case, sync_sends))


def _cut_short(attempt: Attempt) -> bool:
    """A program that has given the right answer has shown its work, however it then exits."""
    return bool(attempt.ending and replace(attempt, ending=None).fault)
