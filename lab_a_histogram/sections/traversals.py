"""Lab A's three traversals, on several networks."""

from matplotlib.figure import Figure

from mpilab.basics import plotting
from mpilab.measuring.results import Results
from mpilab.report import charts
from mpilab.report.content import Page, clusters_in, gaps_in

_HEADING = "Part A: BFS against echo and Tarry"
_PANELS = {"search_seconds": "search time", "messages": "messages", "depth": "tree's depth"}

Values = dict[str, dict[str, float]]  # by network, then by traversal


def values_of(data: Results) -> dict[str, Values]:
    """By quantity, on the most ranks."""
    data = data.where(ranks=max(data.distinct("ranks")))
    networks, names = data.distinct("case"), data.distinct("series")
    return {
        quantity: {
            network: {s: data.median(quantity=quantity, case=network, series=s) for s in names}
            for network in networks
        }
        for quantity in _PANELS
    }


def pages(results: Results) -> list[Page]:
    data = results.of("traversals")
    if not data:
        return [Page("traversals", _HEADING, gaps=gaps_in(results, "traversals"))]
    data = data.where(ranks=max(data.distinct("ranks")))
    networks, names = data.distinct("case"), data.distinct("series")
    values = values_of(data)
    unit, scale = plotting.time_unit(
        max(max(t.values()) for t in values["search_seconds"].values())
    )

    def draw(figure: Figure) -> None:
        for axes, quantity in zip(charts.panels(figure, 3), _PANELS, strict=True):
            is_time = quantity == "search_seconds"
            factor = scale if is_time else 1
            bars = {s: [factor * values[quantity][n][s] for n in networks] for s in names}
            charts.draw_bars(axes, networks, bars)
            charts.title(axes, data.source, _PANELS[quantity])
            axes.set_ylabel(f"time ({unit})" if is_time else _PANELS[quantity])
            axes.set_xticklabels(networks, rotation=30, ha="right", rotation_mode="anchor")
            if quantity != "depth":
                charts.log_y(axes)
                axes.set_ylim(bottom=min(min(heights) for heights in bars.values()) / 2.5)
            if is_time:
                axes.legend(loc="upper left")
                axes.set_ylim(top=axes.get_ylim()[1] * 8)

    caption = (
        f"Networks of {data.rows[0].ranks} nodes. The messages are counted "
        f"from traces, and include one histogram from each other node.{clusters_in(data)}"
    )
    return [Page("traversals", _HEADING, draw, caption)]
