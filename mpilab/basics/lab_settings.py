"""What a lab.toml says. docs/instructor.md describes its keys."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mpilab.basics import toml_file
from mpilab.basics.errors import InputError
from mpilab.basics.toml_file import FLAG, NAME, TEXT, list_of, table, table_of, whole

FORMAT = 1

_SAMPLE = {"ranks": whole(1, 4096), "args": TEXT, "expected": NAME}
_REPLAY = {"ranks": whole(1, 4096), "args": TEXT, "topology": TEXT, "about": TEXT}
_KIT = dict.fromkeys(["title", "arguments", "start", "example", "hand_in"], TEXT)
_KIT |= {"tips": table_of(TEXT)}
_TIMING = {
    "title": TEXT,
    "graph": NAME,
    "variants": table_of(TEXT, empty=False),
    "workload": NAME,
    "by_default": FLAG,
    "student": TEXT,
    "student_prints": TEXT,
    "simulated_ranks": list_of(whole(1, 4096)),
}
_SCHEMA = table(
    {
        "format": toml_file.INTEGER,
        "order": whole(0, 10**6),
        "checks": table_of(TEXT, NAME),
        "borrows": list_of(NAME),
        "demo": list_of(TEXT),
        "sections": list_of(NAME),
        "samples": list_of(table(_SAMPLE, required=list(_SAMPLE))),
        "kit": table(_KIT),
        "replay": table(_REPLAY, required=["ranks", "args"]),
        "timing": table(_TIMING, required=["title", "graph", "variants"]),
    },
    required=["format"],
)


@dataclass(frozen=True)
class SampleCase:
    lab: str
    ranks: int
    args: list[str]  # paths are relative to data/; the word OUTPUT stands for a new file
    expected: str  # what that file must hold or, without one, the lines printed before the time


@dataclass(frozen=True)
class Kit:
    """Markdown for the starter kit's first page."""

    title: str = ""
    arguments: str = ""
    start: str = ""
    example: str = ""
    hand_in: str = ""
    tips: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sweep:
    title: str
    graph: str  # the name of its picture files
    variants: dict[str, str]  # each one's arguments
    workload: str = ""  # what an experiment outside the lab calls its workload
    by_default: bool = True
    student: str = ""  # what the sheet calls a student's program, if --program can time one
    student_prints: str = ""  # words that tell such a program from any other
    simulated_ranks: list[int] = field(default_factory=list)  # where ranks exceed cores


@dataclass(frozen=True)
class Showing:
    """The run of the plain program that the sheet's replay shows."""

    ranks: int
    args: str
    topology: str = ""
    about: str = ""


@dataclass(frozen=True)
class Settings:
    order: int = 10**6
    checks: Mapping[str, str] = field(default_factory=dict)  # a rubric's key: a name in checks.py
    borrows: Sequence[str] = ()  # other labs' keys, without which its rubrics still serve
    demo: Sequence[str] = ()
    sections: Sequence[str] = ()
    samples: Sequence[SampleCase] = ()
    kit: Kit = Kit()
    timing: Sweep | None = None
    replay: Showing | None = None


def command_words(template: str, values: Mapping[str, object], place: str) -> list[str]:
    """Splits as a shell does, and then fills in the names in braces."""
    try:
        return [word.format_map(values) for word in shlex.split(template)]
    except (LookupError, ValueError, AttributeError, TypeError) as error:
        known = ", ".join(f"{{{name}}}" for name in values) or "no names in braces"
        raise InputError(f"{place}: {error}; it may use {known}") from error


def read_settings(path: Path) -> Settings:
    values = toml_file.read_toml(path)
    toml_file.validate(values, toml_file.version("format", FORMAT), path)
    toml_file.validate(values, _SCHEMA, path)
    del values["format"]
    values["samples"] = [
        SampleCase(
            path.parent.name,
            case["ranks"],
            command_words(case["args"], {}, f"{path}: samples[{number}].args"),
            f"expected/{case['expected']}",
        )
        for number, case in enumerate(values.get("samples", []), 1)
    ]
    values["kit"] = Kit(**values.get("kit", {}))
    values["timing"] = Sweep(**values["timing"]) if "timing" in values else None
    values["replay"] = Showing(**values["replay"]) if "replay" in values else None
    return Settings(**values)
