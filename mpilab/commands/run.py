"""mpilab run: start a lab or a student's program, for real or on a simulated cluster."""

import argparse
import sys
from pathlib import Path

from mpilab import launch
from mpilab.basics import arguments
from mpilab.basics.process import Limits
from mpilab.launch.programs import add_build_arguments, find_command
from mpilab.launch.simulator.job import deadlocked

_TIMED_OUT = 124  # as for timeout(1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exits with the program's status, 3 for a simulated deadlock, or 124 after --timeout."
    )
    add = parser.add_argument
    add("-n", dest="ranks", type=arguments.rank_count, required=True, metavar="P", help="ranks")
    launch.add_launcher_arguments(parser, clusters=True)
    add_build_arguments(parser)
    add("--timeout", type=arguments.seconds, metavar="SECONDS", help="stop the job after this long")
    add("program", metavar="LAB", help="a lab, a source, a folder or a program; put -- before it")
    add("args", nargs=argparse.REMAINDER, metavar="ARGS", help="its arguments")


def run(args: argparse.Namespace) -> int:
    launcher = launch.launcher_from(args)
    with launcher.scratch_folder(Path.cwd()) as scratch:
        command = find_command(args, launcher, scratch)
        limits = Limits(args.timeout)
        result = launch.run(
            launch.Job(args.ranks, command, limits=limits, echo=True, stdin=True, launcher=launcher)
        )
    if result.stopped:
        print(f"error: the job was still running after {args.timeout:g} s", file=sys.stderr)
        return _TIMED_OUT
    if deadlocked(result):
        print("mpilab trace, with the same arguments, shows who waits for whom", file=sys.stderr)
    return result.status if result.status >= 0 else 128 - result.status
