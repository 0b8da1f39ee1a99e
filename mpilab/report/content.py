"""What a page of the report holds. The PDF and the web page are both made from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from matplotlib.figure import Figure

from mpilab.measuring.results import Results
from mpilab.trace import wording

CHART_WIDTH = 10.5  # inches

KEY = {
    "measured": "Timed or counted on the machine above, under its MPI. Filled markers.",
    "simulated": "From the same sources on a cluster that SimGrid models. Hollow markers.",
    "formula": "Worked out, as a bound or as a fit to the points. Thin black lines.",
}


class Claim(NamedTuple):
    """A sentence that is computed from the results."""

    source: str
    text: str


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many of the columns hold words, not numbers


@dataclass(frozen=True)
class Page:
    name: str  # of its figure's file
    heading: str
    draw: Callable[[Figure], None] | None = None
    caption: str = ""  # what was run
    table: Grid | None = None
    claims: Sequence[Claim] = ()
    reasoning: str = ""  # the theory, which holds whatever the results are
    gaps: Sequence[str] = ()  # what was not run, and why
    height: float = 4.2  # of the chart, in inches


def gaps_in(results: Results, *experiments: str) -> list[str]:
    reasons = (results.run.gaps.get(name) for name in experiments)
    return [f"Not all was run: {reason}." for reason in dict.fromkeys(reasons) if reason]


def clusters_in(results: Results) -> str:
    """A sentence for a caption, or nothing."""
    found = dict.fromkeys(results.run.clusters.get(name) for name in results.distinct("experiment"))
    named = "; ".join(filter(None, found))
    return f" Simulated cluster: {named}." if named else ""


def listed(items: Sequence[object]) -> str:
    return wording.listed([f"{item:,}" if isinstance(item, int) else str(item) for item in items])


def size(count: float) -> str:
    for unit, step in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if count >= step:
            return f"{count / step:.4g} {unit}"
    return f"{count:.0f} B"


def ratio(this: float, that: float) -> str:
    if not that:
        return "many times"
    return f"{this / that:,.0f} times" if this > 100 * that else f"{this / that:.3g} times"


def against(time: float, bound: float) -> str:
    return f"{abs(time / bound - 1):.2%} {'above' if time >= bound else 'below'}"


def relative(best: str, times: dict[str, float]) -> str:
    others = (f"{name} {time / times[best]:.2f}" for name, time in times.items() if name != best)
    return f"the times as multiples of {best}'s are: {listed(list(others))}."
