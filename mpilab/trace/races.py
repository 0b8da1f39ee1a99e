"""Wildcards that could have matched another message, and the orders in which they would."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mpilab.basics import files
from mpilab.basics.errors import InputError
from mpilab.trace.faults.kinds import Finding, Line, finding, grouped, line_of
from mpilab.trace.model import ANY, Order, Race, Trace
from mpilab.trace.wording import name_ranks

FORMAT_VERSION = 1  # of the file of an order
_MOST_LINES = 6


class Trial(NamedTuple):
    """An order that differs from one that was seen in the outcome of one race."""

    race: Race
    order: Order

    @property
    def change(self) -> str:
        wildcard, rival = self.race.wildcard, self.race.rival
        return (
            f"{wildcard.call}{wildcard.site.at} on rank {wildcard.rank} takes the message of rank "
            f"{rival.source} before that of rank {self.race.taken.source}"
        )

    @property
    def lines(self) -> list[Line]:
        return [line_of(self.race.wildcard), line_of(self.race.rival.sent)]

    def as_run(self, trace: Trace) -> Order:
        """The whole order of the run that it led to."""
        return Order(order_of(trace).senders, self.order.favoured)

    def came_about(self, trace: Trace) -> bool:
        """A rank that waits for a sender that it was steered to is in no real deadlock."""
        rank, choice = self.race.wildcard.rank, self.race.choice
        made = trace.choices[rank][choice : choice + 1] == [self.race.rival.source]
        return (made or not self.race.is_wildcard) and not is_stuck_on(self.order, trace)


def race_notes(trace: Trace) -> list[Finding]:
    def told(same: Sequence[Race]) -> str:
        first = min(same, key=lambda race: (race.wildcard.rank, race.choice))
        wildcard, rival = first.wildcard, first.rival
        ranks = {race.wildcard.rank for race in same} - {wildcard.rank}
        return (
            f"{wildcard.call}{wildcard.site.at} on rank {wildcard.rank} took the message of rank "
            f"{first.taken.source}, but could have taken the one that rank {rival.source} sent"
            f"{rival.sent.site.at}{f'; likewise on {name_ranks(ranks)}' if ranks else ''}"
        )

    wild = [race for race in trace.races if race.is_wildcard]
    by_line = grouped(wild, lambda race: str(race.wildcard.site))[:_MOST_LINES]
    note = finding(
        "race",
        "messages race to a receive from MPI_ANY_SOURCE, so another run may take them in another "
        "order",
        (race.wildcard.rank for race in wild),
        map(told, by_line),
        advice="That is fine if the result does not depend on it. --explore 10 tries other orders.",
        lines=(line for same in by_line for line in Trial(same[0], Order()).lines),
    )
    return [note] * bool(by_line)


def order_of(trace: Trace) -> Order:
    return Order(tuple(tuple(made) for made in trace.choices))


def _begins_with(whole: Order, start: Order) -> bool:
    return start.favoured in ((), whole.favoured) and all(
        len(made) >= len(wanted) and all(b in (a, ANY) for a, b in zip(made, wanted, strict=False))
        for made, wanted in zip(whole.senders, start.senders, strict=True)
    )


def is_stuck_on(order: Order, trace: Trace) -> bool:
    """Whether the job hung while a rank had not yet got a message that it was steered to."""
    is_cut = all(rank.ending in ("killed", "finalized") for rank in trace.ranks)
    waits = (need.operation for wait in trace.waits for need in wait.needs)
    return (
        is_cut
        and any(each.steered for each in waits)
        and not _begins_with(order_of(trace), Order(order.senders))
    )


def _trials(trace: Trace) -> Iterator[Trial]:
    for race in trace.races:
        order = [tuple(made[:kept]) for made, kept in zip(trace.choices, race.kept, strict=True)]
        rank, sender = race.wildcard.rank, race.rival.source
        order[rank] += (sender,) * race.is_wildcard
        yield Trial(race, Order(tuple(order), (rank, race.choice, sender) * (not race.is_wildcard)))


def explore(first: Trace, run: Callable[[Trial], Trace | None]) -> Iterator[Trial]:
    """Runs one new order after another, and gives each trial after its run.

    The races of the first run come first, and then those of the runs that they led to.
    """
    seen, tried, queue = [order_of(first)], set[Order](), deque(_trials(first))
    while queue:
        trial = queue.popleft()
        if trial.order in tried or any(_begins_with(each, trial.order) for each in seen):
            continue
        tried.add(trial.order)
        if (trace := run(trial)) and trial.came_about(trace):
            seen.append(order_of(trace))
            queue.extend(_trials(trace))
        yield trial


def write_order(path: Path, order: Order) -> None:
    content = {"mpilab_order_format": FORMAT_VERSION, **order._asdict()}
    files.write_text(path, json.dumps(content) + "\n")


def read_order(path: Path, ranks: int) -> Order:
    try:
        content = json.loads(path.read_bytes())
        version, favoured = content["mpilab_order_format"], tuple(content["favoured"])
        order = tuple(tuple(made) for made in content["senders"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: it is not an order that --explore has written") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: its format is {version!r}, but mpilab reads {FORMAT_VERSION}")
    if len(order) != ranks:
        raise InputError(f"{path} is an order for {len(order)} ranks, but -n is {ranks}")
    if not all(type(each) is int and ANY <= each < ranks for made in order for each in made):
        raise InputError(f"{path}: it names a sender that is not a rank from 0 to {ranks - 1}")
    if len(favoured) not in (0, 3) or not all(type(each) is int for each in favoured):
        raise InputError(f"{path}: its 'favoured' is neither empty nor three whole numbers")
    return Order(order, favoured)
