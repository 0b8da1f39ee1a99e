"""Speed-up and efficiency of the tree merge against sample sort."""

from matplotlib.figure import Figure

from mpilab.measuring.results import MEASURED, Curve, Results, medians
from mpilab.report import charts
from mpilab.report.content import Page, clusters_in, gaps_in
from mpilab.trace.wording import counted, duration

_HEADINGS = {
    "sorts_measured": "Tree merge against sample sort, on this machine",
    "sorts_simulated": "Tree merge against sample sort, with a node for each rank",
}


def _serial_seconds(data: Results) -> float:
    """One baseline for both, the quicker, so that their speed-ups can be compared."""
    return min(medians(curve)[1] for curve in data.curves().values())


def speed_ups_of(data: Results) -> dict[str, Curve]:
    serial = _serial_seconds(data)
    return {
        series: {n: [serial / time for time in times] for n, times in curve.items()}
        for series, curve in data.curves().items()
    }


def _page(results: Results, name: str) -> Page:
    data = results.of(name)
    if not data:
        return Page(name, _HEADINGS[name], gaps=gaps_in(results, name))
    serial, ranks = _serial_seconds(data), sorted(data.distinct("ranks"))
    speed_ups = speed_ups_of(data)
    efficiencies = {
        series: {n: [100 * value / n for value in values] for n, values in curve.items()}
        for series, curve in speed_ups.items()
    }

    def draw(figure: Figure) -> None:
        left, right = charts.panels(figure, 2)
        for axes, curves, label, ideal in (
            (left, speed_ups, "speed-up", ranks),
            (right, efficiencies, "efficiency (%)", [100] * len(ranks)),
        ):
            charts.draw_curves(axes, curves, data.source)
            axes.plot(ranks, ideal, label="formula: ideal", **charts.FORMULA_STYLE)
            charts.log_x(axes, ranks, "ranks")
            if data.source == MEASURED:
                charts.shade_crowding(axes, ranks, results.run.cores)
            charts.title(axes, data.source, label.removesuffix(" (%)"))
            axes.set_ylabel(label)
        charts.log_y(left)
        left.legend(loc="upper left")
        left.set_ylim(top=left.get_ylim()[1] * 1.6)
        right.set_ylim(bottom=0)

    caption = (
        f"Sorting {results.run.inputs[name]}, with the median of "
        f"{counted(max(data.distinct('repeat')), 'run')}. The quicker takes {duration(serial)} "
        "on one rank, which is the baseline of both."
        f"{clusters_in(data)}"
    )
    return Page(name.replace("_", "-"), _HEADINGS[name], draw, caption)


def pages(results: Results) -> list[Page]:
    return [_page(results, name) for name in _HEADINGS]
