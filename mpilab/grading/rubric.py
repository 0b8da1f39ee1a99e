"""Reads a rubric. docs/grading.md describes its keys."""

import hashlib
import math
import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from mpilab.basics import paths, toml_file
from mpilab.basics.errors import InputError
from mpilab.basics.labs import LabFolder, all_labs
from mpilab.basics.table import KINDS, Table
from mpilab.basics.toml_file import (
    FLAG,
    NAME,
    NUMBER,
    TABLE,
    TEXT,
    Schema,
    list_of,
    one_of,
    table,
    table_of,
)
from mpilab.build import toolchain
from mpilab.build.spec import BuildPolicy
from mpilab.grading import lookup
from mpilab.grading.assignments import schema
from mpilab.grading.assignments.model import Task
from mpilab.grading.assignments.reading import handed_in, read_task
from mpilab.grading.assignments.rules import lab_of
from mpilab.grading.model import ANSWERS, Case, Lab, Option, Options

FORMAT = 1
ASSIGNMENT_FORMAT = 2  # whose parts need no lab
SLIP = 0.25
# Under share/mpilab: what draws the cases, runs them and judges them, beside the labs' own code.
_GRADER = ["mpilab/basics/*.py", "mpilab/launch/*.py", "mpilab/trace/**/*.py", "data/*.py"]
_GRADER += ["mpilab/grading/**/*.py", "mpilab/templates/checks.html", "data/texts/*.txt"]
_GRADER += ["mpilab/build/*.py", "mpilab/native/*"]


@dataclass(frozen=True)
class Allowance:
    """What one run of a submission may use."""

    seconds: float = 0.5
    seconds_per_rank: float = 1
    memory_mib: float = 2048
    processes: float = 256
    output_mib: float = 16


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float
    of: str = "possible"  # or "earned"
    free_days: float = 0
    most_percent: float = 100
    zero_after_days: float = math.inf

    def penalty(self, days: float, earned: float, possible: float) -> float:
        """A day that has begun counts whole."""
        if days > self.zero_after_days:
            return earned
        charged = math.ceil(round(max(0, days - self.free_days), 6))
        percent = min(charged * self.percent_per_day, self.most_percent)
        return min(earned, percent / 100 * (earned if self.of == "earned" else possible))

    def in_words(self) -> str:
        free = f" after day {self.free_days:g}" * bool(self.free_days)
        whole = "that you earn" if self.of == "earned" else "that are possible"
        most = f", up to {self.most_percent:g}%" * (self.most_percent < 100)
        said = f"Each day late{free}, or part of one, costs {self.percent_per_day:g}% of the "
        last = f" After day {self.zero_after_days:g}, late work earns nothing."
        return f"{said}points {whole}{most}.{last * math.isfinite(self.zero_after_days)}"


