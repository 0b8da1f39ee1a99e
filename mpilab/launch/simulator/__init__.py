"""Simulated clusters, on SimGrid. docs/clusters.md describes the model."""

from pathlib import Path

from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.build.wrappers import SIMULATOR_LIBRARY

LIBRARY = SIMULATOR_LIBRARY
WORK_CLOCK = paths.PRIVATE / "libmpilab_work_clock.so"


def why_unavailable() -> str | None:
    """Why nothing can be simulated here, or None if it can."""
    if paths.NO_SIMULATOR:
        return f"this mpilab has no SimGrid simulator: {paths.NO_SIMULATOR}"
    if not Path(paths.SMPIMAIN).is_file():
        return f"SimGrid's {paths.SMPIMAIN} is missing; install libsimgrid-dev"
    return None if LIBRARY.exists() else f"the simulator {paths.NOT_BUILT}"


def require() -> None:
    if reason := why_unavailable():
        raise InputError(f"cannot simulate a cluster: {reason}")
