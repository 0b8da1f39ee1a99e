"""mpilab trace: run a program under the tracer, explain what went wrong, and draw its messages."""

import argparse
import os
import shlex
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from data.network import Network
from mpilab import launch
from mpilab.basics import arguments, files, machine
from mpilab.basics.errors import InputError
from mpilab.basics.network import read_network
from mpilab.basics.process import Limits
from mpilab.launch.programs import add_build_arguments, find_command
from mpilab.trace import export, page, player, races, reruns, time_split, topology
from mpilab.trace.exploring import Explorer, Outcome
from mpilab.trace.findings import Finding, finding, in_order
from mpilab.trace.model import Order, Trace
from mpilab.trace.patterns import find_patterns
from mpilab.trace.reading import collector_paused
from mpilab.trace.replay import MOST_MESSAGES
from mpilab.trace.running import TracedRun, Tracing, default_log_bytes, run_traced
from mpilab.trace.set_up import calls_of, messages_after_set_up
from mpilab.trace.wording import counted

_FORTRAN_INIT = b"\0mpi_init_"  # as it stands among a program's symbols
_MOST_PATTERNS = 12
_RERUN_PATIENCE = 10  # times the first run's time, and as many seconds more
_MOST_JSON_CALLS = 400_000
_REMINDER_SECONDS = 10
_REMINDER = "mpilab: still running; Ctrl-C ends the job and shows where each rank is\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exits with 3 for a deadlock, 1 for any other error, 4 if the trace is incomplete, "
        "and otherwise 0."
    )
    add = parser.add_argument
    add("-n", dest="ranks", type=arguments.rank_count, required=True, metavar="P", help="ranks")
    add(
        "--out",
        type=Path,
        default=Path("trace"),
        metavar="DIR",
        help="where index.html, findings.json, messages.csv and trace.json go (default: trace)",
    )
    launch.add_launcher_arguments(parser, clusters=True)
    add_build_arguments(parser)
    add("--topology", type=Path, metavar="MATRIX", help="the network that messages must follow")
    add(
        "--sync-sends",
        action="store_true",
        help="make each send wait for its receive, and each collective for all of its ranks",
    )
    orders = parser.add_mutually_exclusive_group().add_argument
    orders(
        "--explore",
        type=arguments.whole_number(1, 10_000),
        metavar="N",
        help="run it again, with its MPI_ANY_SOURCE receives matched in up to N other orders",
    )
    orders(
        "--replay", type=Path, metavar="FILE", help="match them in an order that --explore found"
    )
    add(
        "--no-memory-checks",
        action="store_true",
        help="build a source without AddressSanitizer, so that it runs at its usual speed",
    )
    add("--no-values", action="store_true", help="keep the messages' values out of the replay")
    add("--no-source", action="store_true", help="keep the program's source out of the replay")
    add("--timeout", type=arguments.seconds, metavar="SECONDS", help="stop the job after this long")
    add(
        "--log-limit",
        type=arguments.whole_number(1, 65536),
        metavar="MIB",
        help="the most that each rank may log, at 72 bytes a call "
        "(default: 2048 / P, and at least 288)",
    )
    add(
        "--whole-json",
        action="store_true",
        help=f"put every call in trace.json, and not only the first {_MOST_JSON_CALLS:,}",
    )
    add("program", metavar="PROGRAM", help="a program, source, folder or lab; put -- before it")
    add("args", nargs=argparse.REMAINDER, metavar="ARGS", help="its arguments")


def _read_topology(path: Path, ranks: int) -> Network:
    network = read_network(path)
    if len(network) != ranks:
        raise InputError(f"{path} has {len(network)} nodes, but -n is {ranks}")
    return network


@contextmanager
def _interruptible() -> Iterator[threading.Event]:
    """Ctrl-C ends the job, but its trace is still written: it shows where each rank was."""
    interrupt = threading.Event()
    earlier = signal.signal(signal.SIGINT, lambda *_: interrupt.set())
    reminder = threading.Timer(_REMINDER_SECONDS, sys.stderr.write, [_REMINDER])
    reminder.start()
    try:
        yield interrupt
    finally:
        reminder.cancel()
        signal.signal(signal.SIGINT, earlier)


def _run_job(job: launch.Job, tracing: Tracing) -> TracedRun:
    with _interruptible() as interrupt:
        traced = run_traced(job, tracing, interrupt.is_set)
    if not (tracing.order.senders and races.is_stuck_on(tracing.order, traced.trace)):
        return traced
    summary = "the program did not send the messages that --replay waits for"
    advice = "The order fits only the program, the arguments and the input that it was found with."
    return replace(traced, findings=[finding("other-order", summary, (), advice=advice)])


def _replay_command(args: argparse.Namespace, order: Path) -> str:
    """The command as it was given, with --replay in the place of --explore."""
    given = sys.argv[2 : len(sys.argv) - len(args.args) - 1]
    start = next(at for at, word in enumerate(given) if word.startswith("--exp"))
    given[start : start + (1 if "=" in given[start] else 2)] = ["--replay", str(order)]
    return shlex.join(["mpilab", "trace", *given, args.program, *args.args])


