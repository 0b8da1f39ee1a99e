"""Says where a run's time went. tracer/analysis/time_split.hpp has the method.

Times are those that the run would have had with a core for each rank.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from mpilab.trace.model import ANY, Cause, TimeSplit, Trace
from mpilab.trace.patterns import NAME_OF_CALL
from mpilab.trace.wording import counted, duration, listed, name_ranks

# In the order of TimeSplit.parts. The colours are Okabe and Ito's, which colour-blind people can
# tell apart.
PARTS = {
    "work": "#0072b2",
    "transfer": "#9ad0f0",
    "late sender": "#e69f00",
    "late receiver": "#cc79a7",
    "collective": "#4d4d4d",
}
_SHORTEST_REAL_RUN = 0.01  # in a shorter one, MPI's first connections outweigh the program
_WORTH_SAYING = 0.15  # of the run
_BEYOND_DOUBT = 0.4
_WORTH_LISTING = 0.01
_LONG_CHAIN = 0.3
_CROWDED = 0.1  # of the time on the clock
_ERROR_OF_RETIMING = 0.03  # of that too
_MOST = 0.6
_ABOUT_AS_MUCH = 1 - _WORTH_SAYING
_SMALL_BYTES = 1024


class Blame(NamedTuple):
    """What one stretch of a rank's work, or one call's transfers, cost the ranks that waited."""

    what: str
    time: str  # summed over those ranks
    waiters: str


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 or share == 0 else "under 1%"


def shares(trace: Trace) -> dict[str, float]:
    """Each part's mean share over the ranks. Empty unless every rank ran to MPI_Finalize."""
    split = trace.time_split
    if not (split and split.length):
        return {}
    totals = map(sum, zip(*split.parts, strict=True))
    whole = split.length * len(split.parts)
    return {part: total / whole for part, total in zip(PARTS, totals, strict=True)}


def core_share(split: TimeSplit) -> float:
    """How much of the time on the clock a core for each rank would have saved."""
    if not (split.sees_cores and split.on_the_clock):
        return 0
    return max(0, 1 - split.length / split.on_the_clock)


def describe(cause: Cause) -> str:
    if cause.rank == ANY:
        return f"the transfers in {cause.call}{cause.site.at}"
    work = f"the work of rank {cause.rank}"
    if cause.since.line and str(cause.since) != str(cause.site):
        work += f" after {cause.since} and"
    return f"{work} before {cause.call}{cause.site.at}"


def blames(split: TimeSplit, most: int) -> list[Blame]:
    """The dearest first. Each wait is charged once."""

    def waiters(cause: Cause) -> str:
        ranks = [
            rank
            for rank, own in enumerate(split.waited_for)
            if any(each[:4] == cause[:4] for each in own)
        ]
        return name_ranks(ranks) if ranks else "many ranks"

    least = _WORTH_LISTING * split.length
    dear = [each for each in split.causes[:most] if each.seconds > least]
    return [Blame(describe(each), duration(each.seconds), waiters(each)) for each in dear]


def _by_rank(causes: Sequence[Cause]) -> Counter[int]:
    """The time that is charged to each rank's work, in nanoseconds."""
    charged: Counter[int] = Counter()
    for cause in causes:
        if cause.rank != ANY:
            charged[cause.rank] += round(cause.seconds * 1e9)
    return charged


def _comma_at(cause: Cause) -> str:
    return cause.site.at and f",{cause.site.at}"


def _as_busy(split: TimeSplit, cause: Cause) -> set[int]:
    """The ranks with about as much work before that line. It is chance which of them is last."""
    line = str(cause.site)
    work = [sum(each.seconds for each in own if str(each.site) == line) for own in split.worked]
    least = _ABOUT_AS_MUCH * work[cause.rank]
    return {cause.rank} | {rank for rank, time in enumerate(work) if time > least > 0}


def _waits_for(split: TimeSplit, late: set[int]) -> list[float]:
    """Of each rank. Its dearest causes stand for all, if it has very many."""

    def share(causes: Sequence[Cause]) -> float:
        whole = sum(each.seconds for each in causes)
        return whole and sum(each.seconds for each in causes if each.rank in late) / whole

    rows = zip(split.parts, split.waited_for, strict=True)
    return [sum(parts[2:]) * share(own) for parts, own in rows]


def _least_blamed(split: TimeSplit, usual: float) -> float:
    """As a share of the run. What is left of the waiting for a core must not pass for a fault."""
    if split.spins_on_clock:
        return max(usual, _BEYOND_DOUBT)
    if core_share(split) <= _CROWDED:
        return usual
    error = max(_SHORTEST_REAL_RUN, _ERROR_OF_RETIMING * split.on_the_clock)
    return max(usual, error / split.length)


def _went_on(causes: Sequence[Cause]) -> str:
    """`causes` are the dearest first."""
    whole = sum(each.seconds for each in causes)
    if causes[0].seconds >= _MOST * whole:
        return f"most of that went on {describe(causes[0])}"
    first, second = (percent(each.seconds / whole) for each in causes[:2])
    return f"{first} of that went on {describe(causes[0])}, and {second} on {describe(causes[1])}"


def _where_they_waited(split: TimeSplit, waiters: Sequence[int], late: set[int], line: str) -> str:
    places: Counter[str] = Counter()
    for cause in (each for rank in waiters for each in split.waited_for[rank] if each.rank in late):
        places[str(cause.waited_at)] += round(cause.seconds * 1e9)
    place, time = places.most_common(1)[0]
    is_news = place not in ("", line) and time >= _MOST * places.total()
    return f"; the waiting was mostly at {place}" * is_news


