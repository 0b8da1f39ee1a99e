"""The rules that several labs share."""

from collections.abc import Callable, Collection, Sequence

from mpilab.grading.model import Attempt, Case, Fault, NotChecked, Option, Rule, Run, Verdict
from mpilab.trace.faults.kinds import FAILURES
from mpilab.trace.model import EXTREME, Event, Message, Trace
from mpilab.trace.set_up import calls_of
from mpilab.trace.topology import topology_findings
from mpilab.trace.wording import counted

NO_MESSAGES = NotChecked("no message was sent after set-up")
REDUCTIONS = ("reduction", "all-reduce", "reduce-scatter", "prefix sum")


def master_of(trace: Trace) -> int:
    """The rank that handed out the data."""
    largest = max(calls_of(trace, "scatter"), key=lambda event: event.bytes, default=None)
    return largest.peer if largest and largest.peer >= 0 else 0


def called(event: Event) -> str:
    return f"rank {event.rank} called {event.call}{event.site.at}"


def is_idle(attempt: Attempt) -> bool:
    """It ended properly, with no message between ranks and no sum, as a skeleton does."""
    if attempt.ending or not attempt.run or not attempt.run.trace.complete:
        return False
    sums = (each for each in calls_of(attempt.run.trace, *REDUCTIONS) if each.tag != EXTREME)
    return not attempt.run.trace.messages and not any(sums)


def right_answer(run: Run) -> NotChecked | None:
    """For `Rule.needs`."""
    wrong = run.case.judge(run.output)
    return (
        NotChecked("the data does not arrive as it should, so this is not yet earned")
        if wrong
        else None
    )


def _handed_out(trace: Trace) -> int:
    return sum(event.bytes for event in calls_of(trace, "scatter") if event.rank != event.peer)


def _least_handed_out(case: Case) -> int:
    """Half a byte for each item allows any encoding and any uneven split, but not sizes alone."""
    return case.items * (case.ranks - 1) // (2 * case.ranks)


def still_setting_up(run: Run) -> NotChecked | None:
    """A run that stopped before its data was scattered may have had more set-up to come."""
    stopped = any(rank.ending != "finalized" for rank in run.trace.ranks)
    if stopped and _handed_out(run.trace) < _least_handed_out(run.case):
        return NotChecked("the run stopped before the data was scattered")
    return None


def _scattered(run: Run) -> Verdict:
    scatters = calls_of(run.trace, "scatter")
    advice = "Read the input on one rank, and give each rank its share with MPI_Scatter(v)."
    if not scatters:
        return Fault("data not scattered", "MPI_Scatter was never called", advice)
    if _handed_out(run.trace) < _least_handed_out(run.case):
        seen = f"the scatters handed out only {counted(_handed_out(run.trace), 'byte')}"
        seen += f", for {run.case.items:,} items"
        # With a wrong answer, it may have scattered all that it read.
        return NotChecked(seen) if right_answer(run) else Fault("data not scattered", seen, advice)
    uneven = [event for event in scatters if event.call.endswith("v")]
    if uneven and not run.options["scatterv"]:
        return Fault("MPI_Scatterv used", called(uneven[0]), "This course asks for MPI_Scatter.")
    return None


def off_the_network(run: Run, messages: Sequence[Message]) -> Verdict:
    if not messages:
        return NO_MESSAGES
    illegal = [each for each in messages if each.dest not in run.case.network[each.source]]
    if not illegal:
        return None
    if all(each.source == each.dest for each in illegal):
        seen = f"rank {illegal[0].source} sent to itself{illegal[0].sent.site.at}"
        return Fault("send to self", seen, "A rank is not its own neighbour.", illegal)
    seen = "\n".join(topology_findings(illegal)[0].details[:4])
    if {each.dest for each in illegal} <= set(run.case.roots):
        advice = "Send to your parent, which passes it on, and not straight to the root."
        return Fault("sent straight to the root", seen, advice, illegal)
    return Fault("send to a non-neighbour", seen, "Send only along the network's links.", illegal)


def _without(kinds: Collection[str], fault: str, advice: str) -> Callable[[Run], Verdict]:
    def check(run: Run) -> Verdict:
        for found in run.findings:
            if found.kind in kinds:
                return Fault(fault, "\n".join([found.summary, *found.details[:4]]), advice)
        return None

    return check


def _needs_no_buffer(run: Run) -> Verdict:
    found = {each.kind: each for each in run.findings}
    if "needs-buffering" in found:
        waits = found["deadlock"].details[:4]
        return Fault(
            "relies on buffering",
            "\n".join(["it hangs once each MPI_Send waits for its receive, as MPI allows", *waits]),
            "Let one side receive first, or use MPI_Sendrecv or MPI_Isend.",
        )
    errors = [each.summary for each in run.findings if each.kind in FAILURES]
    return NotChecked(f"with synchronous sends, {errors[0]}") if errors else None


SCATTER = {"scatter": Rule("The data is scattered", _scattered, milestone=True)}
SCATTER_OPTIONS = {"scatterv": Option(True)}

# Every lab has these.
HYGIENE = {
    "all_received": Rule(
        "Every message is received",
        _without(["unreceived-message"], "unreceived messages", "Match each send with a receive."),
    ),
    "all_waited": Rule(
        "Every request is waited for",
        _without(
            ["unwaited-request"],
            "request never waited for",
            "Complete each MPI_Isend and MPI_Irecv before MPI_Finalize, or its data may be lost.",
        ),
    ),
    "portable": Rule(
        "It means the same under every MPI",
        _without(
            ["peer-minus-one", "collective-size"],
            "depends on this MPI",
            "Another MPI may give a wrong answer or an error here.",
        ),
    ),
    "unbuffered": Rule("It does not rely on buffering", _needs_no_buffer, sync_sends=True),
}
