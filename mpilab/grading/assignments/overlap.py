"""Whether a program works while its messages travel. Work is counted, so every run agrees."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise

from mpilab.grading.model import Fault, NotChecked, Run, Verdict
from mpilab.trace.model import Event, Message, Trace
from mpilab.trace.sites import Site

_BLOCKS_A_CALL = 10  # to make a call is no work
_ADVICE = (
    "Start the messages, then do the work that needs none of them, and only then wait for them."
)
Span = tuple[int, int]  # the positions of two of a rank's events


def work_between(first: Event, second: Event) -> int:
    return max(0, second.work - first.work - _BLOCKS_A_CALL)


def _next_after(positions: Sequence[int], length: int) -> list[int]:
    """For each event, the first of `positions` that comes later."""
    wanted, following = set(positions), [length] * length
    for place in reversed(range(length - 1)):
        following[place] = place + 1 if place + 1 in wanted else following[place + 1]
    return following


def _spans(
    events: Sequence[Event],
    sent: Sequence[Message],
    got: Sequence[Message],
    early: bool,
    spins: Collection[Site],
) -> Iterator[Span]:
    """While a request is under way.

    A send hides nothing once the rank has waited for a receive. Unless `early`, a receive hides
    nothing before the rank's own send, since its partner has not sent either.
    """
    is_test = [event.call.startswith("MPI_Test") for event in events]
    other_calls = _next_after([place for place, it in enumerate(is_test) if not it], len(events))

    def ended(place: int) -> int:
        """Had the message been slow, a test between pieces of work would have let them go on."""
        worked = place and work_between(events[place - 1], events[place])
        if is_test[place] and worked and events[place].site not in spins:
            return min(other_calls[place], len(events) - 1)
        return place

    arrivals = _next_after([ended(m.received.position) for m in got if m.received], len(events))
    sends = _next_after([m.sent.position for m in sent], len(events))
    for send in (message.sent for message in sent if message.sent.finished >= 0):
        yield send.position, min(ended(send.finished), arrivals[send.position])
    for message in got:
        if message.posted and message.received:
            start, end = message.posted.position, ended(message.received.position)
            yield start if early or sends[start] > end else sends[start], end
    yield from (
        (e.position, ended(e.finished)) for e in events if e.collective >= 0 and e.finished >= 0
    )


def overlap_of(trace: Trace, *, early: bool) -> float:
    """The share of the work, from a rank's first request to its last, that has one under way."""
    sent, got = defaultdict(list), defaultdict(list)
    for message in trace.between_ranks:
        sent[message.source].append(message)
        got[message.dest].append(message)
    spins = {event.site for rank in trace.ranks for event in rank.events if event.spins}
    hidden = total = 0
    for rank in trace.ranks:
        own = _spans(rank.events, sent[rank.number], got[rank.number], early, spins)
        spans = [(start, end) for start, end in own if start < end]
        changes = [0] * len(rank.events)
        for start, end in spans:
            changes[start] += 1
            changes[end] -= 1
        first, last = min(spans, default=(0, 0))[0], max((end for _, end in spans), default=0)
        gaps = zip(pairwise(rank.events), accumulate(changes), strict=False)
        for (before, after), under_way in gaps:
            if first <= before.position < last:
                total += work_between(before, after)
                hidden += work_between(before, after) * bool(under_way)
    return hidden / total if total else 0


def check(run: Run, least: float, early: bool, reference: float | None) -> Verdict:
    if (share := overlap_of(run.trace, early=early)) >= least:
        return None
    messages = run.trace.between_ranks
    started = [m for m in messages if m.posted and m.received and m.posted != m.received]
    sending = [each for each in messages if each.sent.finished >= 0]
    unwaited = [each for each in run.findings if each.kind == "unwaited-request"]
    if not started and not sending and unwaited:
        return NotChecked("the messages are started, but never waited for")
    if not started and not sending:
        blocking = f"; the first message is sent by {messages[0].sent.call}" if messages else ""
        seen = f"no message between ranks is non-blocking{blocking}"
        seen += messages[0].sent.site.at if messages else ""
        return Fault("no overlap", seen, f"Use MPI_Irecv and MPI_Isend. {_ADVICE}", messages[:1])
    message = (started or sending)[len(started or sending) // 2]
    start = message.posted if started and message.posted else message.sent
    end = message.received if started else run.trace.ranks[start.rank].events[start.finished]
    assert end
    needed = f"at least {least:.1%} is needed"
    needed += f", and the reference has {reference:.1%}" if reference else ""
    lines = [
        f"only {share:.1%} of the work is done while a message is under way; {needed}",
        f"rank {start.rank} starts {start.call}{start.site.at}, and completes it in "
        f"{end.call}{end.site.at}",
    ]
    marked = [each for each in started or sending if each.sent.site is message.sent.site]
    return Fault("no overlap", "\n".join(lines), _ADVICE, marked)
