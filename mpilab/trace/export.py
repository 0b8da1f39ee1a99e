"""A trace for other programs: its findings, a table of messages, and trace events for Perfetto."""

import heapq
import json
from array import array
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

from mpilab.basics import files
from mpilab.trace.columns import column, columns
from mpilab.trace.findings import Finding
from mpilab.trace.model import Event, Message, Trace

FORMAT_VERSION = 1  # of messages.csv and trace.json, which docs/tracing.md describes
FINDINGS_VERSION = 1
_COLUMNS = (
    "source,dest,tag,bytes,communicator,sent_s,received_s,"
    "send_call,send_site,receive_call,receive_site"
)
_ROWS_AT_ONCE = 1 << 14
_LEAST_NANOSECONDS = 4  # of a slice: room for an arrow's tail, and for an arrival after it


class _Spans(NamedTuple):
    """The slices of a rank's calls, in nanoseconds."""

    begins: Sequence[int]
    ends: Sequence[int]


def _csv_pieces(messages: Sequence[Message]) -> Iterator[bytes]:
    """Formatted by hand, since the csv module takes five times as long."""

    @cache
    def cell(value: object) -> str:
        return "" if value is None else files.csv_text([[str(value), ""]]).removesuffix(",\r\n")

    def times(values: list[Any]) -> tuple[str, list[Any]]:
        """A format, and the column for it."""
        if None not in values and min(values) >= 0:
            return "%.9f", values
        # A damaged log can give a negative time, which `cell` would take for a formula.
        return "%s", [
            "" if t is None else f"{t:.9f}" if t >= 0 else cell(f"{t:.9f}") for t in values
        ]

    texts = ("sent.call", "sent.site", "posted.call", "posted.site")
    for first in range(0, len(messages), _ROWS_AT_ONCE):
        some = messages[first : first + _ROWS_AT_ONCE]
        sent_format, sent = times(list(column(some, "sent.begin")))
        received_format, received = times(list(column(some, "received.end")))
        template = f"%s,%s,%s,%s,%s,{sent_format},{received_format},%s,%s,%s,%s\r\n"
        rows = zip(
            *(column(some, name) for name in Message._fields[:5]),
            sent,
            received,
            *(map(cell, column(some, name)) for name in texts),
            strict=True,
        )
        yield "".join(map(template.__mod__, rows)).encode(errors="replace")


def write_messages_csv(path: Path, trace: Trace) -> None:
    """One row for each message. A message never received has its last cells empty."""
    header = files.csv_bytes(_COLUMNS.split(","), [])
    files.write_bytes(path, chain([header], _csv_pieces(trace.messages)))


def write_findings(path: Path, trace: Trace, findings: Sequence[Finding], status: int) -> None:
    def described(found: Finding) -> dict[str, object]:
        lines = [
            {
                "rank": rank,
                "call": call or None,
                "file": site.file or None,
                "line": site.line or None,
            }
            for rank, call, site in found.lines
        ]
        words = {"summary": found.summary, "details": found.details, "advice": found.advice}
        about = {"kind": found.kind, "severity": found.severity, "ranks": found.ranks}
        return {**about, **words, "lines": lines}

    content = {
        "mpilab_findings_format": FINDINGS_VERSION,
        "ranks": len(trace.ranks),
        "complete": trace.complete,
        "status": status,
        "findings": list(map(described, findings)),
    }
    files.write_text(path, json.dumps(content, indent=2) + "\n")


def _first_calls(trace: Trace, calls: int) -> list[int]:
    """How many of the run's first calls each rank made."""
    begins = (zip(column(rank.events, "begin"), repeat(rank.number)) for rank in trace.ranks)
    made = Counter(number for _, number in islice(heapq.merge(*begins), calls))
    return [made[rank.number] for rank in trace.ranks]


def _spans(events: Sequence[Event]) -> _Spans:
    """A simulated call may take no time, but an arrow needs a slice to lie in."""
    begins, ends, end = array("q"), array("q"), 0
    for first, last in columns(events, "begin", "end"):
        begins.append(begin := max(round(first * 1e9), end))
        ends.append(end := max(round(last * 1e9), begin + _LEAST_NANOSECONDS))
    return _Spans(begins, ends)


