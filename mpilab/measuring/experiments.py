"""Reads the files in a lab's experiments/. docs/report.md describes them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mpilab.basics import toml_file
from mpilab.basics.claims import Claims
from mpilab.basics.lab_settings import command_words
from mpilab.basics.labs import LabFolder, all_labs
from mpilab.basics.table import Table
from mpilab.basics.toml_file import FLAG, TEXT, list_of, one_of, table, table_of, whole
from mpilab.launch.simulator.clusters import SHAPES
from mpilab.measuring.inside import COLLECTIVES

VERSION = 1
PROBE = "combine"
RECORDS = ("time", "messages", "collectives", "depth")

_CASE = {"type": ["integer", "string"], "description": "a number or a name"}
_KEYS = {
    "ranks": list_of(whole(1, 4096), empty=False),
    "cases": list_of(_CASE, empty=False),
    "collective": one_of(COLLECTIVES),
    "program": TEXT,
    "series": table_of(TEXT, empty=False),
    "workload": TEXT,
    "size": whole(1, 10**7),
    "cluster": one_of(SHAPES),
    "count_computation": FLAG,
    "repeats": whole(1, 1000),
    "record": list_of(one_of(RECORDS), empty=False),
}
_EXPERIMENT = table(_KEYS, required=["ranks"]) | {
    "if": {"required": ["collective"]},
    "then": {"required": ["cases"], "properties": {"cases": list_of(whole(0, 1 << 24))}},
    "else": {"required": ["series"]},
}
_SCHEMA = table_of(_EXPERIMENT) | {
    "properties": {"version": toml_file.INTEGER},
    "required": ["version"],
}


@dataclass(frozen=True)
class Experiment:
    name: str
    file: Path
    ranks: list[int]
    cases: list[int | str] = field(default_factory=lambda: [""])
    collective: str = ""  # look inside this call, and run no program
    program: str = ""
    series: dict[str, str] = field(default_factory=dict)  # each one's arguments
    workload: LabFolder | None = None  # the lab that makes the input and checks the answer
    size: int | None = None
    cluster: str = ""
    count_computation: bool = False
    repeats: int = 1
    record: list[str] = field(default_factory=lambda: ["time"])
    student: Path | None = None  # runs in place of `program`, and prints its time
    place: str = ""  # of the series in the file

    @property
    def varies(self) -> bool:
        """Whether another run could give another result."""
        timed = bool(self.program) and "time" in self.record
        return timed and (not self.cluster or self.count_computation)

    def arguments(self, series: str, values: dict[str, object]) -> list[str]:
        return command_words(self.series[series], values, f"{self.file}: {self.place}.{series}")


def _workload_names(lab: LabFolder) -> list[str]:
    sweep = lab.settings.timing
    return [sweep.workload] if sweep and sweep.workload else []


def _workload(given: Table, home: LabFolder | None) -> LabFolder:
    name = given.values["workload"]
    if home and name in _workload_names(home):
        return home
    claims = Claims(_workload_names)
    if not (found := claims.find(name)):
        claims.require()
        given.choice("workload", claims.names())
    return found[0][0]


def _experiment(path: Path, name: str, given: Table, home: LabFolder | None) -> Experiment:
    """Without a `program`, it runs its own lab on that lab's workload."""
    values: dict[str, Any] = dict(given.values)
    if "workload" in values:
        values["workload"] = _workload(given, home)
    if "collective" not in values:
        if home and "program" not in values:
            values = {"program": home.name, "workload": home} | values
        else:
            given.choice("program", [PROBE, *(lab.name for lab in all_labs())])
    return Experiment(name, path, place=f"{name}.series", **values)


def read_experiments(path: Path, home: LabFolder | None = None) -> list[Experiment]:
    top = Table(toml_file.read_toml(path), path, set())
    top.check(toml_file.version("version", VERSION))
    top.check(_SCHEMA)
    return [_experiment(path, key, top.table(key), home) for key in top.values if key != "version"]
