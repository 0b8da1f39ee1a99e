"""Question 3: the ring against the tree, in two experiments."""

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from matplotlib.figure import Figure

from mpilab.measuring.results import Curve, Results
from mpilab.report import charts
from mpilab.report.content import Page, clusters_in, gaps_in, size


class _Search(NamedTuple):
    name: str
    heading: str
    axis: str
    spell: Callable[[int], str]  # a case
    log: bool
    caption: str

    @property
    def experiments(self) -> list[str]:
        return [f"{self.name}_simulated", f"{self.name}_measured"]


SEARCHES = (
    _Search(
        "vectors",
        "Question 3: Ring and tree, by the size of the data",
        "vector's size",
        size,
        True,
        "Each rank has a vector to add. The tree is MPI_Reduce; the ring passes the vector on in "
        "pieces.",
    ),
    _Search(
        "stagger",
        "Question 3: Ring and tree, by when the ranks are ready",
        "delay from each rank to the next (µs)",
        lambda delay: f"a delay of {delay} µs",
        False,
        "Each rank is ready a fixed delay after the one before. The time runs from when the last "
        "is ready until it hears that the master has the total.",
    ),
)


def ring_wins_from(tree: Curve, ring: Curve) -> int | None:
    """The first case from which every run of the ring beats every run of the tree."""
    wins = list(takewhile(lambda case: max(ring[case]) < min(tree[case]), reversed(tree)))
    return wins[-1] if wins else None


def parts_of(results: Results, search: _Search) -> list[Results]:
    parts = filter(None, map(results.of, search.experiments))
    return [data.where(ranks=max(data.distinct("ranks"))) for data in parts]


def _page(results: Results, search: _Search) -> Page:
    parts = parts_of(results, search)

    def draw(figure: Figure) -> None:
        for axes, data in zip(charts.panels(figure, len(parts)), parts, strict=True):
            curves = data.curves("case")
            charts.draw_times(axes, curves, data.source, log=search.log)
            if search.log:
                charts.log_x(axes, curves["tree"], search.axis, search.spell, most=6)
            else:
                axes.set(xlabel=search.axis, ylim=(0, axes.get_ylim()[1] * 1.25))
            if (start := ring_wins_from(curves["tree"], curves["ring"])) is not None:
                left, right = axes.get_xlim()
                axes.axvspan(start, right, label="the ring is faster", **charts.SHADING)
                axes.set_xlim(left, right)
            charts.title(axes, data.source, f"{data.rows[0].ranks} ranks")
            axes.legend(loc="upper left")

    return Page(
        f"crossover-{search.name}",
        search.heading,
        draw if parts else None,
        search.caption + clusters_in(results.of(*search.experiments)),
        gaps=gaps_in(results, *search.experiments),
    )


def pages(results: Results) -> list[Page]:
    return [_page(results, search) for search in SEARCHES]
