"""Broadcast, against its lower bound."""

from matplotlib.figure import Figure

from mpilab.measuring.results import FORMULA, Results, medians
from mpilab.report import charts
from mpilab.report.content import Grid, Page, clusters_in, gaps_in

_HEADING = "Broadcast against its bound"


def times_and_bounds(data: Results) -> tuple[dict[str, dict[int, float]], dict[int, float]]:
    """Each series' times and the bound, by ranks."""
    times = {series: medians(curve) for series, curve in data.curves().items()}
    return times, medians(data.curves(quantity="bound_seconds")[next(iter(times))])


def _broadcast_page(results: Results) -> Page:
    data = results.of("broadcast", "broadcast_large")
    if not data:
        return Page("broadcast", _HEADING, gaps=gaps_in(results, "broadcast"))
    source, curves = data.where(quantity="seconds").source, data.curves()
    times, bounds = times_and_bounds(data)
    best = next(iter(times))

    def draw(figure: Figure) -> None:
        (axes,) = charts.panels(figure, 1)
        scale = charts.draw_times(axes, curves, source)
        ys = [bound * scale for bound in bounds.values()]
        axes.plot(list(bounds), ys, label="formula: lower bound", **charts.FORMULA_STYLE)
        charts.log_x(axes, bounds, "ranks")
        charts.title(axes, source, f"broadcast of {results.run.inputs[data.rows[0].experiment]}")
        axes.legend(loc="upper right")

    rows = [
        [name, origin, *(f"{values[ranks] * 1e6:,.1f} µs" for ranks in bounds)]
        for name, origin, values in (("lower bound", FORMULA, bounds), (best, source, times[best]))
    ]
    return Page(
        "broadcast",
        _HEADING,
        draw,
        f"Every byte is checked on every rank.{clusters_in(data)}",
        Grid(["time", "source", *(f"{ranks:,} ranks" for ranks in bounds)], rows, labels=2),
    )


def pages(results: Results) -> list[Page]:
    return [_broadcast_page(results)]
