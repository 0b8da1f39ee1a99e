"""A report's raw data: results.csv, and run.json for the circumstances. See docs/report.md."""

import csv
import io
import json
import math
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mpilab.basics import files
from mpilab.basics.errors import InputError

VERSION = 1
MEASURED, SIMULATED, FORMULA = SOURCES = ("measured", "simulated", "formula")

Curve = dict[int, list[float]]  # the repeats at each x, in order of x


class Row(NamedTuple):
    experiment: str
    source: str
    series: str
    ranks: int
    case: str
    repeat: int
    quantity: str
    value: float
    sender: int | None = None
    receiver: int | None = None


@dataclass
class Circumstances:
    facts: dict[str, str]  # the machine, the MPI, the command and so on, as the first page has them
    sections: list[str]
    cores: int | None  # None on a real cluster
    program: str | None  # the name of a student's program
    inputs: dict[str, str] = field(default_factory=dict)  # by experiment
    clusters: dict[str, str] = field(default_factory=dict)
    gaps: dict[str, str] = field(default_factory=dict)  # why all or part of it did not run
    busy: dict[str, str] = field(default_factory=dict)  # that other programs spoiled its times


@dataclass(frozen=True)
class Results:
    run: Circumstances
    rows: Sequence[Row]

    def of(self, *experiments: str) -> "Results":
        return Results(self.run, [row for row in self.rows if row.experiment in experiments])

    def under(self, prefix: str) -> "Results":
        """The experiments whose names have this prefix, without it."""

        def own(facts: dict[str, str]) -> dict[str, str]:
            return {k.removeprefix(prefix): v for k, v in facts.items() if k.startswith(prefix)}

        run = self.run
        run = replace(run, inputs=own(run.inputs), clusters=own(run.clusters), gaps=own(run.gaps))
        run = replace(run, busy=own(run.busy))
        rows = (row for row in self.rows if row.experiment.startswith(prefix))
        return Results(
            run, [r._replace(experiment=r.experiment.removeprefix(prefix)) for r in rows]
        )

    def where(self, **wanted: object) -> "Results":
        matching = (r for r in self.rows if all(getattr(r, k) == v for k, v in wanted.items()))
        return Results(self.run, list(matching))

    def __bool__(self) -> bool:
        return bool(self.rows)

    def distinct(self, column: str) -> list:
        return list(dict.fromkeys(getattr(row, column) for row in self.rows))

    @property
    def source(self) -> str:
        return self.rows[0].source

    def median(self, **wanted: object) -> float:
        return statistics.median(row.value for row in self.where(**wanted).rows)

    def curves(self, x: str = "ranks", quantity: str = "seconds") -> dict[str, Curve]:
        """By series. `x` is ranks or case."""
        found: dict[str, Curve] = {}
        for row in self.where(quantity=quantity).rows:
            found.setdefault(row.series, {}).setdefault(int(getattr(row, x)), []).append(row.value)
        return {series: dict(sorted(curve.items())) for series, curve in found.items()}


def medians(curve: Curve) -> dict[int, float]:
    return {x: statistics.median(values) for x, values in curve.items()}


def write_results(folder: Path, results: Results) -> None:
    run = json.dumps({"version": VERSION, **asdict(results.run)}, indent=2, ensure_ascii=False)
    with files.replacing(folder / "run.json") as draft:
        draft.write_text(run + "\n", encoding="utf-8", errors="replace")
        rows = ([*row, VERSION] for row in results.rows)
        files.write_csv(folder / "results.csv", [*Row._fields, "version"], rows)


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path}: there are no results to redraw; run without --redraw first")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from error


def _read_run(path: Path) -> Circumstances:
    try:
        fields = json.loads(_read_text(path))
        if (version := fields.pop("version")) != VERSION:
            raise InputError(f"{path}: this mpilab reads version {VERSION}, not {version}")
        run = Circumstances(**fields)
        if not all(isinstance(fact, str) for fact in [*run.facts.values(), *run.busy.values()]):
            raise ValueError("its facts must be text")
        return run
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: this is not a report's run.json: {error}") from error


def _row(cells: dict[str, str]) -> Row:
    if cells["version"] != str(VERSION):
        raise ValueError(f"this mpilab reads version {VERSION}, not {cells['version']!r}")
    if cells["source"] not in SOURCES:
        raise ValueError(f"the source must be one of {', '.join(SOURCES)}")
    if not 0 <= (value := float(cells["value"])) < math.inf:
        raise ValueError(f"{value} is no time or count")
    ranks, repeat = int(cells["ranks"]), int(cells["repeat"])
    ends = (int(cells[end]) if cells[end] else None for end in ("sender", "receiver"))
    names = cells["experiment"], cells["source"], cells["series"]
    return Row(*names, ranks, cells["case"], repeat, cells["quantity"], value, *ends)


def _read_rows(path: Path) -> list[Row]:
    text = _read_text(path)
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)  # as a spreadsheet saved it
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = ([cell.strip() for cell in line] for line in reader if "".join(line).strip())
    try:
        header = [name.lower() for name in next(lines, [])]
        if missing := [name for name in (*Row._fields, "version") if name not in header]:
            raise ValueError(f"the header has no column {missing[0]!r}")
        return [_row(dict(zip(header, line, strict=False))) for line in lines]
    except KeyError as error:
        raise InputError(f"{path}: line {reader.line_num}: it has no cell for {error}") from error
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: line {reader.line_num}: {error}") from error


def read_results(folder: Path) -> Results:
    return Results(_read_run(folder / "run.json"), _read_rows(folder / "results.csv"))
