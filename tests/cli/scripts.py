"""Traces that are written down call by call, so that a rule is tested with no program."""

from dataclasses import replace
from functools import cache

from mpilab.basics.process import Result
from mpilab.grading.model import DEADLOCK, Attempt, Fault, Output, Run
from mpilab.grading.rubric import read_rubric
from mpilab.trace.findings import find_faults
from mpilab.trace.model import NOBODY, Event, Message, Need, Operation, Rank, Trace, Wait
from mpilab.trace.sites import Site


class Lines:
    """In place of a program's debug information, every call is at mine.cpp:7."""

    def place(self, binary, address):
        return "mine.cpp", 7


SITE = Site(Lines(), None, 0)


@cache
def part_and_cases(rubric, name):
    (part,) = (part for part in read_rubric(rubric).parts if part.name == name)
    return part, {case.name: case for case in part.cases(0)}


def case_of(name, rubric="default"):
    part, case = name.split("/")
    return part_and_cases(rubric, part)[1][case]


class Script:
    """A run of one case, such as a/tail. Its calls are given in the order in which they happen."""

    def __init__(self, name, rubric="default", ranks=None, **options):
        self.part, _ = part_and_cases(rubric, name.split("/")[0])
        self.case, self.options = case_of(name, rubric), dict(self.part.options) | options
        self.case = replace(self.case, ranks=ranks or self.case.ranks)
        self.ranks = range(self.case.ranks)
        self.events = [[] for _ in self.ranks]
        self.messages, self.unfinished, self.edges, self.waits = [], [], [], []
        self.clock, self.collectives, self.printed = 0, 0, "time: 0.1\n"
        self.written = None

    def call(self, rank, name, peer=NOBODY, tag=0, size=0, collective=-1, after=1e-6):
        self.clock += after
        times = self.clock, self.clock, 0
        position = len(self.events[rank])
        event = Event(rank, position, name, *times, SITE, peer, tag, size, 0, collective, 1)
        self.events[rank].append(event)
        return event

    def collective(self, name, size=4, root=0, tag=0):
        for rank in self.ranks:
            self.call(rank, name, root, tag, size, self.collectives)
        self.collectives += 1
        return self

    def scatter(self, name="MPI_Scatterv"):
        return self.collective(name, 4 * self.case.items // self.case.ranks)

    def start(self, source, dest, size=4, tag=0, value=1):
        """Sends a message that has not yet been received."""
        sent = self.call(source, "MPI_Send", dest, tag, size)
        self.messages.append(Message(source, dest, tag, size, 0, value, sent, None, None))
        return len(self.messages) - 1

    def arrive(self, number):
        message = self.messages[number]
        event = self.call(message.dest, "MPI_Recv", message.source, message.tag, message.bytes)
        self.messages[number] = message._replace(posted=event, received=event)

    def send(self, *links, **facts):
        """Each (source, dest) is sent when the one before it has been received."""
        for link in links:
            self.arrive(self.start(*link, **facts))
        return self

    def at_once(self, links, **facts):
        for number in [self.start(*link, **facts) for link in links]:
            self.arrive(number)
        return self

    def operation(self, rank, name, peer, *, minus_one=False, forced_sync=False):
        role = "receive" if "ecv" in name else "send"
        return Operation(self.call(rank, name, peer), role, peer, 0, minus_one, forced_sync)

    def stuck_in(self, operation):
        self.waits.append(Wait(operation.event, False, [Need(operation, [operation.peer])]))

    def _rank(self, number):
        def own(operations):
            return [each for each in operations if each.event.rank == number]

        stuck = any(wait.event.rank == number for wait in self.waits)
        ending = "killed" if stuck else "finalized"
        flags = stuck, False, False, False
        leftovers = [], own(self.unfinished), own(self.edges)
        return Rank(number, self.events[number], ending, 0, 0, "", SITE, *flags, *leftovers)

    def run(self):
        stuck = [wait.event.rank for wait in self.waits]
        ranks = list(map(self._rank, self.ranks))
        trace = Trace(ranks, self.messages, [self.ranks], self.waits, stuck, [])
        findings = find_faults(trace, Result(0, "", "", 0, "watch" if stuck else None))
        return Run(self.case, self.options, trace, findings, Output(self.printed, self.written))

    def verdict(self, key):
        return self.part.lab.rules[key].check(self.run())

    def attempt(self):
        ending = Fault(DEADLOCK, "nobody can go on") if self.waits else None
        return Attempt(self.case, self.run(), ending)

    def faults(self):
        """The kind of each fault under the rubric, by its check. What is not checked says why."""
        verdicts = {key: self.verdict(key) for key in self.part.checks if key != "answers"}
        return {
            key: verdict.kind if isinstance(verdict, Fault) else verdict.reason
            for key, verdict in verdicts.items()
            if verdict
        }
