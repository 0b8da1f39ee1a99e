"""Finds the messages inside a collective call: in the installed MPI, or else in the simulator."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits
from mpilab.launch import simulator
from mpilab.launch.simulator.clusters import Cluster
from mpilab.launch.simulator.job import lab_module
from mpilab.measuring.results import MEASURED, SIMULATED

# Those of timing/probes/collective_call.hpp.
COLLECTIVES = tuple(
    f"MPI_{name}"
    for name in ("Barrier", "Bcast", "Scatter", "Scatterv", "Gather", "Reduce", "Allreduce")
)

# In SimGrid's trace, event 15 starts a link: its time, SENDER_RECEIVER from 1, and its bytes.
_PAJE_LINK = re.compile(r"^15 (\d+)\.\d+ \d+ \d+ PTP \d+ (\d+)_(\d+)_\S+ (\d+)$", re.MULTILINE)
_SECOND_CALL_SECONDS = 1000


class Call(NamedTuple):
    name: str
    bytes: int  # for each rank


class Link(NamedTuple):
    sender: int
    receiver: int
    messages: int
    bytes: int


class Observer:
    def __init__(self, launcher: launch.Launcher, limits: Limits, scratch: Path) -> None:
        self._launcher, self._limits, self._scratch = launcher, limits, scratch
        self._known: dict[tuple[int, Call], list[Link]] = {}
        printed = self._overhear(2, [Call("MPI_Reduce", 8)])
        library = re.search(r"^library: ([^,\n]*)", printed, re.MULTILINE)
        self.library = " ".join(library[1].replace("Version:", "").split()) if library else "MPI"
        # Where the messages come from, or None if they cannot be found.
        self.source: str | None = None if simulator.why_unavailable() else SIMULATED
        if "link: " in printed:
            self.source = MEASURED

    def _run(self, job: launch.Job) -> str:
        result = launch.run(job)
        if not result.ok:
            raise InputError(f"a test job of {job.ranks} ranks failed: {failure_of(result)}")
        return result.stdout

    def _overhear(self, ranks: int, calls: Iterable[Call]) -> str:
        env = {"OMPI_MCA_pml_monitoring_enable": "1"}
        if self._launcher.is_local:
            env["OMPI_MCA_pml"] = "ob1,monitoring"
        command = [str(paths.PRIVATE / "overhear"), *(str(word) for call in calls for word in call)]
        return self._run(
            launch.Job(ranks, command, env, limits=self._limits, launcher=self._launcher)
        )

    def _simulate(self, ranks: int, call: Call) -> list[Link]:
        flags = ("", "/smpi", "/smpi/internals", "/smpi/display-sizes")
        settings = {f"tracing{flag}": "yes" for flag in flags}
        settings |= {"tracing/filename": "inside.paje", "smpi/reduce": "mpich"}
        command = [str(lab_module("one_collective")), call.name, str(call.bytes)]
        launcher = launch.Launcher(cluster=Cluster(settings=settings))
        self._run(
            launch.Job(ranks, command, cwd=self._scratch, limits=self._limits, launcher=launcher)
        )
        messages: Counter[tuple[int, int]] = Counter()
        volume: Counter[tuple[int, int]] = Counter()
        for found in _PAJE_LINK.findall((self._scratch / "inside.paje").read_text("utf-8")):
            time, sender, receiver, size = map(int, found)
            if time >= _SECOND_CALL_SECONDS and sender != receiver:
                messages[sender - 1, receiver - 1] += 1
                volume[sender - 1, receiver - 1] += size
        return [Link(*pair, messages[pair], volume[pair]) for pair in sorted(messages)]

    def links(self, ranks: int, calls: Iterable[Call]) -> dict[Call, list[Link]]:
        wanted = list(dict.fromkeys(calls))
        new = [call for call in wanted if (ranks, call) not in self._known]
        for call in new:
            simulated = self.source == SIMULATED
            self._known[ranks, call] = self._simulate(ranks, call) if simulated else []
        if new and self.source == MEASURED:
            for line in re.findall(r"^link: (.*)", self._overhear(ranks, new), re.MULTILINE):
                name, size, *link = line.split()
                self._known[ranks, Call(name, int(size))].append(Link(*map(int, link)))
        return {call: self._known[ranks, call] for call in wanted}
