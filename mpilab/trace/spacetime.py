"""Space-time diagrams: a line for each rank, and an arrow for each message."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, chain, filterfalse, pairwise
from typing import NamedTuple

from markupsafe import Markup

from mpilab.trace import svg
from mpilab.trace.columns import column, columns
from mpilab.trace.model import Event, Message, Rank, Trace
from mpilab.trace.steps import Action, actions_between, number_steps
from mpilab.trace.wording import counted, duration

WIDTH = 1040
_LEFT, _TOP = 62, 26
_MOST_ARROWS = 600
_MOST_BARS = 3000
_OUTSIDE = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"}
_ENDINGS = {"crashed": "crashed", "failed": "MPI error", "aborted": "aborted", "exited": "exited"}


class Figure(NamedTuple):
    svg: Markup
    caption: str


def _tag_colours(messages: Sequence[Message]) -> dict[int, str]:
    """Empty unless there are several tags, and a colour for each."""
    tags: set[int] = set()
    for tag in filterfalse(tags.__contains__, column(messages, "tag")):
        tags.add(tag)
        if len(tags) > len(svg.SERIES):
            return {}
    return dict(zip(sorted(tags), svg.SERIES, strict=False)) if len(tags) > 1 else {}


class _Lanes:
    def __init__(self, trace: Trace) -> None:
        self.ranks = ranks = len(trace.ranks)
        self.colours = _tag_colours(trace.messages)
        self.pitch = max(4.0, min(40.0, max(260 / ranks, min(13, 900 / ranks))))
        self.bottom = _TOP + self.pitch * ranks
        self.head = min(7.0, self.pitch * 0.45)

    def y(self, rank: int) -> float:
        return _TOP + self.pitch * (rank + 0.5)

    def draw(self, right: float) -> Iterator[Markup]:
        for rank in range(self.ranks):
            yield svg.line((_LEFT, self.y(rank)), (right, self.y(rank)), svg.FAINT)
            if rank % math.ceil(12 / self.pitch) == 0:
                size = 12 if self.pitch > 16 else 10
                yield svg.text((_LEFT - 8, self.y(rank)), f"rank {rank}", "end", svg.GREY, size)

    def picture(self, width: float, caption: str, parts: list[Markup]) -> Figure:
        """Adds a key to the colours, if tags have their own."""
        y = self.bottom + 12
        for index, (tag, colour) in enumerate(self.colours.items()):
            x = _LEFT + 100 * index
            parts.append(svg.arrow((x, y), (x + 24, y), colour))
            parts.append(svg.text((x + 30, y), f"tag {tag}", "start", svg.GREY, 11))
        width = max(width, _LEFT + 100 * len(self.colours))
        return Figure(svg.picture(width, y + (12 if self.colours else 0), caption, parts), caption)

    def message(self, message: Message, x1: float, x2: float, marked: bool) -> Markup:
        lost = message.received is None
        tip = (
            f"{message.source} → {message.dest}, tag {message.tag}, "
            f"{counted(message.bytes, 'byte')}, {message.sent.call}{message.sent.site.at}"
            f"{', never received' if lost else ''}"
        )
        colour = svg.RED if marked else self.colours.get(message.tag, svg.BLUE)
        start, end = (x1, self.y(message.source)), (x2, self.y(message.dest))
        width = 1.8 if marked else 1.2 if self.pitch > 16 else 0.8
        return svg.arrow(start, end, colour, tip=tip, width=width, head=self.head, dashed=lost)


def _tip(event: Event) -> str:
    loop = f" × {event.calls:,}" if event.calls > 1 else ""
    return f"rank {event.rank}: {event.call}{loop}{event.site.at}, {duration(event.inside)}"


def _last_words(trace: Trace) -> dict[int, str]:
    words = {rank.number: _ENDINGS[rank.ending] for rank in trace.ranks if rank.ending in _ENDINGS}
    for wait in trace.waits:
        if wait.event.rank in trace.deadlocked:
            words[wait.event.rank] = f"stuck in {wait.event.call} {wait.event.site}"
    return words


def _columns(steps: dict[Action, int], room: float) -> list[float]:
    """Where each step lies. A collective's is wide enough for its name, while there are few."""
    count = max(steps.values(), default=0) + 2
    named = {step for action, step in steps.items() if action.kind == "collective"}
    wide = 50 if len(named) <= 12 else 0
    pitch = max(6.0, min(90.0, (room - wide * len(named)) / max(1, count - len(named))))
    widths = [max(pitch, wide) if step in named else pitch for step in range(count)]
    return list(accumulate(((a + b) / 2 for a, b in pairwise(widths)), initial=float(_LEFT)))


