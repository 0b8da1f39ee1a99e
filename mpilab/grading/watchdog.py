"""Holds a whole job to its limits, which rlimits can do only for one process or one file."""

import math
import os
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from mpilab.basics import machine
from mpilab.grading.model import Fault
from mpilab.grading.rubric import Allowance
from mpilab.grading.sandbox import IN_MEMORY

OUT_OF_TIME = "never ends"
_FIRST_LOOK_SECONDS = 0.5  # most runs have ended by then
_LOOK_SECONDS = 0.2
_GRADER_MIB = 256  # of the machine's memory, which a job must leave
# Less memory than this could be filled between two looks, so it is looked at far more often.
_LITTLE_MIB = 1024
_MEMORY_LOOK_SECONDS = 0.025
_MOST_FILES = 2000


def _disk_use(folder: Path) -> float:
    """In bytes, or infinite if the files cannot be counted."""
    total, files, unlisted = 0, 0, [str(folder)]
    while unlisted:
        try:
            with os.scandir(unlisted.pop()) as entries:
                for entry in entries:
                    if (files := files + 1) > _MOST_FILES:
                        return math.inf
                    total += 512 * entry.stat(follow_symlinks=False).st_blocks
                    unlisted += [entry.path] if entry.is_dir(follow_symlinks=False) else []
        except (FileNotFoundError, NotADirectoryError):
            continue  # the job has just removed it
        except OSError:
            return math.inf
    return total


def _files_in_memory(process: psutil.Process) -> int:
    """The bytes in the sandbox's own temporary folders, if it has any."""
    total = 0
    for folder in IN_MEMORY:
        with suppress(OSError):
            inside = f"/proc/{process.pid}/root{folder}"
            if os.stat(inside).st_dev != os.stat(folder).st_dev:
                disk = os.statvfs(inside)
                total += (disk.f_blocks - disk.f_bfree) * disk.f_frsize
    return total


def _memory_use(processes: Sequence[psutil.Process]) -> int:
    """In bytes, without the libraries that all of them share."""
    own, shared = 0, 0
    for process in processes:
        with suppress(OSError):
            status = Path(f"/proc/{process.pid}/status").read_bytes()
            own += 1024 * sum(map(int, re.findall(rb"\nRssAnon:\s*(\d+)", status)))
            shared += 1024 * sum(map(int, re.findall(rb"\nRssShmem:\s*(\d+)", status)))
    return own + max(shared, *map(_files_in_memory, processes[-2:]), 0)


def too_much_output(allowance: Allowance) -> Fault:
    seen = f"it printed or wrote more than {allowance.output_mib:g} MiB"
    return Fault("too much output", seen, "Is there a print inside a loop that never ends?")


class Watchdog:
    """Polled while a job runs. It returns true, and sets `fault`, once the job must be ended."""

    def __init__(self, folder: Path, ranks: int, allowance: Allowance, spare_bytes: int) -> None:
        self.fault: Fault | None = None
        self.seconds = allowance.seconds + allowance.seconds_per_rank * ranks
        self._folder = folder
        self._allowance = allowance
        self._most_bytes = allowance.output_mib * 2**20 + spare_bytes
        self._start = time.monotonic()
        self._next_look = self._start + _FIRST_LOOK_SECONDS
        spare_mib = max(machine.memory_mib() - _GRADER_MIB, _GRADER_MIB)
        self._memory_mib = min(allowance.memory_mib, math.floor(spare_mib))
        self._next_memory_look = self._start if spare_mib < _LITTLE_MIB else math.inf

    def __call__(self) -> bool:
        if time.monotonic() >= self._next_look:
            self.fault = self._look()
            self._next_look = time.monotonic() + _LOOK_SECONDS
        elif time.monotonic() >= self._next_memory_look:
            self.fault = self._memory_fault(self._processes())
            self._next_memory_look = time.monotonic() + _MEMORY_LOOK_SECONDS
        return self.fault is not None

    def out_of_time(self) -> Fault:
        advice = "Look for a loop that never ends. A rubric's [limits] can allow more time."
        return Fault(OUT_OF_TIME, f"it was still running after {self.seconds:g} s", advice)

    def _processes(self) -> list[psutil.Process]:
        """Other threads run jobs too. This one's is the one that names its folder."""
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if str(self._folder) in "".join(child.cmdline()) and (job := child.children(True)):
                    return job
        return []

    def _charged_seconds(self, processes: Iterable[psutil.Process]) -> float:
        """The time that has passed, less what was spent waiting for a core on a busy machine."""
        running, waiting = [0.0], [0.0]
        for process in processes:
            with suppress(OSError):
                ran, waited, _ = Path(f"/proc/{process.pid}/schedstat").read_bytes().split()
                running.append(int(ran) / 1e9)
                waiting.append(int(waited) / 1e9)
        unhindered = time.monotonic() - self._start - max(waiting)
        return max(unhindered, max(running), sum(running) / machine.cores())

    def _memory_fault(self, processes: Sequence[psutil.Process]) -> Fault | None:
        if _memory_use(processes) <= self._memory_mib * 2**20:
            return None
        return Fault("too much memory", f"it used more than {self._memory_mib:g} MiB")

    def _look(self) -> Fault | None:
        allowance, processes = self._allowance, self._processes()
        if len(processes) > allowance.processes:
            return Fault("too many processes", f"it ran over {allowance.processes:g} processes")
        if fault := self._memory_fault(processes):
            return fault
        if _disk_use(self._folder) > self._most_bytes:
            return too_much_output(allowance)
        return self.out_of_time() if self._charged_seconds(processes) > self.seconds else None
