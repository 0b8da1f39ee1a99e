"""mpilab bench: each lab beside the tool that people would use instead."""

import argparse
import tempfile
from pathlib import Path

from mpilab.basics import arguments, loading, machine, paths
from mpilab.basics.claims import Claims
from mpilab.basics.errors import UsageError
from mpilab.basics.labs import LabFolder
from mpilab.measuring.benchmarking import Bench, Benchmark


def _own(lab: LabFolder) -> dict[str, Benchmark]:
    return lab.load("benchmarks", "BENCHMARKS") if (lab.path / "benchmarks.py").exists() else {}


def _benchmarks(claims: Claims) -> dict[str, Benchmark]:
    """The labs' own, and then those in any other folder's benchmarks/."""
    found = {claims.name_for(lab, name): _own(lab)[name] for lab, name in claims.pairs}
    for package in sorted(paths.SHARE.glob("*/benchmarks/__init__.py")):
        found |= loading.load(package.parents[1], "benchmarks").BENCHMARKS
    return found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    lines = (f"  {name:<11} {each.summary}" for name, each in _benchmarks(Claims(_own)).items())
    parser.epilog = "\n".join(["benchmarks:", *lines])
    parser.add_argument("names", nargs="*", metavar="NAME", help="which to run (default: all)")
    parser.add_argument(
        "--repeats", type=arguments.whole_number(1, 1000), default=5, help="(default: 5)"
    )
    parser.add_argument(
        "--scale", type=arguments.positive, default=1.0, help="multiplies the inputs' sizes"
    )
    parser.add_argument("--text", type=Path, metavar="FILE", help="UTF-8 prose to repeat")
    parser.add_argument(
        "--inputs", type=Path, metavar="DIR", help="keep the generated inputs here, and reuse them"
    )


def run(args: argparse.Namespace) -> int:
    benchmarks = _benchmarks(claims := Claims(_own))
    if not args.names or not benchmarks.keys() >= set(args.names):
        claims.require()
    for name in args.names:
        if name not in benchmarks:
            raise UsageError(f"there is no benchmark {name!r}; try {', '.join(benchmarks)}")
    print(f"{machine.description()}; medians of {args.repeats} runs, each beside its peer")
    print("A ratio is the peer's time over ours: above 1 is faster.")
    with tempfile.TemporaryDirectory(prefix="mpilab-bench-") as scratch:
        bench = Bench(args.inputs or Path(scratch), args.repeats, args.scale, args.text)
        bench.folder.mkdir(parents=True, exist_ok=True)
        for name in args.names or benchmarks:
            print(f"\n{name}: {benchmarks[name].summary}", flush=True)
            benchmarks[name].run(bench)
    return 0
