"""A section is a lab's experiments/NAME.toml, and its sections/NAME.py, which draws the results.

Its explanations/NAME.py, if there is one, adds the model answers. Students are not given that.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mpilab.basics.claims import Claims
from mpilab.basics.errors import InputError
from mpilab.basics.labs import LabFolder
from mpilab.measuring.experiments import Experiment, read_experiments
from mpilab.measuring.results import Results
from mpilab.measuring.sweep import in_timing_order, takes_program
from mpilab.report.content import Page


@dataclass(frozen=True)
class Section:
    """One lab's share of a section. A copied lab has the same names, so all are qualified."""

    lab: LabFolder
    own_name: str

    @property
    def name(self) -> str:
        return self.lab.qualified(self.own_name)

    def experiments(self, file: Path | None = None) -> list[Experiment]:
        """Its own or, given a file, those in it."""
        found = read_experiments(
            file or self.lab.path / "experiments" / f"{self.own_name}.toml", self.lab
        )
        return [replace(each, name=self.lab.qualified(each.name)) for each in found]

    def ran_the_students(self, results: Results) -> bool:
        """Whether any of its rows come from the program that --program named."""
        if not (results.run.program and takes_program(self.lab)):
            return False
        own = (each.name for each in self.experiments() if each.program == self.lab.name)
        return bool(results.of(*own))

    def pages(self, results: Results, *, explained: bool = True) -> Iterator[Page]:
        prefix, module = self.lab.qualified(""), self.own_name.replace("-", "_")
        own = results.under(prefix)
        for page in self.lab.load(f"sections.{module}", "pages")(own):
            if explained and (self.lab.path / "explanations" / f"{module}.py").is_file():
                page = self.lab.load(f"explanations.{module}", "explain")(page, own)
            heading = f"{page.heading} ({self.lab.name})" if prefix else page.heading
            yield replace(page, name=prefix.replace("/", "-") + page.name, heading=heading)


def section_claims() -> Claims:
    return Claims(lambda lab: lab.settings.sections)


def sections_of(labs: Iterable[LabFolder]) -> list[Section]:
    ordered = in_timing_order(list(labs))
    return [Section(lab, name) for lab in ordered for name in lab.settings.sections]


def find_sections(names: Iterable[str]) -> list[Section]:
    """In the report's order. A name that no lab has finds nothing."""
    claims, wanted = section_claims(), set()
    for name in names:
        if not (found := claims.find(name)):
            claims.require()
        wanted |= {Section(*pair) for pair in found}
    return [each for each in sections_of({each.lab for each in wanted}) if each in wanted]


def replacements(folder: Path) -> dict[Section, list[Experiment]]:
    """The experiments in a user's folder, whose files are named after the sections."""
    files = [*folder.iterdir(), *folder.glob("lab_*/*")]
    named = {f.relative_to(folder).with_suffix(""): f for f in files if f.suffix == ".toml"}
    found = {file: find_sections([str(name)]) for name, file in named.items()}
    if not found or not all(found.values()):
        names = ", ".join(f"{name}.toml" for name in section_claims().names())
        raise InputError(f"{folder}: its .toml files must be among {names}")
    replaced = {}
    for file, sections in found.items():
        known = {each: [own.name for own in each.experiments()] for each in sections}
        drawn = [name for names in known.values() for name in names]
        for section in sections:
            given = section.experiments(file)
            if stray := [each.name for each in given if each.name not in drawn]:
                allowed = ", ".join(name.rpartition("/")[2] for name in drawn)
                name = stray[0].rpartition("/")[2]
                raise InputError(f"{file}: no page draws [{name}]; it may have {allowed}")
            replaced[section] = [each for each in given if each.name in known[section]]
    return replaced
