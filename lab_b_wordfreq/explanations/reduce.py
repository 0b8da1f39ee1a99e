"""The answer to question 1."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import networkx as nx

from mpilab.measuring.results import Results
from mpilab.report.content import (
    Claim,
    Page,
    listed,
    size,
)
from mpilab.trace.wording import counted

from ..sections.reduce import (
    busiest_bytes,
    graphs_by_size,
    in_pieces,
    is_tree,
    message_count,
    switches,
)

_TREE_REASONING = (
    "The MPI standard leaves the route to the library. A binomial tree halves the ranks that still "
    "hold a partial sum in each round, so p ranks need ⌈log₂ p⌉ rounds and p − 1 messages."
)
_SWITCH_REASONING = (
    "A short message costs mostly its start, so few rounds are best. For a long one the bytes "
    "count, and a tree puts whole vectors through its root. A library may then spend more "
    "messages to spread the bytes, by cutting the vector into pieces or sharing it among the ranks."
)


def _rounds(graph: nx.DiGraph, rank: int = 0) -> int:
    """Until `rank` has its subtree's sum, if it receives one message in a round."""
    rounds = 0
    for ready in sorted(_rounds(graph, child) for child in graph.predecessors(rank)):
        rounds = max(rounds, ready) + 1
    return rounds


def shape_of(graph: nx.DiGraph) -> str:
    ranks = len(graph)
    if not is_tree(graph):
        partners = [(rank, rank ^ 1 << bit) for rank in graph for bit in range(ranks.bit_length())]
        if all(graph.has_edge(a, b) for a, b in partners if b < ranks):
            return "a butterfly of exchanges, then a gather"
        return "a pattern that is no tree"
    most_children = max(degree for _, degree in graph.in_degree)
    binomial = nx.DiGraph((rank, rank & (rank - 1)) for rank in range(1, ranks))
    if nx.is_isomorphic(graph, binomial):
        shape = "a binomial tree"
    elif most_children == ranks - 1:
        shape = "a star"
    else:
        shape = {1: "a chain", 2: "a binary tree"}.get(most_children, "a tree")
    return shape + (", in pieces" if in_pieces(graph) else "")


def _described(length: int, graph: nx.DiGraph) -> str:
    messages = counted(message_count(graph), "message")
    text = f"For {size(length)}, the {len(graph)} ranks send {messages}"
    if not is_tree(graph):
        return f"{text}, in {shape_of(graph)}."
    children = sorted(graph.predecessors(0))
    pieces = Counter(count for _, _, count in graph.edges(data="messages"))
    rounds = f", and the tree needs {counted(_rounds(graph), 'round')}" * (set(pieces) == {1})
    return f"{text} up {shape_of(graph)}. The root hears from {listed(children)}{rounds}."


def _switch_claims(graphs: dict[int, nx.DiGraph]) -> Iterator[str]:
    shortest, longest = min(graphs), max(graphs)
    for before, after in switches(graphs):
        old, new = graphs[before], graphs[after]
        yield (
            f"Between {size(before)} and {size(after)} it switches from {shape_of(old)} "
            f"({message_count(old)} messages) to {shape_of(new)} ({message_count(new)} messages)."
        )
    if not switches(graphs):
        yield f"From {size(shortest)} to {size(longest)} it keeps to {shape_of(graphs[shortest])}."
    loads = [busiest_bytes(graphs[length]) / length for length in (shortest, longest)]
    yield (
        f"The busiest rank receives {loads[0]:.3g} times the vector's size at {size(shortest)}, "
        f"and {loads[1]:.3g} times at {size(longest)}."
    )


def explain(page: Page, results: Results) -> Page:
    if not (data := results.of("reduce_inside")):
        return page
    graphs = graphs_by_size(data)
    if page.name == "reduce-tree":
        texts = [_described(n, graphs[n]) for n in sorted({min(graphs), max(graphs)})]
        reasoning = _TREE_REASONING
    else:
        texts, reasoning = list(_switch_claims(graphs)), _SWITCH_REASONING
    return replace(page, claims=[Claim(data.source, text) for text in texts], reasoning=reasoning)
