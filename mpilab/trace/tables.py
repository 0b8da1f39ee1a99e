"""The events and messages that tracer/analysis/tables.cpp writes, read where they lie."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import getitem, truediv
from typing import Any

from mpilab.trace.columns import LazyRows, indices
from mpilab.trace.model import Event, Message
from mpilab.trace.sites import Site

MOST_LISTED_EVENTS = 100_000  # lists are quicker to read again and again, but take much more room
_TIMES = ("begin", "end", "inside")
_RANK_OF = {"sent": "source", "posted": "dest", "received": "dest"}

_Columns = dict[str, Sequence[int]]


def _mapped(data: memoryview, layout: Mapping[str, Any]) -> _Columns:
    return {name: data[at : at + size].cast(kind) for name, (at, size, kind) in layout.items()}


def _pick(values: Sequence[int], places: Sequence[int]) -> Iterable[int]:
    if isinstance(places, range) and places.step == 1:
        return values[places.start : places.stop]
    return map(values.__getitem__, places)


class _EventStore:
    def __init__(
        self, rank: int, stored: _Columns, calls: Sequence[str], sites: Sequence[Site]
    ) -> None:
        self.places = range(len(stored["call"]))
        self.stored: _Columns = {**stored, "position": self.places}
        self._rank, self._calls, self._sites = rank, calls, sites
        self._in_order = [stored[name] for name in Event._fields[2:]]

    def decoded(self, name: str, values: Iterable[int]) -> Iterable[Any]:
        if name in _TIMES:
            return map(truediv, values, repeat(1e9))
        if name == "call":
            return map(self._calls.__getitem__, values)
        return map(self._sites.__getitem__, values) if name == "site" else values

    def column(self, name: str, places: Sequence[int]) -> Iterable[Any]:
        if name == "rank":
            return repeat(self._rank, len(places))
        return self.decoded(name, _pick(self.stored[name], places))

    def rows(self, places: Sequence[int]) -> Iterator[Event]:
        fields = (self.column(name, places) for name in Event._fields)
        return map(Event._make, zip(*fields, strict=True))

    def row(self, place: int) -> Event:
        call, begin, end, inside, site, *rest = [values[place] for values in self._in_order]
        times = begin / 1e9, end / 1e9, inside / 1e9
        return Event._make((self._rank, place, self._calls[call], *times, self._sites[site], *rest))


class _MessageStore:
    """A message's events are stored as their positions, or -1."""

    def __init__(
        self, stored: _Columns, stores: Sequence[_EventStore], events: Sequence[Sequence[Event]]
    ) -> None:
        self.places = range(len(stored["source"]))
        self._stored, self._stores, self._events = stored, stores, events
        self._has_gaps = {name: -1 in stored[name] for name in _RANK_OF}

    def column(self, name: str, places: Sequence[int]) -> Iterable[Any]:
        event, _, field = name.partition(".")
        if event not in _RANK_OF:
            return _pick(self._stored[name], places)
        positions = self._stored[event]
        if not self._has_gaps[event]:
            return self._of_events(event, field, places)
        present = indices(at >= 0 for at in _pick(positions, places))
        values = iter(self._of_events(event, field, array("q", _pick(places, present))))
        return (next(values) if at >= 0 else None for at in _pick(positions, places))

    def _of_events(self, event: str, field: str, places: Sequence[int]) -> Iterable[Any]:
        ranks = _pick(self._stored[_RANK_OF[event]], places)
        positions = _pick(self._stored[event], places)
        if field in ("rank", "position"):
            return ranks if field == "rank" else positions
        if not field:
            return map(getitem, map(self._events.__getitem__, ranks), positions)
        by_rank: list[Any] = [store.stored[field] for store in self._stores]
        values: Iterable[Any] = map(getitem, map(by_rank.__getitem__, ranks), positions)
        return self._stores[0].decoded(field, values)

    def rows(self, places: Sequence[int]) -> Iterator[Message]:
        return map(self.row, places)

    def row(self, place: int) -> Message:
        *plain, sent, posted, received = [self._stored[name][place] for name in Message._fields]
        senders, receivers = self._events[plain[0]], self._events[plain[1]]
        first = receivers[posted] if posted >= 0 else None
        last = first if received == posted else receivers[received] if received >= 0 else None
        return Message._make((*plain, senders[sent], first, last))


def read_tables(
    data: memoryview, layout: Mapping[str, Any], calls: Sequence[str], sites: Sequence[Site]
) -> tuple[Sequence[Sequence[Event]], Sequence[Message]]:
    """Each rank's events, and the messages. Those of a long trace go on reading `data`."""
    stores = [
        _EventStore(rank, _mapped(data, table), calls, sites)
        for rank, table in enumerate(layout["events"])
    ]
    is_short = sum(len(store.places) for store in stores) <= MOST_LISTED_EVENTS

    def rows_of(store: _EventStore | _MessageStore) -> Sequence[Any]:
        return list(store.rows(store.places)) if is_short else LazyRows(store, store.places)

    events = list(map(rows_of, stores))
    return events, rows_of(_MessageStore(_mapped(data, layout["messages"]), stores, events))
