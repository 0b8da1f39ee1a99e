"""Describes this machine, or the share of it that a container gets."""

import math
import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMORY_VARIABLE = "MPILAB_MEMORY_MIB"  # for a limit that cannot be seen from inside
_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in `files`, for each control group around this process that sets them."""
    lines = _MEMBERSHIP.read_text(encoding="utf-8").splitlines() if _MEMBERSHIP.exists() else []
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        # A container may have its own group mounted at the top, and none of those that are named.
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            folder = _CGROUPS / (controllers and controller) / group
            with suppress(OSError, ValueError):  # "max" and -1 both mean no limit
                words = " ".join((folder / file).read_text(encoding="utf-8") for file in files)
                if min(numbers := list(map(int, words.split()))) > 0:
                    yield numbers


def cpu_quota() -> float:
    """How many cores' worth of time this process may use, or infinity."""
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min((time / period for time, period in quotas), default=math.inf)


def memory_mib() -> float:
    sizes = [*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    sizes.append([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")])
    stated = os.environ.get(MEMORY_VARIABLE, "")
    return min(min(sizes)[0] / 2**20, int(stated) if stated.isdecimal() else math.inf)


def cores() -> int:
    """How many can be kept busy."""
    return math.ceil(min(len(os.sched_getaffinity(0)), cpu_quota()))


def description() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    return f"{model[1] if model else platform.machine()}, {cores()} cores"


def distribution() -> str:
    """Such as Debian 12."""
    release = platform.freedesktop_os_release()
    return f"{release['ID'].capitalize()} {release.get('VERSION_ID', '')}".strip()
