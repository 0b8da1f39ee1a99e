"""The questions that a student's report answers: those in a lab's questions.toml."""

from collections.abc import Iterable
from typing import NamedTuple

from mpilab.basics import toml_file
from mpilab.basics.labs import all_labs
from mpilab.basics.toml_file import TEXT, list_of, table
from mpilab.measuring.sweep import takes_program
from mpilab.report.sections import Section

VERSION = 1
_KEYS = ("label", "text", "section")
_QUESTION = table(dict.fromkeys(_KEYS, TEXT), required=_KEYS)
_SCHEMA = table({"version": toml_file.INTEGER, "questions": list_of(_QUESTION)}, ["questions"])


class Question(NamedTuple):
    label: str
    text: str
    section: str  # on whose first page it is answered

    @property
    def heading(self) -> str:
        return f"{self.label}: {self.text}"


def questions_for(sections: Iterable[Section]) -> list[Question]:
    """All of the timed lab's, whichever sections ran, so that every answer keeps its place."""
    lab = next(filter(takes_program, [*(each.lab for each in sections), *all_labs()]), None)
    if not lab or not (path := lab.path / "questions.toml").exists():
        return []
    values = toml_file.read_toml(path)
    toml_file.validate(values, toml_file.version("version", VERSION), path)
    toml_file.validate(values, _SCHEMA, path)
    return [
        Question(q["label"], q["text"], lab.qualified(q["section"])) for q in values["questions"]
    ]
