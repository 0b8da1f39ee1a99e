"""Picks the subcommand, and turns its errors into a line and a status."""

import argparse
import importlib
import os
import signal
import sys
from typing import NoReturn

from mpilab.basics import edition, loading, paths
from mpilab.basics.errors import InputError, UsageError

# Each is a module in mpilab/commands. Only the one that runs is imported, so start-up is quick.
COMMANDS = {
    "demo": "run and grade the core labs, and draw the timing graph",
    "run": "run a lab or your own program, for real or on a simulated cluster",
    "time": "time the labs, or your own program, at several rank counts, and draw graphs",
    "report": "run the timing experiments, and write Timing.pdf and a web page",
    "grade": "grade a submission, a class or the suite's labs, on answers and messages",
    "draft": "write an assignment's file from a solution and a sample command",
    "handout": "write the starter kit for students",
    "package": "pack the tools for students, without the solutions",
    "gradescope": "build the zip of a Gradescope autograder",
    "generate": "make a seeded image, text, list of numbers or network",
    "bench": "benchmark the labs against their peers",
    "trace": "show every message of an MPI program, and explain a hang",
    "replays": "write the replays that the lab sheets link to",
    "doctor": "check the compiler, MPI, launcher, cores, SimGrid and sandbox",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def _run(argv: list[str]) -> int:
    parser = _Parser(prog="mpilab", description="Run, trace, time and grade MPI programs.")
    parser.add_argument("--version", action="version", version=f"mpilab {paths.VERSION}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    left_out = edition.INSTRUCTORS_COMMANDS * edition.FOR_STUDENTS
    if argv and argv[0] in left_out:
        raise UsageError(f"{argv[0]} is for instructors, and is not in the students' package")
    for name, summary in (pair for pair in COMMANDS.items() if pair[0] not in left_out):
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            command = importlib.import_module(f"mpilab.commands.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    args = parser.parse_args(argv)
    return args.run(args)


def main(argv: list[str]) -> int:
    # Unwinding, as for Ctrl-C, ends the running job and removes drafts.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        status = _run(argv)
        sys.stdout.flush()
        return status
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status
    except BrokenPipeError:  # its reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        return 1
    except MemoryError as error:
        error.__traceback__ = None  # its frames hold the memory
        print("error: out of memory", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"error: {error}; on Debian, install python3-{error.name}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except Exception as error:
        if not (in_a_lab := loading.blame(error)):
            raise
        print(f"error: {in_a_lab}", file=sys.stderr)
        return in_a_lab.status
