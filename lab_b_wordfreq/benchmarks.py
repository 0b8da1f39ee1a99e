"""Lab B at 2 ranks against ripgrep and the classic pipeline; and at 16 ranks against 2."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from mpilab.basics.outputs import printed_count, printed_seconds
from mpilab.basics.process import run_process
from mpilab.measuring.benchmarking import LIMITS, Bench, Benchmark, Timed, run_command, run_lab
from timing.benchmarks import inputs

_PROGRAM = Path(__file__).parent.name
# The C locale is where sort is fastest. A to z is the rule of --words course.
_PIPELINE = "export LC_ALL=C; tr -cs 'A-z' '\\n' < \"$0\" | sort | uniq -c"


def _whole_command(text: Path, word: str, reading: str) -> Timed:
    result = run_lab(_PROGRAM, 2, text, word, "b1", "--read", reading)
    return Timed(result.seconds, printed_count(result.stdout, word))


def _ripgrep(text: Path, word: str) -> Timed:
    result = run_process(["rg", "--no-unicode", "--count-matches", rf"\b{word}\b", text], LIMITS)
    return Timed(result.seconds, int(result.stdout or 0))


def _ring(text: Path, ranks: int) -> Timed:
    printed = run_lab(_PROGRAM, ranks, text, "the", "b2").stdout
    return Timed(printed_seconds(printed) or 0, printed_count(printed, "the"))


def one_word(bench: Bench) -> None:
    text = inputs.prose(bench)
    size = f"{text.stat().st_size / 1e6:.0f} MB"
    rare = inputs.rare_word(text)
    for word in ("the", rare):
        ours, peer = partial(_whole_command, text, word, "scatter"), partial(_ripgrep, text, word)
        bench.compare(f"'{word}' in {size}, whole command", ours, "ripgrep", peer)
    work, own = f"'{rare}' in {size}, --read own", partial(_whole_command, text, rare, "own")
    bench.compare(work, own, "ripgrep", partial(_ripgrep, text, rare))
    bench.compare(work, own, "--read scatter", partial(_whole_command, text, rare, "scatter"))
    crowded, roomy = partial(_ring, text, 16), partial(_ring, text, 2)
    bench.compare(f"b2 on {size} at 16 ranks, printed time", crowded, "itself at 2 ranks", roomy)


def _top(text: Path, method: str) -> Timed:
    result = run_lab(_PROGRAM, 2, text, "--top", "0", method, "--words", "course")
    rows = (line.split(" -> ") for line in result.stdout.splitlines()[:-1])
    return Timed(result.seconds, {row[0]: row[1] for row in rows})


def _pipeline(text: Path) -> Timed:
    result = run_command("sh", "-c", _PIPELINE, text)
    rows = (line.split() for line in result.stdout.splitlines())
    return Timed(result.seconds, {row[1]: row[0] for row in rows if len(row) == 2})


def every_word(bench: Bench) -> None:
    text = inputs.prose(replace(bench, scale=bench.scale / 5))  # the pipeline is slow
    for method in ("b1", "b2"):
        work = f"--top 0 {method} on {text.stat().st_size / 1e6:.0f} MB, whole command"
        bench.compare(
            work, partial(_top, text, method), "tr|sort|uniq -c", partial(_pipeline, text)
        )


BENCHMARKS = {
    "wordfreq": Benchmark("lab B against ripgrep, and at 16 ranks against 2", one_word),
    "top": Benchmark("lab B's --top against tr | sort | uniq -c", every_word),
}
