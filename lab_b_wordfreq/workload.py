"""The input that this lab is timed on, and the check of its answer."""

from pathlib import Path

from data import generators
from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.files import write_bytes
from mpilab.basics.outputs import printed_count
from mpilab.measuring.workloads import (
    Request,
    Workload,
)
from mpilab.trace.model import Event, Trace
from mpilab.trace.set_up import calls_of

from . import reference

# The course's skeleton keeps 130,000 words, and this much prose has fewer.
TEXT_BYTES = 650_000
MAX_TEXT_BYTES = 1 << 28  # the reference count is serial Python
_NO_WAITING = ("MPI_Wtime", "MPI_Irecv")


def master_phases(trace: Trace) -> dict[str, float]:
    """Splits the time between the master's clock readings, for a part B that does not do so itself.

    As in the tuned program, a phase ends when the last rank ends it. A rank has counted when it
    makes its first call after the scatter.
    """
    events = [event for event in trace.ranks[0].events if event.call != "MPI_Finalize"]
    scatters = calls_of(trace, "scatter")
    last = {event.rank: event for event in sorted(scatters, key=lambda event: event.position)}
    if 0 not in last:
        return {}
    clocks = [event.begin for event in events if event.call == "MPI_Wtime"]
    first = min(event.begin for event in scatters if event.rank == 0)
    start = min((time for time in clocks if time < last[0].end), default=first)
    stop = max((time for time in clocks if time >= last[0].end), default=events[-1].end)

    def counted(scatter: Event) -> float:
        later = trace.ranks[scatter.rank].events[scatter.position + 1 :]
        return next((each.begin for each in later if each.call not in _NO_WAITING), stop)

    scattered = min(stop, max(event.end for event in last.values()))
    combining = min(stop, max(scattered, *map(counted, last.values())))
    return {
        "scatter": scattered - start,
        "count": combining - scattered,
        "combine": stop - combining,
    }


def _read_prose(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path}: the limit for a timed text is {MAX_TEXT_BYTES} bytes")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from error


def wordfreq(scratch: Path, text: Path | None, word: str, *, either_rule: bool) -> Workload:
    """With `either_rule`, a count by the skeleton's idea of a word is right too."""
    if list(reference.word_counts(word)) != [word]:
        raise UsageError(f"--word {word!r} could never match: a word is a run of letters")
    path = text.absolute() if text else scratch / "prose.txt"
    if not text:
        write_bytes(path, generators.text(TEXT_BYTES, 1))
    prose = _read_prose(path)
    right = [reference.word_counts(prose, course=rule)[word] for rule in (False, either_rule)]

    def fault(stdout: str) -> str | None:
        count = printed_count(stdout, word)
        if count is None:
            return f"it printed no line 'Word Frequency: {word} -> N'"
        return None if count in right else f"it counted {count}, not {right[0]}"

    description = f"“{word}” in {path.stat().st_size / 1000:,.0f} kB of text"
    return Workload(description, lambda _: {"text": path, "word": word}, fault, master_phases)


def workload(request: Request) -> Workload:
    word = "the" if request.word is None else request.word
    return wordfreq(request.scratch, request.text, word, either_rule=request.by_student)
