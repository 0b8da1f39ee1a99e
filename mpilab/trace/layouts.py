"""Where to draw the ranks: as a ring, a grid, a tree or a network, and which of those fits."""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence

from mpilab.trace.svg import Point

Link = tuple[int, int]
_MOST_NETWORK_NODES = 64  # more would take seconds to place, and make a tangle
_LONGEST_ROW = 12
_MOSTLY = 0.6


def tree_layout(nodes: int, parents: Mapping[int, int]) -> dict[int, Point]:
    """Each node's column and depth. Leaves are a column apart, under their parents.

    A tall tree lies on its side.
    """
    children = defaultdict(list)
    for child in sorted(parents):
        children[parents[child]].append(child)
    stack = [(node, 0) for node in reversed(range(nodes)) if node not in parents]
    order = []
    while stack:
        node, depth = stack.pop()
        order.append((node, depth))
        stack += ((child, depth + 1) for child in reversed(children[node]))
    leaves = (node for node, _ in order if not children[node])
    columns: dict[int, float] = {leaf: column for column, leaf in enumerate(leaves)}
    for node, _ in reversed(order):
        if children[node]:
            columns[node] = (columns[children[node][0]] + columns[children[node][-1]]) / 2
    if max(depth for _, depth in order) > max(6, *columns.values()):
        return {node: (depth, columns[node]) for node, depth in order}
    return {node: (columns[node], depth) for node, depth in order}


def _neighbours(links: Iterable[Link]) -> dict[int, list[int]]:
    neighbours = defaultdict(list)
    for a, b in links:
        neighbours[a].append(b)
        neighbours[b].append(a)
    return neighbours


def _search(neighbours: Mapping[int, Sequence[int]], roots: Iterable[int]) -> dict[int, int]:
    """Breadth first from each root that is not yet reached. A root is its own parent."""
    parents: dict[int, int] = {}
    for root in roots:
        queue = deque([] if root in parents else [root])
        parents.setdefault(root, root)
        while queue:
            node = queue.popleft()
            for other in neighbours[node]:
                if other not in parents:
                    parents[other] = node
                    queue.append(other)
    return parents


def _parents(ranks: int, links: Sequence[Link]) -> dict[int, int]:
    """The root is the one rank that never sends, or else the first that does."""
    sinks = {dest for _, dest in links} - {source for source, _ in links}
    first = [*sinks] if len(sinks) == 1 else [source for source, _ in links[:1]]
    found = _search(_neighbours(links), [*first, *range(ranks)])
    return {child: parent for child, parent in found.items() if child != parent}


def _ring(ranks: int) -> list[Point]:
    angles = (2 * math.pi * rank / ranks for rank in range(ranks))
    return [(math.sin(angle), -math.cos(angle)) for angle in angles]


def _distances(ranks: int, links: Collection[Link]) -> list[list[int]]:
    """In hops. Ranks with no path between them are a little further apart than any others."""
    neighbours, rows = _neighbours(links), []
    for start in range(ranks):
        hops = {start: -1}
        for node, parent in _search(neighbours, [start]).items():
            hops[node] = hops[parent] + 1
        rows.append(hops)
    apart = 1 + max(max(hops.values()) for hops in rows)
    return [[hops.get(node, apart) for node in range(ranks)] for hops in rows]


def _network(ranks: int, links: Collection[Link]) -> list[Point]:
    """Stress majorisation: each rank moves to where its distances best match its hops."""
    hops = _distances(ranks, links)
    # The hops to three far-apart ranks give a start that is already roughly untangled.
    a = max(range(ranks), key=hops[0].__getitem__)
    b = max(range(ranks), key=hops[a].__getitem__)
    c = max(range(ranks), key=lambda n: (min(hops[a][n], hops[b][n]), sum(hops[n])))
    at = [
        complex(hops[a][n] - hops[b][n], 2 * hops[c][n]) + complex(*near) / 4
        for n, near in enumerate(_ring(ranks))
    ]
    for _ in range(50):
        for node, row in enumerate(hops):
            pulls = [
                (other + far * (at[node] - other) / (abs(at[node] - other) or 1), far**-2)
                for other, far in zip(at, row, strict=True)
                if far
            ]
            at[node] = sum(to * weight for to, weight in pulls) / sum(w for _, w in pulls)
    # Screens are wide, so its longest axis lies flat.
    centre = sum(at) / ranks
    axis = sum((each - centre) ** 2 for each in at) ** 0.5
    turned = (each / (axis / abs(axis) if abs(axis) > 0.3 * ranks**0.5 else 1) for each in at)
    return [(each.real, each.imag) for each in turned]


