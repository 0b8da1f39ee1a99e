"""The benchmarks that belong to no one lab. `mpilab bench` runs them after the labs' own."""

from mpilab.measuring.benchmarking import Benchmark
from timing.benchmarks import (
    analysis,
    grading,
    growth,
    kernels,
    regrading,
    replaying,
    tracing,
    whole_class,
)

BENCHMARKS = {
    "growth": Benchmark("time and peak memory at two sizes, ten times apart", growth.run),
    "kernels": Benchmark("each kernel against one core's read bandwidth", kernels.run),
    "tracing": Benchmark(
        "what the tracer adds to a call and to a launch, and how soon it sees a deadlock",
        tracing.run,
    ),
    "analysis": Benchmark(
        "tracing a million messages and ten million: time and memory", analysis.run
    ),
    "replay": Benchmark("the player's frames a second at 100,000 messages", replaying.run),
    "grading": Benchmark(
        "the grader against its bare compiles and launches, and on programs that hang", grading.run
    ),
    "regrading": Benchmark(
        "whether a class of 30 gets the same scores on a loaded machine", regrading.run
    ),
    "class": Benchmark(
        f"a class of {whole_class.SIZE} against its bare compiles and launches", whole_class.run
    ),
}