def _slices(trace: Trace, spans: Sequence[_Spans]) -> Iterator[str]:
    """Formatted by hand, since json.dumps takes five times as long. Times are microseconds."""
    place = cache(lambda site: json.dumps(str(site)))
    fields = ("call", "site", "bytes", "peer", "tag", "calls")
    for rank, (begins, ends) in zip(trace.ranks, spans, strict=True):
        track = f'"pid":1,"tid":{rank.number + 1}'
        about = f',\n{{"ph":"M",{track},"name":'
        yield f'{about}"thread_name","args":{{"name":"rank {rank.number}"}}}}'
        yield f'{about}"thread_sort_index","args":{{"sort_index":{rank.number}}}}}'
        rows = zip(begins, ends, columns(rank.events[: len(ends)], *fields), strict=True)
        for begin, end, (call, site, size, peer, tag, calls) in rows:
            peer = f',"peer":{peer}' if peer >= 0 else ""
            tag = f',"tag":{tag}' if tag >= 0 else ""
            calls = f',"calls":{calls}' if calls > 1 else ""
            yield (
                f',\n{{"ph":"X","name":"{call}",{track},"ts":{begin / 1e3:.3f},'
                f'"dur":{(end - begin) / 1e3:.3f},'
                f'"args":{{"at":{place(site)},"bytes":{size}{peer}{tag}{calls}}}}}'
            )


def _arrows(messages: Sequence[Message], spans: Sequence[_Spans]) -> Iterator[str]:
    """Perfetto draws an arrow from whichever of its two slices starts first, and a receive often
    starts before its send. So the head lies in a short slice of its own, at the receive's end."""
    has_arrival = [bytearray(len(own.ends)) for own in spans]
    rows = columns(messages, "source", "sent.position", "dest", "received.position")
    for number, (source, sent, dest, received) in enumerate(rows, 1):
        begins, ends = spans[source].begins, spans[dest].ends
        if sent >= len(begins) or received is None or received >= len(ends):
            continue
        if not has_arrival[dest][received]:
            has_arrival[dest][received] = True
            yield (
                f',\n{{"ph":"X","cat":"arrival","name":"arrival","pid":1,"tid":{dest + 1},'
                f'"ts":{(ends[received] - 2) / 1e3:.3f},"dur":0.002}}'
            )
        arrow = f'"cat":"mpi","name":"message","id":{number},"pid":1'
        yield (
            f',\n{{"ph":"s",{arrow},"tid":{source + 1},"ts":{(begins[sent] + 1) / 1e3:.3f}}},\n'
            f'{{"ph":"f","bp":"e",{arrow},"tid":{dest + 1},"ts":{(ends[received] - 1) / 1e3:.3f}}}'
        )


def write_perfetto(path: Path, trace: Trace, most_calls: int | None = None) -> None:
    """Of a run with more than `most_calls`, the first so many, and the arrows between them."""
    kept = [len(rank.events) for rank in trace.ranks]
    about, messages = {"mpilab_trace_format": FORMAT_VERSION}, trace.messages
    if most_calls is not None and sum(kept) > most_calls:
        about |= {"first_calls": most_calls, "calls_in_run": sum(kept)}
        kept = _first_calls(trace, most_calls)
        ends = [
            r.events[count - 1].begin for r, count in zip(trace.ranks, kept, strict=True) if count
        ]
        messages = messages[: bisect(messages, max(ends, default=0), key=lambda m: m.sent.begin)]
    spans = [_spans(rank.events[:count]) for rank, count in zip(trace.ranks, kept, strict=True)]
    with files.replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(f'{{"otherData":{json.dumps(about, separators=(",", ":"))},')
        file.write('"displayTimeUnit":"ns","traceEvents":[\n')
        file.write('{"ph":"M","name":"process_name","pid":1,"args":{"name":"MPI_COMM_WORLD"}}')
        file.writelines(chain(_slices(trace, spans), _arrows(messages, spans)))
        file.write("\n]}\n")
