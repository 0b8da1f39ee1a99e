"""The trace's page. Its figures come from spacetime.py and graphs.py, and fit any other page."""

from collections.abc import Sequence
from operator import indexOf
from typing import NamedTuple

from markupsafe import Markup

from data.network import Network
from mpilab.basics import pages
from mpilab.trace import graphs, spacetime, time_split, topology
from mpilab.trace.columns import column
from mpilab.trace.findings import Finding
from mpilab.trace.model import Rank, Trace
from mpilab.trace.patterns import TEXTBOOK, Pattern
from mpilab.trace.player import Reader, from_disk, player_for
from mpilab.trace.replay import Replay
from mpilab.trace.wording import as_sentence, counted, duration

_MOST_BLAMES = 8


class _Waiting(NamedTuple):
    rank: int
    time: str
    percent: float
    longest: str


def _waiting(rank: Rank) -> _Waiting:
    events = spacetime.waiting_events(rank)
    begin, end = spacetime.active_span(rank)
    total = sum(column(events, "inside"))
    most = max(column(events, "inside"), default=None)
    longest = None if most is None else events[indexOf(column(events, "inside"), most)]
    return _Waiting(
        rank.number,
        duration(total),
        min(100, 100 * total / (end - begin)) if end > begin else 0,
        f"{longest.call} {longest.site}" if longest else "",
    )


class _Time(NamedTuple):
    summary: str = ""
    sentences: Sequence[str] = ()
    figure: Markup | None = None
    blames: Sequence[time_split.Blame] = ()


def _time(trace: Trace, cores: int | None) -> _Time:
    if not (trace.time_split and (summary := time_split.summary(trace))):
        return _Time()
    first, *said = map(as_sentence, [summary, *time_split.sentences(trace, cores)])
    judges = not time_split.reason_not_to_judge(trace, cores)
    blames = time_split.blames(trace.time_split, _MOST_BLAMES * judges)
    return _Time(first, said, graphs.split_figure(trace.time_split), blames)


def overview(trace: Trace) -> str:
    """`4 ranks, 3 messages of 1,200 bytes in all, 2 collectives`"""
    volume = counted(sum(column(trace.messages, "bytes")), "byte")
    return (
        f"{counted(len(trace.ranks), 'rank')}, {counted(len(trace.messages), 'message')} "
        f"({volume}), {counted(len(trace.collective_index.starts), 'collective')}"
    )


def trace_page(
    title: str,
    trace: Trace,
    findings: Sequence[Finding],
    patterns: Sequence[Pattern],
    network: Network | None = None,
    *,
    read: Reader | None = from_disk,
    cores: int | None = None,
) -> str:
    """`read` gets the sources that the replay shows. `cores` are those that the ranks had."""
    illegal = topology.illegal_messages(trace, network) if network else []
    seen = {pattern.textbook for pattern in patterns}
    return pages.render(
        "trace.html",
        title=title,
        overview=overview(trace),
        findings=findings,
        player=player_for(Replay(trace, illegal, network), findings, read),
        time=_time(trace, cores),
        steps=spacetime.steps_figures(trace, illegal),
        clock=spacetime.clock_figure(trace, illegal),
        network=network and graphs.network_figure(network, topology.reporting_tree(trace), illegal),
        patterns=patterns,
        unseen=[family for family in dict.fromkeys(TEXTBOOK.values()) if family not in seen],
        matrix=graphs.matrix_figure(trace, illegal),
        waiting=list(map(_waiting, trace.ranks)),
    )
