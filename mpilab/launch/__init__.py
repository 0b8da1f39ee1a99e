"""Starts MPI jobs, for real or in the simulator."""

from mpilab.launch.jobs import (
    ANY_HOST,
    ONE_HOST,
    Job,
    Launcher,
    add_launcher_arguments,
    command_line,
    launcher_from,
    preloading,
    run,
)

__all__ = [
    "ANY_HOST",
    "ONE_HOST",
    "Job",
    "Launcher",
    "add_launcher_arguments",
    "command_line",
    "launcher_from",
    "preloading",
    "run",
]
