"""mpilab grade: a submission, a starter kit, a class, or the suite's own labs."""

import argparse
import math
import os
import secrets
import shlex
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mpilab import launch
from mpilab.basics import arguments, edition, machine
from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.files import sole_writer
from mpilab.basics.labs import all_labs, in_order, lab_around, runnable
from mpilab.commands import progress
from mpilab.grading import feedback, sandbox, suite
from mpilab.grading.archives import archive_suffix
from mpilab.grading.assignments.preparing import checked
from mpilab.grading.destinations import check_for_one
from mpilab.grading.grader import Grader
from mpilab.grading.lookup import ASSIGNMENT_FILE, find_rubric, shipped
from mpilab.grading.results import PartResult, Report, gradescope_results
from mpilab.grading.rubric import Rubric, read_rubric, sources_in
from mpilab.grading.runner import Runner, runner_for
from mpilab.grading.submission import Refused, Submission, read_submission
from mpilab.trace.sites import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Given PATH or nothing, it exits with 1 unless every point is earned."
    parser.epilog += " Given only an assignment as --rubric, it checks that against its reference."
    add = parser.add_argument
    add(
        "path",
        type=Path,
        nargs="?",
        metavar="PATH",
        help="a submission: a folder, a zip or one source file (default: in a starter kit, "
        "say what is done and what comes next; elsewhere, check the suite's own labs)",
    )
    add("--class", dest="folder", type=Path, metavar="DIR", help="grade a class's folder or zip")
    add("--out", type=Path, metavar="DIR", help="gets the pages (default for PATH: feedback)")
    add(
        "--rubric",
        metavar="FILE",
        help=f"a TOML file or its folder, or one of {', '.join(shipped())}",
    )
    add("--json", type=Path, metavar="FILE", help="write the results in Gradescope's format")
    add("--early-json", action="store_true", help="write them after each part, too")
    add(
        "--seed",
        type=arguments.seed,
        nargs="?",
        const=secrets.randbelow(10**9),
        metavar="N",
        help="draw fresh cases from N, or at random (default: 0, the public cases)",
    )
    add("--hide-seed", action="store_true", help="keep the seed out of what a student is shown")
    add(
        "--time-limit",
        type=arguments.seconds,
        metavar="SECONDS",
        help="end by then, with the points that PATH has earned so far",
    )
    add("--case", action="append", metavar="PART/NAME", help="run only this case, such as a/star")
    add(
        "--jobs",
        type=arguments.whole_number(1, 256),
        default=machine.cores(),
        metavar="N",
        help="how many of a class to grade at once (default: one for each core)",
    )
    add("--no-sandbox", action="store_true", help="run submissions without bubblewrap")
    launch.add_launcher_arguments(parser)


def _grade_suite(launcher: launch.Launcher) -> int:
    labs = runnable(lab for lab in in_order(all_labs()) if lab.settings.samples)
    cases = [case for lab in labs for case in lab.settings.samples]
    passed = 0
    for case in cases:
        faults = suite.faults_of(case, launcher)
        passed += not faults
        command = f"mpirun -n {case.ranks} {case.lab} {shlex.join(case.args)}"
        print("\n      ".join([f"{'FAIL' if faults else 'pass'}  {command}", *faults]), flush=True)
    if launcher.is_local:
        print("Each case checks the answer and, under the tracer, the rules of communication.")
    else:
        print("The rules were not checked, because the tracer sees only this machine.")
    print(f"{passed} of {len(cases)} cases passed")
    return 0 if passed == len(cases) else 1


def _chosen(grader: Grader, names: Sequence[str]) -> Grader:
    """With only the cases of --case."""
    cases, prepared, rubric = dict(grader.cases), dict(grader.prepared), grader.runner.rubric
    known = [f"{part}/{case.name}" for part, own in cases.items() for case in own]
    known += [f"{part}/{key}" for part, each in prepared.items() for key in each.races]
    families = [f"{part}/{case.family}" for part, own in cases.items() for case in own]
    if unknown := [name for name in names if name.endswith("/") or name not in known + families]:
        raise UsageError(f"there is no case {unknown[0]!r}; there are {', '.join(known)}")
    for part, own in cases.items():
        mine = [name.partition("/")[2] for name in names if name.startswith(f"{part}/")]
        cases[part] = [case for case in own if case.name in mine]
        if part in prepared:
            prepared[part] = prepared[part].only(mine)
            cases[part] = prepared[part].cases
    rubric = replace(rubric, parts=[part for part in rubric.parts if cases[part.name]])
    runner = replace(grader.runner, rubric=rubric)
    return replace(grader, runner=runner, cases=cases, prepared=prepared, only_cases=names)


