"""What the player in templates/player/ shows: a run in rounds, with its lines and its findings.

Step 0 is the start, each round is a step, and the last step is how the run ended.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from data.network import Network
from mpilab.trace.columns import column
from mpilab.trace.faults.kinds import FAILURES, Finding, Line
from mpilab.trace.layouts import layouts
from mpilab.trace.model import Event, Message, Rank, Trace, Values
from mpilab.trace.patterns import NAME_OF_CALL
from mpilab.trace.sites import Site, printable
from mpilab.trace.steps import actions_between, number_rounds
from mpilab.trace.waits import circle_of, describe_wait

Json = dict[str, Any]
MOST_MESSAGES = 150_000  # of a longer run, only the start and the end are replayed
_EACH_END = 1 / 30  # of that
_MOST_AWAITED = 16
_NO_VALUES = Values("", "")
_FLOWS = {"broadcast": "out", "scatter": "out", "gather": "in", "reduction": "in"}
_ENDINGS = {
    "finalized": "has finished",
    "exited": "exited without MPI_Finalize",
    "crashed": "crashed",
    "failed": "was ended by an MPI error",
    "aborted": "called MPI_Abort",
    "killed": "was stopped",
    "untraced": "was not traced",
}


class Moment(NamedTuple):
    step: int
    message: int | None = None  # its index in the replay


class _Stretch(NamedTuple):
    messages: range
    begin: float
    end: float


def _stretches(trace: Trace, most: int) -> list[_Stretch]:
    """A collective counts as a message for every two ranks."""
    messages, starts = trace.messages, sorted(trace.collective_index.starts.values())
    weight = max(1, len(trace.ranks) // 2)
    if len(messages) + weight * len(starts) <= most:
        return [_Stretch(range(len(messages)), 0, math.inf)]
    each = int(most * _EACH_END)
    calls = max(2, each // weight)

    def sent(message: Message) -> float:
        return message.sent.begin

    end = min([math.inf, *map(sent, messages[each : each + 1]), *starts[calls : calls + 1]])
    head = range(min(each, bisect_right(messages, end, key=sent)))
    limits = [*map(sent, messages[-each - 1 : -each]), *starts[-calls - 1 : -calls]]
    begin = max([math.nextafter(end, math.inf), *limits])
    first = max(
        head.stop, len(messages) - each, bisect_left(messages, max(limits, default=0), key=sent)
    )
    return [_Stretch(head, 0, end), _Stretch(range(first, len(messages)), begin, math.inf)]


class Replay:
    def __init__(
        self,
        trace: Trace,
        marked: Collection[Message] = (),
        network: Network | None = None,
        most: int = MOST_MESSAGES,
    ) -> None:
        self._trace, self._network = trace, network or ()
        self._places: dict[tuple[str, str, int], int] = {}
        self._place_of_site: dict[tuple[str, Site], int] = {}
        self._messages: list[Message] = []
        self._values: list[Values] = []
        self._sent: list[int] = []
        self._taken: list[int] = []
        self._collectives: list[tuple[int, list[Event]]] = []
        ends = [0]
        for stretch in _stretches(trace, most):
            ends.append(self._add(stretch, ends[-1]))
        self._gap = ends[1] if len(ends) > 2 else None
        self.end = Moment(ends[-1] + 1)
        keys = {(each.source, each.dest, each.sent.position) for each in marked}
        self._marked = [
            index
            for index, each in enumerate(self._messages if keys else ())
            if (each.source, each.dest, each.sent.position) in keys
        ]

    def _add(self, stretch: _Stretch, after: int) -> int:
        numbers, begin, end = stretch
        messages = list(self._trace.messages[numbers.start : numbers.stop])
        rounds = number_rounds(actions_between(self._trace, messages, begin, end), messages, after)
        self._messages += messages
        self._values += (self._trace.values.get(number, _NO_VALUES) for number in numbers)
        self._sent += rounds.sent
        self._taken += rounds.taken
        self._collectives += sorted(rounds.collectives, key=lambda each: each[0])
        return rounds.last

    def _place(self, call: Event | Line | None) -> int:
        """Numbers a call and its line. A compiler may have given that several addresses."""
        if call is None:
            return -1
        if (key := (call.call, call.site)) not in self._place_of_site:
            place = call.call, call.site.file, call.site.line
            self._place_of_site[key] = self._places.setdefault(place, len(self._places))
        return self._place_of_site[key]

    @property
    def files(self) -> list[str]:
        """Those that the calls of data() lie in."""
        return list(dict.fromkeys(file for _, file, line in self._places if line))

    def _calls(self) -> Iterator[tuple[Moment, Event]]:
        for index, message in enumerate(self._messages):
            for call in filter(None, (message.sent, message.posted, message.received)):
                yield Moment(self._sent[index], index), call
        for step, calls in self._collectives:
            yield from ((Moment(step), call) for call in calls)

    def _first(self, moments: Collection[Moment]) -> Moment | None:
        """A message that was never received is the likeliest to be meant."""
        lost = [
            each for each in moments if each.message is not None and not self._taken[each.message]
        ]
        return min(lost or moments, key=attrgetter("step"), default=None)

    def first_marked(self) -> Moment | None:
        moments = (Moment(self._sent[index], index) for index in self._marked)
        return min(moments, default=None)

    def moment_named_in(self, text: str) -> Moment | None:
        """When the first line that `text` names as `name.c:12` makes its call."""
        moments: dict[str, list[Moment]] = {}
        for moment, call in self._calls():
            moments.setdefault(str(call.site), []).append(moment)
        found = [
            (at.start(), name)
            for name in filter(None, moments)
            if (at := re.search(rf"{re.escape(name)}(?!\d)", text))
        ]
        return self._first(moments[min(found)[1]]) if found else None

    def moment_of(self, found: Finding) -> Moment:
        if found.kind == "not-neighbours":
            return self.first_marked() or self.end
        wrong = {call for each in self._trace.disagreements for call in each.calls}
        if found.kind in ("collective-mismatch", "collective-size"):
            steps = (step for step, calls in self._collectives if not wrong.isdisjoint(calls))
            return Moment(next(steps, self.end.step))
        if found.kind in FAILURES:
            return self.end
        lines = {(line.rank, self._place(line)) for line in found.lines}
        moments = [at for at, call in self._calls() if (call.rank, self._place(call)) in lines]
        return self._first(moments) or self.end

    def _awaited_in(self, message: Message) -> int:
        """The call in which the receiver waits. That may be a probe before the receive."""
        if message.posted and message.posted is message.received:
            before = self._trace.ranks[message.dest].events[message.posted.position - 1]
            if before.call in ("MPI_Probe", "MPI_Iprobe"):
                return self._place(before)
        return self._place(message.received)

    def _message_columns(self) -> Json:
        messages = self._messages
        return {
            **{name: list(column(messages, name)) for name in ("source", "dest", "tag", "bytes")},
            **{
                name: list(map(self._place, column(messages, name)))
                for name in ("sent", "posted", "received")
            },
            "awaited": list(map(self._awaited_in, messages)),
            "order": [each.received.position if each.received else 0 for each in messages],
            "step": self._sent,
            "taken": self._taken,
            "type": [each.type for each in self._values],
            "values": [printable(each.first) for each in self._values],
        }

    def _collective(self, step: int, calls: Sequence[Event]) -> Json:
        def values(is_result: int) -> list[str]:
            keys = ((call.rank, call.position, is_result) for call in calls)
            return [printable(self._trace.values.get(key, _NO_VALUES).first) for key in keys]

        kinds = {(call.call, call.peer) for call in calls}
        root = calls[0].peer if len(kinds) == 1 else -1
        flow = _FLOWS.get(NAME_OF_CALL.get(calls[0].call, ""), "") if root >= 0 else ""
        return {
            "step": step,
            "root": root,
            "flow": flow,
            "ranks": [call.rank for call in calls],
            "places": list(map(self._place, calls)),
            "gives": values(0),
            "gets": values(1),
        }

    def _ending(self, rank: Rank, waits: dict[int, Json]) -> Json:
        site = rank.crash_site if rank.crash_site.line else rank.call_site
        last: Event | Line | None = rank.events[-1] if rank.events else None
        if rank.ending in ("crashed", "failed") and site and site.line:
            last = Line(rank.number, rank.call, site)
        is_stuck = rank.ending == "killed" and rank.number in self._trace.deadlocked
        return {
            "first": self._place(rank.events[0] if rank.events else None),
            "last": self._place(last),
            "finished": rank.ending == "finalized",
            "wrong": is_stuck or rank.ending not in ("finalized", "killed"),
            "words": _ENDINGS[rank.ending],
            "awaits": [],
            **waits.get(rank.number, {}),
        }

    def _endings(self) -> list[Json]:
        waits = {
            wait.event.rank: {
                "words": describe_wait(wait).split(" ", 2)[2],
                "awaits": sorted({p for need in wait.needs for p in need.peers})[:_MOST_AWAITED],
            }
            for wait in self._trace.waits
            if wait.needs and self._trace.ranks[wait.event.rank].ending == "killed"
        }
        return [self._ending(rank, waits) for rank in self._trace.ranks]

    def _finding(self, found: Finding) -> Json:
        words = {"severity": found.severity, "summary": found.summary}
        places = [self._place(line) for line in found.lines]
        return {**words, **self.moment_of(found)._asdict(), "places": places}

    def data(self, findings: Sequence[Finding]) -> Json:
        trace = self._trace
        in_order = sorted(zip(self._sent, self._messages, strict=True), key=lambda each: each[0])
        used = list(dict.fromkeys((each.source, each.dest) for _, each in in_order))
        links = [(a, b) for a, row in enumerate(self._network) for b in row if a < b]
        shape, shapes = layouts(len(trace.ranks), used, links)
        stuck = [wait for wait in trace.waits if wait.event.rank in trace.deadlocked]
        return {
            "end": self.end.step,
            "gap": self._gap,
            "leftOut": len(trace.messages) - len(self._messages),
            "shape": shape,
            "shapes": {
                name: [(round(x, 4), round(y, 4)) for x, y in points]
                for name, points in shapes.items()
            },
            "links": links,
            "messages": self._message_columns(),
            "marked": self._marked,
            "collectives": [self._collective(*each) for each in self._collectives],
            "ranks": self._endings(),
            "deadlock": bool(stuck),
            "circle": circle_of(stuck),
            "findings": list(map(self._finding, findings)),
            "places": self._named_places(),  # last, since the others add to it
        }

    def _named_places(self) -> list[Json]:
        """Without the folders, which are nobody else's business."""
        files = self.files
        return [
            {"call": call, "file": files.index(file) if line else -1, "line": line}
            for call, file, line in self._places
        ]