def _digest(files: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for file in files:
        whole.update(hashlib.sha256(file.read_bytes()).digest())
    return whole.hexdigest()


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    source: str
    lab: Lab
    checks: Mapping[str, float]  # each one's points; 0 for one that only warns
    options: Options
    own_cases: Sequence[Case]
    folder: LabFolder | None = None  # which holds its checks
    slip: float = SLIP  # the share of its points that one recognised slip costs at most
    task: Task | None = None  # of an assignment, which has no rules until it is prepared

    @property
    def files(self) -> Sequence[str]:
        return self.task.files if self.task else [self.source]

    @property
    def is_from_module(self) -> bool:
        return not (self.folder or self.task)

    @property
    def worth(self) -> float:
        return sum(self.checks.values())

    def cases(self, seed: int) -> list[Case]:
        """The smallest first."""
        drawn = self.lab.cases(random.Random(seed), self.options)
        return sorted([*drawn, *self.own_cases], key=lambda case: (case.ranks, case.items))


@dataclass(frozen=True)
class Rubric:
    path: Path
    title: str
    parts: Sequence[Part]
    sources: Sequence[str]  # all that a whole submission holds
    manual: Mapping[str, float]  # files that the instructor marks, and their points
    build_policy: BuildPolicy
    allowance: Allowance
    inputs: Sequence[str]  # the files of its own cases, as it names them
    home: LabFolder | None = None  # the lab in whose folder it lies
    late: LatePolicy | None = None

    def data_digest(self) -> str:
        """Without the comments and the late policy, for which nobody need be graded again."""
        values = toml_file.read_toml(self.path)
        values.pop("late", None)
        inputs = _digest(self.path.parent / name for name in self.inputs)
        return hashlib.sha256(ascii([values, inputs]).encode()).hexdigest()

    def code_digest(self) -> str:
        files = [file for pattern in _GRADER for file in sorted(paths.SHARE.glob(pattern))]
        files += sorted(paths.PRIVATE.glob("*trace*"))
        labs = [part.folder for part in self.parts]
        # A module in LABS may use the Python of any released lab.
        if any(part.is_from_module for part in self.parts):
            labs += [lab for lab in all_labs() if lab.is_released]
        files += [file for lab in dict.fromkeys(labs) if lab for file in lab.grading_files()]
        return _digest(file for file in files if file.is_file())

    def digest(self) -> str:
        return self.data_digest() + self.code_digest() + toolchain.get_fingerprint()

    def files_to_pack(self) -> dict[str, bytes]:
        """Itself and its inputs, by their paths from its folder."""
        for name in (n for n in map(Path, self.inputs) if n.is_absolute() or ".." in n.parts):
            raise InputError(f"{self.path}: to be packed, {name} must be in its folder")
        names = [self.path.name, *(str(Path(name)) for name in self.inputs)]
        return {name: (self.path.parent / name).read_bytes() for name in names}

    def only(self, source: str) -> "Rubric":
        return replace(self, parts=[part for part in self.parts if source in part.files])


_LIMIT = NUMBER | {"exclusiveMinimum": 0, "maximum": 10**6}
_LIMIT["description"] = "a number above 0, and at most a million"
_SHARE = schema.SHARE.copy()
_SHARE["description"] = "a share of the part's points: above 0, and at most 1"
_PART = {"title": TEXT, "lab": TEXT, "source": NAME, "points": NUMBER, "slip": _SHARE}
_PART |= {"checks": TABLE, "options": TABLE, "cases": list_of(TABLE)}
_LAB_PART = table(_PART, required=["lab", "source", "points"])
_PERCENT = NUMBER | {"maximum": 100, "description": "a percentage from 0 to 100"}
_LATE = {"percent_per_day": _PERCENT, "of": one_of(["possible", "earned"]), "free_days": NUMBER}
_LATE |= {"most_percent": _PERCENT, "zero_after_days": NUMBER}
_SCHEMA = table(
    {
        "format": NUMBER,
        "title": TEXT,
        "slip": _SHARE,
        "parts": table_of(_LAB_PART, NAME),
        "manual": list_of(table({"file": TEXT, "points": NUMBER}, required=["file", "points"])),
        "build": table({"flags": list_of(TEXT), "standards": list_of(TEXT), "strict": FLAG}),
        "late": table(_LATE, required=["percent_per_day"]),
        "limits": table({each.name: _LIMIT for each in fields(Allowance)}),
    },
    required=["format"],
)
_ANY_PART = {"if": {"required": ["lab"]}, "then": _LAB_PART, "else": schema.PART}
ASSIGNMENT_SCHEMA = table(
    _SCHEMA["properties"]
    | {"format": {"const": ASSIGNMENT_FORMAT}, "parts": table_of(_ANY_PART, NAME)},
    required=["format"],
)


def _option_schema(option: Option) -> Schema:
    if option.choices:
        return one_of(option.choices)
    if isinstance(option.default, list):  # of ranks, which even the small cases must have
        return list_of(toml_file.whole(0, 3))
    return KINDS[type(option.default)]


def _checks(part: Table, lab: Lab) -> dict[str, float]:
    given = part.table("checks")
    given.check(table(dict.fromkeys([ANSWERS, *lab.rules], schema.WEIGHT)))
    return _points(part, given.values)


def _points(part: Table, given: Mapping[str, Any]) -> dict[str, float]:
    """Weights share out the part's points."""
    weights = {key: 0 if v == "warn" else v for key, v in given.items() if v != "off"}
    total = sum(weights.values())
    if not total:
        part.fail("checks", "at least one check needs a weight above 0")
    return {key: part.values["points"] * weight / total for key, weight in weights.items()}


def _options(part: Table, lab: Lab) -> Options:
    given = part.table("options")
    given.check(table({key: _option_schema(option) for key, option in lab.options.items()}))
    return {key: option.default for key, option in lab.options.items()} | given.values


def _part(name: str, part: Table, slip: float, lab: Lab, folder: LabFolder | None) -> Part:
    options, own = _options(part, lab), enumerate(part.tables("cases"), 1)
    return Part(
        name,
        part.values.get("title", name),
        part.values["source"],
        lab,
        _checks(part, lab),
        options,
        [lab.own_case(f"own-{number}", case, options) for number, case in own],
        folder,
        part.values.get("slip", slip),
    )


def _task_part(name: str, part: Table, slip: float, home: LabFolder | None) -> Part:
    task, given = read_task(part), part.values["checks"]
    weights = {key: v["weight"] if isinstance(v, dict) else v for key, v in given.items()}
    lab, title = lab_of(task), part.values.get("title", name)
    checks, slip = _points(part, weights), part.values.get("slip", slip)
    return Part(name, title, task.files[0], lab, checks, _options(part, lab), [], home, slip, task)


def _parts(top: Table, home: LabFolder | None, sources: Collection[str]) -> Iterator[Part]:
    parts, slip = top.table("parts"), top.values.get("slip", SLIP)
    for name, values in parts.values.items():
        if not set(_files_of(parts.table(name))) & set(sources):
            continue
        if "lab" not in values:
            yield _task_part(name, parts.table(name), slip, home)
        elif found := lookup.find_checks(values["lab"], home):
            yield _part(name, parts.table(name), slip, *found)
        elif not (home and values["lab"] in home.settings.borrows):
            parts.table(name).choice("lab", lookup.known_keys(home))


@contextmanager
def _checked(top: Table, path: Path) -> Iterator[Table]:
    """Scripts may read the errors of format 1, so only an assignment's have lines."""
    if top.values.get("format") != ASSIGNMENT_FORMAT:
        top.check(toml_file.version("format", FORMAT, ASSIGNMENT_FORMAT))
        parts = top.values.get("parts")
        own = parts.values() if isinstance(parts, dict) and top.values.get("format") else ()
        if any(isinstance(each, dict) and "reference" in each for each in own):
            top.fail("format", f"a part with a reference needs format = {ASSIGNMENT_FORMAT}")
        top.check(_SCHEMA)
        yield top
        return
    with toml_file.with_lines(path):
        top.check(ASSIGNMENT_SCHEMA)
        yield top


def _files_of(part: Table) -> Sequence[str]:
    return [part.values["source"]] if "lab" in part.values else handed_in(part)


def _sources(top: Table) -> list[str]:
    parts = top.table("parts")
    return list(
        dict.fromkeys(file for name in parts.values for file in _files_of(parts.table(name)))
    )


def sources_in(path: Path) -> list[str]:
    """What a rubric grades, without loading any lab's checks."""
    with _checked(Table(toml_file.read_toml(path), path, set()), path) as top:
        return _sources(top)


def read_rubric(
    name: str | Path | None, submissions: Sequence[Path] = (), only: str | None = None
) -> Rubric:
    """No Python is loaded from `submissions`. Given `only`, it has that source's parts alone."""
    path = lookup.find_rubric(name)
    return rubric_from(toml_file.read_toml(path), path, lookup.home_of(path, submissions), only)


def rubric_from(
    values: dict[str, Any], path: Path, home: LabFolder | None = None, only: str | None = None
) -> Rubric:
    inputs = set[str]()
    with _checked(Table(values, path, inputs), path) as top:
        sources = _sources(top)
        parts = list(_parts(top, home, [only] if only else sources))
        if not parts:
            top.fail("parts", "a rubric needs at least one part")
    return Rubric(
        path,
        top.values.get("title", path.stem),
        parts,
        sources,
        {item["file"]: item["points"] for item in top.values.get("manual", [])},
        BuildPolicy(**top.values.get("build", {})),
        Allowance(**top.values.get("limits", {})),
        sorted(inputs),
        home,
        LatePolicy(**top.values["late"]) if "late" in top.values else None,
    )
