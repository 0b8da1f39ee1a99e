"""Part A's rules. They read the tree from the messages, so they suit any way of finding it."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, pairwise

from mpilab.grading import rules
from mpilab.grading.model import Fault, NotChecked, Picture, Rule, Run, Verdict
from mpilab.grading.rules import called
from mpilab.trace import graphs
from mpilab.trace.causality import (
    depth_of,
    link_bytes,
    on_heavy_links,
    parents_towards,
    reached_from,
)
from mpilab.trace.findings import grouped
from mpilab.trace.model import Message
from mpilab.trace.set_up import calls_after_set_up, calls_of, messages_after_set_up
from mpilab.trace.wording import name_ranks

from .reference import bfs_parents

_REPORT_BYTES = 256  # a byte for each intensity: less cannot be a histogram


def _only_scatters_first(run: Run) -> Verdict:
    allowed = {*calls_after_set_up(run.trace), *calls_of(run.trace, "scatter")}
    allowed |= {each.sent for each in messages_after_set_up(run.trace)}
    calls = [*calls_of(run.trace), *(each.sent for each in run.trace.messages)]
    early = [each for each in calls if each not in allowed]
    if not early:
        return None
    return Fault("more than scatters in set-up", called(early[0]), "Set up with scatters alone.")


def _no_collectives(run: Run) -> Verdict:
    if unsure := rules.still_setting_up(run):
        return unsure
    barriers = set(calls_of(run.trace, "barrier"))
    if late := [each for each in calls_after_set_up(run.trace) if each not in barriers]:
        advice = "After the last scatter, use only sends and receives. Broadcast before it."
        return Fault("collective after set-up", f"{called(late[0])}, after set-up", advice)
    return None if messages_after_set_up(run.trace) else rules.NO_MESSAGES


def _no_barrier(run: Run) -> Verdict:
    if late := calls_after_set_up(run.trace, "barrier"):
        advice = "A barrier joins all ranks, neighbours or not. Let the messages keep the order."
        return Fault("barrier after set-up", f"{called(late[0])}, after set-up", advice)
    return None


def _neighbours_only(run: Run) -> Verdict:
    return rules.still_setting_up(run) or rules.off_the_network(
        run, messages_after_set_up(run.trace)
    )


def _reports(run: Run) -> list[Message]:
    return on_heavy_links(messages_after_set_up(run.trace), _REPORT_BYTES)


def tree_of(run: Run) -> dict[int, int]:
    """Each rank's parent, as far as the histograms reached an initiator."""
    return max((parents_towards(root, _reports(run)) for root in run.case.roots), key=len)


def _joins_all_ranks(run: Run) -> NotChecked | None:
    """A few stray messages keep the prohibitions too, so a search or a tree must be there."""
    messages, reports, ranks = messages_after_set_up(run.trace), _reports(run), run.case.ranks
    for root in range(ranks):
        if ranks in (len(reached_from(root, messages)), len(parents_towards(root, reports)) + 1):
            return None
    return NotChecked("the messages do not yet reach every rank, in a search or in a tree")


def _starts(messages: Sequence[Message], rank: int) -> bool:
    sent = [each.sent.position for each in messages if each.source == rank]
    heard = [each.received.position for each in messages if each.dest == rank and each.received]
    return bool(sent and heard) and min(sent) <= min(heard)


def _for_any_root(check: Callable[[Run, int], Verdict]) -> Callable[[Run], Verdict]:
    """Where the program chooses its initiator, the likeliest one explains a failure."""

    def checked(run: Run) -> Verdict:
        messages, reports = messages_after_set_up(run.trace), _reports(run)

        def likelihood(root: int) -> tuple[bool, int]:
            return _starts(messages, root), len(parents_towards(root, reports))

        verdicts = [check(run, r) for r in sorted(run.case.roots, key=likelihood, reverse=True)]
        return verdicts[0] if all(verdicts) else None

    return checked


def _usurper(run: Run, root: int, fewest_children: int) -> int | None:
    """A rank that starts the search while `root` waits, and gets all reports before it reports."""
    messages = messages_after_set_up(run.trace)
    reports = [each for each in messages if each.bytes >= _REPORT_BYTES]
    starts = partial(_starts, messages)
    for rank in () if starts(root) else filter(starts, range(run.case.ranks)):
        own = min((each.sent.position for each in reports if each.source == rank), default=math.inf)
        parents = list(parents_towards(rank, reports, own).values())
        if len(parents) == run.case.ranks - 1 and parents.count(rank) >= fewest_children:
            return rank
    return None


def _relayed(run: Run, root: int) -> Fault | None:
    """A sum is no larger than one histogram. Only a rank with several children proves it."""
    reports = _reports(run)
    parents, loads = parents_towards(root, reports), link_bytes(reports)
    sent = {rank: loads[rank, parent] for rank, parent in parents.items()}
    for rank, parent in sorted(parents.items()):
        got = [sent[child] for child in parents if parents[child] == rank]
        if len(got) > 1 and sent[rank] >= sum(got) + min(got) / 2:
            seen = f"rank {rank} got {sum(got):,} bytes from its {len(got)} children, and sent "
            seen += f"{sent[rank]:,} to its parent, where one histogram takes at most {min(got):,}"
            advice = "Add the children's histograms to your own, and send only that sum."
            passed_on = [each for each in reports if (each.source, each.dest) == (rank, parent)]
            return Fault("histograms not added", seen, advice, passed_on)
    return None


