"""Reads one part of an assignment's file into a Task."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from mpilab.basics import loading, skeletons
from mpilab.basics.table import Table
from mpilab.basics.toml_file import suggestion
from mpilab.build.files import get_language
from mpilab.build.spec import BuildSpec
from mpilab.grading.assignments import schema
from mpilab.grading.assignments.course_files import (
    course_files,
    imported_by,
    own_python,
    path_inside,
    program_files,
)
from mpilab.grading.assignments.model import Comparison, CourseCommand, Family, Setting, Task, texts
from mpilab.grading.model import ANSWERS, Lab, Rule

STDIN_FILE = "stdin.txt"
_WAYS = ("expected", "pattern", "checker")
_FILTERS = ("ignore", "only", "mask")


def _patterns(table: Table, key: str) -> list[re.Pattern[str]]:
    try:
        return [re.compile(each, re.MULTILINE) for each in texts(table.values.get(key))]
    except re.error as error:
        table.fail(key, f"{error.pattern!r} is not a regular expression: {error.msg}")


def _words(table: Table, key: str) -> list[str]:
    value = table.values.get(key, [])
    try:
        return shlex.split(value) if isinstance(value, str) else list(map(str, value))
    except ValueError as error:
        table.fail(key, f"{str(error).lower()} in {value!r}")


def _command(table: Table, key: str) -> CourseCommand | None:
    """It gets the files that it names, but not what an earlier run by hand has left there."""
    if key not in table.values:
        return None
    _words(table, key)
    named = re.findall(r"[\w./+-]+", re.sub(r">+\s*\S+", "", table.values[key]))
    inside = (word for word in named if not word.startswith("/") and ".." not in word)
    paths = [table.folder / word for word in inside if word.strip("./")]
    paths += [each for path in paths if path.suffix == ".py" for each in imported_by(path)]
    files = {
        path.relative_to(table.folder).as_posix(): table.read(key, path)
        for path in paths
        if path.is_file()
    }
    return CourseCommand(table.values[key], files, table, key)


def _inputs(table: Table) -> dict[str, bytes]:
    given = table.values.get("inputs")
    if not isinstance(given, dict):
        return course_files(table, "inputs")
    return {
        path_inside(table, "inputs", name): table.read("inputs", table.folder / file)
        for name, file in given.items()
    }


def _family(name: str, table: Table, answers: Table, is_recorded: bool) -> Family:
    values, inputs, generate = table.values, _inputs(table), _command(table, "generate")
    stdin = path_inside(table, "stdin", values["stdin"]) if "stdin" in values else ""
    if "stdin_text" in values:
        if stdin:
            table.fail("stdin_text", "a case has stdin or stdin_text, and not both")
        inputs[stdin := STDIN_FILE] = values["stdin_text"].removesuffix("\n").encode() + b"\n"
    elif stdin and stdin not in inputs and not (generate or is_recorded):
        inputs |= course_files(table, "stdin")
    elif stdin and (table.folder / stdin).is_file() and stdin not in values.get("generate", ""):
        inputs = course_files(table, "stdin") | inputs
    judge = table if any(way in values for way in _WAYS) else answers
    if len(ways := [way for way in _WAYS if way in judge.values]) > 1:
        judge.fail(ways[1], f"it does not go with {ways[0]}; choose one")
    output = path_inside(table, "output", values["output"]) if "output" in values else ""
    return Family(
        name,
        table,
        sorted(set(texts(values["ranks"]))),
        _words(table, "args"),
        inputs,
        generate,
        stdin,
        output,
        values.get("hidden", False),
        judge.read("expected", judge.path("expected")) if "expected" in ways else None,
        _patterns(judge, "pattern"),
        _command(judge, "checker"),
    )


def _families(part: Table, answers: Table) -> list[Family]:
    families: dict[str, Family] = {}
    for number, case in enumerate(part.tables("cases"), 1):
        if (name := case.values.get("name", str(number))) in families:
            case.fail("name", f"another case is named {name!r}")
        families[name] = _family(name, case, answers, "recorded" in part.values)
    return list(families.values())


def _timed_family(
    key: str, check: Table, families: Sequence[Family], answers: Table, is_recorded: bool
) -> Family:
    """What it leaves out is as in the first public case."""
    like: dict[str, Any] = next((each.table.values for each in families if not each.hidden), {})
    own = check.values.keys()
    skipped = {"name", "hidden"}
    skipped |= {"stdin", "stdin_text"} if own & {"stdin", "stdin_text"} else set()
    skipped |= set(_WAYS) if own & set(_WAYS) else set()
    if own & {"args", "inputs", "generate", "stdin", "stdin_text"}:
        skipped.add("expected")  # which is the answer to another input
    values = {name: value for name, value in like.items() if name not in skipped} | check.values
    return _family(key, check.holding(values), answers, is_recorded)


def _comparison(answers: Table) -> Comparison:
    values = answers.values
    usual = (
        "binary"
        if "type" in values
        else "numbers"
        if values.keys() & {"tolerance", "rounding"}
        else "text"
    )
    compare = values.get("compare", usual)
    suits = {"tolerance": ("numbers", "lines", "binary"), "words": ("numbers", "lines")}
    suits["rounding"] = suits["words"]
    suits |= dict.fromkeys(("type", "skip"), ("binary",))
    suits |= dict.fromkeys(_FILTERS, ("text", "lines", "numbers"))
    for key in (key for key in suits if key in values and compare not in suits[key]):
        answers.fail(key, f"it has no meaning with compare = {compare!r}")
    if compare == "binary" and "tolerance" in values and "type" not in values:
        answers.fail("type", "a tolerance needs the type of the values, such as 'float64'")
    plain = {key: values[key] for key in suits if key in values and key not in _FILTERS}
    ignore, only, mask = (_patterns(answers, key) for key in _FILTERS)
    return Comparison(compare, ignore=ignore, only=only, mask=mask, **plain)


def _own_checks(part: Table) -> tuple[Mapping[str, Rule], Lab | None]:
    if not (file := part.folder / "checks.py").is_file():
        return {}, None
    for each in own_python(part):
        part.read("checks", each)
    module = loading.load(part.folder.resolve(), "checks")
    lab = getattr(module, "LAB", None)
    rules = {**(lab.rules if isinstance(lab, Lab) else {}), **getattr(module, "RULES", {})}
    if not all(isinstance(rule, Rule) for rule in rules.values()) or not (rules or lab):
        part.fail("checks", f"{file} must define RULES, a dict of Rule by key, or LAB, a Lab")
    return rules, lab


def _settings(part: Table, own: Mapping[str, Rule]) -> dict[str, Setting]:
    checks, settings, known = part.table("checks"), {}, [*schema.SETTINGS, *own]
    for key, value in checks.values.items():
        table = checks.table(key) if isinstance(value, dict) else checks.holding({}, key)
        rule = table.get("rule", str, key)
        if rule not in known or (key != rule and ANSWERS in (key, rule)):
            checks.fail(key, f"unknown check {rule!r}; {suggestion(rule, known)}")
        if value != "off" and table.values.get("weight") != "off":
            shown = checks.holding({key: value if isinstance(value, dict) else {"weight": value}})
            shown.check({"properties": {key: schema.check_schema("" if rule in own else rule)}})
            settings[key] = Setting(rule, table)
    return settings


def _plan(part: Table) -> BuildSpec:
    values = part.values
    if "build" in values and (other := values.keys() & {"sources", "flags"}):
        part.fail(min(other), "it does not go with build, which says all of how to build")
    program = path_inside(part, "program", values["program"]) if "program" in values else ""
    every = ["*"] * ("build" not in values)
    sources = texts(values.get("sources")) or every
    return BuildSpec(values.get("build", ""), program, sources, _words(part, "flags"))


def _provided(part: Table) -> dict[str, bytes]:
    homes = [part.folder / part.values[k] for k in ("starter", "reference") if k in part.values]
    provided = course_files(part, "provided", [home for home in homes if home.is_dir()])
    for name in (name for name, data in provided.items() if skeletons.holds_solution(data)):
        part.fail("provided", f"{name} holds a solution, and students would get it")
    return provided


def handed_in(part: Table) -> list[str]:
    """By default, the sources of the starter or the reference that the course does not provide."""
    if named := texts(part.values.get("files")):
        return [path_inside(part, "files", name) for name in named]
    models, provided = (
        [program_files(part, key) for key in ("starter", "reference")],
        _provided(part),
    )
    for names in (texts(part.values.get("sources")), *models):
        if own := [n for n in names if get_language(n) and n not in provided and "*" not in n]:
            return own
    return [f"{PurePosixPath(part.values.get('program', 'main')).name}.c"]


def read_task(part: Table) -> Task:
    reference, serial, starter = (
        program_files(part, k) for k in ("reference", "serial", "starter")
    )
    own_rules, own_lab = _own_checks(part)
    checks = _settings(part, own_rules)
    answers = checks[ANSWERS].table if ANSWERS in checks else part.holding({}, "checks.answers")
    families = _families(part, answers)
    if not families and not own_lab:
        part.fail("cases", "a part needs at least one case")
    timed = {
        key: _timed_family(key, setting.table, families, answers, "recorded" in part.values)
        for key, setting in checks.items()
        if setting.rule == schema.SPEEDUP
    }
    if not (reference or serial or "recorded" in part.values):
        for family in (each for each in families if each.needs_reference and ANSWERS in checks):
            ways = "give the part a reference, or the case expected, pattern or checker"
            family.table.fail("expected", f"nothing says what the right answer is; {ways}")
    if "recorded" in part.values:
        part.path("recorded")
    return Task(
        table=part,
        plan=_plan(part),
        files=handed_in(part),
        provided=_provided(part),
        reference=reference,
        serial=serial,
        starter=starter,
        families=families,
        comparison=_comparison(answers),
        checks=checks,
        timed=timed,
        own_rules=own_rules,
        own_lab=own_lab,
    )
