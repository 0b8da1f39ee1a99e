"""Keeps the module paths and names of mpilab 0.1.0 importable, for instructors' own modules.

This is the only file of mpilab/ that names a lab. New code imports from the new places.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import Any

LAB_FOLDERS = _A, _B, _SORT, _BROADCAST, _ALLTOALL = (
    "lab_a_histogram",
    "lab_b_wordfreq",
    "lab_mergesort",
    "lab_broadcast",
    "lab_alltoall",
)


def _each(old: str, new: str, modules: str) -> dict[str, list[str]]:
    return {f"{old}.{name}": [f"{new}.{name}"] for name in modules.split()}


# Each old module, and the modules in which its names now are.
MOVED: dict[str, list[str]] = {
    **_each("mpilab", "mpilab.basics", "arguments errors files machine outputs pages paths"),
    **_each("mpilab", "mpilab.basics", "plotting process progress skeletons"),
    **_each("mpilab", "mpilab.launch", "programs simulator"),
    **_each("mpilab.simulator", "mpilab.launch.simulator", "clusters job platforms"),
    **_each("mpilab.report", "mpilab.measuring", "collecting experiments inside results"),
    **_each("mpilab.timing", "mpilab.measuring", "graphs samples sweep"),
    **_each("mpilab.report.sections", f"{_B}.sections", "crossover messages part_b"),
    "data.samples": ["mpilab.grading.samples"],
    "mpilab.checkup": ["mpilab.commands.checkup"],
    "mpilab.grading.causality": ["mpilab.trace.causality"],
    "mpilab.grading.labs.alltoall": [f"{_ALLTOALL}.checks"],
    "mpilab.grading.labs.broadcast": [f"{_BROADCAST}.checks"],
    "mpilab.grading.labs.collective": ["mpilab.grading.collective"],
    "mpilab.grading.labs.histogram": [f"{_A}.checks"],
    "mpilab.grading.labs.histogram_rules": [f"{_A}.rules"],
    "mpilab.grading.labs.sort": [f"{_SORT}.checks"],
    "mpilab.grading.labs.wordfreq": [f"{_B}.checks"],
    "mpilab.grading.labs.wordfreq_rules": [f"{_B}.rules"],
    "mpilab.grading.rubric": ["mpilab.grading.lookup"],
    "mpilab.grading.rules": ["mpilab.trace.set_up"],
    "mpilab.grading.table": ["mpilab.basics.table"],
    "mpilab.network": ["mpilab.basics.network", "data.network"],
    "mpilab.report.sections.growth": [f"{_B}.sections.growth", f"{_B}.explanations.growth"],
    "mpilab.report.sections.reduce": [f"{_B}.sections.reduce", f"{_B}.explanations.reduce"],
    "mpilab.report.sections.sorts": [f"{_SORT}.sections.sorts"],
    "mpilab.report.sections.traversals": [f"{_A}.sections.traversals"],
    "mpilab.report.tracing": ["mpilab.measuring.tracing", f"{_B}.workload"],
    "mpilab.sample_cases": ["mpilab.basics.lab_settings"],
    "mpilab.timing": [],
    "mpilab.timing.workloads": [f"{lab}.workload" for lab in LAB_FOLDERS],
    "timing.benchmarks.frame": ["mpilab.measuring.benchmarking"],
    "timing.benchmarks.histogram": [f"{_A}.benchmarks"],
    "timing.benchmarks.sort": [f"{_SORT}.benchmarks"],
}


def _new(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)


def _labs() -> list[Any]:
    return _new("mpilab.basics.labs.in_order")(_new("mpilab.basics.labs.all_labs")())


def _sections() -> list[Any]:
    return _new("mpilab.report.sections.sections_of")(_labs())


def _pages(name: str, results: Any) -> list[Any]:
    return [page for each in _sections() if each.name == name for page in each.pages(results)]


def _drivers() -> list[Any]:
    sources = _new("mpilab.basics.skeletons.sources")
    return [source for lab in _labs() for source in sources(lab.path).values()]


_SECTION_MODULES = "collectives crossover growth messages part_b reduce sorts traversals"

# Each old name that is now spelt otherwise, or what makes its value.
RENAMED: dict[str, str | Callable[[], Any]] = {
    "mpilab.checkup.Check": "mpilab.commands.checkup.Diagnosis",
    "mpilab.report.content.Table": "mpilab.report.content.Grid",
    "mpilab.report.experiments.FOLDER": lambda: _new("mpilab.paths.SHARE") / _B / "experiments",
    "mpilab.report.experiments.PART_B": lambda: _B,
    "mpilab.report.experiments.WORKLOADS": lambda: tuple(
        sweep.workload for sweep in _new("mpilab.measuring.sweep.read_sweeps")().values()
    ),
    "mpilab.report.results.Run": "mpilab.measuring.results.Circumstances",
    "mpilab.report.sections.HANDOUT": lambda: [s.name for s in _sections() if s.lab.name == _B],
    "mpilab.report.sections.SECTIONS": lambda: {
        section.name: partial(_pages, section.name) for section in _sections()
    },
    **{
        f"mpilab.report.sections.{module}.pages": partial(partial, _pages, module.replace("_", "-"))
        for module in _SECTION_MODULES.split()
    },
    "mpilab.sample_cases.read_sample_cases": lambda: (
        lambda _folder: [case for lab in _labs() for case in lab.settings.samples]
    ),
    "mpilab.skeletons.drivers": lambda: _drivers,
    "mpilab.timing.sweep.Runner": "mpilab.measuring.engine.Engine",
    "mpilab.timing.sweep.Trial": "mpilab.measuring.engine.Trial",
    "mpilab.trace.topology.after_set_up": "mpilab.trace.set_up.messages_after_set_up",
    "timing.benchmarks.top.run": f"{_B}.benchmarks.every_word",
    "timing.benchmarks.wordfreq.run": f"{_B}.benchmarks.one_word",
}

_OLD_MODULES = {*MOVED, *(name.rpartition(".")[0] for name in RENAMED)}


def _homes(old: str) -> Iterator[ModuleType]:
    """Without those of a lab that has been deleted, or whose explanations have."""
    for new in MOVED.get(old, []):
        package = new.rpartition(".")[0]
        if find_spec(new.partition(".")[0]) and find_spec(package):
            yield import_module(new)


def _look_up(old: str, name: str) -> Any:
    if new := RENAMED.get(f"{old}.{name}"):
        return _new(new) if isinstance(new, str) else new()
    if name == "__all__" and not vars(sys.modules[old]).get("__file__"):
        return [each for home in _homes(old) for each in vars(home) if not each.startswith("_")]
    if f"{old}.{name}" in _OLD_MODULES:
        return import_module(f"{old}.{name}")
    for home in () if name.startswith("__") else _homes(old):
        if hasattr(home, name):
            return getattr(home, name)
    raise AttributeError(f"module {old!r} has no attribute {name!r}")


class _Loader(SourceFileLoader):
    """Runs the module's file if it still has one, and lets it answer to its old names."""

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = partial(_look_up, module.__name__)


class Finder:
    """For sys.meta_path."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin):
            spec = ModuleSpec(name, None)
        if any(old.startswith(f"{name}.") for old in _OLD_MODULES):
            spec.submodule_search_locations = spec.submodule_search_locations or []
        spec.loader = _Loader(name, spec.origin or "")
        return spec
