"""What a traced job did. Ranks are those of MPI_COMM_WORLD; times are seconds from its start."""

import re
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from operator import ge, is_
from typing import Literal, NamedTuple

from mpilab.trace.columns import column, columns, take, where
from mpilab.trace.sites import Site

# Peers and tags that are no number. They are the same under every MPI.
ANY = -1
NOBODY = -2  # MPI_PROC_NULL, or a call that has no peer
INVALID = -3  # outside the communicator
EXTREME = 1  # the tag of a reduction that takes a maximum or a minimum

Role = Literal["send", "receive", "probe", "collective", "lock", "none"]
Ending = Literal["finalized", "exited", "crashed", "failed", "aborted", "killed", "untraced"]


class Event(NamedTuple):
    """One MPI call, or one polling loop. MPI_Sendrecv is described by its send."""

    rank: int
    position: int  # in its rank's events
    call: str  # such as "MPI_Scatter"
    begin: float
    end: float  # of the whole trace, if the call never returned
    inside: float  # time spent in MPI, which for a polling loop is less than end - begin
    site: Site
    peer: int  # destination, actual source, or a collective's root
    tag: int
    bytes: int  # of a collective: this rank's block (MPI_Alltoallv: all that it receives)
    communicator: int  # index into Trace.communicators; 0 is MPI_COMM_WORLD
    collective: int  # shared by the calls of one collective operation; else -1
    calls: int  # more than 1 for a polling loop, or repeated MPI_Wtime with nothing between
    spins: bool = False  # a polling loop that does nothing else
    work: int = 0  # the basic blocks that the rank had run by then, if it was built to count them
    finished: int = -1  # of a call that starts a request: the position of the one that completed it


class Tally(NamedTuple):
    """One rank's calls of a function that makes no events, such as MPI_Type_vector."""

    call: str
    site: Site  # of the first
    calls: int


class Message(NamedTuple):
    source: int
    dest: int
    tag: int
    bytes: int
    communicator: int
    digest: int  # of the data's first and last bytes
    sent: Event
    posted: Event | None  # the MPI_Recv or MPI_Irecv that matches it
    received: Event | None  # the call that completed that: the same one, or a wait or test


class Operation(NamedTuple):
    """A send, receive, probe or collective, as the program asked for it."""

    event: Event  # the call that started it
    role: Role
    peer: int
    tag: int
    minus_one: bool  # the program passed -1, whatever this MPI takes that for
    forced_sync: bool  # it is synchronous only because the tracer was asked
    is_signal: bool = False  # no message, but what a call such as MPI_Win_wait needs of a rank
    steered: bool = False  # a wildcard that was made to wait for `peer`


class Need(NamedTuple):
    operation: Operation
    peers: Sequence[int]  # who has yet to act


class Wait(NamedTuple):
    """A rank that was waiting when the job ended."""

    event: Event
    polling: bool
    needs: Sequence[Need]


class Disagreement(NamedTuple):
    """A collective operation whose members did not all make the same call."""

    about: Literal["call", "root", "size", "absent"]
    calls: Sequence[Event]
    skipped_by: Sequence[int]  # ranks that finalized without it


class Observation(NamedTuple):
    """Something wrong, as the recorder or the analyser noted it. faults/ puts it into words."""

    kind: str
    rank: int
    site: Site
    other_rank: int
    other_site: Site  # of the earlier line that is concerned, if there is one
    fields: Mapping[str, str]  # a forged log may have any, or none

    def text(self, name: str) -> str:
        return self.fields.get(name, "")

    def number(self, name: str) -> int:
        return int(text) if re.fullmatch("-?[0-9]{1,20}", text := self.text(name)) else 0


class Race(NamedTuple):
    """A wildcard that could have matched another rank's message."""

    wildcard: Event
    choice: int  # its place in its rank's Trace.choices
    taken: Message
    rival: Message
    harmlessness: Sequence[int]  # the least is the likeliest to matter
    kept: Sequence[int]  # for each rank, how many of its first choices do not depend on this one
    # If not, `wildcard` is a poll or a wait that found one message first, after `choice` others.
    is_wildcard: bool = True


class Order(NamedTuple):
    """In which a rerun must take its messages."""

    # For each rank, the senders that its first wildcards match. ANY leaves one free.
    senders: tuple[tuple[int, ...], ...] = ()
    # A rank, a number of messages, and the sender that the rank's polls find first after so many.
    favoured: tuple[int, ...] = ()


class Cause(NamedTuple):
    """Time on a chain of calls: a rank's work between two of them, or the transfers in one."""

    rank: int  # ANY for transfers
    since: Site  # of the call before the work
    site: Site
    call: str
    waited_at: Site  # only in TimeSplit.waited_for
    seconds: float
    pieces: int  # these two only in TimeSplit.critical
    bytes: int


class Hop(NamedTuple):
    """The critical path stays on a rank for this time on the clock."""

    rank: int
    begin: float
    end: float


