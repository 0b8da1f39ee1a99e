"""Draws one lab's times against the rank count, and where that time went."""

import statistics
import textwrap
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mpilab import launch
from mpilab.basics import machine, plotting
from mpilab.measuring.samples import Sample
from mpilab.trace.wording import counted

Groups = dict[str, list[list[Sample]]]  # by variant, then by rank count


class Far(NamedTuple):
    """The same variants on a simulated cluster, with more ranks than this machine could show."""

    samples: Sequence[Sample]
    subject: str
    gap: str = ""  # why there are no samples


def _draw_totals(axes: Axes, groups: Groups, scale: float) -> str:
    """Both drawings return what they show."""
    styles = plotting.line_styles()
    for index, (variant, runs) in enumerate(groups.items()):
        times = [[sample.seconds * scale for sample in group] for group in runs]
        medians = [statistics.median(group) for group in times]
        below = [median - min(group) for median, group in zip(medians, times, strict=True)]
        above = [max(group) - median for median, group in zip(medians, times, strict=True)]
        nudge = 0.05 * (index - (len(groups) - 1) / 2)  # so that the spreads do not overlap
        places = [place + nudge for place in range(len(runs))]
        axes.errorbar(
            places, medians, [below, above], label=variant, capsize=3, elinewidth=1, **next(styles)
        )
    axes.legend(loc="upper left")
    repeated = any(len(group) > 1 for runs in groups.values() for group in runs)
    return "median and range" if repeated else "total"


def _draw_phases(axes: Axes, groups: Groups, scale: float) -> str:
    width = 0.84 / len(groups)
    longest_first = sorted((runs[0][0].phases for runs in groups.values()), key=len, reverse=True)
    phases = dict.fromkeys(phase for own in longest_first for phase in own)
    bars = {}
    for index, (variant, runs) in enumerate(groups.items()):
        places = [place + width * (index - (len(groups) - 1) / 2) for place in range(len(runs))]
        tops = [0.0] * len(runs)
        for phase, fill, hatch in zip(phases, cycle(plotting.FILLS), cycle(plotting.HATCHES)):
            if phase not in runs[0][0].phases:
                continue
            heights = [scale * statistics.median(s.phases[phase] for s in group) for group in runs]
            look = {"color": fill, "hatch": hatch, "edgecolor": "#333", "linewidth": 0.8}
            bars[phase] = axes.bar(places, heights, width * 0.9, tops, **look)
            tops = [top + height for top, height in zip(tops, heights, strict=True)]
        for place, top in zip(places, tops, strict=True):
            turn = 90 if len(variant) > 2 else 0
            axes.annotate(
                variant, (place, top), (0, 3), textcoords="offset points", ha="center",
                va="bottom", rotation=turn, fontsize=10,
            )  # fmt: skip
    axes.legend(list(bars.values())[::-1], list(bars)[::-1], loc="upper left")
    return "each phase"


def _draw_far(axes: Axes, far: Far) -> None:
    """On an even axis of ranks, a ring's time is a line and a tree's is a curve that flattens."""
    axes.set_title(f"Simulated: {far.subject}")
    if not far.samples:
        axes.text(0.5, 0.5, textwrap.fill(far.gap, 32), transform=axes.transAxes, ha="center")
        axes.set(xticks=[], yticks=[])
        return
    unit, scale = plotting.time_unit(max(sample.seconds for sample in far.samples))
    variants = sorted({sample.variant for sample in far.samples})
    for variant, style in zip(variants, plotting.line_styles(), strict=False):
        own = sorted((s.ranks, s.seconds * scale) for s in far.samples if s.variant == variant)
        axes.plot(*zip(*own, strict=True), label=variant, markerfacecolor="white", **style)
    most = max(sample.ranks for sample in far.samples)
    axes.set_xticks([most * quarter // 4 for quarter in range(5)])
    axes.set(xlabel="ranks, each with its own computer", ylabel=f"time ({unit})", ylim=0)
    axes.grid(axis="y")
    axes.legend(loc="upper left")


def _has_phases(samples: Sequence[Sample]) -> bool:
    return len(samples[0].phases) > 1


def draw_timing(
    figure: Figure,
    samples: Sequence[Sample],
    cores: int | None,
    source: str,
    far: Far | None = None,
) -> None:
    """`cores` is None where ranks have cores of their own."""
    ranks = sorted({sample.ranks for sample in samples})
    groups = {
        variant: [[s for s in samples if (s.variant, s.ranks) == (variant, n)] for n in ranks]
        for variant in sorted({sample.variant for sample in samples})
    }
    unit, scale = plotting.time_unit(max(sample.seconds for sample in samples))
    drawings = [_draw_totals, _draw_phases] if _has_phases(samples) else [_draw_totals]
    panels = list(figure.subplots(1, len(drawings) + bool(far), squeeze=False)[0])
    if far:
        _draw_far(panels.pop(1), far)
    for axes, draw in zip(panels, drawings, strict=True):
        axes.set_title(f"{source.capitalize()}: {draw(axes, groups, scale)}")
        axes.set(ylabel=f"time ({unit})", ylim=(0, axes.get_ylim()[1] * 1.3))
        plotting.rank_axis(axes, ranks, cores)


def timing_graph(
    samples: Sequence[Sample],
    title: str,
    caption: str,
    cores: int | None,
    source: str,
    far: Far | None = None,
    warning: str = "",
) -> Figure:
    width = 4 * (2 + _has_phases(samples) + bool(far))
    figure = Figure(figsize=(min(15, width), 5.2), layout="constrained")
    draw_timing(figure, samples, cores, source, far)
    plotting.label(figure, title, caption, warning)
    return figure


def caption_for(launcher: launch.Launcher, repeats: int) -> str:
    if launcher.cluster:
        return f"Simulated by SimGrid: {launcher.cluster}."
    place = f"on {machine.description()}" if launcher.is_local else "on a cluster"
    return f"Measured {place}; {counted(repeats, 'run')} of each after a warm-up."


def save_graph(figure: Figure, stem: Path) -> None:
    plotting.save(figure, Path(f"{stem}.png"), Path(f"{stem}.svg"))
    print(f"Graph: {stem}.png (and .svg)")
