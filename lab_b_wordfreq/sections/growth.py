"""Question 2: how the ring's time and the tree's grow with the ranks."""

from collections.abc import Callable, Mapping
from functools import partial

from matplotlib.figure import Figure

from mpilab.measuring.results import MEASURED, Results
from mpilab.report import charts
from mpilab.report.content import Page, clusters_in, gaps_in, size

_HEADING = "Question 2: How does the ring affect run time?"
_WHOLE = {"growth_part_b": "the whole of part B", "growth_measured": "combining alone"}

Formulas = Mapping[str, Callable[[int], float]]  # by label: the seconds on so many ranks


def shortest(data: Results) -> Results:
    return data.where(case=min(data.distinct("case"), key=int))


def draw_growth(shown: Results, formulas: Formulas, figure: Figure) -> None:
    """The points are joined unless there are formulas to draw through them."""
    ranks, length = sorted(shown.distinct("ranks")), int(shown.rows[0].case)
    for axes, log in zip(charts.panels(figure, 2), (False, True), strict=True):
        scale = charts.draw_times(axes, shown.curves(), shown.source, log=log, joined=not formulas)
        xs = ranks if log else range(ranks[0], ranks[-1] + 1)
        for (label, seconds), dashes in zip(formulas.items(), ("-", "--"), strict=False):
            ys = [scale * seconds(x) for x in xs]
            axes.plot(xs, ys, linestyle=dashes, label=label, **charts.FORMULA_STYLE)
        if log:
            charts.log_x(axes, ranks, "ranks p")
        else:
            axes.set_xlabel("ranks p")
            axes.legend(loc="upper left")
        charts.title(axes, shown.source, "on log axes" if log else f"combining {size(length)}")


def _combining_page(results: Results) -> Page:
    data = results.of("growth_simulated")
    if not data:
        return Page("growth", _HEADING, gaps=gaps_in(results, "growth_simulated"))
    caption = f"The combining step alone, by MPI_Reduce (tree) and round a ring.{clusters_in(data)}"
    return Page("growth", _HEADING, partial(draw_growth, shortest(data), {}), caption)


def whole_parts(results: Results) -> dict[str, Results]:
    return {name: results.of(name) for name in _WHOLE if len(results.of(name).curves()) > 1}


def _whole_page(results: Results) -> Page:
    parts = whole_parts(results)

    def draw(figure: Figure) -> None:
        for axes, (name, data) in zip(
            charts.panels(figure, len(parts)), parts.items(), strict=True
        ):
            charts.draw_times(axes, data.curves(), data.source)
            charts.log_x(axes, data.distinct("ranks"), "ranks")
            if data.source == MEASURED:
                charts.shade_crowding(axes, data.distinct("ranks"), results.run.cores)
            charts.title(axes, data.source, _WHOLE[name])
            axes.legend(loc="upper left")

    caption = ""
    if "growth_part_b" in parts:
        caption = f"Part B counts {results.run.inputs['growth_part_b']}."
        caption += clusters_in(parts["growth_part_b"])
    if "growth_measured" in parts:
        caption += " Combining alone is the suite's own test, repeated back to back."
    return Page(
        "growth-whole",
        "Question 2: The whole program, and this machine",
        draw if parts else None,
        caption.strip(),
        gaps=gaps_in(results, *_WHOLE),
    )


def pages(results: Results) -> list[Page]:
    return [_combining_page(results), _whole_page(results)]
