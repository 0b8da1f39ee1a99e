"""The broadcast: every rank gets each block once, in the fewest rounds."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import partial

from mpilab.basics.table import MOST_RANKS, Table
from mpilab.grading import rules
from mpilab.grading.collective import bound, by_hand, judge_bytes
from mpilab.grading.model import OUTPUT_FILE, Case, Fault, Inquiry, Lab, Options, Run, Slip, Verdict
from mpilab.trace.wording import counted


def _case(name: str, data: bytes, ranks: int, blocks: int, root: int) -> Case:
    return Case(
        name,
        f"{len(data):,} bytes in {counted(blocks, 'block')} from rank {root}",
        ranks,
        ["input.bin", OUTPUT_FILE, str(blocks), str(root)],
        {"input.bin": data},
        partial(judge_bytes, data * ranks, ranks),
        len(data),
        roots=[root],
        blocks=blocks,
    )


def _cases(draw: random.Random, _: Options) -> list[Case]:
    cases = []
    for ranks, blocks in ((2, 3), (3, 2), (4, 1), (5, 4), (7, 9), (8, 5)):
        data = draw.randbytes(blocks * draw.randrange(200, 2000) + blocks - 1)
        cases.append(_case(f"ranks-{ranks}", data, ranks, blocks, draw.randrange(ranks % 2, ranks)))
    return cases


def _own_case(name: str, table: Table, _: Options) -> Case:
    table.allow("input", "ranks", "blocks", "root")
    data, ranks = table.path("input").read_bytes(), table.whole("ranks", 2, MOST_RANKS)
    blocks = table.whole("blocks", 1, min(len(data), 1000))
    return _case(name, data, ranks, blocks, table.whole("root", 0, ranks - 1, 0))


def _each_block_once(run: Run) -> Verdict:
    received = Counter(each.dest for each in run.trace.messages)
    for rank in range(run.case.ranks):
        due = 0 if rank in run.case.roots else run.case.blocks
        if received[rank] != due:
            return Fault(
                "wrong number of messages",
                f"rank {rank} was sent {counted(received[rank], 'message')}, not {due}",
                "Each rank but the root gets each block once, in a message of its own.",
                [each for each in run.trace.messages if each.dest == rank],
            )
    return None


def _fewest_rounds(run: Run) -> Verdict:
    """Replays the messages at their earliest: in a round, a rank sends one block that it has."""
    if not run.trace.messages:
        return rules.NO_MESSAGES
    block = -(-run.case.items // run.case.blocks)
    last_send, first_heard = [0] * run.case.ranks, dict.fromkeys(run.case.roots, 0)
    arrival: dict[tuple[int, int], int] = {}  # of a rank and a block's digest
    for each in run.trace.messages:
        has_it = arrival.get((each.source, each.digest), first_heard.get(each.source, 0))
        done = max(last_send[each.source], has_it) + max(1, round(each.bytes / block))
        last_send[each.source] = done
        arrival.setdefault((each.dest, each.digest), done)
        first_heard.setdefault(each.dest, done)
    fewest = (run.case.ranks - 1).bit_length() - 1 + run.case.blocks
    if max(last_send) <= fewest:
        return None
    seen = f"at a block a round, the messages need {max(last_send)} rounds"
    seen += f", but ceil(log2 P) - 1 + N is {fewest}"
    return Fault("too many rounds", seen, "Every rank that has a block should send in each round.")


def _from_rank_0(case: Case) -> Case:
    return _case(case.name, case.files["input.bin"], case.ranks, case.blocks, 0)


def _root_0_only(inquiry: Inquiry) -> Iterator[Slip]:
    if inquiry.failing.fault and (root := inquiry.failing.case.roots[0]):
        seen = f"it is right if the root is rank 0, but not if it is rank {root}"
        advice = "The schedule counts ranks from the root. Its rank r is MPI's (r + root) % ranks."
        yield Slip(Fault("root ignored", seen, advice), case=_from_rank_0)


_BY_HAND = by_hand("gather", due=lambda case, rank: 0 if rank in case.roots else case.items)
LAB = Lab(
    _cases,
    _own_case,
    {
        "by_hand": _BY_HAND,
        "messages": bound(
            "Each rank but the root gets each block once", _each_block_once, _BY_HAND
        ),
        "rounds": bound("It takes the fewest rounds", _fewest_rounds, _BY_HAND),
        **rules.HYGIENE,
    },
    dirty_memory=True,
    suspects=[_root_0_only],
)
