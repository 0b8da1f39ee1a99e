"""A report as a student sees it: text for the terminal, and a page with the traces."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from mpilab.basics import pages
from mpilab.basics.files import write_bytes, write_text
from mpilab.grading.model import Case
from mpilab.grading.results import Check, Json, PartResult, Report, points
from mpilab.grading.rubric import Part
from mpilab.trace.sites import printable

_LABELS = {"passed": "pass", "failed": "FAIL"}


def _score(check: Check) -> str:
    return f"{points(check.score):g}/{points(check.worth):g}" if check.worth else ""


def part_text(result: PartResult) -> str:
    """The first thing to mend comes first, and is not said again under its check."""
    lines = [f"{result.part.title}: {result.score:g} of {result.worth:g}"]
    if result.not_begun:
        return "\n  ".join([*lines, *map(printable, result.not_begun)])
    first, said = result.first_to_mend, set[str]()
    if first:
        lines += ["  Mend this first:", *(f"      {line}" for line in first.fault_lines())]
    for check in result.checks:
        label = _LABELS.get(check.label, check.label)
        lines.append(f"  {label:<11} {_score(check):>8}  {check.title}")
        repeated = check.status == "not checked" and check.note in said
        if (check.status != "passed" or check.curve) and not repeated:
            shown = replace(check, fault=None) if check is first else check
            lines += [f"      {line}" for line in shown.lines()]
            said.add(check.note)
    return "\n".join(lines)


def total_text(report: Report) -> str:
    total = f"Total: {report.score:g} of {report.worth:g} automatic points"
    return "\n".join([total, *report.notes()])


def case_folder(part: Part, case: Case) -> str:
    return f"cases/{part.name}-{case.name}"


def mpirun_command(part: Part, case: Case) -> str:
    """For a program that is named after its source, with the case's files where they are saved."""
    args = [
        f"{case_folder(part, case)}/{word}" if word in case.files else word for word in case.args
    ]
    program = f"./{part.task.program if part.task else Path(part.source).stem}"
    if part.task and part.task.plan.is_cmake and not program.startswith("./build/"):
        program = f"./build{program[1:]}"
    stdin = f" < {shlex.quote(f'{case_folder(part, case)}/{case.stdin}')}" * bool(case.stdin)
    return shlex.join(["mpirun", "-n", str(case.ranks), program, *args]) + stdin


def write_json(path: Path, results: Json) -> None:
    write_text(path, json.dumps(results, indent=1) + "\n")


def write_cases(folder: Path, report: Report) -> None:
    """The inputs of each case that the page shows, and the replays that it links to."""
    for result in report.parts:
        replays = (each.replay for check in result.checks for each in check.faulty)
        for replay in filter(None, replays):
            write_text(folder / replay.file, replay.page)
        shown = (each.case for check in result.checks for each in check.faulty)
        for case in {case.name: case for case in shown if case}.values():
            for file, contents in case.files.items():
                write_bytes(folder / case_folder(result.part, case) / file, [contents])


def checks_html(report: Report) -> Markup:
    values = {"report": report, "score": _score, "mpirun_command": mpirun_command}
    return Markup(pages.render("checks.html", **values))


def write_feedback(folder: Path, name: str, report: Report) -> Path:
    write_cases(folder, report)
    page = pages.render("feedback.html", name=name, report=report, checks=checks_html(report))
    write_text(folder / "index.html", page)
    return folder / "index.html"
