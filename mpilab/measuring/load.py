"""Notices other programs that use this machine's cores while ours are timed.

A load average would lag, and our own ranks would raise it. So this takes the time for which the
cores were busy, less what this process and its children used.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

_BUSY_SHARE = 0.25  # of all the cores
_LEAST_SECONDS = 0.3  # the system counts in ticks, so less may be rounding


def _others_seconds() -> float:
    every = psutil.cpu_times(percpu=True)
    ours = [every[core] for core in os.sched_getaffinity(0) if core < len(every)] or every
    return sum(core.user + core.nice + core.system for core in ours) - sum(os.times()[:4])


@dataclass
class Load:
    available: float = 0  # in seconds of a core, while it watched
    taken: float = 0

    @contextmanager
    def watching(self) -> Iterator[None]:
        start, before = time.monotonic(), _others_seconds()
        yield
        self.taken += _others_seconds() - before
        self.available += (time.monotonic() - start) * len(os.sched_getaffinity(0))

    @property
    def warning(self) -> str:
        """A sentence for a figure, or nothing."""
        if self.taken < max(_LEAST_SECONDS, _BUSY_SHARE * self.available):
            return ""
        return (
            f"The machine was busy: other programs used {min(1, self.taken / self.available):.0%} "
            "of its cores, so the measured times are too long."
        )