def _grid_fit(ranks: int, width: int, links: Collection[Link]) -> tuple[float, int]:
    """The share of the links that join neighbours in a torus, and how many are no diagonals."""

    def apart(a: int, b: int, side: int) -> int:
        return min((a - b) % side, (b - a) % side)

    moves = [(apart(a, b, width), apart(a // width, b // width, ranks // width)) for a, b in links]
    near = [move for move in moves if max(move) == 1]
    return len(near) / max(1, len(links)), sum(min(move) == 0 for move in near)


def _best_width(ranks: int, links: Collection[Link]) -> int:
    widths = [width for width in range(2, ranks) if ranks % width == 0]
    square = math.ceil(math.sqrt(ranks))
    fits = {width: _grid_fit(ranks, width, links) for width in widths}
    return max(widths, key=lambda width: (fits[width], -abs(width - square)), default=square)


def _shape_of(ranks: int, links: Collection[Link], hidden: int = 0) -> str:
    """Empty if they make no well-known shape. `links` lead upwards, and may lack `hidden` more."""
    if len(links) == ranks * (ranks - 1) // 2 > 1:
        return "ring"
    if all(b - a == 1 for a, b in links):
        return "row" if links and ranks <= _LONGEST_ROW else "ring"
    if all(b - a in (1, ranks - 1) for a, b in links):
        return "ring"
    if len(links) == len(_parents(ranks, list(links))):
        return "tree"
    width = _best_width(ranks, links)
    share, straight = _grid_fit(ranks, width, links)
    if all(a % width == b % width or a // width == b // width for a, b in links):
        share = 1  # longer links along its rows and columns, as Cannon's first shift has
    least = 1 if ranks <= _MOST_NETWORK_NODES else _MOSTLY
    fullness = (straight + hidden) / (2 * ranks - width - ranks // width)
    if ranks % width == 0 and min(share, fullness) >= least:
        return "grid"
    round_the_ring = sum(b - a in (1, ranks - 1) for a, b in links)
    is_dense = len(links) > _MOSTLY * ranks * (ranks - 1) / 2
    return "ring" if is_dense or round_the_ring == ranks >= 0.8 * len(links) else ""


def layouts(
    ranks: int, used: Sequence[Link], network: Sequence[Link] = ()
) -> tuple[str, dict[str, list[Point]]]:
    """The shape that fits best, and each shape. `used` are the links in order of first use."""
    links = {(min(link), max(link)) for link in network or used if link[0] != link[1]}
    shape = _shape_of(ranks, links)
    hubs = {rank for rank, own in _neighbours(links).items() if len(own) == ranks - 1}
    if len(hubs) == 1 and not network and shape != "tree":  # it hands out and collects by hand
        inner = {link for link in links if hubs.isdisjoint(link)}
        is_round = all(b - a in (1, ranks - 2) for a, b in inner)
        own = "ring" if is_round else _shape_of(ranks, inner, hidden=2)
        shape, links = (own, inner) if own else (shape, links)
    width = ranks if shape == "row" else _best_width(ranks, links)
    tree = tree_layout(ranks, _parents(ranks, [(a, b) for a, b in used if a != b]))
    shapes = {
        "ring": _ring(ranks),
        "grid": [(float(rank % width), float(rank // width)) for rank in range(ranks)],
        "tree": [tree[rank] for rank in range(ranks)],
    }
    shape = "grid" if shape == "row" else shape
    if network and shape in ("ring", "grid"):
        shapes["network"] = shapes[shape]
    elif links and ranks <= _MOST_NETWORK_NODES:
        shapes["network"] = _network(ranks, links)
    if "network" in shapes and (network or not shape):
        return "network", shapes
    return shape or ("tree" if network else "ring"), shapes
