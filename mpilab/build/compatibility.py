"""Searches for the language standard and the fixes with which a project builds."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mpilab.basics.process import Result
from mpilab.build import toolchain
from mpilab.build.diagnostics import BuildLog
from mpilab.build.fixes import Fix, Fixes, propose_fixes, summarize_message
from mpilab.build.spec import BuildPolicy, Project

# Each starts with GCC 16's default, which is what a plain mpicc or mpicxx uses.
_DEFAULT_STANDARDS = {
    "c": ("gnu23", "gnu17"),
    "c++": ("gnu++20", "gnu++17", "gnu++23", "gnu++14", "gnu++11"),
}
_MAX_ATTEMPT_COUNT = 24
_CONFLICT = re.compile(r"conflicting|redeclared as|redefinition|multiple definition|ambiguous")
_C_AS_CXX = "C as C++"


@dataclass(frozen=True)
class BuildAttempt:
    fixes: Fixes
    result: Result
    log: BuildLog
    executable: Path | None  # None if the build failed
    other_executables: Sequence[str] = ()  # what it made instead, by relative path

    @property
    def was_aborted(self) -> bool:
        return bool(self.result.stopped) or "internal compiler error" in self.log.text


def get_standards(language: str, policy: BuildPolicy) -> Sequence[str]:
    """Returns the values of -std to try for `language`, in order."""
    listed = [name for name in policy.standards if ("++" in name) == (language == "c++")]
    defaults = _DEFAULT_STANDARDS[language]
    if language == "c" and not toolchain.get_compiler(language).is_current:
        defaults = defaults[1:]  # The students' package may lack GCC 16, and so C23.
    return listed or (defaults[:1] if policy.strict else defaults)


def _format_standard(standard: str) -> str:
    return re.sub("^(gnu|c)", "C", standard)


def _count_conflicts(attempt: BuildAttempt) -> int:
    return sum(bool(_CONFLICT.search(error.message)) for error in attempt.log.errors)


def _has_progressed(candidate: BuildAttempt, current: BuildAttempt) -> bool:
    return bool(candidate.executable) or (
        candidate.log.invocation_count > current.log.invocation_count
    )


def _is_fix_effective(candidate: BuildAttempt, current: BuildAttempt) -> bool:
    """A fix must remove an error, and must not conflict with the user's own declarations."""
    if current.executable:
        return bool(candidate.executable)
    removes_error = not set(current.log.errors) <= set(candidate.log.errors)
    adds_conflict = _count_conflicts(candidate) > _count_conflicts(current)
    return _has_progressed(candidate, current) or (removes_error and not adds_conflict)


def _has_truer_errors(candidate: BuildAttempt, best: BuildAttempt) -> bool:
    """Whether `candidate`, under another standard, is closer to what the user's compiler saw."""
    locations, best_locations = (
        {error.location for error in attempt.log.errors} for attempt in (candidate, best)
    )
    if candidate.log.invocation_count != best.log.invocation_count or candidate.executable:
        return _has_progressed(candidate, best)
    was_cut_short = any(error.message.startswith("fatal") for error in best.log.errors)
    return locations < best_locations or (was_cut_short and not locations & best_locations)


class FixSearch:
    """Applies the fixes that the errors suggest, and tries the next standard when none is left."""

    def __init__(
        self, project: Project, policy: BuildPolicy, build: Callable[[Fixes], BuildAttempt]
    ) -> None:
        self._project, self._policy, self._build = project, policy, build
        self._rejected_keys = set[str]()
        self._standard_changes = dict[str, Iterator[dict[str, Fix]]]()

    def run(self, first: BuildAttempt) -> BuildAttempt:
        """Returns a successful attempt, or else the one whose errors are the user's own."""
        current = best = first
        for _ in range(_MAX_ATTEMPT_COUNT):
            if current.was_aborted:
                break
            if fixes := self._select_fixes(current):
                candidate = self._build({**current.fixes, **fixes})
                if not _is_fix_effective(candidate, current):
                    self._rejected_keys |= fixes.keys()
                    continue
                is_better = current is best or _has_truer_errors(candidate, best)
            elif changed_fixes := self._change_standard(current, is_best=current is best):
                candidate = self._build(changed_fixes)
                is_better = _has_truer_errors(candidate, best)
            else:
                break
            current, best = candidate, candidate if is_better else best
        return best

    def _select_fixes(self, attempt: BuildAttempt) -> dict[str, Fix]:
        excluded_keys = self._rejected_keys | attempt.fixes.keys()
        for proposal in (
            () if self._policy.strict else propose_fixes(attempt.log, self._project.files)
        ):
            if fixes := {key: fix for key, fix in proposal.items() if key not in excluded_keys}:
                return fixes
        return {}

    def _change_standard(self, attempt: BuildAttempt, *, is_best: bool) -> Fixes:
        """Returns all the fixes for the next attempt, or none if no standard is left to try."""
        errors = [error for error in attempt.log.errors if error.column or "error" in error.message]
        if attempt.executable or not errors or errors[0].language not in _DEFAULT_STANDARDS:
            return {}
        if _C_AS_CXX in attempt.fixes and not is_best:  # It is C after all.
            return {}
        language = errors[0].language
        changes = self._standard_changes.setdefault(language, self._list_standard_changes(attempt))
        if not (change := next(changes, None)):
            return {}
        if _C_AS_CXX in change:
            return {key: fix for key, fix in attempt.fixes.items() if fix.language != "c"} | change
        return {**attempt.fixes, **change}

    def _list_standard_changes(self, attempt: BuildAttempt) -> Iterator[dict[str, Fix]]:
        """Each note quotes the first error of `attempt`, which used the first standard."""
        error = next(error for error in attempt.log.errors if error.language)
        first, *others = get_standards(error.language, self._policy)
        for standard in others:
            note = (
                f"{error.location} is not valid {_format_standard(first)} "
                f"({summarize_message(error)}), so it was built as {_format_standard(standard)}, "
                f"with -std={standard}."
            )
            yield {f"{error.language} standard": Fix(note, error.language, (f"-std={standard}",))}
        if error.language == "c" and not (self._policy.strict or self._project.spec.command):
            note = f"{error.file} is not valid C, so it was built as C++."
            yield {_C_AS_CXX: Fix(note, c_as_cxx=True)}
