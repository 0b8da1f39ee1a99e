"""mpilab report: run the timing experiments, and write Timing.pdf and index.html from them."""

import argparse
import datetime
import importlib
import platform
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from mpilab import launch
from mpilab.basics import arguments, machine, paths
from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.labs import all_labs, runnable
from mpilab.basics.process import Limits
from mpilab.launch import simulator
from mpilab.launch.simulator.clusters import Cluster, add_link_arguments, links_from
from mpilab.measuring.collecting import Collector
from mpilab.measuring.engine import Engine
from mpilab.measuring.experiments import Experiment
from mpilab.measuring.inside import Observer
from mpilab.measuring.results import Circumstances, Results, read_results, write_results
from mpilab.measuring.sweep import students_lab, takes_program
from mpilab.report.answers import FILE_NAME, check_answers, progress, updated_answers
from mpilab.report.drawing import write_report
from mpilab.report.questions import questions_for
from mpilab.report.sections import Section, find_sections, replacements, section_claims, sections_of
from mpilab.trace.sites import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", required=True, help="gets the report and its raw data")
    add("--program", type=Path, metavar="FILE", help="your own: a .cpp file or a program")
    add("--name", metavar="NAME", help=f"yours, for {FILE_NAME} and the first page")
    add("--redraw", action="store_true", help="run nothing, and draw the raw data in DIR again")
    sections = ", ".join(section_claims().names())
    add("--section", action="append", metavar="NAME", help=f"may be repeated; among {sections}")
    add("--experiments", type=Path, metavar="DIR", help="files that replace the labs' experiments")
    add("--repeats", type=arguments.whole_number(1, 1000), help="of each run whose time varies")
    arguments.add_workload_arguments(parser)
    add("--timeout", type=arguments.seconds, metavar="SECONDS", help="for a run (default: 120)")
    launch.add_launcher_arguments(parser)
    add_link_arguments(parser)


def _sections(args: argparse.Namespace) -> list[Section]:
    if not args.section:
        labs = runnable(lab for lab in all_labs() if lab.settings.sections)
        return sections_of([students_lab()] if args.program else labs)
    for name in args.section:
        if not find_sections([name]):
            known = ", ".join(section_claims().names())
            raise UsageError(f"there is no section {name!r}; there are {known}")
    return find_sections(args.section)


def _experiments(args: argparse.Namespace, sections: list[Section]) -> list[Experiment]:
    own = replacements(args.experiments) if args.experiments else {}
    found = [each for s in sections for each in (own[s] if s in own else s.experiments())]
    if args.program:
        timed = (section.lab for section in sections if takes_program(section.lab))
        lab = next(timed, None) or students_lab()
        found = [replace(e, student=args.program) if e.program == lab.name else e for e in found]
    if args.repeats:
        return [replace(each, repeats=args.repeats) if each.varies else each for each in found]
    return found


def _facts(launcher: launch.Launcher, library: str) -> dict[str, str]:
    place = f"{machine.description()}; {platform.system()} on {platform.machine()}"
    if not launcher.is_local:
        hosts = f" on the hosts in {launcher.hostfile.name}" if launcher.hostfile else ""
        place = f"Ranks started by {shlex.join(launcher.command)}{hosts}, from this one: {place}"
    return {
        "Machine": place,
        "MPI": library,
        "Simulator": simulator.why_unavailable() or f"SimGrid {paths.SIMGRID_VERSION}",
        "Command": printable(shlex.join(["mpilab", *sys.argv[1:]])),
        "Run": f"{datetime.datetime.now().astimezone():%Y-%m-%d %H:%M %Z}, mpilab {paths.VERSION}",
    }


def _name(args: argparse.Namespace) -> str:
    return " ".join((args.name or "").split())


def _collect(args: argparse.Namespace) -> Results:
    launcher, limits = launch.launcher_from(args), Limits(args.timeout or 120)
    if args.program and not args.program.is_file():
        raise InputError(f"{args.program}: there is no such program or source file")
    sections = _sections(args)
    chosen = _experiments(args, sections)
    if args.program and not any(each.student for each in chosen):
        print(f"warning: no chosen section runs {printable(args.program.name)}", file=sys.stderr)
    if args.program:
        check_answers(args.out, questions_for(sections), _name(args))
    importlib.import_module("weasyprint")  # if it is missing, say so before the measuring
    args.out.mkdir(parents=True, exist_ok=True)
    with launcher.scratch_folder(args.out) as scratch:
        observer = Observer(launcher, limits, scratch)
        cores = machine.cores() if launcher.is_local else None
        name = args.program and printable(args.program.name)
        names = list(dict.fromkeys(section.name for section in sections))
        run = Circumstances(_facts(launcher, observer.library), names, cores, name)
        engine = Engine(scratch, limits, args.text, args.word)
        collector = Collector(run, engine, launcher, Cluster(**links_from(args)), observer)
        rows = []
        for number, experiment in enumerate(chosen, 1):
            rows += collector.collect(experiment, f"[{number}/{len(chosen)}] {experiment.name}")
            if gap := run.gaps.get(experiment.name):
                print(f"warning: {experiment.name} is not complete: {gap}", file=sys.stderr)
            if busy := run.busy.get(experiment.name):
                print(f"warning: {experiment.name}: {busy}", file=sys.stderr)
    return Results(run, rows)


def run(args: argparse.Namespace) -> int:
    no_student = UsageError("--name goes only with a report on your own --program")
    if args.redraw:
        given = (name for name, value in vars(args).items() if value is not None)
        if extra := [name for name in given if name not in ("out", "name", "redraw", "run")]:
            raise UsageError(f"--redraw runs nothing, so it does not go with --{extra[0]}")
    elif args.name and not args.program:
        raise no_student
    else:
        write_results(args.out, _collect(args))
        print("drawing", file=sys.stderr, flush=True)
    results, answers = read_results(args.out), None
    if results.run.program:
        questions = questions_for(find_sections(results.run.sections))
        answers = updated_answers(args.out, questions, _name(args))
    elif args.name:
        raise no_student
    elif (args.out / FILE_NAME).exists():
        problem = "it is kept, but not shown, since this report was made without --program"
        print(f"warning: {args.out / FILE_NAME}: {problem}", file=sys.stderr)
    write_report(results, args.out, answers)
    print(f"Report: {args.out / 'Timing.pdf'} and {args.out / 'index.html'}")
    print(f"Figures: {args.out / 'figures'}")
    print(f"Raw data: {args.out / 'results.csv'}")
    if answers:
        print(*progress(answers, args.out), sep="\n")
    return 0
