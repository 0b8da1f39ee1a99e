"""Which of an assignment's files students get. Nothing else of the reference leaves the course."""

import copy
from pathlib import Path
from typing import Any

from mpilab.basics import skeletons
from mpilab.grading.assignments.course_files import course_files, own_python
from mpilab.grading.assignments.model import Setting, Task, texts
from mpilab.grading.assignments.rules import USUAL_FACTOR
from mpilab.grading.assignments.schema import SPEEDUP
from mpilab.grading.assignments.shapes import MEANINGS
from mpilab.grading.assignments.speedup import USUAL_FULL
from mpilab.trace.wording import counted, listed

_UNITS = {"traffic": "bytes", "messages": "messages"}
_SECRET = ("reference", "serial", "starter", "handout")


def starter_files(task: Task, *, solved: bool = False) -> dict[str, bytes]:
    """The starter, or else those files of the reference that mark their solutions."""
    if task.starter and not solved:
        return dict(task.starter)
    home = task.table.folder / task.table.values.get("reference", "")
    marked = {
        name: skeletons.cut(home / name if home.is_dir() else home, solved=solved).encode()
        for name, data in task.reference.items()
        if skeletons.holds_solution(data)
    }
    return {**task.reference, **marked} if solved else marked


def terms_of(setting: Setting) -> str:
    """What a check's title leaves unsaid, for a cell of the kit's table."""
    verbs = {"require": "Use", "forbid": "Do not use", "allow": "You may use"}
    calls = {key: texts(setting[key]) for key in verbs if setting[key]}
    calls |= {"forbid": ["|".join(calls["forbid"])]} if "forbid" in calls else {}
    said = [f"{verbs[key]} {listed(names)}." for key, names in calls.items()]
    if setting.rule == "calls":
        caps = (setting["at_most"] or {}).items()
        said += [f"A rank may make {counted(most, 'call')} of {call}." for call, most in caps]
    elif setting.rule in ("traffic", "messages"):
        factor, unit = setting["at_most"] or USUAL_FACTOR, _UNITS[setting.rule]
        said.append(f"Send at most {factor:g} times as many {unit} as the course's solution.")
    elif setting.rule == "neighbours":
        said.append(MEANINGS[setting["shape"]])
    elif setting.rule in ("data", "work"):
        said.append(f"With more ranks, each must have less of the {setting.rule}.")
    elif setting.rule == SPEEDUP:
        share = f"{setting['full'] or USUAL_FULL:.0%} of the speed-up of the course's solution"
        goal = f"A speed-up of {setting['target']:g}" if setting["target"] else share
        said.append(f"{goal} earns every point, once every answer is right.")
    return " ".join(said).replace("|", " or ").replace("*", r"\*")


def public_values(task: Task, recording: str) -> dict[str, Any]:
    """The part as students get it. `recording` stands in for the reference and for generators."""
    values = copy.deepcopy({k: v for k, v in task.table.values.items() if k not in _SECRET})
    named = zip(values.get("cases", []), task.families, strict=True)
    values["cases"] = [{"name": each.name} | case for case, each in named if not each.hidden]
    timed = [values["checks"][key] for key in task.timed]
    for case in (*values["cases"], *timed):
        case.pop("generate", None)
    return values | {"files": list(task.files), "recorded": recording}


def handouts(task: Task) -> list[str]:
    """Those that are for reading."""
    return [n for n in course_files(task.table, "handout") if n.endswith((".md", ".pdf", ".html"))]


def public_files(task: Task) -> dict[str, bytes]:
    """All that `public_values` names, by its path from the assignment's file."""
    table, files = task.table, {**task.provided, **course_files(task.table, "handout")}

    def add(name: str | Path) -> None:
        if (table.folder / name).is_file():
            files[str(name)] = (table.folder / name).read_bytes()

    for family in (each for each in (*task.families, *task.timed.values()) if not each.hidden):
        renamed = family.table.values.get("inputs")
        for name in (*family.inputs, *(renamed.values() if isinstance(renamed, dict) else ())):
            add(name)
        add(family.table.values.get("expected", ""))
        files |= family.checker.files if family.checker else {}
    for setting in task.checks.values():
        names = setting["matrix"] or setting["expected"] or []
        for name in [names] if isinstance(names, str) else names:
            add(name)
    for file in own_python(table):
        add(file.name)
    return files
