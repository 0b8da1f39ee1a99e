"""The calls that an assignment requires, allows or forbids, and its caps on them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from mpilab.basics.toml_file import suggestion
from mpilab.grading.assignments.model import Setting, texts
from mpilab.grading.model import Fault, Run, Verdict
from mpilab.trace.call_names import calls_made, known_calls
from mpilab.trace.findings import grouped
from mpilab.trace.model import Tally
from mpilab.trace.wording import counted, name_ranks

_GROUPS = {
    "collectives": r"I?(bcast|(all)?gatherv?|scatterv?|(all)?reduce|alltoall[vw]?|(ex)?scan"
    r"|reduce_scatter(_block)?|neighbor_\w+)(_init)?",
    "point-to-point": r"I?([bsr]?send|m?recv|sendrecv(_replace)?)(_init)?",
}
# These move no data, so `allow` need not list them.
BOOKKEEPING = re.compile(
    r"MPI_(Init.*|Finalize|Abort|Wtime|Wait.*|Test.*|Start.*|Request_.*|Comm_(rank|size|group)"
    r"|Get_(count|elements|processor_name)|Type_.*|Op_.*|Group_.*|Buffer_.*|Pack|Unpack"
    r"|Dims_create|Cart_(shift|coords|rank|get)|Reduce_local|ANY_SOURCE|Comm_free"
    r"|File_(open|close|delete|seek|sync|preallocate|[sg]et_.*)|Win_(free|fence|(un)?lock.*))"
)


def group(name: str) -> frozenset[str]:
    return frozenset(c for c in known_calls() if re.fullmatch(f"MPI_({_GROUPS[name]})", c, re.I))


def _meant(setting: Setting, key: str, entry: str) -> frozenset[str]:
    """An entry is a name, a pattern such as MPI_Scatter*, a group, or several with | between."""
    names: set[str] = set()
    for word in (each.strip().lower() for each in entry.split("|")):
        found = {name for name in known_calls() if fnmatchcase(name.lower(), word)}
        if not (found := found or set(group(word) if word in _GROUPS else ())):
            by_key = {name.lower(): name for name in (*known_calls(), *_GROUPS)}
            advice = suggestion(word, by_key)
            advice = next(
                (f"; did you mean {n!r}?" for k, n in by_key.items() if repr(k) in advice), ""
            )
            setting.table.fail(key, f"the tracer sees no call {entry!r}{advice}")
        names |= found
    return frozenset(names)


def _spoken(entry: str) -> str:
    return " or ".join(word.strip() for word in entry.split("|"))


@dataclass(frozen=True)
class CallRules:
    required: Mapping[str, frozenset[str]]
    allowed: frozenset[str] | None
    forbidden: frozenset[str]
    caps: Mapping[str, tuple[frozenset[str], int]]
    provided: Collection[str]  # the course's own files, whose calls are not the student's

    @staticmethod
    def read(setting: Setting, provided: Collection[str]) -> "CallRules":
        lists = {
            key: {entry: _meant(setting, key, entry) for entry in texts(setting[key])}
            for key in ("require", "allow", "forbid")
        }
        caps = {
            e: (_meant(setting, "at_most", e), n) for e, n in (setting["at_most"] or {}).items()
        }
        if not (caps or any(lists.values()) or setting["allow"] is not None):
            setting.table.fail("require", "calls needs require, allow, forbid or at_most")
        kept = [*lists["require"].values(), *lists["allow"].values()]
        allowed = frozenset().union(*kept, *(names for names, _ in caps.values()))
        forbidden, excepted = (frozenset().union(*lists[k].values()) for k in ("forbid", "allow"))
        return CallRules(
            lists["require"],
            None if setting["allow"] is None or forbidden & excepted else allowed,
            forbidden - excepted,
            caps,
            provided,
        )

    def _is_barred(self, call: str) -> bool:
        unlisted = self.allowed is not None and call not in self.allowed
        return call in self.forbidden or (unlisted and not BOOKKEEPING.fullmatch(call))

    def _breaches(self, run: Run) -> Iterator[Fault]:
        def fault(kind: str, lines: list[str], advice: str, names: Collection[str]) -> Fault:
            marked = [
                m
                for m in run.trace.messages
                if {m.sent.call, (m.posted or m.sent).call} & set(names)
            ]
            return Fault(kind, "\n".join(lines[:5]), advice, marked)

        def places(calls: list[tuple[int, Tally]]) -> list[str]:
            return [
                f"{name_ranks(rank for rank, _ in same)} used {same[0][1].call}{same[0][1].site.at}"
                for same in grouped(calls, lambda pair: (pair[1].call, pair[1].site))
            ]

        every = list(calls_made(run.trace))
        sites = {tally.site for _, tally in every}
        theirs = {site for site in sites if PurePosixPath(site.file).name in self.provided}
        own = [(rank, tally) for rank, tally in every if tally.site not in theirs]
        if barred := [pair for pair in own if self._is_barred(pair[1].call)]:
            names = frozenset(tally.call for _, tally in barred)
            lines = places(barred)[:4]
            lines += ["that is not among the calls that are allowed"] * (not names & self.forbidden)
            yield fault("forbidden call", lines, "This assignment does not allow that call.", names)
        for entry, (names, most) in self.caps.items():
            capped, counts = [pair for pair in own if pair[1].call in names], Counter[int]()
            for rank, tally in capped:
                counts[rank] += tally.calls
            for rank, count in (pair for pair in counts.most_common(1) if pair[1] > most):
                seen = f"rank {rank} made {counted(count, 'call')} of {_spoken(entry)}"
                lines = [f"{seen}, and the limit for each rank is {most:,}", *places(capped)]
                yield fault("too many calls", lines, "", names)

    def check(self, run: Run, of_reference: Collection[str] | None) -> Verdict:
        """A call is required only in the cases in which the reference needs it too."""
        if breach := next(self._breaches(run), None):
            return breach
        if any(rank.ending not in ("finalized", "exited") for rank in run.trace.ranks):
            return None  # it may have been about to make the call
        made = {tally.call for _, tally in calls_made(run.trace)}
        missing = [
            f"{_spoken(entry)} is never used"
            for entry, names in self.required.items()
            if not names & made and (of_reference is None or names & set(of_reference))
        ]
        if not missing:
            return None
        return Fault("required call missing", "\n".join(missing), "This assignment asks for it.")
