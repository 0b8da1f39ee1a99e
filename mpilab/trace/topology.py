"""Holds a trace against the network that its ranks were meant to play."""

from collections.abc import Sequence

from data.network import Network
from mpilab.trace.causality import parents_towards
from mpilab.trace.columns import columns, where
from mpilab.trace.findings import Finding, finding, grouped
from mpilab.trace.model import Message, Trace
from mpilab.trace.set_up import messages_after_set_up


def illegal_messages(trace: Trace, network: Network) -> list[Message]:
    messages = messages_after_set_up(trace)
    links = columns(messages, "source", "dest")
    return list(where(messages, (dest not in network[source] for source, dest in links)))


def topology_findings(illegal: Sequence[Message]) -> list[Finding]:
    if not illegal:
        return []
    details = (
        f"rank {first.source} sent to rank {first.dest}, which is not its neighbour"
        f"{first.sent.site.at and ','}{first.sent.site.at}"
        for first, *_ in sorted(grouped(illegal, lambda each: each[:2]), key=lambda m: m[0][:2])
    )
    summary = "messages passed between ranks that are not neighbours"
    return [finding("not-neighbours", summary, (each.source for each in illegal), details)]


def reporting_tree(trace: Trace) -> dict[int, int]:
    """Each rank's parent, where the root is not known. A rank's reports are its largest messages.

    The root is whoever got the last of the very largest. A job that hung leaves several trees.
    """
    sent = [each for each in messages_after_set_up(trace) if each.source != each.dest]
    largest = {each.source: each.bytes for each in sorted(sent, key=lambda each: each.bytes)}
    reports = [each for each in sent if each.received and each.bytes == largest[each.source]]
    parents: dict[int, int] = {}
    while reports:
        root = max(reports, key=lambda each: (each.bytes, each.sent.begin)).dest
        parents |= parents_towards(root, reports)
        placed = {root, *parents}
        reports = [each for each in reports if placed.isdisjoint((each.source, each.dest))]
    return parents