def _collectives(steps: dict[Action, int], lanes: _Lanes, xs: Sequence[float]) -> Iterator[Markup]:
    labelled = set()
    for (event, kind, _), step in steps.items():
        if kind != "collective":
            continue
        x, y = xs[step], lanes.y(event.rank)
        room = max(x - xs[step - 1], xs[step + 1] - x)
        width = min(16.0, room * 0.7)
        corner = x - width / 2, y - lanes.pitch / 2
        yield svg.box(corner, width, lanes.pitch + 0.3, svg.GREEN, _tip(event))
        if event.peer == event.rank:
            yield svg.element("circle", cx=x, cy=y, r=min(3.5, width / 2), fill=svg.DARK_GREEN)
        if step not in labelled and room > 27:
            labelled.add(step)
            name = event.call.removeprefix("MPI_")
            yield svg.text((x, _TOP - 10), name, fill=svg.DARK_GREEN, size=11)


def _steps_figure(
    trace: Trace, begin: float, end: float, marked: Collection[Message], caption: str
) -> Figure:
    first = bisect_left(trace.messages, begin, key=lambda message: message.sent.begin)
    # A simulated clock can give many the same time.
    messages = [m for m in trace.messages[first : first + _MOST_ARROWS] if m.sent.begin <= end]
    steps = number_steps(actions_between(trace, messages, begin, end))
    lanes = _Lanes(trace)
    last_words = _last_words(trace) if end == math.inf else {}
    margin = 20 + 6.6 * min(50, max(map(len, last_words.values()), default=0))
    xs = _columns(steps, WIDTH - _LEFT - margin)
    parts = [*lanes.draw(xs[-1]), *_collectives(steps, lanes, xs)]

    step_of = {(action.kind, action.key): step for action, step in steps.items()}
    for index, message in enumerate(messages):
        sent = step_of["send", index]
        received = step_of.get(("receive", index), sent + 1)
        parts.append(lanes.message(message, xs[sent], xs[received], message in marked))
    for rank, words in last_words.items():
        at = xs[-1], lanes.y(rank)
        parts.append(svg.box((at[0] - 4, at[1] - 4), 8, 8, svg.RED, words))
        if lanes.pitch >= 11:
            parts.append(svg.text((at[0] + 10, at[1]), words[:50], "start", svg.RED, 11))
    return lanes.picture(xs[-1] + margin, caption, parts)


def steps_figures(trace: Trace, marked: Collection[Message] = ()) -> list[Figure]:
    """The run in logical steps, with `marked` in red. Of a long run, its start and its end."""
    messages, collectives = trace.messages, trace.collective_index.starts
    ends = messages[:_MOST_ARROWS], messages[_MOST_ARROWS:][-_MOST_ARROWS:]
    starts = sorted(chain(*(column(each, "sent.begin") for each in ends), collectives.values()))
    total = len(messages) + len(collectives)
    shown = min(_MOST_ARROWS, 60 + 5 * len(trace.ranks))
    marked = set(marked)
    if total <= min(2 * shown, _MOST_ARROWS):
        return [_steps_figure(trace, 0, math.inf, marked, "The whole run")]
    part = f"{shown} of {total:,} messages and collectives"
    return [
        _steps_figure(trace, 0, starts[shown - 1], marked, f"The first {part}"),
        _steps_figure(trace, starts[-shown], math.inf, marked, f"The last {part}"),
    ]


def waiting_events(rank: Rank) -> Sequence[Event]:
    """All but MPI_Init and MPI_Finalize, which can be only the first and the last."""
    events = rank.events
    first, last = (sum(each.call in _OUTSIDE for each in end) for end in (events[:1], events[-1:]))
    return events[first : len(events) - last]


