"""Gives each send, receive and collective a logical step: one more than all that it depends on.

A clock shows mostly which rank had a core. Steps show the algorithm.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import Literal, NamedTuple

from mpilab.trace.columns import column, where
from mpilab.trace.model import Event, Message, Trace

_EXCHANGES = ("MPI_Sendrecv", "MPI_Sendrecv_replace")
_WAITING_SENDS = ("MPI_Ssend", *_EXCHANGES)


class Action(NamedTuple):
    event: Event
    kind: Literal["send", "receive", "collective"]
    key: int  # the message's index, or the collective's number


def actions_between(
    trace: Trace, messages: Sequence[Message], begin: float, end: float
) -> list[list[Action]]:
    """Each rank's part in `messages` and in the collectives that began in that time, in order."""
    actions: list[list[Action]] = [[] for _ in trace.ranks]
    for index, message in enumerate(messages):
        actions[message.source].append(Action(message.sent, "send", index))
    for index, message in enumerate(messages):
        if message.received:
            actions[message.dest].append(Action(message.received, "receive", index))
    starts = trace.collective_index.starts
    if shown := {number for number, start in starts.items() if begin <= start <= end}:
        for rank in trace.ranks:
            calls = where(rank.events, map(shown.__contains__, column(rank.events, "collective")))
            actions[rank.number] += (Action(call, "collective", call.collective) for call in calls)
    return [sorted(own, key=lambda action: action.event.position) for own in actions]


def in_causal_order(actions: Sequence[Sequence[Action]]) -> Iterator[list[Action]]:
    """Each action after all that it depends on. The calls of one collective come together
    wherever the messages allow it."""
    queues = [deque(own) for own in actions]
    members = Counter(each.key for own in actions for each in own if each.kind == "collective")
    sent: set[int] = set()
    held: dict[tuple[str, int], list[int]] = defaultdict(list)  # the ranks that wait for each
    free = deque(range(len(queues)))
    while free or held:
        if not free:  # some ranks left a collective before the others came to it
            waiting = (rank for ranks in held.values() for rank in ranks)
            free.append(rank := min(waiting, key=lambda rank: (queues[rank][0].event.end, rank)))
            _, kind, key = action = queues[rank].popleft()
            members[key] -= kind == "collective"
            held[kind, key].remove(rank)
            if not held[kind, key]:
                del held[kind, key]
            yield [action]
        queue = queues[rank := free.popleft()]
        while queue:
            _, kind, key = queue[0]
            if kind == "collective" or (kind == "receive" and key not in sent):
                held[kind, key].append(rank)
                if kind == "collective" and len(held[kind, key]) == members[key]:
                    free += (ranks := sorted(held.pop((kind, key))))
                    yield [queues[each].popleft() for each in ranks]
                break
            if kind == "send":
                sent.add(key)
                free += held.pop(("receive", key), ())
            yield [queue.popleft()]


def number_steps(actions: Sequence[Sequence[Action]]) -> dict[Action, int]:
    """A rank does one thing in each step, as a space-time diagram needs."""
    steps: dict[Action, int] = {}
    latest = [0] * len(actions)
    sent_at: dict[int, int] = {}
    for together in in_causal_order(actions):
        _, kind, key = together[0]
        after = sent_at.get(key, 0) if kind == "receive" else 0
        step = max(after, *(latest[each.event.rank] for each in together)) + 1
        for action in together:
            steps[action] = latest[action.event.rank] = step
        if kind == "send":
            sent_at[key] = step
    return steps


class Rounds(NamedTuple):
    sent: list[int]  # for each message, the round in which it travels
    taken: list[int]  # and the one in which its receiver takes it, or 0
    collectives: list[tuple[int, list[Event]]]
    last: int


def _meet_in_exchanges(messages: Sequence[Message], sent: list[int], taken: Sequence[int]) -> None:
    """A rank that comes early to an exchange must wait there, so its message waits with it."""
    ends = {
        (each.dest, each.received.begin): taken[key]
        for key, each in enumerate(messages)
        if each.received and each.received.call in _EXCHANGES
    }
    for key, each in enumerate(messages if ends else ()):
        if each.sent.call in _EXCHANGES:
            sent[key] = max(sent[key], min(taken[key], ends.get((each.source, each.sent.begin), 0)))


def number_rounds(
    actions: Sequence[Sequence[Action]], messages: Sequence[Message], after: int = 0
) -> Rounds:
    """In a round, a rank sends all that it can without waiting, but once to each rank."""
    sent, taken, collectives = [0] * len(messages), [0] * len(messages), []
    heard, latest = [after] * len(actions), [after] * len(actions)
    awaited: list[list[tuple[int, int]]] = [[] for _ in actions]  # heaps of positions and rounds
    on_link: dict[tuple[int, int], int] = {}
    for together in in_causal_order(actions):
        event, kind, key = together[0]
        rank = event.rank
        if kind == "send":
            while awaited[rank] and awaited[rank][0][0] < event.position:
                heard[rank] = max(heard[rank], heappop(awaited[rank])[1])
            link = rank, messages[key].dest
            now = max(latest[rank], heard[rank] + 1, on_link.get(link, 0) + 1)
            sent[key] = on_link[link] = latest[rank] = now
            if event.finished >= 0 or event.call in _WAITING_SENDS:
                heappush(awaited[rank], (max(event.finished, event.position), now))
        elif kind == "receive":
            taken[key] = heard[rank] = latest[rank] = max(latest[rank], sent[key], after + 1)
        else:
            calls = [each.event for each in together]
            collectives.append((now := max(latest[call.rank] for call in calls) + 1, calls))
            for call in calls:
                heard[call.rank] = latest[call.rank] = now
    _meet_in_exchanges(messages, sent, taken)
    return Rounds(sent, taken, collectives, max(latest))
