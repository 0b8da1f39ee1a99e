"""What a finding is. docs/findings.md lists the kinds."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from mpilab.trace.model import Event
from mpilab.trace.sites import Site

Severity = Literal["error", "incomplete", "warning", "note"]
Item = TypeVar("Item")


def _kinds(names: str) -> list[str]:
    return names.split()


# These say that the run itself went wrong. The other errors are causes, and may do no harm.
FAILURES = _kinds(
    "deadlock needs-buffering crash mpi-error outside-init abort not-finalized stopped "
    "exit-status collective-mismatch not-neighbours"
)
_CAUSES = _kinds(
    "unsafe-order wrong-tag wrong-communicator collective-as-message request-not-started "
    "addresses-sent buffer-overflow wrong-c-type type-mismatch truncation size-mismatch "
    "operator-mismatch in-place aliased-buffers bad-argument buffer-freed buffer-shared "
    "buffer-changed buffer-read wrong-thread ready-send request-restarted request-freed epoch "
    "window-range handle-mismatch order-dependent"
)
_GAPS = _kinds("not-traced pmpi-import unsupported-call threads log-full log-damaged other-order")
_WARNINGS = _kinds(
    "collective-size peer-minus-one unreceived-message unwaited-request request-overwritten "
    "window-conflict bad-access error-returned handle-leak"
)

# Every kind of finding, in the order in which they are shown.
SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys([*FAILURES[:2], *_CAUSES, *FAILURES[2:]], "error"),
    **dict.fromkeys(_GAPS, "incomplete"),
    **dict.fromkeys(_WARNINGS, "warning"),
    "race": "note",
}
MOST_DETAILS = 70


class Line(NamedTuple):
    """A place that a finding names."""

    rank: int
    call: str  # empty in the program's own code
    site: Site


def line_of(event: Event) -> Line:
    return Line(event.rank, event.call, event.site)


@dataclass(frozen=True)
class Finding:
    kind: str  # a key of SEVERITIES
    summary: str
    details: Sequence[str] = ()
    ranks: Sequence[int] = ()
    advice: str = ""  # the usual mend
    lines: Sequence[Line] = ()
    mild: bool = False  # an error's kind, but the program may well be right, or work anyway

    @property
    def severity(self) -> Severity:
        return "warning" if self.mild else SEVERITIES[self.kind]

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.summary}", *self.details, self.advice]
        return "\n  ".join(filter(None, lines))


def finding(
    kind: str,
    summary: str,
    ranks: Iterable[int],
    details: Iterable[str] = (),
    *,
    advice: str = "",
    lines: Iterable[Line] = (),
    mild: bool = False,
) -> Finding:
    said = list(details)
    if len(said) > MOST_DETAILS:
        said[MOST_DETAILS - 1 :] = [f"and {len(said) - MOST_DETAILS + 1:,} more"]
    places = [same[0] for same in grouped(lines, lambda line: (line.call, line.site))]
    return Finding(kind, summary, said, sorted(set(ranks)), advice, places[:MOST_DETAILS], mild)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    kinds, severities = list(SEVERITIES), list(dict.fromkeys(SEVERITIES.values()))
    return sorted(findings, key=lambda f: (severities.index(f.severity), kinds.index(f.kind)))


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


class Words(NamedTuple):
    """What is said of an observation."""

    kind: str
    summary: str
    advice: str
    mild: bool = False
