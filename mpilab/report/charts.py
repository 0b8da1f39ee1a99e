"""What the report's charts share. Each panel and each marker shows where its values come from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from mpilab.basics import plotting
from mpilab.measuring.results import SIMULATED, Curve, medians

FORMULA_STYLE: dict[str, Any] = {"color": "black", "linewidth": 1, "zorder": 3}
SHADING: dict[str, Any] = {"facecolor": "#e8e8e8", "edgecolor": "none", "zorder": 0}
BAR_STYLES = (("#0b4f8a", ""), ("#f7d9b0", "//"), ("#6fbf9b", ".."), ("#f4f4f4", "xx"))


def panels(figure: Figure, count: int) -> list[Axes]:
    return list(figure.subplots(1, count, squeeze=False, gridspec_kw={"wspace": 0.06})[0])


def title(axes: Axes, source: str, text: str) -> None:
    axes.set_title(f"{source.capitalize()}: {text}")


def draw_curves(
    axes: Axes, curves: Mapping[str, Curve], source: str, scale: float = 1, *, joined: bool = True
) -> None:
    """Medians, with bars from the least to the most."""
    for (series, curve), style in zip(curves.items(), plotting.line_styles(), strict=False):
        look: dict[str, Any] = {**style, "markersize": 7, "markeredgewidth": 1.5}
        if source == SIMULATED:
            look["markerfacecolor"] = "white"
        if not joined:
            look["linestyle"] = "none"
        axes.plot(list(curve), [y * scale for y in medians(curve).values()], label=series, **look)
        least, most = ([end(ys) * scale for ys in curve.values()] for end in (min, max))
        axes.vlines(list(curve), least, most, color=style["color"], linewidth=1.2)
    axes.grid(axis="y")


def draw_times(
    axes: Axes, curves: Mapping[str, Curve], source: str, *, log: bool = False, joined: bool = True
) -> float:
    """Returns how many of the axis's units make a second."""
    longest = max(max(values) for curve in curves.values() for values in curve.values())
    unit, scale = plotting.time_unit(longest)
    draw_curves(axes, curves, source, scale, joined=joined)
    axes.set_ylabel(f"time ({unit})")
    if log:
        log_y(axes)
    else:
        axes.set_ylim(0, longest * scale * 1.12 or None)
    return scale


def _plain(value: float, _: object) -> str:
    return f"{value:,.0f}" if value >= 1 else f"{value:g}"


def log_y(axes: Axes) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(_plain))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel(f"{axes.get_ylabel()}, log scale")


def log_x(
    axes: Axes, values: Iterable[int], label: str, name: Callable[[int], str] = str, most: int = 10
) -> None:
    """Ticks at the values, but for those that would crowd the one before."""
    ordered = sorted(set(values))
    least_step = (ordered[-1] / ordered[0]) ** (1 / most)
    ticks = ordered[:1]
    for value in ordered[1:]:
        if value >= ticks[-1] * least_step:
            ticks.append(value)
    axes.set_xscale("log", base=2)
    axes.set_xticks(ticks, list(map(name, ticks)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(f"{label}, log scale")


def shade_crowding(axes: Axes, ranks: Iterable[int], cores: int | None) -> None:
    """For a logarithmic axis of ranks."""
    if cores and max(ranks) > cores:
        limits = axes.get_xlim()
        axes.axvspan(cores * 1.4, limits[1] * 2, label="more ranks than cores", **SHADING)
        axes.set_xlim(limits)


def draw_bars(
    axes: Axes,
    groups: Sequence[str],
    bars: Mapping[str, Sequence[float]],
    label: Callable[[float], str] | None = None,
) -> None:
    """Each series has a bar in each group, and a hatching that survives greyscale."""
    width = 0.8 / len(bars)
    for index, (series, heights) in enumerate(bars.items()):
        fill, hatch = BAR_STYLES[index % len(BAR_STYLES)]
        places = [place + width * (index - (len(bars) - 1) / 2) for place in range(len(groups))]
        look = {"color": fill, "hatch": hatch, "edgecolor": "#333", "linewidth": 0.8}
        drawn = axes.bar(places, heights, width, label=series, **look)
        if label:
            axes.bar_label(drawn, list(map(label, heights)), padding=2, fontsize=11)
    axes.set_xticks(range(len(groups)), groups)
    axes.margins(y=0.12)
    axes.grid(axis="y")
