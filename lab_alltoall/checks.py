"""All-to-all on a ring: neighbours only, the fewest steps, and the same load on every link."""

import random
from collections import Counter
from functools import partial

from data import generators
from mpilab.basics.table import MOST_RANKS, Table
from mpilab.grading import rules
from mpilab.grading.collective import bound, by_hand, judge_bytes, moved_by
from mpilab.grading.model import OUTPUT_FILE, Case, Fault, Lab, Options, Rule, Run, Verdict
from mpilab.trace.causality import link_bytes


def _case(name: str, data: bytes, ranks: int) -> Case:
    size = len(data) // ranks**2
    starts = ((source * ranks + dest) * size for dest in range(ranks) for source in range(ranks))
    return Case(
        name,
        f"a ring of {ranks}, with blocks of {size} bytes",
        ranks,
        ["input.bin", OUTPUT_FILE],
        {"input.bin": data},
        partial(judge_bytes, b"".join(data[start : start + size] for start in starts), ranks),
        len(data),
        generators.network("ring", ranks),
        roots=[],
    )


def _cases(draw: random.Random, _: Options) -> list[Case]:
    sizes = {ranks: 2 * draw.randrange(20, 200) + ranks % 3 % 2 for ranks in (3, 4, 5, 6, 8)}
    return [_case(f"ranks-{p}", draw.randbytes(p * p * size), p) for p, size in sizes.items()]


def _own_case(name: str, table: Table, _: Options) -> Case:
    table.allow("input", "ranks")
    data, ranks = table.path("input").read_bytes(), table.whole("ranks", 3, MOST_RANKS)
    if not data or len(data) % ranks**2:
        table.fail("input", f"its size, {len(data)}, is no positive multiple of {ranks} x {ranks}")
    return _case(name, data, ranks)


def _neighbours_only(run: Run) -> Verdict:
    return rules.off_the_network(run, run.trace.messages)


def _fewest_sends(run: Run) -> Verdict:
    if not run.trace.messages:
        return rules.NO_MESSAGES
    [(rank, sends)] = Counter(each.source for each in run.trace.messages).most_common(1)
    most = 2 * (run.case.ranks // 2)
    if sends <= most:
        return None
    seen = f"rank {rank} sent {sends} messages, but 2 floor(P / 2) is {most}"
    return Fault("too many messages", seen, "In each step, send one whole queue each way.")


def _even_load(run: Run) -> Verdict:
    ranks, loads = run.case.ranks, link_bytes(run.trace.messages)
    both_ways = ranks**2 // 4 * (run.case.items // ranks**2)
    for source, neighbours in enumerate(run.case.network):
        for dest in sorted(neighbours):
            # An odd block cannot be cut exactly in half.
            if abs(2 * loads[source, dest] - both_ways) > ranks:
                seen = f"rank {source} sent {loads[source, dest]:,} bytes to rank {dest}"
                return Fault(
                    "links unevenly loaded",
                    f"{seen}, but floor(P^2 / 4) b / 2 is {both_ways // 2:,}",
                    "Send each block the shorter way, and half of the opposite rank's each way.",
                )
    return None


_BY_HAND = by_hand(
    "scatter", "gather", due=lambda case, _: case.items // case.ranks**2 * (case.ranks - 1)
)
LAB = Lab(
    _cases,
    _own_case,
    {
        "by_hand": _BY_HAND,
        "neighbours": Rule(
            "Only neighbours on the ring talk",
            _neighbours_only,
            any_run=True,
            needs=moved_by(_BY_HAND),
        ),
        "sends": bound("Each rank sends at most 2 floor(P / 2) messages", _fewest_sends, _BY_HAND),
        "load": bound("Every link carries the least possible load", _even_load, _BY_HAND),
        **rules.HYGIENE,
    },
    dirty_memory=True,
)
