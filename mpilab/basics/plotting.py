"""The look of every graph: legible on a projector, and still readable in greyscale."""

from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mpilab.basics.files import replacing

COLOURS = ("#0b4f8a", "#d9730d", "#2e9367", "#8b3a86", "#6b6b6b", "#b3261e")
MARKERS = ("o", "s", "^", "D", "v", "P")
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))
# Any two differ in lightness or in hatching.
FILLS = ("#d5e3f0", "#0b4f8a", "#eda55c", "#f7f7f7", "#6fbf9b", "#8b3a86")
HATCHES = ("", "", "//", "xx", "..", "")

matplotlib.rcParams.update(
    {
        "font.size": 12,
        "axes.titlesize": 13,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#dddddd",
        "legend.edgecolor": "none",
        "legend.framealpha": 0.9,
        "lines.linewidth": 2,
        "text.parse_math": False,  # a $ in a file's name is only a $
        "pdf.fonttype": 42,  # text that can be searched and copied
        "svg.hashsalt": "mpilab",
    }
)


def line_styles() -> "cycle[dict[str, object]]":
    styles = zip(COLOURS, MARKERS, DASHES, strict=True)
    return cycle({"color": c, "marker": m, "linestyle": d} for c, m, d in styles)


def time_unit(longest: float) -> tuple[str, float]:
    """The unit that suits an axis, and how many of it make a second."""
    return ("s", 1) if longest >= 2 else ("ms", 1e3) if longest >= 2e-3 else ("µs", 1e6)


def rank_axis(axes: Axes, ranks: list[int], cores: int | None) -> None:
    """Evenly spaced, at 0, 1 and so on. `cores` is None where ranks have cores of their own."""
    axes.set(xlabel="ranks", xlim=(-0.5, len(ranks) - 0.5))
    axes.set_xticks(range(len(ranks)), list(map(str, ranks)))
    axes.grid(axis="y")
    if cores and (crowded := [place for place, count in enumerate(ranks) if count > cores]):
        axes.axvspan(crowded[0] - 0.5, len(ranks) - 0.5, color="#f0f0f0", zorder=0)
        note = f"shaded: more ranks\nthan the {cores} core{'s' * (cores > 1)}"
        axes.text(0.99, 0.985, note, transform=axes.transAxes, ha="right", va="top", fontsize=10)


def _wrapped(text: str) -> dict[str, Any]:
    """While it wraps, a newer matplotlib takes a $ for mathematics, unless it is escaped."""
    return {"t": text.replace("$", r"\$"), "parse_math": True, "wrap": True}


def warn(figure: Figure, warning: str) -> None:
    """Beneath the panels, where no copy of the picture loses it."""
    figure.supxlabel(**_wrapped(warning), fontsize=11, fontweight="bold", color="#a33c00")


def label(figure: Figure, title: str, caption: str, warning: str = "") -> None:
    figure.suptitle(**_wrapped(title), fontsize=15, fontweight="bold")
    figure.supxlabel(**_wrapped(caption), fontsize=10, color="#444")
    if warning:
        warn(figure, f"{warning}\n{caption}")


def save(figure: Figure, *files: Path) -> None:
    for path in files:
        with replacing(path) as draft:
            figure.savefig(draft, dpi=130)
