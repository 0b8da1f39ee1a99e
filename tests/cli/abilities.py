"""What a machine may lack. A test that needs it is skipped, with the reason.

Mark the test `@needs("sandbox")`, or call `require("sandbox")`. A name that is not in _PROBES is
that of a program.
"""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process
from mpilab.grading import sandbox
from mpilab.launch import simulator


def _unless_it_runs(command, reason):
    return None if shutil.which(command[0]) and run_process(command, Limits()).ok else reason


def _no_fortran():
    if not (shutil.which("gfortran") and list(Path(paths.MPICXX).parent.glob("mpifort*"))):
        return "there is no Fortran compiler"


def _no_autograder():
    if paths.MPIEXEC != "/usr/bin/mpiexec.mpich":
        return "the autograder uses Debian's MPICH and Python, and this build does not"
    return why_not("root") and why_not("sandbox")  # it needs one of the two


_PROBES = {
    "autograder": _no_autograder,
    "sandbox": sandbox.why_unavailable,
    "simulator": simulator.why_unavailable,
    "fortran": _no_fortran,
    "root": lambda: "only root can run a program as another user" if os.geteuid() else None,
    "small disk": lambda: _unless_it_runs(
        ["bwrap", "--dev-bind", "/", "/", "--size", "4096", "--tmpfs", "/tmp", "true"],
        "bubblewrap cannot make a small disk here",
    ),
    "network namespaces": lambda: _unless_it_runs(
        ["unshare", "--map-root-user", "--net", "--mount", "ip", "link", "add", "type", "veth"],
        "network namespaces cannot be made here",
    ),
}


@cache
def why_not(name):
    if name in _PROBES:
        return _PROBES[name]()
    return None if shutil.which(name) else f"{name} is not installed"


needs = pytest.mark.needs  # conftest.py passes its names to `require`


def require(*names):
    for name in names:
        if reason := why_not(name):
            pytest.skip(reason)


def skip_if_refused(result):
    """Most tests grade or simulate in passing. mpilab then names what this machine lacks."""
    for name, clue in (("sandbox", "bubblewrap"), ("simulator", "SimGrid")):
        reason = not result.ok and clue in result.stderr and why_not(name)
        if reason and reason in result.stderr:
            pytest.skip(reason)
    if not result.ok and "there is none on PATH; get it" in result.stderr:
        require("micromamba")
