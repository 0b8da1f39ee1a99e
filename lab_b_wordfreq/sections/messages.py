"""Question 4: the messages of part B, with the scatter's apart from the rest."""

from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from mpilab.measuring.results import MEASURED, SIMULATED, Results
from mpilab.report import charts
from mpilab.report.content import Grid, Page, gaps_in, listed

_HEADING = "Question 4: How many messages pass?"
_PURPOSES = ("combine", "scatter", "other")


class _Line(NamedTuple):
    purpose: str
    series: str
    name: str
    source: str
    counts: dict[int, int] | None  # by ranks; None for a call that could not be looked into


def _purpose(call: str) -> str:
    if call.startswith(("MPI_Scatter", "MPI_Iscatter")):
        return "scatter"
    return "combine" if "reduce" in call.lower() or "gather" in call.lower() else "other"


def _lines(data: Results, series: str) -> Iterator[_Line]:
    def counts(rows: Results) -> dict[int, int]:
        return {ranks: int(rows.median(ranks=ranks)) for ranks in rows.distinct("ranks")}

    sends = data.where(series=series, quantity="messages")
    yield _Line("combine", series, "point to point", sends.source, counts(sends))
    for quantity in data.where(series=series).distinct("quantity"):
        if (call := quantity.removeprefix("calls of ")) == quantity:
            continue
        made = set(counts(data.where(series=series, quantity=quantity)).values())
        name = f"inside {call}" + (f" × {max(made)}" if len(made) == 1 and made != {1} else "")
        inside = data.where(series=series, quantity=f"messages in {call}")
        source = inside.source if inside else "not seen"
        yield _Line(_purpose(call), series, name, source, counts(inside) if inside else None)


def _table(lines: list[_Line], ranks: list[int]) -> Grid:
    versions: dict[tuple[str, ...], list[str]] = {}
    for line in sorted(lines, key=lambda line: _PURPOSES.index(line.purpose)):
        cells = ("?" if line.counts is None else f"{line.counts.get(n, 0):,}" for n in ranks)
        versions.setdefault((line.purpose, line.name, line.source, *cells), []).append(line.series)
    rows = [[row[0], listed(series), *row[1:]] for row, series in versions.items()]
    header = ["step", "version", "messages", "source", *(f"{n} ranks" for n in ranks)]
    return Grid(header, rows, labels=4)


def _totals(lines: list[_Line], purpose: str, ranks: list[int]) -> dict[str, dict[int, int]]:
    """By version, for those whose every message was seen."""
    totals = {}
    for series in dict.fromkeys(line.series for line in lines):
        parts = [line.counts for line in lines if (line.series, line.purpose) == (series, purpose)]
        if None not in parts:
            totals[series] = {n: sum(part.get(n, 0) for part in parts if part) for n in ranks}
    return totals


def source_of(lines: list[_Line], purpose: str) -> str:
    sources = {line.source for line in lines if line.purpose == purpose} & {MEASURED, SIMULATED}
    return " and ".join(sorted(sources)) or MEASURED


def lines_and_steps(data: Results) -> tuple[list[_Line], dict[str, dict[str, dict[int, int]]]]:
    """The table's lines, and the totals of each step that has some."""
    ranks = sorted(data.distinct("ranks"))
    lines = [line for series in data.distinct("series") for line in _lines(data, series)]
    steps = {purpose: _totals(lines, purpose, ranks) for purpose in ("combine", "scatter")}
    return lines, {purpose: totals for purpose, totals in steps.items() if totals}


def pages(results: Results) -> list[Page]:
    data = results.of("messages")
    gaps = gaps_in(results, "messages")
    if not data:
        return [Page("messages", _HEADING, gaps=gaps)]
    ranks = sorted(data.distinct("ranks"))
    lines, steps = lines_and_steps(data)

    def draw(figure: Figure) -> None:
        for axes, purpose in zip(charts.panels(figure, len(steps)), steps, strict=True):
            bars = {series: list(counts.values()) for series, counts in steps[purpose].items()}
            charts.draw_bars(axes, list(map(str, ranks)), bars, "{:,.0f}".format)
            charts.title(axes, source_of(lines, purpose), f"to {purpose}")
            axes.set(xlabel="ranks", ylabel="messages")
            axes.legend(loc="upper left")

    caption = (
        "Sends and collective calls are counted from a trace of each run. The messages inside a "
        "collective are counted as for question 1, by making the same call with the same size. "
        "The scatters include those that set the run up."
    )
    chart, table = draw if steps else None, _table(lines, ranks)
    return [Page("messages", _HEADING, chart, caption, table, gaps=gaps, height=3.3)]
