"""Collectives that the ranks did not all call alike."""

from mpilab.trace.faults.kinds import MOST_DETAILS, Finding, finding, grouped, line_of
from mpilab.trace.model import Disagreement, Event, Trace
from mpilab.trace.wording import counted, name_ranks

_ON_A_HANDLE = ("MPI_Win_f", "MPI_File_", "MPI_Start")
_ALL_RANKS = "All ranks that share a window or a file must make these calls, in the same order."


def _about_roots(communicator: int, trace: Trace) -> str:
    if communicator == 0:
        return ""
    made_by = trace.made_by.get(communicator)
    rule = "Every rank must give the same root, counted within the call's own communicator."
    if made_by and made_by.call.startswith("MPI_Intercomm_create"):
        rule = "On an intercommunicator the root passes MPI_ROOT, the rest of its group "
        rule += "MPI_PROC_NULL, and the other group the root's rank."
    return f"These are the roots' ranks in MPI_COMM_WORLD. {rule}"


def _disagreement(found: Disagreement, trace: Trace) -> Finding:
    def deed(event: Event) -> str:
        root = f" with root {event.peer}" if event.peer >= 0 else ""
        size = f" for {counted(event.bytes, 'byte')}" if found.about == "size" else ""
        return f"called {event.call}{root}{size}{event.site.at}"

    details = [
        f"{name_ranks(event.rank for event in same)} {deed(same[0])}"
        for same in grouped(found.calls, deed)
    ]
    if found.skipped_by:
        details.append(f"{name_ranks(found.skipped_by)} called MPI_Finalize instead")
    name = found.calls[0].call
    summary = {
        "call": "mismatched collectives: the ranks made different calls at the same point",
        "root": f"mismatched collectives: the ranks gave {name} different roots",
        "size": f"the ranks gave {name} blocks of different sizes",
        "absent": f"mismatched collectives: not every rank called {name}",
    }[found.about]
    harmless = found.about == "size" and not found.skipped_by
    ranks = [*(event.rank for event in found.calls), *found.skipped_by]
    lines = map(line_of, found.calls)
    if name.startswith(_ON_A_HANDLE) and name != "MPI_File_open" and not harmless:
        advice = _ALL_RANKS * (not name.startswith("MPI_Start"))
        return finding("handle-mismatch", summary, ranks, details, advice=advice, lines=lines)
    kind = "collective-size" if harmless else "collective-mismatch"
    advice = _about_roots(found.calls[0].communicator, trace) if found.about == "root" else ""
    return finding(kind, summary, ranks, details, advice=advice, lines=lines)


def find(trace: Trace) -> list[Finding]:
    """A persistent collective that was prepared wrongly is started wrongly too."""
    found = trace.disagreements[:MOST_DETAILS]
    if any(each.calls[0].call.endswith("_init") for each in found):
        found = [each for each in found if not each.calls[0].call.startswith("MPI_Start")]
    return [_disagreement(each, trace) for each in found]
