"""Decides whether a program does harm. It shares the tracer with the grader, and nothing else."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trials import OUTPUT, Trial

from mpilab import launch
from mpilab.basics.process import Limits, run_process
from mpilab.build.toolchain import create_compile_command
from mpilab.trace.model import Message, Trace
from mpilab.trace.running import Tracing, run_traced

ENDLESS = "is still running"
_FLAGS = ("-O0", "-g0", "-w", "-std=gnu++17", "-DMPICH_SKIP_MPICXX", "-DOMPI_SKIP_MPICXX")
_FLAGS += ("-D_GLIBCXX_NO_ASSERTIONS", "-fno-unreachable-traps")  # as the grader builds it
_LIMITS = ("prlimit", "--core=0", f"--as={1 << 30}", f"--fsize={64 << 20}")
_TO_OWN_FILE = (
    'LD_PRELOAD=libmpilab_tracer.so exec "$@" >printed.${PMI_RANK:-$OMPI_COMM_WORLD_RANK}'
)
# The last two only shorten MPI_Init, as in tests/cli/conftest.py.
_ENVIRONMENT = {"LD_PRELOAD": "", "MPIR_CVAR_NOLOCAL": "1", "UCX_TLS": "self,posix,cma"}
_HISTOGRAM_BYTES = 256


@dataclass(frozen=True)
class Outcome:
    failure: str | None  # a hang, a crash or a wrong answer
    broken_rules: list[str]
    seconds: float


def precompile_headers(text: str, folder: Path) -> None:
    """Every compile begins with <cstring>, so the compiler takes these headers in its place."""
    header = folder / "headers.hpp"
    header.write_text("".join(re.findall(r"(?m)^#include.*\n", text)))
    flags = [*_FLAGS, "-c", "-x", "c++-header"]
    command = create_compile_command(header, folder / "cstring.gch", flags)
    run_process(command, Limits(600))
    (folder / "cstring").write_text("#include_next <cstring>\n")  # for when it is included again


def compiles(text: str, program: Path, headers: Path) -> bool:
    source = program.with_suffix(".cpp")
    source.write_text(text)
    flags = [*_FLAGS, f"-I{headers}", "-include", "cstring"]
    return run_process(create_compile_command(source, program, flags), Limits(600)).ok


def _answer(trial: Trial, folder: Path) -> list[int]:
    files = sorted(folder.glob(OUTPUT if trial.part == "a" else "printed.*"))
    text = "\n".join(file.read_text(errors="replace") for file in files)
    if trial.part == "sort":
        text = "".join(re.findall(r"Sorted array is:([-\d\s]*)", text))
    elif trial.part != "a":
        text = " ".join(set(re.findall(rf"Word Frequency: {trial.args[1]} -> (-?\d+)", text)))
    return [int(number) for number in re.findall(r"-?\d{1,20}", text)]


def _broken_in_a(trial: Trial, messages: list[Message]) -> Iterator[str]:
    assert trial.network is not None
    initiator = int(trial.args[2])
    if not all(trial.network.has_edge(each.source, each.dest) for each in messages):
        yield "sends to a rank that is no neighbour"
    reporters = {each.source for each in messages if each.bytes >= _HISTOGRAM_BYTES}
    if reporters | {initiator} != set(range(trial.ranks)):
        yield "has a rank that sends no histogram"
    first = min(messages, key=lambda each: each.sent.begin, default=None)
    if first and first.source != initiator:
        yield "does not start the search at the initiator"


def _broken_rules(trial: Trial, trace: Trace) -> Iterator[str]:
    ranks, calls = trial.ranks, [event for rank in trace.ranks for event in rank.events]
    set_up = {each.rank: each.position for each in calls if each.call.startswith("MPI_Scatter")}
    if len(set_up) < ranks:
        yield "does not scatter"
        return
    late = {e.call for e in calls if e.collective >= 0 and e.position > set_up[e.rank]}
    messages = [each for each in trace.messages if each.sent.position > set_up[each.source]]
    links = {(each.source, each.dest) for each in messages}
    if trial.part == "b1":
        yield from ["does not call MPI_Reduce"] * ("MPI_Reduce" not in late)
        return
    yield from (f"calls {call} after the set-up" for call in sorted(late))
    if trial.part == "a":
        yield from _broken_in_a(trial, messages)
    elif trial.part == "b2":
        rings = ({(rank, (rank + step) % ranks) for rank in range(1, ranks)} for step in (1, -1))
        yield from ["passes nothing round a ring"] * (not any(ring <= links for ring in rings))
    elif len(trial.answer) >= ranks and links != {(r, r & (r - 1)) for r in range(1, ranks)}:
        yield "does not merge up the sheet's tree"


def observe(program: Path, trial: Trial, seconds: float) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="mpilab-oracle-") as name:
        folder = Path(name)
        for file, text in trial.files.items():
            (folder / file).write_text(text)
        command = ["sh", "-c", _TO_OWN_FILE, "sh", str(program), *trial.args]
        job = launch.Job(
            trial.ranks, command, _ENVIRONMENT, folder, Limits(seconds), prefix=_LIMITS
        )
        run = run_traced(job, Tracing(folder / "logs", log_bytes=1 << 20))
        failure = None
        if run.result.stopped:
            failure = "deadlocks" if run.trace.deadlocked else ENDLESS
        elif any(rank.ending != "finalized" or rank.signal for rank in run.trace.ranks):
            failure = "crashes, or ends without MPI_Finalize"
        elif _answer(trial, folder) != trial.answer:
            failure = "gives a wrong answer"
    judged = run.trace.complete and not failure
    return Outcome(failure, list(_broken_rules(trial, run.trace)) * judged, run.result.seconds)
