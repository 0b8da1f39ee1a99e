import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from hypothesis import settings

SOURCE = Path(__file__).resolve().parents[2]
os.environ.setdefault("MPILAB_PREFIX", str(SOURCE / "build"))
sys.path.insert(0, os.environ["MPILAB_PREFIX"] + "/share/mpilab")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """Cuts the cost of starting a job by two thirds, under MPICH over UCX.

    MPI_Init otherwise spins in a barrier without yielding, and maps every transport. A program
    could notice these settings, so mpilab itself does not use them. With them, MPICH 5.0.2 over
    UCX 1.22 hangs when a receive from any source takes a synchronous message that came early.
    """
    from mpilab import launch
    from mpilab.basics import paths
    from mpilab.build.tool_access import discover_tool_access

    paths.reach_conda()  # as bin/mpilab does
    discover_tool_access()  # so that each fork has the result already
    release = subprocess.check_output([paths.MPIEXEC, "--version"], text=True)
    if re.search(r"Version: +4\.", release):
        launch.ONE_HOST.update(MPIR_CVAR_NOLOCAL="1", UCX_TLS="self,posix,cma")


def pytest_runtest_setup(item):
    from abilities import require

    for mark in item.iter_markers("needs"):
        require(*mark.args)


def pytest_terminal_summary(terminalreporter):
    """One line for each reason. pytest's own summary has one for each place."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count} skipped: {reason}")