def _runner(args: argparse.Namespace, rubric: Rubric, hidden: Sequence[Path]) -> Runner:
    launcher = launch.launcher_from(args)
    is_timed = any(part.task and part.task.times_for_real for part in rubric.parts)
    if not (launcher.is_local or is_timed):
        raise UsageError("submissions run on this machine: leave out --hostfile and --launcher")
    if not (launcher.is_local or args.no_sandbox):
        raise UsageError("other hosts have no sandbox, so timing on them needs --no-sandbox")
    args.jobs = 1 if is_timed else args.jobs  # or the students' runs would slow each other
    deadline = time.monotonic() + (args.time_limit or math.inf)
    # Students grade only their own work, often in a container that allows no sandbox.
    confine = not (args.no_sandbox or (edition.FOR_STUDENTS and sandbox.why_unavailable()))
    return replace(runner_for(rubric, confine, hidden), deadline=deadline, launcher=launcher)


def _rubric_name(args: argparse.Namespace, rubric: Rubric) -> str:
    """A student who reads the course's feedback has only the kit's copy of an assignment."""
    if (args.folder or args.early_json) and all(part.task for part in rubric.parts):
        return rubric.home.name.removeprefix("lab_") if rubric.home else ASSIGNMENT_FILE
    return args.rubric


def _grader(args: argparse.Namespace, rubric: Rubric, hidden: list[Path]) -> Grader:
    seed = args.seed or 0
    hides_seed = bool(seed and (args.hide_seed or args.folder))
    flags = ["--rubric", _rubric_name(args, rubric)] * bool(args.rubric)
    flags += ["--seed", str(seed)] * bool(seed and not hides_seed)
    if args.no_sandbox and args.path and not args.early_json:  # it is repeated on this machine
        flags.append("--no-sandbox")
    if seed and not args.hide_seed:
        print(f"The cases are drawn from seed {seed}.")
    named = {name.partition("/")[0] for name in args.case or ()}
    if named and named <= {part.name for part in rubric.parts}:  # spares the others' references
        rubric = replace(rubric, parts=[p for p in rubric.parts if p.name in named or not p.task])
    runner = _runner(args, rubric, hidden)
    # The backstop ends a reference that takes too long, which is not the student's fault.
    unhurried = replace(runner, deadline=math.inf)
    prepare = partial(checked, unhurried, seed=seed, for_practice=not (args.folder or args.json))
    prepared = {part.name: prepare(part)[0] for part in rubric.parts if part.task}
    cases = {p.name: prepared[p.name].cases if p.task else p.cases(seed) for p in rubric.parts}
    grader = Grader(runner, seed, cases, flags, hides_seed, prepared=prepared)
    return _chosen(grader, args.case) if args.case else grader


def _check_assignment(args: argparse.Namespace, rubric: Rubric) -> int:
    runner = _runner(args, rubric, [])
    for part in (part for part in rubric.parts if part.task):
        prepared, preparing = checked(runner, part, args.seed or 0)
        if preparing.of_reference:
            print(feedback.part_text(preparing.of_reference))
        else:
            print(f"{part.title}: it has no MPI reference, so its rules have not been tried.")
        print(f"Its cases are {', '.join(f'{part.name}/{c.name}' for c in prepared.cases)}.")
    print(f"{rubric.path} is ready for grading.")
    return 0


def _candidates(name: str | None) -> Iterator[tuple[Path, list[str]]]:
    """Rubrics and their sources. One that cannot be read matters only if no released one suits."""
    broken = None
    for path in [find_rubric(name)] if name else shipped().values():
        if broken and not ((home := lab_around(path)) and home.is_released):
            break
        try:
            yield path, sources_in(path)
        except InputError as error:
            broken = broken or error
    if broken:
        raise broken


def _rubric_for(args: argparse.Namespace, submission: Submission) -> Rubric:
    """Without --rubric, the first built-in one that names a file of the submission."""
    one_file, passed_over = args.path.is_file() and not archive_suffix(args.path.name), []
    for path, sources in _candidates(args.rubric):
        if found := [source for source in sources if submission.matches(source)]:
            return read_rubric(path, [args.path], only=found[0] if one_file else None)
        passed_over += sources
    if not args.rubric and (own := args.path / ASSIGNMENT_FILE).exists():
        # It is not taken unasked, because its commands run outside the sandbox.
        raise InputError(f"{args.path}: if this is your own kit, add --rubric {own}")
    rubric = read_rubric(args.rubric, [args.path])
    is_one = len(rubric.sources) == 1 or (len(rubric.parts) == 1 and rubric.parts[0].task)
    if one_file and not (is_one and len(submission.programs) == 1):
        names = ", ".join(dict.fromkeys(passed_over))
        raise InputError(f"{args.path}: expected a folder, a zip, or a file named one of {names}")
    return rubric


