"""Networks as lists of neighbours."""

from collections.abc import Sequence

# network[i] holds the neighbours of node i.
Network = Sequence[frozenset[int]]


def matrix_text(network: Network) -> str:
    nodes = range(len(network))
    return "".join(" ".join("01"[j in row] for j in nodes) + "\n" for row in network)
