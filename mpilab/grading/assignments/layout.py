"""Lays a submission's files out as the assignment's build expects them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from mpilab.basics.fingerprints import fingerprint
from mpilab.build.files import MAKEFILES, Files, get_language, has_main, normalize_build_files
from mpilab.build.spec import BuildSpec
from mpilab.grading.assignments.model import Task
from mpilab.grading.model import Fault
from mpilab.grading.submission import listed, name_key, without_copy_number

_BUILD_FILES = (*MAKEFILES, "CMakeLists.txt")


def _under(files: Files, folder: PurePosixPath) -> dict[str, bytes]:
    inside = (name for name in files if folder in PurePosixPath(name).parents)
    return {str(PurePosixPath(name).relative_to(folder)): files[name] for name in inside}


def _place(name: str) -> tuple[PurePosixPath, str]:
    """The same for a program in C and its twin in C++."""
    return PurePosixPath(name).parent, name_key(name)


def _from_its_root(task: Task, files: Files) -> dict[str, bytes] | Fault:
    """The root is the folder with most of the expected files, and else the one with all sources."""
    wanted = {*task.files, *task.provided, *_BUILD_FILES}
    sources = [PurePosixPath(name) for name in files if get_language(name)]
    folders = sorted({folder for source in sources for folder in source.parents})

    def fit(folder: PurePosixPath) -> tuple[bool, int, bool, int]:
        inner = _under(files, folder)
        whole = all(folder in source.parents for source in sources)
        depth = len(folder.parts) * (1 if whole else -1)
        own = bool(set(map(_place, inner)) & set(map(_place, task.files)))
        top = [name for name in inner if "/" not in name and get_language(name)]
        return own, len(inner.keys() & wanted), whole or bool(top), depth if not top else 99

    fits = {folder: fit(folder) for folder in folders}
    best = [folder for folder in folders if fits[folder] == max(fits.values())]
    best = [folder for folder in best if len(folder.parts) == min(len(b.parts) for b in best)]
    if any(_under(files, folder) != _under(files, best[0]) for folder in best):
        seen = f"the work could be in any of {listed(map(str, best))}"
        return Fault("ambiguous file", seen, "Hand in one of them.")
    return _under(files, best[0])


def _renamed(task: Task, files: dict[str, bytes], is_alone: bool) -> dict[str, bytes]:
    """A browser or a platform may have changed a name, and a lone source may have any."""
    own = [name for name in files if name not in task.provided and name not in task.files]
    has_makefile = any(name in files for name in MAKEFILES)
    known = [*task.provided, *task.reference, *task.starter, "CMakeLists.txt"]
    for wanted in dict.fromkeys([*task.files, *known, *["Makefile"] * (not has_makefile)]):
        alike = [name for name in own if get_language(name) == get_language(wanted)]
        named = [n for n in alike if _key(n) == _key(wanted) and n not in known]
        if is_alone and list(task.files) == [wanted] and not named:
            named = alike if len([name for name in own if get_language(name)]) == 1 else []
        if wanted not in files and len(named) == 1:
            files[wanted] = files.pop(named[0])
            own.remove(named[0])
    return files


def _key(name: str) -> str:
    key = name_key(PurePosixPath(name).name)
    return key.removesuffix(".txt") if key.startswith("makefile") else key


def _chosen(task: Task, files: Files, is_alone: bool) -> list[str] | Fault:
    """Of several programs, the one with the expected name, and then the one that is worked on."""

    def is_named(name: str, patterns: Sequence[str]) -> bool:
        spelt = str(PurePosixPath(name).with_name(without_copy_number(name))).lower()
        return any(
            fnmatchcase(spelt, each.lower())
            and (name.count("/") == each.count("/") or "**" in each)
            for each in patterns
        )

    every = [name for name in files if get_language(name)]
    sources = [name for name in every if is_named(name, task.plan.sources)]
    if all(name in task.provided for name in sources):
        if not is_alone:
            return _missing(task, files)
        sources += [name for name in every if name not in task.provided]

    def misfit(name: str) -> tuple[bool, bool, int]:
        is_expected = name_key(name) in map(name_key, task.files)
        return name not in task.provided, not is_expected, files[name].count(b"TODO")

    mains = sorted((name for name in sources if has_main(files[name])), key=misfit)
    best = {files[name]: name for name in mains if misfit(name) == misfit(mains[0])}
    if len(best) > 1:
        seen = f"each of {listed(best.values())} has a main function"
        return Fault("ambiguous file", seen, "Hand in one of them.")
    return [name for name in sources if name not in mains[1:]]


def _missing(task: Task, there: Iterable[str]) -> Fault:
    found = listed(set(there), 5) or "nothing"
    return Fault("missing file", f"there is no {listed(task.files)}; there is {found}")


def without_idle_twins(files: Files, skeletons: Collection[str]) -> Files:
    """A kit has a skeleton in each language, and a student works on one. These are fingerprints."""
    kept = dict(files)
    for name in sorted(filter(get_language, files), reverse=True):
        has_twin = any(other != name and _place(other) == _place(name) for other in kept)
        if has_twin and fingerprint(files[name]) in skeletons:
            del kept[name]
    return kept


def laid_out(
    task: Task, handed_in: Files, others: Sequence[str] = (), whole: Sequence[str] = ()
) -> tuple[Files, BuildSpec] | Fault:
    """`others` names the files that are no part of a build, and `whole` what all the parts want."""
    siblings = set(map(name_key, whole)) - set(map(name_key, task.files))
    there = [*handed_in, *others]
    if not task.plan.command:
        handed_in = {
            name: data
            for name, data in handed_in.items()
            if not (name_key(name) in siblings and has_main(data))
        }
    if not any(map(get_language, handed_in)):
        return _missing(task, there)
    if isinstance(own := _from_its_root(task, handed_in), Fault):
        return own
    own = _renamed(task, own, not siblings)
    if any(name in task.provided for name in MAKEFILES):  # or make could prefer the student's
        own = {name: data for name, data in own.items() if name not in MAKEFILES}
    blocked = {str(folder) for name in task.provided for folder in PurePosixPath(name).parents}
    files = normalize_build_files(
        {n: data for n, data in own.items() if n not in blocked} | dict(task.provided)
    )
    if task.plan.command:
        return files, task.plan
    if isinstance(sources := _chosen(task, files, not siblings), Fault):
        return sources
    return files, replace(task.plan, sources=sources)
