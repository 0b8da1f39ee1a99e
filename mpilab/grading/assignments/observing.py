"""What a solution's runs show of the rules that it keeps, as the settings of checks."""

import re
from collections.abc import Sequence
from typing import Any

from mpilab.grading.assignments.calls import BOOKKEEPING, group
from mpilab.grading.assignments.shapes import Shape
from mpilab.grading.model import Run
from mpilab.trace.call_names import calls_made
from mpilab.trace.wording import listed

# The narrowest come first.
_SHAPES: list[dict[str, Any]] = [
    {"shape": name} for name in ("star", "line", "ring", "tree", "grid")
]
_SHAPES += [{"shape": "hypercube"}, {"shape": "torus"}]
_SHAPES += [
    {"shape": name, key: value}
    for key, value in (("diagonals", True), ("strips", True), ("dimensions", 3))
    for name in ("grid", "torus")
]
_MOST_ROOT_MESSAGES = 4
# Beside point-to-point messages these only set up and collect, which may be done in other ways.
_SET_UP = ("MPI_Scatter|MPI_Scatterv", "MPI_Gather|MPI_Gatherv", "MPI_Reduce|MPI_Allreduce")
# Calls that do the same job, of which a student may choose any.
_ALIKE = (
    "MPI_Irecv|MPI_Recv_init",
    "MPI_Allgather|MPI_Allgatherv",
    "MPI_Alltoall|MPI_Alltoallv",
    "MPI_Scan|MPI_Exscan",
    "MPI_Cart_create",
    "MPI_Comm_split|MPI_Cart_sub",
    "MPI_Type_vector|MPI_Type_create_hvector|MPI_Type_create_subarray",
    "MPI_Put|MPI_Get|MPI_Accumulate",
    "MPI_File_write*",
    "MPI_File_read*",
    "MPI_Neighbor_*",
)


def _made(runs: Sequence[Run]) -> set[str]:
    return {tally.call for run in runs for _, tally in calls_made(run.trace)}


def calls_in_words(runs: Sequence[Run]) -> str:
    telling = (c for c in _made(runs) if not BOOKKEEPING.fullmatch(c) or c.startswith("MPI_Type"))
    return listed(sorted(telling))


def calls(runs: Sequence[Run], shape: str) -> dict[str, Any]:
    made = _made(runs)
    entries = _ALIKE if any(run.trace.messages for run in runs) else (*_SET_UP, *_ALIKE)
    require = [
        entry for entry in entries if any(re.fullmatch(entry.replace("*", ".*"), c) for c in made)
    ]
    everyone = [
        name for name in ("MPI_Allgather*", "MPI_Alltoall*") if name[:-1] not in "".join(made)
    ]
    is_by_hand = shape in ("ring", "tree", "hypercube") and not made & group("collectives")
    forbid = ["collectives"] if is_by_hand else everyone
    return {
        key: value for key, value in (("require", require), ("forbid", forbid)) if value and made
    }


def shape(runs: Sequence[Run]) -> dict[str, Any]:
    """A solution may also hand its data out from rank 0, and collect it there."""
    if not any(run.trace.between_ranks for run in runs):
        return {}
    for count in range(_MOST_ROOT_MESSAGES + 1):
        for settings in (each | {"root_messages": count} if count else each for each in _SHAPES):
            if not any(map(Shape(**settings).check, runs)):
                return settings
    return {}
