"""Whether data and work are really shared out: a rank's part must shrink as ranks are added.

A rank's part is taken to be `fixed + shared / ranks`, and two runs of one input give both terms.
"""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import NamedTuple

from mpilab.grading.assignments.figures import Figures
from mpilab.grading.assignments.model import Family
from mpilab.grading.model import Fault, NotChecked, Verdict
from mpilab.trace.call_names import WILDCARD

Runs = Mapping[str, Figures]  # by the case's name
_NOISE_BYTES = 16 << 10
_LEAST_BYTES = 64 << 10
_MORE_FIXED_DATA = 0.15  # than the reference, as a share of all the data
_USUAL_FIXED = 0.3  # where there is no reference to go by
_NOT_SHARED, _OWN_PART = "data not shared out", "Let each rank keep only its own part of the data."


class Pair(NamedTuple):
    """The names of two cases of one input."""

    few: str
    many: str


def _no_runs(pair: Pair) -> NotChecked:
    return NotChecked(f"it compares cases {pair.few} and {pair.many}, so both must end properly")


def pairs_in(families: Sequence[Family], *, above_one: bool) -> list[Pair]:
    """On one rank a program may keep a second copy, so data is best compared `above_one`."""
    pairs = []
    for family in (each for each in families if len(each.ranks) > 1 and not each.grows):
        ranks = [n for n in family.ranks if n > 1]
        fewest = ranks[0] if above_one and ranks[-1] >= 1.5 * ranks[0] else family.ranks[0]
        pairs.append(Pair(family.case_name(fewest), family.case_name(ranks[-1])))
    return pairs


def _terms(few: tuple[int, float], many: tuple[int, float]) -> tuple[float, float]:
    """The fixed share of the whole, and the part that is shared. Each run is ranks and a value."""
    shared = max(0, (few[1] - many[1]) / (1 / few[0] - 1 / many[0]))
    fixed = max(0, many[1] - shared / many[0])
    return fixed / (fixed + shared) if fixed else 0, shared


def _fullest(run: Figures, spare_root: bool) -> int:
    ranks = range(spare_root and run.ranks > 1, run.ranks)
    return max(ranks, key=lambda rank: run.memory[rank])


def _data_terms(runs: Runs, pair: Pair, spare_root: bool, noise: int = 0) -> tuple[float, float]:
    few, many = (runs[name].memory[_fullest(runs[name], spare_root)] for name in pair)
    return _terms((runs[pair.few].ranks, few), (runs[pair.many].ranks, many - noise))


def _root_holds_all(reference: Runs, pair: Pair) -> bool:
    """A reference that reads or gathers everything on rank 0 lets the students do so too."""
    if not reference:
        return True
    root, *others = reference[pair.many].memory
    return root > 1.25 * max(others) + _NOISE_BYTES


def data_pair(pairs: Sequence[Pair], reference: Runs) -> Pair | str:
    """The one that shows most, or why none does."""
    if not reference:
        return pairs[-1]
    terms = {p: _data_terms(reference, p, _root_holds_all(reference, p)) for p in pairs}
    fixed, shared = terms[best := max(pairs, key=lambda pair: terms[pair][1])]
    if shared < _LEAST_BYTES:
        return (
            f"the reference shares out only {_size(shared)} in any case; it takes "
            f"{_size(_LEAST_BYTES)} to tell, so add a case with a larger input"
        )
    if fixed > 0.75:
        return f"the reference does not share out its data: every rank holds {fixed:.0%} of it"
    return best


def _size(number: float) -> str:
    return f"{number / 2**20:,.1f} MiB" if number >= 2**20 else f"{number / 1024:,.0f} KiB"


def check_data(runs: Runs, pair: Pair, reference: Runs) -> Verdict:
    if not all(name in runs and all(runs[name].memory) for name in pair):
        return _no_runs(pair)
    spare_root, (few, many) = _root_holds_all(reference, pair), (runs[name] for name in pair)
    held = many.memory[rank := _fullest(many, spare_root)]
    most_fixed, theirs = _USUAL_FIXED + _MORE_FIXED_DATA, 0
    if reference:
        most_fixed = _data_terms(reference, pair, spare_root)[0] + _MORE_FIXED_DATA
        theirs = reference[pair.many].memory[_fullest(reference[pair.many], spare_root)]
    if max(many.work[1:]) * 100 < many.work[0] and held * 2 < many.memory[0]:
        seen = f"on {many.ranks} ranks, rank 0 holds {_size(many.memory[0])}, and the others hold "
        return Fault(_NOT_SHARED, f"{seen}at most {_size(held)} and do next to no work", _OWN_PART)
    if held <= 1.1 * theirs or _data_terms(runs, pair, spare_root, _NOISE_BYTES)[0] <= most_fixed:
        return None
    lines = [
        f"rank {rank} holds {_size(held)} on {many.ranks} ranks, against "
        f"{_size(few.memory[_fullest(few, spare_root)])} on {few.ranks}"
    ]
    lines[0] += f"; in the reference a rank needs {_size(theirs)}" * bool(theirs)
    lines += [f"its largest allocation is{many.most_memory[rank]}"] * bool(many.most_memory[rank])
    return Fault(_NOT_SHARED, "\n".join(lines), _OWN_PART)


def _load(run: Figures) -> float:
    """Which worker gets the next task is luck, so such workers count as their mean."""
    if WILDCARD in run.calls and run.ranks > 2 and sorted(run.work[1:])[-2] * 100 > max(run.work):
        return max(run.work[0], mean(run.work[1:]))
    return max(run.work)


def _work_shares(runs: Runs, pair: Pair) -> tuple[float, float]:
    """The share that more ranks do not lessen, and the busiest rank's share of all."""
    few, many = (runs[name] for name in pair)
    fixed, _ = _terms((few.ranks, _load(few)), (many.ranks, _load(many)))
    return fixed, _load(many) / max(sum(many.work), 1)


def work_pair(pairs: Sequence[Pair], reference: Runs) -> Pair | str:
    if not reference:
        return pairs[-1]
    best = min(pairs, key=lambda pair: max(_work_shares(reference, pair)))
    if (share := max(_work_shares(reference, best))) > 0.75:
        return (
            f"in every case one rank of the reference does {share:.0%} of the work or more; add "
            "a case with more to compute, or with more ranks"
        )
    return best


def check_work(runs: Runs, pair: Pair, reference: Runs) -> Verdict:
    if not all(name in runs for name in pair):
        return _no_runs(pair)
    few, many = (runs[name] for name in pair)
    usual = _work_shares(reference, pair) if reference else (_USUAL_FIXED, 1 / many.ranks)
    (fixed, share), rank = _work_shares(runs, pair), many.work.index(max(many.work))
    if share > (usual[1] + 1) / 2:
        seen = f"rank {rank} does {share:.0%} of all the work on {many.ranks} ranks"
        seen += f"; in the reference, the busiest does {usual[1]:.0%}" * bool(reference)
    elif fixed > (usual[0] + 1) / 2:
        seen = f"on {many.ranks} ranks, rank {rank} still does {_load(many) / _load(few):.0%} of "
        seen += f"the work that the busiest rank does on {few.ranks}"
    else:
        return None
    seen += f"\nmost of it is {many.most_work[rank]}"
    return Fault("work not shared out", seen, "Give each rank its own part of the work.")
