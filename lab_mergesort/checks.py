"""The sort: its cases, and the tree of its merge."""

import random
from collections import Counter

from mpilab.basics.table import MOST_RANKS, Table
from mpilab.grading import rules
from mpilab.grading.model import Case, Fault, Lab, Option, Options, Rule, Run, Verdict
from mpilab.trace.causality import depth_of, on_heavy_links, parents_towards
from mpilab.trace.set_up import messages_after_set_up
from mpilab.trace.wording import counted, name_ranks

from . import causes
from .answers import sized


def _case(name: str, ranks: int, count: int) -> Case:
    return sized(Case(name, f"{count} values", ranks, [], {}, lambda _: None, 0), ranks, count)


def _cases(draw: random.Random, options: Options) -> list[Case]:
    cases = [_case("eight", 2, 8)]
    for ranks in (3, 4, 5, 6, 8):
        remainder = draw.randrange(1, ranks) if options["uneven"] and ranks != 4 else 0
        cases.append(_case(f"ranks-{ranks}", ranks, ranks * draw.randrange(50, 150) + remainder))
    # Only a long chunk has equal values, which a quicksort may lose or never get past.
    cases.append(_case("repeats", 2, 4000))
    return cases + [_case("alone", 1, draw.randrange(50, 150))] * options["one_rank"]


def _own_case(name: str, table: Table, _: Options) -> Case:
    table.allow("count", "ranks")
    return _case(name, table.whole("ranks", 1, MOST_RANKS), table.whole("count", 1, 500_000))


def _merges_up_a_tree(run: Run) -> Verdict:
    ranks, master = run.case.ranks, rules.master_of(run.trace)
    if run.case.items < ranks:  # some ranks have nothing to send
        return None
    runs = on_heavy_links(messages_after_set_up(run.trace), 2 * (run.case.items // ranks))
    parents, steps = parents_towards(master, runs), (ranks - 1).bit_length()
    advice = (
        "At step 1, 2, 4, ..., a rank that is no multiple of twice the step sends to rank - step."
    )
    if silent := set(range(ranks)) - {master} - parents.keys():
        seen = f"no chain of sends carries the values of {name_ranks(silent)} to rank {master}"
        return Fault("no tree merge", seen, advice)
    for rank, children in Counter(parents.values()).items():
        if children > steps:
            seen = f"rank {rank} merges {children} runs, but a tree has {counted(steps, 'step')}"
            return Fault("no tree merge", seen, advice, [m for m in runs if m.dest == rank])
    for rank in parents:
        if depth_of(rank, parents) > steps:
            seen = f"rank {rank}'s values are sent {depth_of(rank, parents)} times"
            return Fault(
                "no tree merge", f"{seen}, but a tree has {counted(steps, 'step')}", advice
            )
    return None


LAB = Lab(
    _cases,
    _own_case,
    {
        **rules.SCATTER,
        "tree_merge": Rule("Runs merge up a tree", _merges_up_a_tree, milestone=True),
        **rules.HYGIENE,
    },
    rules.SCATTER_OPTIONS | {"uneven": Option(False), "one_rank": Option(False)},
    dirty_memory=True,
    suspects=causes.SUSPECTS,
    remainder=causes.REMAINDER,
)
