"""Thins a long run's messages to a few of each kind, which is enough to name its patterns."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from mpilab.trace.columns import columns
from mpilab.trace.model import Event, Message

MOST_UNTHINNED = 20_000
# A route is a link and the calls at its ends. A kind is a route, a tag and a size.
_ROUTE = ("communicator", "source", "dest", "sent.site", "posted.site")
_MOST_OF_A_KIND = 4
_MOST_ON_A_ROUTE = 16


class Sample(NamedTuple):
    """A Message that may also stand for later ones on its route."""

    source: int
    dest: int
    tag: int
    bytes: int
    communicator: int
    digest: int
    sent: Event
    posted: Event | None
    received: Event | None
    weight: int

    @property
    def link(self) -> tuple[int, int]:
        return self.source, self.dest


def weight_of(samples: Iterable[Sample]) -> int:
    return sum(each.weight for each in samples)


def sampled(messages: Sequence[Message]) -> list[Sample]:
    """In order. The weights add up to the number of messages."""
    if len(messages) <= MOST_UNTHINNED:
        return [Sample(*each, 1) for each in messages]
    weights: dict[int, int] = {}  # by the index of each that is kept
    of_kind: Counter[Hashable] = Counter()
    on_route: Counter[Hashable] = Counter()
    last_of_full: dict[Hashable, int] = {}  # for each kind or route that has all its samples
    for index, kind in enumerate(columns(messages, *_ROUTE, "tag", "bytes")):
        if last := last_of_full.get(kind) or last_of_full.get(route := kind[:-2]):
            weights[last] += 1
            continue
        weights[index] = 1
        of_kind[kind] += 1
        on_route[route] += 1
        if of_kind[kind] == _MOST_OF_A_KIND:
            last_of_full[kind] = index
        if on_route[route] == _MOST_ON_A_ROUTE:
            last_of_full[route] = index
    return [Sample(*messages[index], weight) for index, weight in weights.items()]
