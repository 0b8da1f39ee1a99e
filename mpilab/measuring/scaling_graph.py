"""Draws how programs scale: time, speed-up, efficiency, and where the time went."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from mpilab.basics import plotting
from mpilab.measuring.scaling import Scaling
from mpilab.trace.time_split import PARTS

_Value = Callable[[Scaling, int, float], float]  # from the ranks and the seconds
_IDEAL: dict[str, Any] = {"color": "black", "linewidth": 1, "label": "ideal"}
_ESTIMATE: dict[str, Any] = {"linestyle": ":", "linewidth": 1.5, "markerfacecolor": "white"}
_HATCHES = ("", "", "//", "xx", "")


def _draw_lines(axes: Axes, scalings: Sequence[Scaling], ranks: list[int], value: _Value) -> None:
    for scaling, style in zip(scalings, plotting.line_styles(), strict=False):
        points = scaling.points
        places = [ranks.index(each.ranks) for each in points]
        medians = [value(scaling, each.ranks, each.seconds) for each in points]
        axes.plot(places, medians, label=scaling.base.program, **style)
        ends = ([value(scaling, p.ranks, end(p.times)) for p in points] for end in (min, max))
        axes.vlines(places, *ends, color=style["color"], linewidth=1.2)
        crowded = filter(scaling.is_crowded, points)
        if any(map(scaling.estimate, crowded)) and not scaling.is_crowded(scaling.base):
            times = {each.ranks: scaling.estimate(each) for each in points}
            known = {ranks.index(n): value(scaling, n, time) for n, time in times.items() if time}
            axes.plot(list(known), list(known.values()), zorder=1, **(style | _ESTIMATE))


def _draw_split(axes: Axes, scalings: Sequence[Scaling], ranks: list[int]) -> None:
    width = 0.8 / len(scalings)
    for index, scaling in enumerate(scalings):
        for point in (each for each in scaling.points if each.shares):
            place, top = ranks.index(point.ranks) + width * (index - (len(scalings) - 1) / 2), 0.0
            for (part, colour), hatch in zip(PARTS.items(), _HATCHES, strict=True):
                look = {"color": colour, "hatch": hatch, "edgecolor": "#333", "linewidth": 0.6}
                axes.bar(place, point.shares[part], width * 0.92, top, **look)
                top += point.shares[part]
            if len(scalings) > 1:
                axes.text(place, 1.01, str(index + 1), ha="center", va="bottom", fontsize=10)
    looks = zip(PARTS.items(), _HATCHES, strict=True)
    keys = [Patch(facecolor=c, hatch=h, edgecolor="#333", label=part) for (part, c), h in looks]
    axes.legend(handles=keys[::-1], loc="center left", bbox_to_anchor=(1, 0.5), fontsize=11)
    axes.set_ylim(0, 1.08)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if not axes.patches:
        reason = "The runs were too short to judge,\nor could not be traced whole."
        axes.text(0.5, 0.5, reason, transform=axes.transAxes, ha="center", va="center")


def _add_key(figure: Figure, scalings: Sequence[Scaling], axes: Axes, is_real: bool) -> None:
    lines = [line for line in axes.lines if line.get_linestyle() != ":" or line.get_zorder() > 1]
    numbers = [f"{n}. " * (len(scalings) > 1) for n in range(1, len(scalings) + 1)]
    words = [
        textwrap.fill(f"{number}{each.base.program}: {each.verdict(is_real)}", 115)
        for number, each in zip(numbers, scalings, strict=True)
    ]
    if len(lines) < len(axes.lines):
        lines.append(Line2D([], [], color="#555", marker="o", **_ESTIMATE))
        words.append("dotted: estimated from a trace, for a machine with a core for each rank")
    figure.legend(lines, words, loc="center left")


def scaling_graph(scalings: Sequence[Scaling], source: str) -> Figure:
    first = scalings[0]
    ranks = sorted({point.ranks for scaling in scalings for point in scaling.points})
    unit, scale = plotting.time_unit(max(max(p.times) for s in scalings for p in s.points))
    figure = Figure(figsize=(12, 8.4 + 0.5 * len(scalings)), layout="constrained")
    key, panels = figure.subfigures(2, height_ratios=[0.5 * len(scalings) + 0.3, 7.5])
    time, speed_up, efficiency, split = panels.subplots(2, 2).flat
    _draw_lines(time, scalings, ranks, lambda _s, _n, seconds: seconds * scale)
    _draw_lines(speed_up, scalings, ranks, Scaling.speed_up)
    _draw_lines(efficiency, scalings, ranks, Scaling.efficiency)
    _add_key(key, scalings, time, source == "measured")
    _draw_split(split, scalings, ranks)

    bases = {each.base.ranks for each in scalings}
    against = f"{min(bases)} rank{'s' * (min(bases) > 1)}" if len(bases) == 1 else "its fewest"
    if len(bases) == 1:
        speed_up.plot([n / min(bases) for n in ranks], **_IDEAL)
    efficiency.axhline(1, **_IDEAL)
    efficiency.yaxis.set_major_formatter(PercentFormatter(1))
    scaled = "scaled " * first.weak
    for axes, title, label in (
        (time, "time" + (", with a problem that grows" * first.weak), f"time ({unit})"),
        (speed_up, f"{scaled}speed-up against {against}", f"{scaled}speed-up"),
        (efficiency, "efficiency", "efficiency"),
        (split, "where the ranks' time went", "share of the run"),
    ):
        axes.set_title(f"{source.capitalize()}: {title}")
        axes.set_ylabel(label)
        if axes is not split:
            axes.set_ylim(0, axes.get_ylim()[1] * 1.15)
        if axes in (speed_up, efficiency) and axes.lines[-1].get_label() == "ideal":
            axes.legend(handles=axes.lines[-1:], loc="upper left" if axes is speed_up else 3)
        plotting.rank_axis(axes, ranks, None if axes is split else first.cores)
    return figure
