"""Builds a submission or a reference with the one builder, inside the runner's sandbox."""

import shutil
from dataclasses import replace
from pathlib import Path

from mpilab.build.builder import Builder
from mpilab.build.compatibility import BuildAttempt
from mpilab.build.spec import BuildPolicy, CompileOptions, Project, format_manual_command
from mpilab.build.toolchain import describe_outdated_compiler
from mpilab.grading.model import Fault
from mpilab.grading.runner import Runner
from mpilab.grading.sandbox import remove_directory

_PatchedSource = tuple[str, bytes]  # a file's name, and the contents that replace its own


class ConfinedBuilder:
    """Builds each variant of `project` once, and keeps the executables in `directory`."""

    def __init__(self, project: Project, directory: Path, policy: BuildPolicy) -> None:
        self.project = project
        self._directory = directory
        self._builder = Builder(project, directory / "workspaces", policy)
        self._variants = dict[tuple[CompileOptions, _PatchedSource | None], Path | Fault]()
        self._warnings: str | None = None

    @property
    def notes(self) -> list[str]:
        notes = [f"{note} This costs nothing." for note in self._builder.notes]
        return [*notes, *filter(None, [describe_outdated_compiler()])]

    def build(
        self, runner: Runner, options: CompileOptions, patched_source: _PatchedSource | None = None
    ) -> Path | Fault:
        """Only the executable outlives the build, and the confined user cannot change it."""
        if (key := (options, patched_source)) not in self._variants:
            files = {**self.project.files, **dict(filter(None, [patched_source]))}
            attempt = self._attempt(runner, options, replace(self.project, files=files))
            if attempt.executable:
                self._variants[key] = copy = self._directory / f"program-{len(self._variants)}"
                shutil.copyfile(attempt.executable, copy)
                copy.chmod(0o755)
            else:
                runner.check_tools()
                self._variants[key] = self._create_fault(attempt)
            remove_directory(self._directory / "workspaces")
        return self._variants[key]

    def get_warnings(self, runner: Runner) -> str:
        """Returns the output of a build with the compiler's data-flow warnings."""
        if self._warnings is None:
            attempt = self._attempt(runner, CompileOptions(warnings=True), self.project)
            self._warnings = attempt.log.text
        return self._warnings

    def _attempt(self, runner: Runner, options: CompileOptions, project: Project) -> BuildAttempt:
        for directory in (self._directory, self._directory / "workspaces"):
            directory.mkdir(exist_ok=True)
            directory.chmod(0o711)  # whatever the umask is, the confined user must pass through
        return self._builder.build(options, runner.run_build_command, project)

    def _create_fault(self, attempt: BuildAttempt) -> Fault:
        failure = self._builder.describe_failure(attempt)
        first, *others = failure.errors
        lines = [
            first,
            *filter(None, [failure.source_line and f"  {failure.source_line}"]),
            *others,
        ]
        advice = f"{failure.advice} Repeat: {format_manual_command(self.project.spec)}".lstrip()
        kind = "no program" if failure.lacks_program else "does not compile"
        return Fault(kind, "\n".join(lines), advice)