class TimeSplit(NamedTuple):
    """From MPI_Init to MPI_Finalize, as it would have been with a core for each rank."""

    length: float
    on_the_clock: float  # as it was
    most_queued: float  # the longest that one rank waited for a core, in all
    simulated: bool
    sees_cores: bool  # the system told how long each rank waited for one
    spins_on_clock: bool  # a rank did while it shared its core, so it may have overrun its time
    parts: Sequence[Sequence[float]]  # for each rank, as time_split.PARTS names them
    causes: Sequence[Cause]  # of all waiting, the dearest first
    waited_for: Sequence[Sequence[Cause]]  # for each rank, the dearest few of its own
    worked: Sequence[Sequence[Cause]]  # for each rank, most of its work, by the site that ends it
    critical: Sequence[Cause]  # what the critical path consists of
    path: Sequence[Hop]


class Values(NamedTuple):
    type: str  # "6 MPI_INT"
    first: str  # "3, 1, 4, 1, …"


class CollectiveIndex(NamedTuple):
    """The collective operations, without an object for each call."""

    starts: dict[int, float]  # for each value of Event.collective, when its first call began
    led: Sequence[Sequence[Event]]  # for each rank, its calls in those that have no lower rank


@dataclass(frozen=True)
class Rank:
    number: int
    events: Sequence[Event]
    ending: Ending  # "failed" is a fatal MPI error; "killed" left no word, as after SIGKILL
    signal: int
    code: int  # given to exit or MPI_Abort
    error: str
    crash_site: Site
    in_call: bool  # its last event never returned
    damaged: bool
    truncated: bool
    threaded: bool
    blind_spots: Sequence[tuple[str, Site]]  # calls not understood, and PMPI_ imports
    unfinished: Sequence[Operation]  # requests neither completed nor freed
    edge_peers: Sequence[Operation]  # for each site: with nobody, with -1, or with rank - 1
    tallies: Sequence[Tally] = ()
    # Known only if the program was built to count them, and exited.
    work: int = 0  # in basic blocks
    memory: int = 0  # the most bytes of its own heap, stack and global data
    memory_site: Site | None = None  # of its largest allocation
    other_threads: bool = False  # whether one of them has called MPI
    call: str = ""  # that it was in when it ended, whether that makes events or not
    call_site: Site | None = None
    # The class of MPI's error, what MPI `said`, and the arguments: see recorder/errors.cpp.
    failure: Mapping[str, str] = field(default_factory=dict)
    phase: Literal["before", "during", "after"] = "during"  # MPI_Init and MPI_Finalize
    seconds: float = 0  # between those two, even if its log was full

    @property
    def complete(self) -> bool:
        return self.followed and not self.blind_spots

    @property
    def followed(self) -> bool:
        """Whether all is known but what an unknown call has made."""
        bypassed = any(name.startswith("PMPI_") for name, _ in self.blind_spots)
        gaps = (self.damaged, self.truncated, self.other_threads, bypassed)
        return self.ending != "untraced" and not any(gaps)


@dataclass(frozen=True)
class Trace:
    """A long trace builds its events and messages as they are read: see columns.py."""

    ranks: Sequence[Rank]
    messages: Sequence[Message]  # in the order in which they were sent
    communicators: Sequence[Sequence[int]]  # the members of each
    waits: Sequence[Wait]
    deadlocked: Sequence[int]
    disagreements: Sequence[Disagreement]
    observations: Sequence[Observation] = ()
    made_by: Mapping[int, Event] = field(default_factory=dict)  # each communicator but the first
    choices: Sequence[Sequence[int]] = ()  # the sender that each rank's wildcards matched, or ANY
    races: Sequence[Race] = ()  # the likeliest to matter first
    time_split: TimeSplit | None = None  # if every rank ran to MPI_Finalize
    # By a message's index, or by a collective call's rank, position, and 1 for its result or 0.
    values: Mapping[int | tuple[int, ...], Values] = field(default_factory=dict)

    @property
    def complete(self) -> bool:
        """Whether the trace holds all communication up to the job's end, however it ended."""
        return all(rank.complete for rank in self.ranks)

    @property
    def between_ranks(self) -> list[Message]:
        """The messages, without those that a rank sends to itself."""
        return [each for each in self.messages if each.source != each.dest]

    @property
    def unreceived(self) -> Sequence[Message]:
        """The messages that no receive matches."""
        return where(
            self.messages, map(is_, column(self.messages, "posted.position"), repeat(None))
        )

    @cached_property
    def collective_index(self) -> CollectiveIndex:
        starts: dict[int, float] = {}
        led = []
        for rank in self.ranks:
            calls = where(rank.events, map(ge, column(rank.events, "collective"), repeat(0)))
            new = array("q")
            for index, (number, begin) in enumerate(columns(calls, "collective", "begin")):
                if number not in starts:
                    starts[number] = begin
                    new.append(index)
                elif begin < starts[number]:
                    starts[number] = begin
            led.append(take(calls, new))
        return CollectiveIndex(starts, led)

    def collectives(self) -> list[list[Event]]:
        """The calls of each collective operation, by rank, in the order in which they began."""
        calls: dict[int, list[Event]] = {}
        for rank in self.ranks:
            for event in rank.events:
                if event.collective >= 0:
                    calls.setdefault(event.collective, []).append(event)
        return sorted(calls.values(), key=lambda events: min(event.begin for event in events))
