"""Measures how many harmful mutants of correct programs lose points. README.md has the method."""

import argparse
import hashlib
import json
import os
import random
import sys
import tempfile
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import zip_longest
from pathlib import Path

os.environ.setdefault("MPILAB_PREFIX", str(Path(__file__).resolve().parents[2] / "build"))
sys.path.insert(0, os.environ["MPILAB_PREFIX"] + "/share/mpilab")

from mutants import Mutant, mutants_of
from oracle import ENDLESS
from subjects import Bench, Subject, all_subjects
from trials import TRIALS

from mpilab.basics import arguments, machine
from mpilab.basics.files import write_text
from mpilab.basics.progress import with_progress
from mpilab.grading.sandbox import open_sandbox

FORMAT = 1
LEAST_SHARE = 0.95
_SECOND_PATIENCE = 5


@dataclass(frozen=True)
class Verdict:
    subject: str
    kind: str
    diff: str
    seen: str  # by the oracle
    trial: str = ""  # on which it is harmful, if it is
    part: str = ""
    loss: str = ""  # where the grader first took points


class Journal:
    """Each verdict so far, as a line of JSON. A later line replaces an earlier one."""

    def __init__(self, file: Path) -> None:
        self._file = file
        whole_lines = file.read_text().split("\n")[:-1] if file.exists() else []
        write_text(file, "".join(f"{line}\n" for line in whole_lines))
        entries = (entry for entry in map(json.loads, whole_lines) if entry["format"] == FORMAT)
        self._known = {entry["mutant"]: Verdict(**entry["verdict"]) for entry in entries}

    @staticmethod
    def _key(mutant: Mutant) -> str:
        return hashlib.sha256(mutant.text.encode()).hexdigest()

    def get(self, mutant: Mutant) -> Verdict | None:
        return self._known.get(self._key(mutant))

    def add(self, mutant: Mutant, verdict: Verdict) -> None:
        entry = {"format": FORMAT, "mutant": self._key(mutant), "verdict": asdict(verdict)}
        with self._file.open("a") as file:
            file.write(json.dumps(entry) + "\n")


def _graded(bench: Bench, mutant: Mutant, verdict: Verdict) -> Verdict:
    return (
        replace(verdict, loss=bench.loss(mutant.text, verdict.part)) if verdict.trial else verdict
    )


def _judged(bench: Bench, mutant: Mutant) -> Verdict:
    def tried(patience: float) -> Verdict:
        seen, trial = bench.harm(mutant.text, patience)
        where = (str(trial), trial.part) if trial else ()
        return Verdict(bench.subject.name, mutant.kind, mutant.diff(), seen, *where)

    verdict = _graded(bench, mutant, tried(1))
    # It may only have been slow, on a busy machine.
    return tried(_SECOND_PATIENCE) if verdict.seen == ENDLESS and not verdict.loss else verdict


def _in_turn(benches: Sequence[Bench], seed: int) -> Iterator[tuple[Bench, Mutant]]:
    """One mutant of each subject after another, each subject's in a seeded order."""
    queues = []
    for bench in benches:
        mutants = mutants_of(bench.subject.text)
        random.Random(f"{seed} {bench.subject.name}").shuffle(mutants)
        queues.append([(bench, mutant) for mutant in mutants])
    return (pair for turn in zip_longest(*queues) for pair in turn if pair)


def _verdicts(
    benches: Sequence[Bench], pool: ThreadPoolExecutor, args: argparse.Namespace
) -> Iterator[Verdict]:
    """In the order of the mutants, so that the sample does not depend on which are quick."""
    journal = Journal(args.out / "verdicts.jsonl")

    def settled(bench: Bench, mutant: Mutant) -> Verdict:
        if (known := journal.get(mutant)) and not args.regrade:
            return known
        verdict = _graded(bench, mutant, known) if known else _judged(bench, mutant)
        journal.add(mutant, verdict)
        return verdict

    started: deque[Future[Verdict]] = deque()
    for pair in _in_turn(benches, args.seed):
        started.append(pool.submit(settled, *pair))
        if len(started) > 8 * args.jobs:
            yield started.popleft().result()
    yield from (each.result() for each in started)


def _sample(verdicts: Iterator[Verdict], harmful: int) -> list[Verdict]:
    sample = []
    for _ in with_progress(range(harmful), "Harmful mutants"):
        for verdict in verdicts:
            sample.append(verdict)
            if verdict.trial:
                break
    return sample


def _report(sample: Sequence[Verdict]) -> bool:
    harmful = [each for each in sample if each.trial]
    survivors = [each for each in harmful if not each.loss]
    for each in survivors:
        print(f"\nSurvivor in {each.subject} ({each.kind}). It {each.seen} on:")
        print(f"{each.trial}\n{each.diff}")
    for column in ("subject", "kind"):
        print(f"\nLose points, by {column}:")
        lost = Counter(getattr(each, column) for each in harmful if each.loss)
        for name, count in sorted(Counter(getattr(each, column) for each in harmful).items()):
            print(f"{lost[name]:>5} of {count:<4} {name}")
    print(f"\nWhat the oracle saw in {len(sample)} mutants:")
    for seen, count in Counter(each.seen for each in sample).most_common():
        print(f"{count:>5}  {seen}")
    caught = len(harmful) - len(survivors)
    share = caught / max(len(harmful), 1)
    print(f"\n{caught} of {len(harmful)} harmful mutants lose points ({share:.1%}).")
    return share >= LEAST_SHARE


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add, number = parser.add_argument, arguments.whole_number(1, 100_000)
    add("--harmful", type=number, default=300, metavar="N", help="how many to find (default: 300)")
    add("--seed", type=arguments.seed, default=1, metavar="N", help="draws everything (default: 1)")
    add("--out", type=Path, default=Path("out/mutation"), metavar="DIR", help="keeps the verdicts")
    add("--only", default="", metavar="TEXT", help="only programs with TEXT in their names")
    add("--regrade", action="store_true", help="grade again the harmful mutants that --out knows")
    add("--jobs", type=number, default=machine.cores(), metavar="N", help="how many at once")
    args = parser.parse_args()
    args.out /= f"seed-{args.seed}"
    return args


def main() -> int:
    args = _arguments()
    subjects = [each for each in all_subjects() if args.only in each.name]
    trials = {source: draw(random.Random(args.seed)) for source, draw in TRIALS.items()}
    for trial in (trial for own in trials.values() for trial in own):
        for name, text in trial.files.items():
            write_text(args.out / "inputs" / name, text)
    sandbox = open_sandbox(True, [])
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:

        def calibrated(subject: Subject) -> Bench:
            bench = Bench(subject, Path(scratch, subject.name), args.seed, sandbox)
            bench.calibrate(trials[subject.source])
            return bench

        try:
            started = [pool.submit(calibrated, subject) for subject in subjects]
            benches = [each.result() for each in with_progress(started, "Correct programs")]
            sample = _sample(_verdicts(benches, pool, args), args.harmful)
        finally:
            pool.shutdown(cancel_futures=True)
    for bench in benches:
        for note in bench.notes:
            print(f"Not held against its mutants: {bench.subject.name} {note}")
    print(f"The oracle's input files are in {args.out / 'inputs'}.")
    return 0 if _report(sample) else 1


if __name__ == "__main__":
    sys.exit(main())
