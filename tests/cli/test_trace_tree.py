"""Where set-up ends, and which tree a trace shows, on traces that are written out here."""

from types import SimpleNamespace

from mpilab.commands.trace import note_unchecked
from mpilab.trace import topology
from mpilab.trace.model import Event, Message, Trace


def trace_of(ranks, *steps):
    """A step is a collective's name, or a message's (source, dest, bytes), received at once."""
    events, messages = [[] for _ in range(ranks)], []

    def call(rank, name, time):
        events[rank].append(Event(rank, len(events[rank]), name, time, time, 0, None, *[0] * 6))
        return events[rank][-1]

    for time, step in enumerate(steps):
        if isinstance(step, str):
            for rank in range(ranks):
                call(rank, step, time)
        else:
            source, dest, size = step
            sent, received = call(source, "MPI_Send", time), call(dest, "MPI_Recv", time)
            messages.append(Message(source, dest, 0, size, 0, 0, sent, received, received))
    return Trace([SimpleNamespace(events=own) for own in events], messages, [], [], [], [])


def test_the_tree_is_that_of_the_reports_and_not_of_the_search():
    search = [(2, 1, 4), (1, 0, 4), (2, 3, 4), (3, 0, 4)]
    trace = trace_of(4, (1, 3, 9999), "MPI_Scatter", *search, (0, 1, 99), (1, 2, 99), (3, 2, 99))
    assert topology.reporting_tree(trace) == {0: 1, 1: 2, 3: 2}


def test_a_job_that_hung_shows_each_piece_of_its_tree():
    assert topology.reporting_tree(trace_of(4, (3, 2, 99), (1, 0, 99))) == {3: 2, 1: 0}


def test_a_broadcast_ends_set_up_only_where_there_is_no_scatter(capsys):
    def illegal(trace):
        note_unchecked(trace)
        found = topology.illegal_messages(trace, [frozenset()] * 2)
        return [each.source for each in found], capsys.readouterr().out.partition(":")[0]

    steps = [(0, 1, 4), "MPI_Bcast", (1, 0, 4)]
    assert illegal(trace_of(2, *steps)) == ([1], "--topology skipped 1 message")
    assert illegal(trace_of(2, (0, 1, 4), "MPI_Scatter", *steps)) == ([0, 1], "")
