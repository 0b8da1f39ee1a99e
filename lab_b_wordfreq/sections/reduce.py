"""Question 1: the messages inside MPI_Reduce, for short vectors and for long."""

from itertools import pairwise

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mpilab.basics import plotting
from mpilab.measuring.results import MEASURED, Results
from mpilab.report import charts
from mpilab.report.content import Page, gaps_in, size

_HEADING = "Question 1: Which topology does reduce use?"


def _graph(call: Results) -> nx.DiGraph:
    """An edge leads from sender to receiver, and has `messages` and `bytes`."""
    graph = nx.DiGraph()
    graph.add_nodes_from(range(call.rows[0].ranks))
    for row in call.rows:
        graph.add_edge(row.sender, row.receiver, **{row.quantity: int(row.value)})
    return graph


def is_tree(graph: nx.DiGraph) -> bool:
    return graph.out_degree(0) == 0 and nx.is_arborescence(graph.reverse())


def _draw_tree(axes: Axes, graph: nx.DiGraph) -> None:
    places: dict[int, tuple[float, int]] = {}

    def place(rank: int, left: int, depth: int) -> int:
        right = left
        for child in sorted(graph.predecessors(rank)):
            right = place(child, right, depth + 1)
        right = max(right, left + 1)
        places[rank] = ((left + right) / 2, -depth)
        return right

    place(0, 0, 0)
    area = min(1100, 9000 // len(graph))
    look = {"node_color": plotting.FILLS[0], "edgecolors": plotting.COLOURS[0], "linewidths": 1.5}
    nx.draw_networkx(graph, places, ax=axes, node_size=area, width=1.6, arrowsize=18, **look)
    axes.margins(0.08)
    axes.set_axis_off()


def _draw_matrix(axes: Axes, graph: nx.DiGraph) -> None:
    volume = nx.to_numpy_array(graph, nodelist=range(len(graph)), weight="bytes") / 1024
    axes.imshow(volume, cmap="Blues", vmin=0, vmax=volume.max() * 1.15, aspect="auto")
    for sender, receiver in zip(*np.nonzero(volume), strict=True):
        value = volume[sender, receiver]
        colour = "white" if value > 0.6 * volume.max() else "black"
        look = {"ha": "center", "va": "center", "fontsize": min(11, 90 / len(graph))}
        axes.text(receiver, sender, f"{value:.4g}", color=colour, **look)
    ticks = range(len(graph))
    axes.set(xticks=ticks, yticks=ticks, xlabel="receiver (each cell in KiB)", ylabel="sender")
    axes.spines[:].set_visible(True)


def busiest_bytes(graph: nx.DiGraph) -> int:
    return max(received for _, received in graph.in_degree(weight="bytes"))


def message_count(graph: nx.DiGraph) -> int:
    return int(graph.size("messages"))


def in_pieces(graph: nx.DiGraph) -> bool:
    return is_tree(graph) and message_count(graph) > graph.size()


def switches(graphs: dict[int, nx.DiGraph]) -> list[tuple[int, int]]:
    """The neighbouring sizes whose patterns differ."""
    return [
        (before, after)
        for (before, old), (after, new) in pairwise(graphs.items())
        if in_pieces(old) != in_pieces(new) or not nx.is_isomorphic(old, new)
    ]


def graphs_by_size(data: Results) -> dict[int, nx.DiGraph]:
    most = data.where(ranks=max(data.distinct("ranks")))
    return {n: _graph(most.where(case=str(n))) for n in sorted(map(int, data.distinct("case")))}


def pages(results: Results) -> list[Page]:
    data = results.of("reduce_inside")
    if not data:
        return [Page("reduce", _HEADING, gaps=gaps_in(results, "reduce_inside"))]
    ranks, source = max(data.distinct("ranks")), data.source
    graphs = graphs_by_size(data)
    lengths = list(graphs)
    ends = {length: graphs[length] for length in (lengths[0], lengths[-1])}
    library = results.run.facts["MPI"]
    caption = f"One MPI_Reduce with MPI_SUM to rank 0, on {ranks} ranks. " + (
        f"These messages were observed inside the installed MPI, {library}."
        if source == MEASURED
        else f"The messages inside {library} cannot be observed, so these were observed in the "
        "simulator, with SimGrid's copy of MPICH's choice of algorithm."
    )

    def draw_routes(figure: Figure) -> None:
        for axes, length in zip(charts.panels(figure, len(ends)), ends, strict=True):
            (_draw_tree if is_tree(ends[length]) else _draw_matrix)(axes, ends[length])
            charts.title(axes, source, f"who sends to whom, for {size(length)}")

    def draw_switch(figure: Figure) -> None:
        panels = {
            "messages in one call": {n: [float(message_count(g))] for n, g in graphs.items()},
            "load on the busiest rank": {n: [busiest_bytes(g) / n] for n, g in graphs.items()},
        }
        labels = ("messages", "bytes received ÷ vector's size")
        for axes, name, label in zip(charts.panels(figure, 2), panels, labels, strict=True):
            charts.draw_curves(axes, {"MPI_Reduce": panels[name]}, source)
            for index, span in enumerate(switches(graphs)):
                note = None if index else "the pattern changes"
                axes.axvspan(*span, label=note, **charts.SHADING)
            charts.title(axes, source, name)
            charts.log_x(axes, lengths, "vector's size", size, most=6)
            axes.set(ylabel=label, ylim=(0, axes.get_ylim()[1] * 1.35))
            axes.legend(loc="upper left")

    return [
        Page("reduce-tree", _HEADING, draw_routes, caption),
        Page("reduce-switch", "Question 1: Reduce, as the vector grows", draw_switch, caption),
    ]
