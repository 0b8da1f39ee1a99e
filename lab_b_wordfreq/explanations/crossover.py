"""The answer to question 3."""

from collections.abc import Callable
from dataclasses import replace

from mpilab.measuring.results import Results, medians
from mpilab.report.content import Claim, Page
from mpilab.trace.wording import duration

from ..sections.crossover import SEARCHES, parts_of, ring_wins_from

_CASES = {"vectors": "Long vectors", "stagger": "Staggered ranks"}
_REASONINGS = {
    "vectors": (
        "A tree moves the whole vector once in each of its rounds. In a pipelined ring all links "
        "carry a piece at once, so after p hops to fill it the vector crosses only once. A library "
        "that changes its algorithm for long vectors narrows the gap."
    ),
    "stagger": (
        "If the running sum keeps up with the ranks, the ring does its work while they are still "
        "counting, and only its last hops are left. In a tree the last rank's count may still have "
        "to climb every level."
    ),
}


def _verdict(data: Results, spell: Callable[[int], str]) -> str:
    curves = data.curves("case")
    tree, ring = curves["tree"], curves["ring"]
    cases, start = list(tree), ring_wins_from(tree, ring)
    last = (
        f"At {spell(cases[-1])} the ring takes {duration(medians(ring)[cases[-1]])} "
        f"and the tree {duration(medians(tree)[cases[-1]])}."
    )
    ranks = f"On {data.rows[0].ranks} ranks"
    if start is None:
        return f"{ranks} no lasting crossover stands out from the spread of the runs. {last}"
    if start == cases[0]:
        return f"{ranks} the ring is faster in every case. {last}"
    before = cases[cases.index(start) - 1]
    state = "the tree is faster" if max(tree[before]) < min(ring[before]) else "their runs overlap"
    return f"{ranks} the ring is faster from {spell(start)} on; at {spell(before)} {state}. {last}"


def explain(page: Page, results: Results) -> Page:
    search = next(each for each in SEARCHES if page.name == f"crossover-{each.name}")
    parts = parts_of(results, search)
    named = "MPI_Reduce, which in the simulator is always binomial;"
    return replace(
        page,
        heading=f"Question 3: When is a ring faster? {_CASES[search.name]}",
        caption=page.caption.replace("MPI_Reduce;", named),
        claims=[Claim(data.source, _verdict(data, search.spell)) for data in parts],
        reasoning=_REASONINGS[search.name],
    )
