"""Finds the rubrics in the labs' folders, and the checks that a rubric's `lab` key means."""

from collections.abc import Sequence
from pathlib import Path

from mpilab.basics import loading
from mpilab.basics.claims import Claims
from mpilab.basics.errors import InputError
from mpilab.basics.labs import LabFolder, all_labs, in_order, lab_around
from mpilab.grading.model import Lab

ASSIGNMENT_FILE = "assignment.toml"


def _rubric_claims() -> Claims:
    return Claims(_rubric_files)


def _rubric_files(lab: LabFolder) -> dict[str, Path]:
    """An assignment's file takes the name of its lab."""
    own = {lab.name.removeprefix("lab_"): file for file in lab.path.glob(ASSIGNMENT_FILE)}
    return own | {file.stem: file for file in sorted(lab.path.glob("rubrics/*.toml"))}


def _rubric_file(lab: LabFolder, name: str) -> Path:
    return _rubric_files(lab)[name]


def shipped() -> dict[str, Path]:
    """The labs' rubrics by name. The default comes first."""
    claims = _rubric_claims()
    files = {claims.name_for(*pair): _rubric_file(*pair) for pair in claims.pairs}
    return dict(sorted(files.items(), key=lambda pair: pair[0] != "default"))


def _default_rubric() -> str:
    """If the lab that holds `default` is deleted, the first released lab's takes its place."""
    claims = _rubric_claims()
    if claims.find("default") or not claims.pairs:
        return "default"
    first = max(in_order(lab for lab, _ in claims.pairs), key=lambda lab: lab.is_released)
    return next(first.qualified(name) for lab, name in claims.pairs if lab == first)


def find_rubric(name: str | Path | None) -> Path:
    """A built-in rubric's name comes before a file's, which could be a student's."""
    name = str(name or _default_rubric())
    found = _rubric_claims().find(name)
    path = _rubric_file(*found[0]) if found else Path(name)
    path = path / ASSIGNMENT_FILE if (path / ASSIGNMENT_FILE).is_file() else path
    if not path.is_file():
        raise InputError(f"{name}: there is no such rubric file; built in: {', '.join(shipped())}")
    return path


def home_of(rubric: Path, submissions: Sequence[Path]) -> LabFolder | None:
    """The lab that the rubric lies in. Its Python will be run, so it must not be a student's."""
    home = lab_around(rubric)
    if home and home not in all_labs():
        for work in (path.resolve() for path in submissions):
            if work.is_relative_to(home.path) or home.path.is_relative_to(work):
                raise InputError(
                    f"{home.path}: this lab lies among the work to be graded, so its Python is "
                    "not run; if it is your own, name it in MPILAB_LABS"
                )
    return home


def _key_claims() -> Claims:
    return Claims(lambda lab: lab.settings.checks)


def _listed() -> dict[str, Lab]:
    return loading.imported("mpilab.grading.labs", Path(__file__).with_name("labs")).LABS


def known_keys(home: LabFolder | None) -> list[str]:
    own = home.settings.checks if home else ()
    return list(dict.fromkeys([*own, *_key_claims().names(), *_listed()]))


def _from_folder(folder: LabFolder, key: str) -> tuple[Lab, LabFolder]:
    name = folder.settings.checks[key]
    if not isinstance(lab := folder.load("checks", name), Lab):
        raise InputError(f"{folder.path / 'checks.py'}: {name} must be a Lab")
    return lab, folder


def find_checks(key: str, home: LabFolder | None) -> tuple[Lab, LabFolder | None] | None:
    """The rubric's own lab comes first, and last `LABS`, whose checks have no folder."""
    if home and key in home.settings.checks:
        return _from_folder(home, key)
    claims = _key_claims()
    if found := claims.find(key):
        return _from_folder(*found[0])
    if key in _listed():
        return _listed()[key], None
    claims.require()
    return None
