"""mpilab demo: a first tour, which prints each command before it runs it."""

import argparse
import os
import shlex
from pathlib import Path

from mpilab import cli, launch
from mpilab.basics import paths
from mpilab.basics.lab_settings import command_words
from mpilab.basics.labs import LabFolder, all_labs, in_order, runnable
from mpilab.grading import sandbox
from mpilab.measuring.sweep import graph_name, sweep_of, takes_program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="gets the results")


def _announce(*words: str | Path) -> None:
    shown = (os.path.relpath(word) if isinstance(word, Path) else word for word in words)
    print(f"\n$ {shlex.join(shown)}", flush=True)


def _lab(lab: LabFolder, out: Path) -> bool:
    def filled(template: str, data: str | Path, results: str | Path) -> list[str]:
        return command_words(template, {"data": data, "out": results}, f"{lab.file}: demo")

    for template in lab.settings.demo:
        shown = filled(template, os.path.relpath(paths.DATA), os.path.relpath(out))
        _announce("mpirun", "-n", "4", lab.program, *shown)
        command = [str(lab.program), *filled(template, paths.DATA, out)]
        if not launch.run(launch.Job(4, command, echo=True)).ok:
            return False
    if (lab.path / "demo.py").exists():
        lab.load("demo", "show")(out)
    return True


def _mpilab(*args: str | Path) -> bool:
    _announce(paths.BIN / "mpilab", *args)
    return cli.main(list(map(str, args))) == 0


def run(args: argparse.Namespace) -> int:
    args.out.mkdir(parents=True, exist_ok=True)
    labs = list(runnable(lab for lab in in_order(all_labs()) if lab.settings.demo))
    # It grades only the suite's own solutions, which need no confining.
    unconfined = ["--no-sandbox"] if sandbox.why_unavailable() else []
    if not (
        all(_lab(lab, args.out) for lab in labs)
        and _mpilab("grade", *unconfined)
        and _mpilab("time", "--out", args.out, "--repeats", "2")
    ):
        return 1
    if lab := next(filter(takes_program, labs), None):
        variants, graph = " against ".join(sweep_of(lab).variants), f"{graph_name(lab)}.png"
        print(f"\nThe timing graph of {variants} is {(args.out / graph).absolute()}")
    return 0
