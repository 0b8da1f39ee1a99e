"""mpilab grade in a starter kit: what is done, and what comes next."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mpilab.basics import fingerprints, toml_file
from mpilab.basics.errors import InputError
from mpilab.basics.files import sole_writer, write_text
from mpilab.basics.labs import LabFolder, all_labs, in_kit_order, lab_around
from mpilab.grading import feedback
from mpilab.grading.destinations import check_for_one
from mpilab.grading.grader import Grader
from mpilab.grading.lookup import shipped
from mpilab.grading.results import Report
from mpilab.grading.rubric import Rubric, read_rubric, sources_in
from mpilab.grading.submission import Refused, Submission, name_key, read_files
from mpilab.trace.sites import printable

KIT_FILE = "kit.toml"
KIT_FORMAT = 1
_DONE_FILE, _DONE_FORMAT = "done.json", 1
_DONE, _NOT_BEGUN, _NO_FILE = "done", "not begun", "no file"
GraderFor = Callable[[Rubric, str | None], Grader]  # with the --rubric that repeats it


def kit_around(folder: Path) -> Path | None:
    for each in (folder.resolve(), *folder.resolve().parents):
        if (each / KIT_FILE).is_file():
            return Path(os.path.relpath(each))
    return None


@dataclass
class _Step:
    """One program that the student writes."""

    lab: LabFolder
    files: Sequence[Path]  # one for each language
    rubric: Rubric
    flag: str | None
    state: str = _NOT_BEGUN
    report: Report | None = None

    @property
    def title(self) -> str:
        return " and ".join(part.title for part in self.rubric.parts)

    @property
    def worked_on(self) -> Path | None:
        """If the student has changed it in both languages, the later one."""
        blank = fingerprints.of_skeletons(self.lab.path).values()
        files = filter(Path.is_file, self.files)
        changed = [f for f in files if fingerprints.fingerprint(f.read_bytes()) not in blank]
        return max(changed, key=os.path.getmtime) if changed else None

    @property
    def place(self) -> str:
        return " or ".join(map(str, [self.worked_on] if self.worked_on else self.files))


def _steps(kit: Path, chosen: str | None) -> Iterator[_Step]:
    """A copy of a lab has a folder of its own in the kit, and needs its own rubric."""
    rubrics = {name: path for name, path in shipped().items() if chosen in (None, name)}
    sources = {name: sources_in(path) for name, path in rubrics.items()}
    taken = set[Path]()
    for lab in all_labs():
        is_apart = (kit / lab.name).is_dir()
        folder = kit / lab.name if is_apart else kit
        is_here = (kit / "sheets" / lab.name).is_dir()
        names = [
            n for n in fingerprints.of_skeletons(lab.path) if is_here or (folder / n).is_file()
        ]
        for key, twins in groupby((n for n in names if folder / n not in taken), name_key):
            taken.update(files := [folder / name for name in twins])
            fitting = (
                (name, source)
                for name, path in rubrics.items()
                for source in sources[name]
                if name_key(source) == key and (not is_apart or lab_around(path) == lab)
            )
            if found := next(fitting, None):
                flag = found[0] if is_apart else chosen
                yield _Step(lab, files, read_rubric(found[0], only=found[1]), flag)


def _submission(file: Path) -> Submission:
    headers = [*file.parent.glob("*.h"), *file.parent.glob("*.hpp")]
    try:
        return read_files({each.name: each for each in (file, *headers)})
    except Refused as refusal:
        raise InputError(f"{file}: {printable(str(refusal))}") from refusal


def _remembered(file: Path) -> list[str]:
    """It only saves time, so one that cannot be read counts as empty."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (stored := json.loads(file.read_bytes()))["format"] == _DONE_FORMAT:
            return list(stored["done"])
    return []


def _grade(step: _Step, grader_for: GraderFor, done_before: Sequence[str]) -> str | None:
    """Returns a digest of the work and its checks, if it is done."""
    if not (file := step.worked_on):
        step.state = _NOT_BEGUN if any(map(Path.is_file, step.files)) else _NO_FILE
        return None
    submission = _submission(file)
    digest = hashlib.sha256((step.rubric.digest() + submission.digest({})).encode()).hexdigest()
    if digest not in done_before:
        step.report = grader_for(step.rubric, step.flag).grade(submission, str(file))
        if step.report.score < step.report.worth:
            step.state = f"{step.report.score:g} of {step.report.worth:g}"
            return None
    step.state = _DONE
    return digest


def _next_of(steps: Sequence[_Step]) -> _Step | None:
    """What is half done, and else the first gap from the furthest lab that has been worked on."""
    labs = [step.lab for step in steps]
    furthest = max((labs.index(step.lab) for step in steps if step.state == _DONE), default=0)
    begun = [step for step in steps if step.report and step.state != _DONE]
    return next((step for step in (*begun, *steps[furthest:], *steps) if step.state != _DONE), None)


def _still_to_write(steps: Sequence[_Step], kit: Path) -> Iterator[str]:
    for name in dict.fromkeys(n for s in steps if s.state == _DONE for n in s.rubric.manual):
        if found := [*kit.glob(name), *kit.glob(f"*/{name}")]:
            yield f"Your instructor marks {found[0]}, so it is not checked here."
        else:
            yield f"You also hand in {name}, which is not in this kit yet. The sheets say how."


def _advise(step: _Step, kit: Path, out: Path) -> None:
    if step.report:
        print(*map(feedback.part_text, step.report.parts), sep="\n\n", end="\n\n")
        page = feedback.write_feedback(out, step.place, step.report)
        print(f"Open {page} in a browser for more about this.")
    if step.state == _NO_FILE:
        print(f"There is no {step.place}. If you have renamed it, give it that name again.")
    print(f"Next: {'finish' if step.report else 'begin'} {step.title}, in {step.place}.")
    if (sheet := kit / "sheets" / step.lab.name / "README.md").exists():
        print(f"Its sheet is {sheet}.")


def show_progress(kit: Path, rubric: str | None, out: Path, grader_for: GraderFor) -> int:
    mark = toml_file.read_toml(kit / KIT_FILE)
    toml_file.validate(mark, toml_file.version("format", KIT_FORMAT), kit / KIT_FILE)
    found = list(_steps(kit, rubric))
    steps = [step for lab in in_kit_order(all_labs()) for step in found if step.lab == lab]
    if not steps:
        raise InputError(f"{kit.resolve()}: this kit has no program that mpilab can grade")
    check_for_one(kit, out, None, Path(os.devnull))
    with sole_writer(out):
        before, done = _remembered(out / _DONE_FILE), []
        width = max(len(step.title) for step in steps)
        for lab, own in groupby(steps, lambda step: step.lab):
            print(lab.settings.kit.title or lab.name, flush=True)
            for step in own:
                done.append(_grade(step, grader_for, before))
                print(f"  {step.state:<13}{step.title:<{width}}  {step.place}", flush=True)
        stored = {"format": _DONE_FORMAT, "done": list(filter(None, done))}
        write_text(out / _DONE_FILE, json.dumps(stored))
        total = f"\nYou have done {len(list(filter(None, done)))} of {len(steps)}."
        print(total, *_still_to_write(steps, kit), sep="\n", end="\n\n")
        if following := _next_of(steps):
            _advise(following, kit, out)
            return 1
    print("Every program passes its public checks.")
    return 0
