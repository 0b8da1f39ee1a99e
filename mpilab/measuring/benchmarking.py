"""Runs a contender and its peer in turn, checks that they agree, and prints the median ratio."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.files import write_bytes
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, Result, run_process

LIMITS = Limits(seconds=900)


@dataclass(frozen=True)
class Timed:
    seconds: float
    answer: object


def _checked(result: Result, program: str | Path) -> Result:
    if not result.ok:
        raise InputError(f"{program}: {failure_of(result)}")
    return result


def run_command(*command: str | Path) -> Result:
    return _checked(run_process(command, LIMITS), command[0])


def run_job(ranks: int, *command: str | Path) -> Result:
    return _checked(launch.run(launch.Job(ranks, command, limits=LIMITS)), command[0])


def run_lab(lab: str, ranks: int, *args: str | Path) -> Result:
    return run_job(ranks, paths.BIN / lab, *args)


@dataclass(frozen=True)
class Bench:
    folder: Path  # for inputs and outputs
    repeats: int
    scale: float  # multiplies the size of every input
    text: Path | None  # prose to repeat, in place of generated prose

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def input(self, name: str, pieces: Iterable[bytes]) -> Path:
        """Writes the file, unless an earlier benchmark has."""
        path = self.folder / name
        if not path.exists():
            write_bytes(path, pieces)
        return path

    def compare(
        self, work: str, ours: Callable[[], Timed], peer_name: str, peer: Callable[[], Timed]
    ) -> None:
        """The ratio is the peer's time over ours, so above 1 is faster. The first pair warms up."""
        pairs = []
        for _ in range(1 + self.repeats):
            mine, theirs = ours(), peer()
            if mine.answer != theirs.answer:
                answers = f"{str(mine.answer)[:60]} and {str(theirs.answer)[:60]}"
                raise InputError(f"{work}: the answer differs from that of {peer_name}: {answers}")
            pairs.append((mine.seconds, max(theirs.seconds, 1e-9)))
        ratios = [theirs / max(mine, 1e-9) for mine, theirs in pairs[1:]]
        own_time, peer_time = map(statistics.median, zip(*pairs[1:], strict=True))
        print(
            f"{work:<46} {own_time:7.3f} s  {peer_name:<18} {peer_time:7.3f} s"
            f" {statistics.median(ratios):6.2f}x  ({min(ratios):.2f} to {max(ratios):.2f})",
            flush=True,
        )


@dataclass(frozen=True)
class Benchmark:
    summary: str
    run: Callable[[Bench], None]
