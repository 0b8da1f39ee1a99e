"""mpilab handout: the starter kit."""

import argparse
from pathlib import Path

from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.files import write_bytes
from mpilab.basics.labs import add_lab_argument, all_labs, chosen_labs
from mpilab.commands.assignment_kit import assignment_files
from mpilab.commands.kit import INDEX_PAGES, kit_files
from mpilab.commands.progress import KIT_FILE
from mpilab.grading.rubric import read_rubric


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="gets the kit")
    add_lab_argument(parser)
    parser.add_argument("--solutions", action="store_true", help="fill in the skeletons")
    parser.add_argument("--rubric", metavar="FILE", help="an assignment (default: all the labs)")
    parser.add_argument("--no-sandbox", action="store_true", help="for its reference's runs")


def _labs_kit(args: argparse.Namespace) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """What to write, and what it may replace. A kit that lacks a lab of --lab gains just that."""
    is_kit, labs = (args.out / KIT_FILE).exists(), chosen_labs(args.lab)
    there = [lab for lab in all_labs() if is_kit and (args.out / "sheets" / lab.name).is_dir()]
    if not (args.lab and there and set(labs) - set(there)):
        return kit_files(labs, solved=args.solutions), {}
    old = kit_files(there, solved=args.solutions)
    whole = kit_files([*there, *labs], solved=args.solutions)
    return {name: data for name, data in whole.items() if old.get(name) != data}, old


def run(args: argparse.Namespace) -> int:
    if args.rubric and args.lab:
        raise UsageError("an assignment has a kit of its own, so give --rubric or --lab")
    if args.rubric:
        rubric, old = read_rubric(args.rubric), dict[str, bytes]()
        kit = assignment_files(rubric, solved=args.solutions, confine=not args.no_sandbox)
    else:
        kit, old = _labs_kit(args)
    for name, contents in kit.items():
        ours = (contents, old.get(name) if name in INDEX_PAGES else None)
        if (path := args.out / name).exists() and path.read_bytes() not in ours:
            raise InputError(f"{path}: this may be someone's work; give --out a new folder")
    for name, contents in kit.items():
        write_bytes(args.out / name, [contents])
        if contents.startswith(b"#!"):
            (args.out / name).chmod(0o755)
    print(f"The {'solutions are' if args.solutions else 'starter kit is'} in {args.out}")
    return 0
