"""Turns the observations of the recorder and the analyser into findings, one for each line."""

from collections.abc import Callable, Iterator

from mpilab.trace.faults import buffers, memory, requests, signatures, tolerated, windows
from mpilab.trace.faults.kinds import Finding, Line, Words, finding, grouped
from mpilab.trace.model import Observation, Trace
from mpilab.trace.wording import name_ranks

_MOST_OF_A_KIND = 8
_EXPLAINERS: dict[str, Callable[[Observation, Trace], Words | None]] = {
    **buffers.EXPLAINERS,
    **memory.EXPLAINERS,
    **requests.EXPLAINERS,
    **signatures.EXPLAINERS,
    **tolerated.EXPLAINERS,
    **windows.EXPLAINERS,
}


def _lines(seen: Observation) -> Iterator[Line]:
    yield Line(seen.rank, seen.text("call"), seen.site)
    if seen.other_site.line or seen.text("other"):
        yield Line(seen.other_rank, seen.text("other"), seen.other_site)


def find(trace: Trace) -> Iterator[Finding]:
    told = [
        (each, words)
        for each in trace.observations
        if each.kind in _EXPLAINERS and (words := _EXPLAINERS[each.kind](each, trace))
    ]

    def place(pair: tuple[Observation, Words]) -> tuple[object, ...]:
        seen, words = pair
        return words.mild, *((line.call, str(line.site)) for line in _lines(seen))

    for of_a_kind in grouped(told, lambda pair: pair[1].kind):
        for same in grouped(of_a_kind, place)[:_MOST_OF_A_KIND]:
            first, (kind, summary, advice, mild) = same[0]
            ranks = [seen.rank for seen, _ in same]
            others = set(ranks) - {first.rank, first.other_rank}
            details = [f"the same happens on {name_ranks(others)}"] if others else []
            ranks.append(first.other_rank)
            yield finding(
                kind, summary, ranks, details, advice=advice, lines=_lines(first), mild=mild
            )
