"""Reads events and messages a field at a time, whether they are in a list or in a long table.

An object for each of a million rows costs seconds and a gigabyte. So code that must see a whole
trace reads its columns, and builds only the rows that it has chosen.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import attrgetter
from typing import Any, Protocol, TypeVar, overload

Row = TypeVar("Row", covariant=True)


class Store(Protocol[Row]):
    def row(self, place: int) -> Row: ...

    def rows(self, places: Sequence[int]) -> Iterator[Row]: ...

    def column(self, name: str, places: Sequence[int]) -> Iterable[Any]: ...


class LazyRows(Sequence[Row]):
    """Some rows of a store. Each is built anew when it is read, so compare them with ==."""

    def __init__(self, store: Store[Row], places: Sequence[int]) -> None:
        self.store = store
        self.places = places

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Row]:
        return self.store.rows(self.places)

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...

    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        if isinstance(index, slice):
            return LazyRows(self.store, self.places[index])
        return self.store.row(self.places[index])


def column(rows: Sequence[object], name: str) -> Iterator[Any]:
    """A field of each row, such as "tag" or "sent.site". A missing event's fields are None."""
    if isinstance(rows, LazyRows):
        return iter(rows.store.column(name, rows.places))
    outer, _, inner = name.partition(".")
    values = map(attrgetter(outer), rows)
    return (value and getattr(value, inner) for value in values) if inner else values


def columns(rows: Sequence[object], *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(column(rows, name) for name in names), strict=True)


def indices(flags: Iterable[object]) -> Sequence[int]:
    """Of the flags that are true."""
    found = array("q", compress(count(), flags))
    unbroken = found and found[-1] - found[0] == len(found) - 1
    return range(found[0], found[-1] + 1) if unbroken else found


def take(rows: Sequence[Row], chosen: Sequence[int]) -> Sequence[Row]:
    if not isinstance(rows, LazyRows):
        return [rows[index] for index in chosen]
    if rows.places != range(len(rows)):
        chosen = array("q", map(rows.places.__getitem__, chosen))
    return LazyRows(rows.store, chosen)


def where(rows: Sequence[Row], flags: Iterable[object]) -> Sequence[Row]:
    return take(rows, indices(flags))
