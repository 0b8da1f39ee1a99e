"""The one builder: turns a project into an executable, in each variant that is asked for."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, Result, run_process
from mpilab.build import wrappers
from mpilab.build.compatibility import BuildAttempt, FixSearch, get_standards
from mpilab.build.diagnostics import parse_build_log
from mpilab.build.files import (
    find_executables,
    get_language,
    is_build_file,
    uses_openmp,
    write_directory,
)
from mpilab.build.fixes import Fixes
from mpilab.build.spec import (
    BuildPolicy,
    CompileOptions,
    Project,
    create_compile_script,
    expand_command,
    select_linker,
)

SOURCE_DIRECTORY = "source"  # in a workspace; the build runs there
# Takes a workspace and a command, and runs the command in the workspace's source directory.
CommandRunner = Callable[[Path, Sequence[str]], Result]
_MAX_REPORTED_ERRORS = 5
_ALIAS_DIRECTORY = "aliases/1/2/3"  # deep enough for an include such as ../../Util.h


def run_unconfined(workspace: Path, command: Sequence[str]) -> Result:
    return run_process(command, Limits(600), cwd=workspace / SOURCE_DIRECTORY)


@dataclass(frozen=True)
class BuildFailure:
    errors: Sequence[str]  # at least one; the first is the cause
    source_line: str = ""  # the line that the first error is about
    advice: str = ""  # whole sentences
    lacks_program: bool = False  # the build succeeded, but did not make the one expected program
    executables: Sequence[str] = ()


class Builder:
    """Builds `project` under `directory`, which must outlive the executables.

    The first successful build settles the compatibility fixes, and later variants reuse them.
    """

    def __init__(self, project: Project, directory: Path, policy: BuildPolicy) -> None:
        self.project = project
        self.fixes: Fixes | None = None
        self._directory, self._policy = directory.resolve(), policy
        self._uses_openmp = uses_openmp(project.files)
        self._attempt_count = 0

    @property
    def notes(self) -> list[str]:
        """One whole sentence or more for each compatibility fix that the project needs."""
        return [fix.note for fix in (self.fixes or {}).values()]

    def build(
        self,
        options: CompileOptions,
        run_command: CommandRunner = run_unconfined,
        variant: Project | None = None,
    ) -> BuildAttempt:
        """Builds with `options`. A `variant`, such as a patched copy, replaces the project."""
        project = variant or self.project
        if self.fixes is not None:  # Instrumentation and patches cause warnings of their own.
            standards = [get_standards(language, self._policy)[0] for language in ("c", "c++")]
            policy = BuildPolicy(self._policy.flags, standards)
            return self._attempt(project, options, policy, self.fixes, run_command)

        def build_with(fixes: Fixes) -> BuildAttempt:
            return self._attempt(project, options, self._policy, fixes, run_command)

        attempt = build_with({})
        if attempt.executable or not options.typed:  # The typed macros reject some valid programs.
            attempt = FixSearch(project, self._policy, build_with).run(attempt)
        self.fixes = attempt.fixes if attempt.executable else None
        return attempt

    def describe_failure(self, attempt: BuildAttempt) -> BuildFailure:
        """Explains why `attempt` has no executable."""
        spec, errors = self.project.spec, attempt.log.errors
        if attempt.result.ok:
            names = attempt.other_executables
            summary = f"the build makes {', '.join(names[:5]) or 'no program'}"
            summary += f", and not {spec.program or 'just one'}" if names else ""
            return BuildFailure([summary], lacks_program=True, executables=names)
        if (command := attempt.log.missing_command) and not any(error.line for error in errors):
            summary = f"the build runs `{command}`, and there is no such command on this machine"
            return BuildFailure([summary], advice=self._advise_on_missing_command(command))
        if not errors:
            return BuildFailure([failure_of(replace(attempt.result, stderr=attempt.log.text))])
        messages = [str(error) for error in errors[:_MAX_REPORTED_ERRORS]]
        return BuildFailure(messages, errors[0].quote_source(self.project.files))

    def _advise_on_missing_command(self, command: str) -> str:
        name = re.escape(os.fsencode(command))
        makefiles = (data for path, data in self.project.files.items() if is_build_file(path))
        assignment = re.search(rb"(?m)^ *(\w+)\s*[:?]?=\s*%b(?!\S)" % name, b"\n".join(makefiles))
        advice = "Install it or, if it is a compiler, use mpicc, mpicxx or mpifort instead"
        if not assignment:
            return f"{advice}."
        linker = select_linker(set(filter(None, map(get_language, self.project.files))))
        return f"{advice}: the build command `make {assignment[1].decode()}={linker}` does that."

    def _collect_flags(
        self, project: Project, policy: BuildPolicy, fixes: Fixes
    ) -> dict[str, list[str]]:
        """Maps each language that the build may compile to its standard and its fixes' flags."""
        names = project.files if project.spec.command else project.spec.sources
        languages = {language for name in names if (language := get_language(name))}
        languages |= {"c", "c++"} if project.spec.command else set()
        languages |= {"c++" for fix in fixes.values() if fix.c_as_cxx}
        flags = {language: ["-fopenmp"] if self._uses_openmp else [] for language in languages}
        for language in languages - {"fortran"}:
            flags[language].append(f"-std={get_standards(language, policy)[0]}")
            flags[language] += [
                flag for fix in fixes.values() if fix.language == language for flag in fix.flags
            ]
        return flags

    def _attempt(
        self,
        project: Project,
        options: CompileOptions,
        policy: BuildPolicy,
        fixes: Fixes,
        run_command: CommandRunner,
    ) -> BuildAttempt:
        """Builds once, in a new workspace, which is removed if the build fails."""
        self._attempt_count += 1
        workspace = self._directory / f"build-{self._attempt_count}"
        source_directory, output_directory = workspace / SOURCE_DIRECTORY, workspace / "output"
        write_directory(source_directory, {} if project.root else project.files)
        root, spec = project.root or source_directory, project.spec

        flags = self._collect_flags(project, policy, fixes)
        environment = [fix.environment for fix in fixes.values() if fix.environment]
        if aliases := dict(fix.alias for fix in fixes.values() if fix.alias):
            alias_directory = _write_aliases(workspace, root, aliases)
            environment.append(f"VPATH={alias_directory}")
            for language_flags in flags.values():
                language_flags += ["-idirafter", str(alias_directory)]
        if spec.command:
            script, output_directory, name = expand_command(spec), root, spec.program
        else:
            output_directory.mkdir()
            name = PurePosixPath(spec.program).name or "program"
            c_as_cxx = any(fix.c_as_cxx for fix in fixes.values())
            script = create_compile_script(project, f"../output/{name}", c_as_cxx=c_as_cxx)
        wrapper_directory = workspace / "wrappers"
        wrappers.write_wrappers(
            wrapper_directory, options, policy, flags, with_cmake=bool(spec.command)
        )
        result = run_command(
            workspace, wrappers.create_shell_command(wrapper_directory, script, environment)
        )

        log = parse_build_log(result, root)
        matches = find_executables(output_directory, name)
        # A Makefile may go on to run the program, which can fail here.
        if len(matches) == 1 and not result.stopped and (result.ok or spec.program):
            return BuildAttempt(fixes, result, log, matches[0])
        others = [
            str(path.relative_to(output_directory)) for path in find_executables(output_directory)
        ]
        shutil.rmtree(workspace, ignore_errors=True)
        return BuildAttempt(fixes, result, log, None, others)


def _write_aliases(workspace: Path, root: Path, aliases: dict[str, str]) -> Path:
    """Writes a header under each misspelt name, which includes the actual one."""
    (directory := workspace / _ALIAS_DIRECTORY).mkdir(parents=True)
    for included, actual in aliases.items():
        path = Path(os.path.normpath(directory / included))
        if path.is_relative_to(workspace / "aliases"):
            target = actual if actual.startswith("<") else f'"{root / actual}"'
            write_directory(path.parent, {path.name: os.fsencode(f"#include {target}\n")})
    return directory
