"""The handout's graph: b1 and b2, split into scatter, count and combine."""

from collections.abc import Iterator

from mpilab.measuring.graphs import Far, draw_timing
from mpilab.measuring.results import Results
from mpilab.measuring.samples import Sample
from mpilab.report.content import Grid, Page, clusters_in, gaps_in
from mpilab.trace.wording import counted, duration

_PHASES = ("scatter", "count", "combine")
_SIMULATED = "part_b_simulated"


def phases_of(data: Results) -> list[str]:
    """A student's program has phases only if every run of it scatters."""
    runs = len(data.where(quantity="seconds").rows)
    return [name for name in _PHASES if len(data.where(quantity=f"{name}_seconds").rows) == runs]


def _samples(data: Results) -> Iterator[Sample]:
    names = phases_of(data)
    for row in data.where(quantity="seconds").rows:
        run = data.where(series=row.series, ranks=row.ranks, repeat=row.repeat)
        phases = {name: run.median(quantity=f"{name}_seconds") for name in names}
        yield Sample(row.experiment, row.series, row.ranks, row.value, row.repeat, phases)


def _table(data: Results, ranks: list[int]) -> Grid:
    rows = [
        [series, data.source]
        + [duration(data.median(series=series, ranks=n, quantity="seconds")) for n in ranks]
        for series in data.distinct("series")
    ]
    return Grid(["median time", "source", *(counted(n, "rank") for n in ranks)], rows, labels=2)


def _far_out(results: Results) -> Far | None:
    """Reports of the first release have no such runs."""
    rows = results.of(_SIMULATED).where(quantity="seconds").rows
    samples = [Sample(row.experiment, row.series, row.ranks, row.value, 1, {}) for row in rows]
    gaps = gaps_in(results, _SIMULATED)
    return (
        Far(samples, "the same program" if samples else "nothing", *gaps)
        if samples or gaps
        else None
    )


def pages(results: Results) -> list[Page]:
    data = results.of("part_b")
    ranks = sorted(data.distinct("ranks"))
    samples = list(_samples(data))
    caption = (
        f"Counting {results.run.inputs['part_b']}, timed on the master without reading the file; "
        f"{counted(max(data.distinct('repeat')), 'run')} of each, in shuffled order."
    )
    if results.run.program:
        caption += " The totals are those that the program printed; the phases come from its trace."
    return [
        Page(
            "part-b",
            "Part B: MPI_Reduce (b1) against a ring (b2)",
            lambda figure: draw_timing(
                figure, samples, results.run.cores, data.source, _far_out(results)
            ),
            caption + clusters_in(results.of(_SIMULATED)),
            _table(data, ranks),
            gaps=gaps_in(results, _SIMULATED),
            height=3.6 if _far_out(results) else 4.2,
        )
    ]
