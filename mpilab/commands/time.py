"""mpilab time: times at several rank counts, as a table and as graphs."""

import argparse
from pathlib import Path

from mpilab import launch
from mpilab.basics import arguments
from mpilab.basics.errors import UsageError
from mpilab.basics.labs import all_labs
from mpilab.basics.process import Limits
from mpilab.commands.time_labs import time_labs
from mpilab.commands.time_programs import commands_of, launcher_for, time_programs
from mpilab.launch.programs import add_build_arguments
from mpilab.measuring import sweep
from mpilab.measuring.any_program import Timer, check_sizes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", required=True, help="gets timing.csv and the graphs")
    add(
        "--program",
        type=Path,
        action="append",
        metavar="PATH",
        help="time your own: a program, source or folder; repeat it to compare several",
    )
    add("--weak", action="store_true", help="its problem grows with the ranks, as in {1000*ranks}")
    add_build_arguments(parser)
    labs = [lab.name for lab in all_labs()]
    add("--lab", action="append", choices=labs, help="time only this (default: the core labs)")
    add("--ranks", type=arguments.rank_counts, help="(default: 2,4,8,16 for a lab, or 1,2,4,8)")
    add("--repeats", type=arguments.whole_number(1, 1000), help="(default: 5, or 1 if simulated)")
    arguments.add_workload_arguments(parser)
    add("--timeout", type=arguments.positive, default=60, help="seconds a run (default: 60)")
    launch.add_launcher_arguments(parser, clusters=True)
    add(
        "args",
        nargs=argparse.REMAINDER,
        metavar="-- ARGS",
        help="for --program; without them, a program for a lab gets that lab's",
    )


def _is_for_the_lab(program: Path) -> bool:
    """Whether it holds the words that the lab's program prints. A script may only pass them on."""
    if not any(map(sweep.takes_program, all_labs())):
        return False
    words = sweep.sweep_of(sweep.students_lab()).student_prints.lower().encode()
    data = program.read_bytes()
    return data.startswith(b"#!") and program.suffix != ".py" or words in data.lower()


def run(args: argparse.Namespace) -> int:
    programs: list[Path] = args.program or []
    is_any = args.args or args.weak or args.build or args.executable or len(programs) > 1
    is_any = is_any or any(each.is_dir() for each in programs)
    if is_any and (not programs or args.lab or args.args[:1] not in ([], ["--"])):
        raise UsageError("arguments follow --, and go with --program and no --lab")
    check_sizes(args.args)
    args.out.mkdir(parents=True, exist_ok=True)
    may_be_any = programs and programs[0].is_file() and not (args.lab or args.text or args.word)
    if is_any or (may_be_any and not _is_for_the_lab(programs[0])):
        launcher = launcher_for(args)
        with launcher.scratch_folder(args.out) as scratch:
            commands = commands_of(args, launcher, scratch)
            # Its words may come from a header.
            if is_any or not _is_for_the_lab(Path(next(iter(commands.values()))[0])):
                limits = Limits(args.timeout)
                time_programs(args, Timer(commands, args.args[1:], launcher, limits, scratch))
                return 0
    time_labs(args, programs[0] if programs else None)
    return 0