def _waited_for(
    split: TimeSplit, cause: Cause, late: set[int], waits: list[float]
) -> Iterator[str]:
    longest = max(wait for rank, wait in enumerate(waits) if rank not in late)
    waiters = [rank for rank, wait in enumerate(waits) if wait > longest / 2 and rank not in late]
    share = fmean(waits[rank] for rank in waiters) / split.length
    if share < _least_blamed(split, _WORTH_SAYING):
        return
    who = f"{name_ranks(waiters)} waited for {name_ranks(late)}"
    yield f"{who} for {percent(share)} of the run{_comma_at(cause)}"
    among = fmean(waits[rank] for rank in late) / split.length
    if len(late) == 1:
        why = _went_on([each for each in split.causes if each.rank in late])
    elif among < _WORTH_SAYING:
        why = "each of those had about as much work there, so none alone held the run up"
    else:
        why = f"those worked at different times, and waited for each other for {percent(among)}"
    yield f"  {why}{_where_they_waited(split, waiters, late, str(cause.site))}"


def _late_ranks(split: TimeSplit) -> Iterator[str]:
    charged = _by_rank(split.causes)
    if not (whole := charged.total() / 1e9):
        return
    latest, _ = charged.most_common(1)[0]
    cause = next(each for each in split.causes if each.rank == latest)
    late = _as_busy(split, cause)
    waits = _waits_for(split, late)
    if sum(wait for rank, wait in enumerate(waits) if rank not in late) >= _MOST * whole:
        yield from _waited_for(split, cause, late, waits)
        return
    share = whole / len(split.parts) / split.length
    if share < _least_blamed(split, 2 * _WORTH_SAYING) or split.spins_on_clock:
        return
    yield f"the ranks waited for each other for {percent(share)} of the run"
    work = [parts[0] for parts in split.parts]
    if min(work) > _ABOUT_AS_MUCH * max(work):
        yield "  each had about as much work, but they did not do it at the same time"
    else:
        yield f"  {_went_on([each for each in split.causes if each.rank != ANY])}"


def _chain(split: TimeSplit, least: float) -> Iterator[str]:
    """Transfers on the critical path, which no faster processor would shorten."""
    transfers = [each for each in split.critical if each.rank == ANY]
    if not transfers:
        return

    def kind(cause: Cause) -> str:
        return (
            f"call of {cause.call}" if cause.call in NAME_OF_CALL or not cause.bytes else "message"
        )

    worst = transfers[0]
    alike = [each for each in transfers if kind(each) == kind(worst)]
    share = sum(each.seconds for each in alike) / split.length
    if share < least:
        return
    count = sum(each.pieces for each in alike)
    size = round(sum(each.bytes for each in alike) / count)
    noun, of, call = kind(worst).partition(" of ")
    small = "small " * (count > 1 and not call and size <= _SMALL_BYTES)
    what = f"{counted(count, small + noun)}{of}{call}"
    if size:
        what += f" ({counted(size, 'byte')}{' on average' * (count > 1)})"
    if count > 1:
        what = f"a chain of {what}, one after another"
    yield f"{percent(share)} of the run went on {what}{_comma_at(worst)}"


def _depends_on_cores(trace: Trace) -> bool:
    """A rank that takes from any sender has heard most from those that got a core."""
    counts = (Counter(senders).values() for senders in trace.choices)
    return any(max(each) > min(each) + 1 for each in counts if each)


def reason_not_to_judge(trace: Trace, cores: int | None = None) -> str:
    """Why nothing should be blamed on the program. `cores` are those that the ranks had."""
    split = trace.time_split
    if not split or split.simulated:
        return ""
    ranks = len(trace.ranks)
    way_out = "use fewer ranks, or --cluster flat --count-work"
    if split.length < _SHORTEST_REAL_RUN:
        return "so short a run says little about the program; give it more to do"
    if not split.sees_cores and cores and ranks > cores:
        return f"{ranks} ranks shared {counted(cores, 'core')}, so nobody is blamed; {way_out}"
    if split.most_queued > _CROWDED * split.on_the_clock and _depends_on_cores(trace):
        return f"the ranks that got a core got more messages, so nobody is blamed; {way_out}"
    return ""


def sentences(trace: Trace, cores: int | None = None) -> list[str]:
    """Who waited for whom. One that starts with spaces goes on from the one before."""
    split = trace.time_split
    if not (split and split.length):
        return []
    if reason := reason_not_to_judge(trace, cores):
        return [reason]
    is_crowded = core_share(split) > _CROWDED
    said = [*_late_ranks(split), *_chain(split, _MOST if is_crowded else _LONG_CHAIN)]
    if split.simulated and not any(parts[0] for parts in split.parts):
        said.append("computing took no time in this simulation; add --count-work to count it")
    elif split.spins_on_clock:
        said.append("ranks shared a core while they watched the clock, so these figures are rough")
    elif is_crowded:
        said.append(
            f"waiting for a core stretched the run to {duration(split.on_the_clock)}; "
            "that is the machine's doing, and is left out, though transfers may then seem too short"
        )
    return said


def summary(trace: Trace) -> str:
    """`of 1.2 s, the ranks spent 40% on work, 2% on transfers and 58% waiting`"""
    if not (trace.time_split and (parts := shares(trace))):
        return ""
    waiting = max(0, 1 - parts["work"] - parts["transfer"])
    spent = [
        f"{percent(parts['work'])} on work",
        f"{percent(parts['transfer'])} on transfers",
        f"{percent(round(waiting, 9))} waiting",
    ]
    return f"of {duration(trace.time_split.length)}, the ranks spent {listed(spent)}"
