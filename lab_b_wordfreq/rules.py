"""Part B's rules: the reduction, the ring and the timer."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mpilab.basics.outputs import printed_seconds
from mpilab.grading import rules
from mpilab.grading.model import Fault, NotChecked, Rule, Run, Verdict
from mpilab.grading.rules import called, master_of
from mpilab.trace.model import EXTREME, Event, Message
from mpilab.trace.set_up import calls_after_set_up, calls_of, messages_after_set_up
from mpilab.trace.wording import counted, duration, name_ranks

LONG_CASE = "long"  # slow to read, and with the word in every chunk
_DIGESTED_BYTES = 128
_LEAST_READING_SECONDS = 100e-6  # no program reads a long text in less


def _reduces(run: Run) -> list[Event]:
    """A reduction to a maximum or minimum, such as the slowest rank's time, adds no counts."""
    return [event for event in calls_of(run.trace, "reduction") if event.tag != EXTREME]


def _uses_reduce(run: Run) -> Verdict:
    absent = set(range(run.case.ranks)) - {event.rank for event in _reduces(run)}
    if not absent:
        return None
    advice = "Add up the counts with one MPI_Reduce on every rank."
    return Fault("no MPI_Reduce", f"{name_ranks(absent)} never added with MPI_Reduce", advice)


def _lap(
    messages: Sequence[Message], order: Sequence[int], deadline: float = math.inf
) -> list[Message]:
    """As much as exists of a chain of messages through these ranks, found from its end."""
    chain: list[Message] = []
    for link in reversed(list(pairwise(order))):
        on_link = (each for each in reversed(messages) if (each.source, each.dest) == link)
        hop = next((m for m in on_link if m.received and m.received.position < deadline), None)
        if hop is None:
            break
        chain.append(hop)
        deadline = hop.sent.position
    return chain


def _ring_orders(run: Run) -> list[list[int]]:
    master, ranks = master_of(run.trace), run.case.ranks
    steps = {"either": (1, -1), "up": (1,), "down": (-1,)}[run.options["direction"]]
    hops = range(0 if run.options["closed"] else 1, ranks + 1)
    return [[(master + step * hop) % ranks for hop in hops] for step in steps]


def _too_many(run: Run, messages: Sequence[Message]) -> Fault | None:
    """It allows a second lap, a header before each sum, and the master's leftover words."""
    master, ranks = master_of(run.trace), run.case.ranks
    links = Counter((each.source, each.dest) for each in messages if each.source != master)
    if ranks < 7 or (links.total() <= 4 * ranks and max(links.values(), default=0) < ranks - 1):
        return None
    seen = f"{counted(len(messages), 'message')} passed among {ranks} ranks, where {ranks} will do"
    return Fault("too many messages", seen, "Pass on one running total, and not each count.")


def _is_ring(run: Run) -> Verdict:
    advice = "Each rank receives the total so far, adds its count, and sends that to the next."
    for event in calls_after_set_up(run.trace, *rules.REDUCTIONS):
        if event.tag != EXTREME:
            return Fault("reduction in the ring", called(event), advice)
    if run.case.ranks == 1:
        return None
    messages = messages_after_set_up(run.trace)
    if fault := _too_many(run, messages):
        return fault
    order = max(_ring_orders(run), key=lambda order: len(_lap(messages, order)))
    lap = _lap(messages, order)
    if len(lap) < len(order) - 1:
        source, dest = order[-len(lap) - 2], order[-len(lap) - 1]
        seen = f"no message from rank {source} reached rank {dest}"
        seen += f" before rank {dest}'s own send{lap[-1].sent.site.at}" if lap else ", the master"
        slips = [found.details[0] for found in run.findings if found.kind == "peer-minus-one"]
        stray = [each for each in messages if (each.source, each.dest) not in pairwise(order)]
        return Fault("not a ring", "\n".join([seen, *slips]), advice, stray)
    carried = [{m.digest for m in messages if m[:2] == hop[:2]} for hop in lap]
    legible = all(hop.digest and hop.bytes <= _DIGESTED_BYTES for hop in lap)
    unchanged = legible and all(each == carried[0] for each in carried)
    # With a wrong answer, the ranks may only have had nothing to add.
    if run.case.name in (LONG_CASE, "full") and unchanged and not rules.right_answer(run):
        return Fault("ring carries no sum", "every rank passed on the same value", advice, lap)
    return None