def _run_and_explore(
    args: argparse.Namespace, job: launch.Job, tracing: Tracing
) -> tuple[TracedRun, str]:
    """The first run with all that was found, and a line on how the search went."""
    start, named = reruns.keep_input(), reruns.NamedFiles(args.args)

    def outcome(traced: TracedRun, written: dict[Path, bytes]) -> Outcome:
        texts = (data.decode(errors="replace") for data in written.values())
        return Outcome(traced, "\n".join([traced.result.stdout, *texts]))

    def rerun(order: Order) -> Outcome:
        if start is not None:
            os.lseek(0, start, os.SEEK_SET)
        limits = Limits(args.timeout or _RERUN_PATIENCE * (first.result.seconds + 1), 1 << 30)
        quiet = replace(job, limits=limits, echo=False, stdin=start is not None)
        return outcome(run_traced(quiet, replace(tracing, order=order)), named.written())

    first = _run_job(job, tracing)
    with reruns.restoring(written := named.written()):
        said, found, order = Explorer(outcome(first, written), rerun).search(args.explore)
    if found:
        races.write_order(path := args.out / "order.json", order)
        found = replace(found, details=[*found.details, f"replay: {_replay_command(args, path)}"])
        first = replace(first, findings=in_order([*first.findings, found]))
    return first, said


def _as_simulated_fortran(traced: TracedRun) -> TracedRun:
    """SimGrid's Fortran functions pass the tracer by, however the program is linked."""
    why = ["the simulator cannot trace a Fortran program; trace it without --cluster"]
    findings = [
        replace(each, details=why) if each.kind == "not-traced" else each
        for each in traced.findings
    ]
    return replace(traced, findings=findings)


def _exit_status(findings: Sequence[Finding]) -> int:
    if any(finding.kind == "deadlock" for finding in findings):
        return 3
    severities = {finding.severity for finding in findings}
    return 1 if "error" in severities else 4 if "incomplete" in severities else 0


def note_unchecked(trace: Trace) -> None:
    """A broadcast of the result would otherwise excuse every message, unseen."""
    early = len(trace.messages) - len(messages_after_set_up(trace))
    if early and not calls_of(trace, "scatter"):
        print(
            f"--topology skipped {counted(early, 'message')}: "
            "without a scatter, set-up lasts until the last broadcast"
        )


def _explain(
    args: argparse.Namespace, traced: TracedRun, network: Network | None, title: str, explored: str
) -> int:
    trace, findings = traced.trace, traced.findings
    if network:
        illegal = topology.illegal_messages(trace, network)
        findings = in_order([*findings, *topology.topology_findings(illegal)])

    print(f"\n{page.overview(trace)}")
    print("\n".join(map(str, findings)) or "no findings", flush=True)
    notes = [replace(note, advice=explored or note.advice) for note in races.race_notes(trace)]
    if notes or explored:
        print("\n".join(map(str, notes)) or explored)
    if network:
        note_unchecked(trace)
    if args.sync_sends and not findings:
        print("the program ran with synchronous sends, so this run did not rely on buffering")
    first_calls = trace.ranks[0].events[:10]
    if findings and first_calls and not any(event.site.line for event in first_calls):
        print("compile with -g to see files and lines")
    patterns = find_patterns(trace)
    for pattern in patterns[:_MOST_PATTERNS]:
        print(f"pattern: {pattern}")
    cores = machine.cores() if launch.launcher_from(args).is_local else None
    if spent := time_split.summary(trace):
        print("\n".join([spent, *time_split.sentences(trace, cores)]))

    status = _exit_status(findings)
    export.write_findings(args.out / "findings.json", trace, [*findings, *notes], status)
    export.write_messages_csv(args.out / "messages.csv", trace)
    calls = sum(len(rank.events) for rank in trace.ranks)
    kept = calls if args.whole_json else min(calls, _MOST_JSON_CALLS)
    export.write_perfetto(args.out / "trace.json", trace, kept)
    read = None if args.no_source else player.from_disk
    html = page.trace_page(
        title, trace, [*findings, *notes], patterns, network, read=read, cores=cores
    )
    files.write_text(args.out / "index.html", html)
    print(f"wrote {args.out / 'index.html'}, messages.csv and trace.json")
    print(f"wrote {args.out / 'findings.json'}")
    if kept < calls:
        print(f"trace.json has the first {kept:,} of {calls:,} calls; --whole-json writes them all")
    return status


@collector_paused()
def run(args: argparse.Namespace) -> int:
    launcher = launch.launcher_from(args)
    network = _read_topology(args.topology, args.ranks) if args.topology else None
    order = races.read_order(args.replay, args.ranks) if args.replay else Order()
    title = shlex.join([Path(args.program).name, *args.args])
    if launcher.cluster:
        title += f" (simulated: {launcher.cluster})"
    with launcher.scratch_folder(Path.cwd()) as scratch:
        command = find_command(args, launcher, scratch, checked=not args.no_memory_checks)
        args.out.mkdir(parents=True, exist_ok=True)
        limits = Limits(args.timeout)
        job = launch.Job(
            args.ranks, command, limits=limits, echo=True, stdin=True, launcher=launcher
        )
        tracing = Tracing(
            scratch / "logs",
            sync_sends=args.sync_sends,
            log_bytes=args.log_limit << 20 if args.log_limit else default_log_bytes(job.ranks),
            sync_collectives=args.sync_sends,
            order=order,
            checked=Path(command[0]).is_relative_to(scratch),
            values=0 if args.no_values else MOST_MESSAGES,
        )
        traced, explored = (
            _run_and_explore(args, job, tracing) if args.explore else (_run_job(job, tracing), "")
        )
        if launcher.cluster and _FORTRAN_INIT in Path(command[0]).read_bytes():
            traced = _as_simulated_fortran(traced)
        return _explain(args, traced, network, title, explored)