def active_span(rank: Rank) -> tuple[float, float]:
    """From the end of MPI_Init to the start of MPI_Finalize, or to the last that is known."""
    if not rank.events:
        return 0, 0
    first, last = rank.events[0], rank.events[-1]
    return first.end, max(first.end, last.begin if last.call == "MPI_Finalize" else last.end)


def _shares(events: Sequence[Event], begin: float, end: float, bins: int) -> list[float]:
    """The share of each of `bins` equal periods that was spent in MPI."""
    shares = [0.0] * (bins + 1)
    scale = bins / (end - begin)
    current, opens, closes = 0, begin, begin
    for first, last, inside in columns(events, "begin", "end", "inside"):
        if opens <= first < last <= closes:  # in the same period as the one before, as most are
            shares[current] += inside * scale
            continue
        left, right = max(0, (first - begin) * scale), min(bins, (last - begin) * scale)
        if right <= left:
            continue
        density = inside / (last - first)
        for current in range(int(left), int(right) + 1):
            shares[current] += density * (min(right, current + 1) - max(left, current))
        opens, closes = begin + current / scale, begin + (current + 1) / scale
    return shares[:bins]


def _time_axis(span: float, right: float, bottom: float) -> Iterator[Markup]:
    power = 10 ** math.floor(math.log10(span / 8))
    tick = next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= 8)
    for index in range(int(span / tick) + 1):
        x = _LEFT + (right - _LEFT) * index * tick / span
        yield svg.line((x, _TOP - 4), (x, bottom), "#eef0f3")
        yield svg.text((x, _TOP - 13), duration(index * tick) if index else "0", fill=svg.GREY)


def clock_figure(trace: Trace, marked: Collection[Message] = ()) -> Figure:
    """The run against the clock. A long one is shaded by how much of each period was waiting."""
    spans = [active_span(rank) for rank in trace.ranks if rank.events] or [(0, 0)]
    begin = min(first for first, _ in spans)
    end = max(begin + 1e-6, *(last for _, last in spans))
    lanes, right = _Lanes(trace), WIDTH - 30
    thickness = lanes.pitch * (0.4 if lanes.pitch > 16 else 0.75)

    def x(time: float) -> float:
        return _LEFT + (right - _LEFT) * min(1, max(0, (time - begin) / (end - begin)))

    parts = [*_time_axis(end - begin, right, lanes.bottom), *lanes.draw(right)]
    shaded = sum(len(rank.events) for rank in trace.ranks) > _MOST_BARS
    bins = max(10, min(200, 8000 // lanes.ranks))
    for rank in trace.ranks:
        top = lanes.y(rank.number) - thickness / 2
        if shaded:
            width = (right - _LEFT) / bins
            for index, share in enumerate(_shares(waiting_events(rank), begin, end, bins)):
                cell = svg.box((_LEFT + index * width, top), width, thickness, svg.AMBER)
                parts.append(svg.element("g", cell, opacity=share))
            continue
        for event in waiting_events(rank):
            stuck = rank.number in trace.deadlocked and event == rank.events[-1]
            colour = "#f0a3a3" if stuck else "#8cc7aa" if event.collective >= 0 else svg.AMBER
            width = max(0.8, x(event.end) - x(event.begin))
            parts.append(svg.box((x(event.begin), top), width, thickness, colour, _tip(event)))

    crowded = len(trace.messages) > _MOST_ARROWS
    red = set(marked)
    for message in list(marked)[:100] if crowded else trace.messages:
        sent = x(message.sent.begin)
        received = x(message.received.end) if message.received else min(sent + 24, right)
        parts.append(lanes.message(message, sent, received, message in red))
    path = trace.time_split.path if trace.time_split else ()
    if corners := [(x(time), lanes.y(hop.rank)) for hop in path for time in hop[1:]]:
        parts.append(svg.polyline(corners, svg.INK, 3 if len(path) < 100 else 1.2, "critical path"))
    caption = "Time in MPI calls, from the end of MPI_Init"
    if shaded:
        caption += "; the darker, the more of that period"
    if corners:
        caption += ". The black line is the critical path, which decides how long the run takes"
    if crowded:
        caption += ". It has too many messages to draw; Perfetto shows those that trace.json has"
    return lanes.picture(WIDTH, caption, parts)