def combines(run: Run) -> bool:
    """Whether the counts are brought together in the way that this case asks for."""
    return not (_is_ring if run.case.args[2] == "b2" else _uses_reduce)(run)


def _arrival_of_total(run: Run, master: int) -> Event | None:
    """The master's first MPI_Reduce, or else the receive that ends the first lap of a ring."""
    if reduces := [each for each in _reduces(run) if each.rank == master]:
        return reduces[0]
    messages, ranks = messages_after_set_up(run.trace), run.case.ranks
    orders = [[(master + step * hop) % ranks for hop in range(1, ranks + 1)] for step in (1, -1)]
    receives = [each.received for each in messages if each.dest == master and each.received]
    for receive in receives[: 4 * ranks]:
        if any(len(_lap(messages, order, receive.position + 1)) == ranks - 1 for order in orders):
            return receive
    return None


def _times_the_reading(run: Run, events: Sequence[Event], start: Event) -> Fault | None:
    """Reading is not traced, but shows as time outside MPI: none before the start, much after."""
    scatters = [each for each in calls_of(run.trace, "scatter") if each.rank == start.rank]
    if run.case.name != LONG_CASE or not scatters:
        return None
    gaps = [after.begin - before.end for before, after in pairwise(events)]
    untimed = sum(gaps[: start.position]) + start.end - start.begin
    timed = sum(gaps[start.position : scatters[0].position])
    if untimed > _LEAST_READING_SECONDS or timed < 10 * _LEAST_READING_SECONDS:
        return None
    seen = f"the timer starts{start.site.at}, {duration(untimed)} into the master's work"
    seen += f" and {duration(timed)} before the scatter, so it seems to include reading the file"
    return Fault("timer includes reading", seen, "Start the timer once the text has been read.")


def _timer(run: Run) -> Verdict:
    if printed_seconds(run.output.printed) is None:
        return Fault("no time printed", "no line reads 'time: SECONDS'")
    master = master_of(run.trace)
    events = run.trace.ranks[master].events
    clocks = [event for event in events if event.call == "MPI_Wtime"]
    total = _arrival_of_total(run, master)
    if not clocks:
        return NotChecked("the master does not use MPI_Wtime, and other clocks cannot be seen")
    if not total:
        return NotChecked("there is no reduction or ring whose timing could be judged")
    if clocks[-1].position < total.position:
        seen = f"the master last read the clock{clocks[-1].site.at}, before {total.call}"
        advice = "Stop the timer once the master has the total."
        return Fault("timer stops early", f"{seen}{total.site.at} brought the total", advice)
    if clocks[0].position > total.position:
        seen = f"the master first read the clock{clocks[0].site.at}, when it had the total"
        return Fault("timer starts late", seen, "Start the timer before the counts are combined.")
    work = min((e.position for e in calls_of(run.trace, "scatter") if e.rank == master), default=0)
    starts = [clock for clock in clocks if clock.position < work]
    restarted = any(work < clock.position < total.position for clock in clocks)
    return _times_the_reading(run, events, starts[-1]) if starts and not restarted else None


_SHARED = {**rules.SCATTER, "timer": Rule("The timer is well placed", _timer), **rules.HYGIENE}
REDUCE_RULES = {
    "reduce": Rule("MPI_Reduce adds the counts", _uses_reduce, milestone=True),
    **_SHARED,
}
RING_RULES = {
    "ring": Rule("The sum goes round a ring, with no reduction", _is_ring, milestone=True),
    **_SHARED,
}
