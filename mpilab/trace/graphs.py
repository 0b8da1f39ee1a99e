"""Figures by rank: who talked to whom, the tree that was used, and where each one's time went."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from markupsafe import Markup

from data.network import Network
from mpilab.trace import svg
from mpilab.trace.columns import columns
from mpilab.trace.layouts import tree_layout
from mpilab.trace.model import Message, TimeSplit, Trace
from mpilab.trace.time_split import PARTS, percent
from mpilab.trace.wording import counted, duration, name_ranks

_MOST_ROWS = 64
_MOST_LINKS = 1500


def matrix_figure(trace: Trace, marked: Collection[Message] = ()) -> Markup:
    """Senders are rows. Past 64 ranks, a cell covers several."""
    ranks = len(trace.ranks)
    block = math.ceil(ranks / _MOST_ROWS)
    rows = math.ceil(ranks / block)
    counts: Counter[tuple[int, int]] = Counter()
    volumes: Counter[tuple[int, int]] = Counter()
    links: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0])
    for source, dest, volume in columns(trace.messages, "source", "dest", "bytes"):
        link = links[source, dest]
        link[0] += 1
        link[1] += volume
    for (source, dest), (count, volume) in links.items():
        counts[source // block, dest // block] += count
        volumes[source // block, dest // block] += volume
    red = {(each.source // block, each.dest // block) for each in marked}

    def covered(row: int) -> str:
        return name_ranks(range(row * block, min(ranks, (row + 1) * block)))

    edge, size = 44, min(40, 448 // rows)
    far = edge + size * rows
    parts = [
        svg.box((edge, edge), size * rows, size * rows, "#f4f6f8"),
        svg.text(((edge + far) / 2, 10), "to rank", fill=svg.GREY),
        svg.element(
            "g",
            svg.text((-(edge + far) / 2, 8), "from rank", fill=svg.GREY),
            transform="rotate(-90)",
        ),
    ]
    for row in range(0, rows, 1 if size >= 20 else 4):
        middle = edge + size * (row + 0.5)
        parts.append(svg.text((middle, edge - 10), str(row * block), size=11))
        parts.append(svg.text((edge - 6, middle), str(row * block), "end", size=11))
    most = max(counts.values(), default=1)
    for (row, column), count in counts.items():
        depth = 0.25 + 0.75 * count / most
        tip = (
            f"{covered(row)} to {covered(column)}: "
            f"{counted(count, 'message')}, {counted(volumes[row, column], 'byte')}"
        )
        x, y = edge + size * column, edge + size * row
        colour = svg.RED if (row, column) in red else svg.BLUE
        parts.append(
            svg.element("g", svg.box((x, y), size - 1, size - 1, colour, tip), opacity=depth)
        )
        if size >= 7 * len(str(count)) + 6:
            ink = "white" if depth > 0.65 else svg.INK
            parts.append(svg.text((x + size / 2, y + size / 2), str(count), fill=ink, size=11))
    return svg.picture(far + 8, far + 4, "Messages from each rank to each rank", parts)


def split_figure(split: TimeSplit) -> Markup:
    """A bar for each rank, or past 64 ranks for the mean of several."""
    ranks, left, width = len(split.parts), 110, 900
    block = math.ceil(ranks / _MOST_ROWS)
    firsts = range(0, ranks, block)
    pitch = max(7, min(26, 420 // len(firsts)))
    parts = []
    for nth, (name, colour) in enumerate(PARTS.items()):
        words = name if nth < 2 else f"waiting {'in' if nth == 4 else 'for'} a {name}"
        x: float = left + (0, 70, 160, 360, 570)[nth]
        parts += [svg.box((x, 4), 14, 14, colour), svg.text((x + 19, 11), words, "start", size=13)]
    for row, first in enumerate(firsts):
        rows, x, y = split.parts[first : first + block], float(left), 28 + row * pitch
        who = name_ranks(range(first, first + len(rows)))
        if row % math.ceil(14 / pitch) == 0:
            parts.append(svg.text((left - 8, y + pitch / 2), who, "end", svg.GREY))
        for (name, colour), times in zip(PARTS.items(), zip(*rows, strict=True), strict=True):
            share = (seconds := sum(times) / len(rows)) / split.length
            tip = f"{who}: {name}, {duration(seconds)}, {percent(share)}"
            parts += [svg.box((x, y), share * width, pitch - 2, colour, tip)] * (share > 0)
            if pitch >= 16 and share * width > 7 * len(words := f"{name} {percent(share)}"):
                ink = "white" if name in ("work", "collective") else svg.INK
                parts.append(svg.text((x + share * width / 2, y + pitch / 2 - 1), words, fill=ink))
            x += share * width
    return svg.picture(left + width + 4, 32 + len(firsts) * pitch, "Each rank's time", parts)


def _clear_bend(start: svg.Point, end: svg.Point, nodes: Collection[svg.Point]) -> float:
    """The slightest bend that keeps a link clear of other nodes, or else the one that does best."""
    others = [node for node in nodes if node not in (start, end)]

    def clearance(bend: float) -> float:
        points = svg.points_along(start, end, bend)
        return min([26, *(math.dist(point, node) for point in points for node in others)])

    return max((0, 25, -25, 55, -55, 90, -90), key=clearance)


def network_figure(
    network: Network, parents: Mapping[int, int], illegal: Collection[Message] = ()
) -> Markup:
    """The network laid out as the tree, whose arrows point to the parents."""
    layout = tree_layout(len(network), parents)
    across, down = (max(point[axis] for point in layout.values()) for axis in (0, 1))
    radius, margin = (14, 48) if len(network) <= 24 else (10, 40)
    dx, dy = max(2.6 * radius, min(110, 900 / (across + 1))), max(40, min(80, 480 / (down + 1)))
    at = {node: (margin + x * dx, margin + y * dy) for node, (x, y) in layout.items()}

    in_tree = {frozenset(link) for link in parents.items()}
    links = [(a, b) for a, row in enumerate(network) for b in row if a < b]
    few = len(network) * (len(links) + len(illegal)) <= 10_000

    def bend(a: int, b: int) -> float:
        if few and a != b:
            return _clear_bend(at[a], at[b], at.values())
        return min(60, math.dist(at[a], at[b]) * 0.3)

    parts = [
        svg.arrow(at[a], at[b], "#b4bcc6", head=0, bend=bend(a, b), tip=f"link {a} – {b}")
        for a, b in links[:_MOST_LINKS]
        if frozenset((a, b)) not in in_tree
    ]
    for child, parent in parents.items():
        if parent in network[child]:
            tip = f"rank {child} reports to rank {parent}"
            parts.append(
                svg.arrow(at[child], at[parent], svg.BLUE, tip=tip, width=2.4, head=10, gap=radius)
            )
    for (a, b), count in Counter((m.source, m.dest) for m in illegal).most_common(_MOST_LINKS):
        tip = f"{counted(count, 'illegal message')} from rank {a} to rank {b}"
        style = {"width": 2, "head": 10, "gap": radius, "bend": bend(a, b)}
        parts.append(svg.arrow(at[a], at[b], svg.RED, tip=tip, dashed=True, **style))
    for node, (x, y) in at.items():
        parts.append(svg.element("circle", cx=x, cy=y, r=radius, fill="white", stroke=svg.INK))
        parts.append(svg.text((x, y), str(node), size=radius))
    width, height = 2 * margin + across * dx, 2 * margin + down * dy
    return svg.picture(width, height, "The network, and the tree that was used", parts)
