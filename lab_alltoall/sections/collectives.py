"""All-to-all, against its lower bound."""

from matplotlib.figure import Figure

from mpilab.basics import plotting
from mpilab.measuring.results import Results
from mpilab.report import charts
from mpilab.report.content import Page, clusters_in, gaps_in
from mpilab.trace.wording import duration

_HEADING = "All-to-all against its bound"
_EXPERIMENTS = ("alltoall_ring", "alltoall_torus")


def times_and_bound(data: Results) -> tuple[dict[str, float], float]:
    times = {s: data.median(series=s, quantity="seconds") for s in data.distinct("series")}
    return times, data.median(series=next(iter(times)), quantity="bound_seconds")


def by_network(results: Results) -> dict[str, Results]:
    parts = {}
    for name in _EXPERIMENTS:
        if data := results.of(name):
            ranks = max(data.distinct("ranks"))
            parts[f"{name.removeprefix('alltoall_')} of {ranks}"] = data.where(ranks=ranks)
    return parts


def _alltoall_page(results: Results) -> Page:
    parts = by_network(results)
    if not parts:
        return Page("alltoall", _HEADING, gaps=gaps_in(results, *_EXPERIMENTS))

    def draw(figure: Figure) -> None:
        for axes, (network, data) in zip(
            charts.panels(figure, len(parts)), parts.items(), strict=True
        ):
            times, bound = times_and_bound(data)
            unit, scale = plotting.time_unit(max(times.values()))
            heights = [time * scale for time in times.values()]
            bars = axes.bar(list(times), heights, 0.6, color=plotting.FILLS[0], edgecolor="#333")
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
            axes.bar_label(bars, list(map(duration, times.values())), padding=6, bbox=backing)
            label = f"formula: lower bound, {duration(bound)}"
            axes.axhline(bound * scale, label=label, **charts.FORMULA_STYLE)
            axes.set(ylabel=f"time ({unit})", ylim=(0, 1.3 * max(heights)))
            charts.title(axes, data.where(quantity="seconds").source, network)
            axes.legend(loc="upper left")

    everything = results.of(*_EXPERIMENTS)
    blocks = results.run.inputs[everything.rows[0].experiment]
    return Page(
        "alltoall",
        _HEADING,
        draw,
        f"Each rank has a block for every other; {blocks}.{clusters_in(everything)}",
    )


def pages(results: Results) -> list[Page]:
    return [_alltoall_page(results)]
