"""The starter kit of one assignment, with which students can also grade themselves."""

from dataclasses import replace
from pathlib import PurePosixPath

from mpilab.basics import machine, pages, skeletons, toml_file
from mpilab.basics.errors import InputError
from mpilab.build.files import get_language
from mpilab.build.spec import format_manual_command
from mpilab.commands.kit import cases_page, dev_container, sheet_files
from mpilab.grading.assignments import recorded, writing
from mpilab.grading.assignments.baseline import cases_of
from mpilab.grading.assignments.handing_out import (
    handouts,
    public_files,
    public_values,
    starter_files,
    terms_of,
)
from mpilab.grading.assignments.preparing import Preparing, checked
from mpilab.grading.feedback import case_folder
from mpilab.grading.lookup import ASSIGNMENT_FILE
from mpilab.grading.model import Case
from mpilab.grading.rubric import Part, Rubric
from mpilab.grading.runner import runner_for
from mpilab.grading.submission import name_key


def _skeletons(part: Part, solved: bool) -> dict[str, bytes]:
    assert part.task
    cut = skeletons.sources(part.folder.path) if part.folder and not part.task.starter else {}
    named = [name for name in cut if name_key(name) in map(name_key, part.files)]
    own = {name: skeletons.skeleton(cut[name], solved=solved).encode() for name in named or cut}
    return own or starter_files(part.task, solved=solved)


def _public(part: Part, cases: list[Case], preparing: Preparing) -> dict[str, bytes]:
    """The recording of the public cases, and their right answers for reading."""
    assert part.task
    families = [(family, counts) for family, counts in cases_of(part.task) if not family.hidden]
    names = [family.case_name(ranks) for family, counts in families for ranks in counts]
    known = {name: preparing.baseline[name] for name in names if name in preparing.baseline}
    files = {_recording(part): recorded.stored(known)}
    for case in (case for case in cases if case.name in names):
        if (answer := preparing.baseline[case.name].answer) is not None:
            suffix = PurePosixPath(case.output).suffix if case.output else ".txt"
            answer = answer if case.output else answer.strip(b"\n") + b"\n"
            files[f"{case_folder(part, case)}/expected{suffix}"] = answer
    return files


def _recording(part: Part) -> str:
    return f"cases/{part.name}.json"


def _by_hand(part: Part) -> str:
    assert part.task
    plan = part.task.plan
    sources = [*part.files, *filter(get_language, part.task.provided)]
    return format_manual_command(replace(plan, sources=sources, program=part.task.program))


def public_checks(rubric: Rubric, *, confine: bool) -> dict[str, bytes]:
    """The assignment's file without its secrets, and all that it then needs."""
    runner, values = runner_for(rubric, confine), toml_file.read_toml(rubric.path)
    files, public = dict[str, bytes](), []
    for part in (part for part in rubric.parts if part.task):
        assert part.task
        prepared, preparing = checked(runner, part, seed=0, for_practice=True)
        cases = [case for case in prepared.cases if not case.hidden]
        public.append(("", part, cases))
        files |= public_files(part.task) | _public(part, cases, preparing)
        values["parts"][part.name] = public_values(part.task, _recording(part))
    for name in (name for name in files if ".." in PurePosixPath(name).parts):
        raise InputError(f"{rubric.path}: to go into the kit, {name} must be in its folder")
    heading = "# The public cases and the checks, for mpilab grade. Your work is graded on a copy."
    files[ASSIGNMENT_FILE] = "\n".join([heading, *writing.lines_of(values), ""]).encode()
    return files | cases_page(public)


def assignment_files(rubric: Rubric, *, solved: bool, confine: bool) -> dict[str, bytes]:
    if not all(part.task for part in rubric.parts):
        raise InputError(f"{rubric.path}: this grades labs of the suite, so choose them with --lab")
    files = public_checks(rubric, confine=confine)
    for part in rubric.parts:
        files |= _skeletons(part, solved)
    for name in (n for n, data in files.items() if skeletons.holds_solution(data) and not solved):
        raise InputError(f"{rubric.path}: {name} holds a solution, so it must not go into the kit")
    sheet = sheet_files(rubric.home) if rubric.home else {}
    values: dict[str, object] = {"by_hand": _by_hand, "terms": terms_of}
    own = (name for part in rubric.parts if part.task for name in handouts(part.task))
    values |= {"handouts": list(dict.fromkeys(own)), "system": machine.distribution()}
    guide = pages.render("assignment.md", rubric=rubric, sheet=sheet, **values)
    guide_name = "GRADING.md" if "README.md" in files else "README.md"
    return dev_container() | files | sheet | {guide_name: guide.encode()}
