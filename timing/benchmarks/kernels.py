"""Each kernel on one core, as a share of that core's read bandwidth."""

from mpilab.basics import paths
from mpilab.measuring.benchmarking import Bench, run_command
from timing.benchmarks import inputs


def run(bench: Bench) -> None:
    program = paths.PRIVATE / "kernel_speeds"
    if not program.exists():
        print(f"not run: {program} is built only with all three core labs")
        return
    text = inputs.prose(bench)
    result = run_command(
        program,
        inputs.image(bench, "waves", plain=False),
        inputs.image(bench, "waves", plain=True),
        text,
        inputs.rare_word(text),
        str(bench.scaled(inputs.VALUES)),
        str(bench.repeats),
    )
    print(result.stdout, end="")
