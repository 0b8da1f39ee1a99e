"""mpilab draft: an assignment's file, from a solution and a sample command."""

import argparse
import json
import os
import re
import shlex
from pathlib import Path

from mpilab.basics import arguments
from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.files import require_writable, write_text
from mpilab.basics.table import MOST_RANKS
from mpilab.basics.toml_file import portable
from mpilab.grading.assignments.drafting import draft
from mpilab.grading.assignments.sample import Sample
from mpilab.grading.lookup import ASSIGNMENT_FILE
from mpilab.grading.rubric import ASSIGNMENT_SCHEMA
from mpilab.launch.programs import add_build_arguments, get_requested_spec
from mpilab.trace.sites import printable

_LAUNCHER = re.compile(r"(.*/)?(mpirun|mpiexec|srun)[.\w]*")
_USUAL_RANKS = 4


class _PrintSchema(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(json.dumps(portable(ASSIGNMENT_SCHEMA), indent=1))
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] SOLUTION -- COMMAND"
    parser.epilog = "For example: mpilab draft solution -- mpirun -n 4 ./life glider.txt 40 out.txt"
    add = parser.add_argument
    add("solution", type=Path, metavar="SOLUTION", help="a source file or a folder")
    add("command", nargs="+", metavar="COMMAND", help="how it is run, from the folder of --out")
    add("-n", dest="ranks", type=arguments.whole_number(1, MOST_RANKS), metavar="P", help="ranks")
    add("--stdin", type=Path, metavar="FILE", help="what it reads as its standard input")
    add(
        "--input",
        action="append",
        default=[],
        metavar="FILE",
        help="a file or folder that it reads, if neither COMMAND nor its code has that name",
    )
    add_build_arguments(parser)
    add(
        "--out",
        type=Path,
        default=Path(ASSIGNMENT_FILE),
        metavar="FILE",
        help="(default: %(default)s)",
    )
    add("--no-sandbox", action="store_true", help="run the solution without bubblewrap")
    add(
        "--schema",
        action=_PrintSchema,
        nargs=0,
        help="print the JSON Schema of the file, for an editor",
    )


def _sample(args: argparse.Namespace) -> Sample:
    """The command may be quoted whole, and may begin with mpirun."""
    words, ranks, stdin = list(args.command), args.ranks, args.stdin and str(args.stdin)
    try:
        words = shlex.split(words[0]) if len(words) == 1 else words
    except ValueError as error:
        raise UsageError(f"the command cannot be read: {str(error).lower()}") from error
    if words and _LAUNCHER.fullmatch(words[0]):
        del words[0]
        while words and words[0].startswith("-"):
            if words.pop(0) in ("-n", "-np") and words and words[0].isdecimal():
                ranks = int(words.pop(0))
    if "<" in words[:-1]:
        place = words.index("<")
        stdin, words = words[place + 1], words[:place] + words[place + 2 :]
    if not stdin and (given := Path("/dev/stdin")).is_file() and given.stat().st_size:
        stdin = os.path.relpath(given.resolve(), args.out.parent)  # the shell has taken the <
    if not words or re.match(r"-|\d", words[0]):
        raise UsageError("the command must begin with the program, as in -- ./heat 100")
    if set(words) & {"|", ">", ">>", "&&", ";"}:
        raise UsageError("give only the program and its arguments, with no pipe or >")
    if not 1 <= (ranks := ranks or _USUAL_RANKS) <= MOST_RANKS:
        raise UsageError(f"a case may have at most {MOST_RANKS} ranks")
    program, plan = Path(words[0]).name, get_requested_spec(args)
    return Sample(args.solution, plan, program, words[1:], stdin or "", ranks, args.input)


def run(args: argparse.Namespace) -> int:
    sample = _sample(args)
    if not args.solution.exists():
        raise InputError(f"{args.solution}: there is no such source file or folder")
    if args.out.exists():
        raise InputError(f"{args.out}: this may be someone's work; give --out a new name")
    require_writable(args.out)
    text, unfinished, build_notes = draft(sample, args.out, confine=not args.no_sandbox)
    write_text(args.out, text)
    for note in build_notes:
        print(printable(note))
    print(f"wrote {args.out}; read its comments, and set the weights")
    if unfinished:
        print(f"It cannot grade anyone until you mend its answers: {printable(unfinished)}")
    print(f"After a change, check it with: mpilab grade --rubric {shlex.quote(str(args.out))}")
    return 0
