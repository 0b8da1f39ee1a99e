"""The sort: its cases, its printed arrays, and the tree of its merge."""

import random
import re
from collections import Counter
from functools import partial
from itertools import pairwise

from data import reference
from mpilab.grading import rules
from mpilab.grading.causality import depth_of, on_heavy_links, parents_towards
from mpilab.grading.model import Case, Fault, Lab, Option, Options, Output, Rule, Run, Verdict
from mpilab.grading.table import MOST_RANKS, Table
from mpilab.trace.wording import counted, name_ranks

_NUMBERS = r"(?:-?[0-9]{1,12}(?!\w|\.\d)[\s,]*)+"


def _array(printed: str, heading: str) -> list[int] | None:
    """The longest run of numbers after a heading, since ranks may print their chunks too."""
    rest_of_line = r"(?:[^\n]{0,80}:|[^\d\n]{0,80})[\s\[]{0,80}"
    runs = re.findall(rf"\b{heading}\b{rest_of_line}({_NUMBERS})", printed, re.IGNORECASE)
    arrays = [list(map(int, re.findall(r"-?\d+", run))) for run in runs]
    return max(reversed(arrays), key=len) if arrays else None


def _judge(count: int, output: Output) -> Fault | None:
    found, given = _array(output.printed, "sorted"), _array(output.printed, "unsorted")
    if found is None:
        return Fault("wrong output format", "no values follow a line 'Sorted array is:'")
    # A program may seed rand() as it likes, if it shows what it drew.
    if given is None or len(given) != count or given == sorted(given):
        given = reference.classic_values(count)
    lost, extra = Counter(given) - Counter(found), Counter(found) - Counter(given)
    if lost or extra:
        seen = (
            f"the result lacks {lost.total()} of the {count} values and has {extra.total()} others"
        )
        advice = "A merge must copy the tails of both runs, and send as many values as it holds."
        return Fault("values lost or changed", f"{seen}, such as {min(lost or extra)}", advice)
    for place, (value, following) in enumerate(pairwise(found), 1):
        if value > following:
            seen = f"value {place} is {value}, but the next is {following}"
            return Fault("not sorted", seen, "Sort each chunk before it is merged.")
    return None


def _case(name: str, ranks: int, count: int) -> Case:
    return Case(name, f"{count} values", ranks, [str(count)], {}, partial(_judge, count), count)


def _cases(draw: random.Random, options: Options) -> list[Case]:
    cases = [_case("eight", 2, 8)]
    for ranks in (3, 4, 5, 6, 8):
        remainder = draw.randrange(1, ranks) if options["uneven"] and ranks != 4 else 0
        cases.append(_case(f"ranks-{ranks}", ranks, ranks * draw.randrange(50, 150) + remainder))
    return cases + [_case("alone", 1, draw.randrange(50, 150))] * options["one_rank"]


def _own_case(name: str, table: Table, _: Options) -> Case:
    table.allow("count", "ranks")
    return _case(name, table.whole("ranks", 1, MOST_RANKS), table.whole("count", 1, 500_000))


def _merges_up_a_tree(run: Run) -> Verdict:
    ranks, master = run.case.ranks, rules.master_of(run.trace)
    if run.case.items < ranks:  # some ranks have nothing to send
        return None
    runs = on_heavy_links(rules.messages_after_set_up(run.trace), 2 * (run.case.items // ranks))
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
        "tree_merge": Rule("Runs merge up a tree", _merges_up_a_tree),
        **rules.HYGIENE,
    },
    rules.SCATTER_OPTIONS | {"uneven": Option(False), "one_rank": Option(False)},
)