def _grade_one(args: argparse.Namespace) -> int:
    if not (args.path.is_dir() or args.path.is_file()):
        raise InputError(f"{args.path}: there is no such folder, zip or source file")
    out = args.out or Path("feedback")
    check_for_one(args.path, out, args.json, Path(args.rubric or os.devnull))
    try:
        submission = read_submission(args.path)
    except Refused as refusal:
        if args.early_json:
            refused = _grader(args, read_rubric(args.rubric, [args.path]), []).refuse(str(refusal))
            feedback.write_json(args.json, gradescope_results(refused))
        raise InputError(f"{args.path}: {printable(str(refusal))}") from refusal
    rubric = _rubric_for(args, submission)
    submission.settle(rubric.sources)
    with sole_writer(out):
        return _grade_submission(args, _grader(args, rubric, [args.path, out]), submission, out)


def _grade_submission(
    args: argparse.Namespace, grader: Grader, submission: Submission, out: Path
) -> int:
    for note in submission.notes:
        print(f"About your files: {printable(note)}.")

    def show(report: Report, part: PartResult) -> None:
        print(feedback.part_text(part), end="\n\n", flush=True)
        if args.early_json:
            feedback.write_json(args.json, gradescope_results(report))

    report = grader.grade(submission, str(args.path), show)
    print(feedback.total_text(report))
    if args.json:
        feedback.write_json(args.json, gradescope_results(report))
    page = feedback.write_feedback(out, args.path.resolve().name, report)
    perfect = report.score == report.worth
    print(f"wrote {page}" + ("" if perfect else ", with the trace and the inputs of each fault"))
    if progress.kit_around(Path()):
        print("To see what is done and what comes next, run mpilab grade with nothing after it.")
    return 0 if perfect else 1


def _grade_kit(args: argparse.Namespace, kit: Path) -> int:
    out = args.out or kit / "feedback"

    def grader_for(rubric: Rubric, name: str | None) -> Grader:
        own = argparse.Namespace(**vars(args) | {"rubric": name, "path": kit})
        return _grader(own, rubric, [kit, out])

    return progress.show_progress(kit, args.rubric, out, grader_for)


def _grade_without_path(args: argparse.Namespace, launcher: launch.Launcher) -> int:
    is_whole = not (args.json or args.case or args.seed is not None)
    if is_whole and args.rubric in (None, *shipped()) and (kit := progress.kit_around(Path())):
        return _grade_kit(args, kit)
    if edition.FOR_STUDENTS and Path(ASSIGNMENT_FILE).exists():
        raise UsageError(f"in this kit, run mpilab grade . --rubric {ASSIGNMENT_FILE}")
    if edition.FOR_STUDENTS:
        raise UsageError("name the file to check, or run mpilab grade alone in the kit's folder")
    only_rubric = args.rubric and not (args.json or args.out or args.case)
    rubric = read_rubric(args.rubric) if only_rubric else None
    if rubric and any(part.task for part in rubric.parts):
        return _check_assignment(args, rubric)
    if args.rubric or args.json or args.out or args.case or args.seed is not None:
        raise UsageError("--rubric, --json, --out, --case and --seed need PATH or --class")
    return _grade_suite(launcher)


def run(args: argparse.Namespace) -> int:
    launcher = launch.launcher_from(args)
    if args.folder and edition.FOR_STUDENTS:
        raise UsageError("--class is for instructors, and is not in the students' package")
    if not args.path and not args.folder:
        return _grade_without_path(args, launcher)
    if not (launcher.is_local or args.rubric):
        raise UsageError("submissions run on this machine: leave out --hostfile and --launcher")
    if args.early_json and not args.json:
        raise UsageError("--early-json needs --json")
    if not args.folder:
        return _grade_one(args)
    if args.path or args.json or not args.out:
        raise UsageError("--class needs --out, which gets each student's JSON, and takes no PATH")
    if args.time_limit:
        raise UsageError("--time-limit is for one submission; a class's limits are in its rubric")
    from mpilab.commands.grade_class import grade_class  # an autograder lacks what this imports

    return grade_class(args, lambda rubric: _grader(args, rubric, [args.folder, args.out]))