def _spans(run: Run, root: int) -> Verdict:
    silent = set(range(run.case.ranks)) - {root} - parents_towards(root, _reports(run)).keys()
    # A total that is passed back down reaches the initiator too. So does a travelling token, but
    # that comes to its last rank from one side only.
    usurper = _usurper(run, root, fewest_children=1 if silent else 2)
    if usurper is not None:
        seen = f"rank {usurper} started the search and collected the histograms, not rank {root}"
        return Fault("initiator ignored", seen, "The tree's root must be the initiator.")
    if silent:
        return Fault(
            "ranks do not report",
            f"no chain of histograms leads from {name_ranks(silent)} to the initiator, rank {root}",
            "Each rank waits for its children's histograms, and only then sends to its parent.",
        )
    return _relayed(run, root)


def _searched(run: Run, root: int) -> Verdict:
    """A program may search first and scatter its pixels afterwards, so every message counts."""
    unreached = set(range(run.case.ranks)) - reached_from(root, run.trace.messages)
    if not unreached:
        return None
    usurper = _usurper(run, root, fewest_children=1)  # which the rule on the tree charges
    if usurper is not None and len(reached_from(usurper, run.trace.messages)) == run.case.ranks:
        return None
    seen = f"no chain of messages leads from the initiator, rank {root}, to {name_ranks(unreached)}"
    return Fault("no search", seen, "Find the tree with messages, starting at the initiator.")


def _breadth_first(run: Run, root: int) -> Verdict:
    parents, shortest = parents_towards(root, _reports(run)), bfs_parents(run.case.network, root)
    if len(parents) < run.case.ranks - 1:
        return NotChecked("the histograms' tree does not span the network")
    for rank in sorted(parents):
        depth, distance = depth_of(rank, parents), depth_of(rank, shortest)
        if depth != distance:
            return Fault(
                "tree not breadth-first",
                f"rank {rank} has depth {depth} in the tree, but distance {distance} from {root}",
                "The first message may have come a long way round. Search level by level.",
            )
    return None


def _breach_of_tarry(run: Run, root: int, messages: Sequence[Message]) -> str | None:
    network = run.case.network
    hops: list[Message] = []
    for rank, neighbours in enumerate(network):
        own = [each for each in messages if each.source == rank]
        # Several messages in a row to one rank are one pass. Later passes follow the traversal.
        passes = [next(same) for _, same in groupby(own, lambda each: each.dest)]
        hops += passes[: len(neighbours)]
        if unused := neighbours - {each.dest for each in passes[: len(neighbours)]}:
            return f"rank {rank} did not pass the token to {name_ranks(unused)} in its turn"
    hops.sort(key=lambda each: each.sent.begin)
    if hops and hops[0].source != root:
        return f"rank {hops[0].source} sent first{hops[0].sent.site.at}"
    for last, hop in pairwise(hops):
        if last.dest != hop.source or not last.received or last.received.end > hop.sent.begin:
            return f"rank {hop.source} sent{hop.sent.site.at} while it did not hold the token"
    parents = {hop.dest: hop.source for hop in reversed(hops)}
    for rank, last_dest in {hop.source: hop.dest for hop in hops}.items():
        if rank != root and last_dest != parents[rank]:
            return f"rank {rank} passed the token to its parent while it had other links left"
    return None


def _one_token(run: Run, root: int) -> Verdict:
    """The token may be all of the messages, or those of one tag or one size."""
    messages = messages_after_set_up(run.trace)
    breach = _breach_of_tarry(run, root, messages)
    kinds = grouped(messages, lambda each: each.tag) + grouped(messages, lambda each: each.bytes)
    if not breach or not all(_breach_of_tarry(run, root, kind) for kind in kinds):
        return None
    advice = "One token crosses each link once each way, and goes back to a parent last of all."
    return Fault("not Tarry's traversal", breach, advice)


_TREE = Picture(
    lambda run, fault: graphs.network_figure(run.case.network, tree_of(run), fault.marked),
    "In the network, blue arrows show how histograms reached the initiator.",
)

_prohibition = partial(Rule, any_run=True, needs=_joins_all_ranks)
_milestone = partial(Rule, milestone=True)

RULES = {
    **rules.SCATTER,
    "only_scatters_first": Rule(
        "Only scatters precede the search", _only_scatters_first, needs=_joins_all_ranks
    ),
    "no_collectives": _prohibition("No collectives after set-up", _no_collectives),
    "no_barrier": Rule("No barrier after set-up", _no_barrier, needs=_joins_all_ranks),
    "neighbours": _prohibition("Only neighbours talk", _neighbours_only),
    "tree": _milestone(
        "Every rank reports up the initiator's tree", _for_any_root(_spans), picture=_TREE
    ),
    "search": _milestone("The tree is found by messages", _for_any_root(_searched)),
    "bfs_depths": _milestone("Each rank's depth is its distance", _for_any_root(_breadth_first)),
    "token": _milestone("A single token follows Tarry's rules", _for_any_root(_one_token)),
    **rules.HYGIENE,
}
