"""Builds a Trace from the report of tracer/analysis/report.cpp."""

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from mmap import mmap
from pathlib import Path
from typing import Any

from mpilab.trace.model import (
    Cause,
    Disagreement,
    Event,
    Hop,
    Need,
    Observation,
    Operation,
    Race,
    Rank,
    Tally,
    TimeSplit,
    Trace,
    Values,
    Wait,
)
from mpilab.trace.sites import OwnSite, ScriptSite, Site, SiteTable, printable
from mpilab.trace.tables import read_tables

Json = dict[str, Any]
Events = Sequence[Sequence[Event]]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python would scan millions of events again and again, and find no garbage among them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _sites(report: Json, program: Path | None, trust_paths: bool) -> list[Site]:
    table = SiteTable()

    def site(path: str, kind: str, address: int) -> Site:
        if kind == "script":
            return ScriptSite(path, address)
        if kind == "program" and program:
            return table.add(program, address)
        return table.add(Path(path) if path and trust_paths else None, address)

    return [site(*each) for each in report["sites"]]


def _own_site(stack: Sequence[int], sites: Sequence[Site]) -> Site:
    return sites[stack[0]] if len(stack) == 1 else OwnSite([sites[each] for each in stack])


def _fields(fields: Json) -> dict[str, str]:
    return {printable(name): printable(value) for name, value in fields.items()}


def _observation(row: Sequence[Any], sites: Sequence[Site]) -> Observation:
    kind, rank, here, other_rank, earlier, fields = row
    return Observation(
        kind, rank, _own_site(here, sites), other_rank, _own_site(earlier, sites), _fields(fields)
    )


def _operation(fields: Json, events: Events) -> Operation:
    event = events[fields["rank"]][fields["event"]]
    return Operation(event, *(fields[name] for name in Operation._fields[1:]))


def _rank(number: int, facts: Json, events: Events, sites: Sequence[Site]) -> Rank:
    converted: Json = {
        "error": printable(facts["error"]).strip(),
        "crash_site": _own_site(facts["crash_site"], sites),
        "call": printable(facts["call"]),
        "call_site": sites[facts["call_site"]],
        "failure": _fields(facts["failure"]),
        "blind_spots": [(printable(name), sites[site]) for name, site in facts["blind_spots"]],
        "unfinished": [_operation(fields, events) for fields in facts["unfinished"]],
        "edge_peers": [_operation(fields, events) for fields in facts["edge_peers"]],
        "tallies": [Tally(printable(name), sites[at], *n) for name, at, *n in facts["tallies"]],
        "memory_site": sites[facts["memory_site"]],
    }
    return Rank(number, events[number], **(facts | converted))


def _wait(fields: Json, events: Events) -> Wait:
    needs = [Need(_operation(operation, events), peers) for operation, peers in fields["needs"]]
    return Wait(events[fields["rank"]][fields["event"]], fields["polling"], needs)


def _disagreement(fields: Json, events: Events) -> Disagreement:
    calls = [events[rank][position] for rank, position in fields["calls"]]
    return Disagreement(fields["about"], calls, fields["skipped_by"])


def _time_split(fields: Json, calls: Sequence[str], sites: Sequence[Site]) -> TimeSplit:
    def causes(rows: Sequence[Sequence[Any]]) -> list[Cause]:
        return [
            Cause(rank, sites[since], sites[site], calls[call], sites[waited], time / 1e9, *rest)
            for rank, since, site, call, waited, time, *rest in rows
        ]

    return TimeSplit(
        fields["length"] / 1e9,
        fields["on_the_clock"] / 1e9,
        fields["most_queued"] / 1e9,
        fields["simulated"],
        fields["sees_cores"],
        fields["spins_on_clock"],
        [[time / 1e9 for time in rank["parts"]] for rank in fields["ranks"]],
        causes(fields["causes"]),
        [causes(rank["causes"]) for rank in fields["ranks"]],
        [causes(rank["work"]) for rank in fields["ranks"]],
        causes(fields["critical"]),
        [Hop(rank, begin / 1e9, end / 1e9) for rank, begin, end in fields["path"]],
    )


def parse_report(
    text: bytes | mmap, program: Path | None = None, trust_paths: bool = True
) -> Trace:
    """Lines are looked up in `program` if given, and else in the files that the logs name."""
    with collector_paused():
        report = json.loads(text[text.rfind(b"\n", 0, len(text) - 1) + 1 :])
        sites = _sites(report, program, trust_paths)
        ranks = list(enumerate(report["ranks"]))
        events, messages = read_tables(memoryview(text), report["tables"], report["calls"], sites)
        return Trace(
            ranks=[_rank(n, rank["facts"], events, sites) for n, rank in ranks],
            messages=messages,
            communicators=report["communicators"],
            waits=[_wait(fields, events) for fields in report["waits"]],
            deadlocked=report["deadlocked"],
            disagreements=[_disagreement(fields, events) for fields in report["disagreements"]],
            observations=[_observation(row, sites) for row in report["observations"]],
            made_by={number: events[rank][at] for number, rank, at in report["made_by"]},
            choices=report["choices"],
            races=[
                Race(events[rank][at], choice, messages[taken], messages[rival], *rest)
                for rank, at, choice, taken, rival, *rest in report["races"]
            ],
            time_split=report["time"] and _time_split(report["time"], report["calls"], sites),
            values={
                of if isinstance(of, int) else tuple(of): Values(*words)
                for of, *words in report["values"]
            },
        )
