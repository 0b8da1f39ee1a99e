"""Finds the students in a class's download. Every entry is somebody's, or it is refused."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from mpilab.basics.errors import InputError
from mpilab.grading.archives import MOST_ZIP_BYTES, Reader, Refused, archive_suffix, is_clutter
from mpilab.grading.course import platforms
from mpilab.grading.course.download import (
    MOST_INNER_BYTES,
    Tree,
    archive_tree,
    files_of,
    read_download,
    read_entry,
)
from mpilab.grading.course.gradescope_export import METADATA, exported_students
from mpilab.grading.course.student import GRADESCOPE, Student
from mpilab.grading.submission import is_archive, is_program, listed, meant_name, name_key
from mpilab.trace.sites import printable

_MOST_WRAPPERS = 4


def _is_work(name: str) -> bool:
    return is_program(name) or is_archive(name)


def _works(tree: Tree) -> dict[str, set[str]]:
    """The entries that are or hold a program or an archive, with the keys of those."""
    found = {
        name: {name_key(path) for path, _ in files_of(entry, name) if _is_work(path)}
        for name, entry in tree.items()
    }
    return {name: keys for name, keys in found.items() if keys}


def _loose_sources(tree: Tree, wanted: Sequence[str]) -> list[str]:
    asked = set(map(name_key, wanted))
    return [
        n for n, each in tree.items() if callable(each) and is_program(n) and name_key(n) in asked
    ]


def _inside(name: str, entry: Tree | Reader, most: int) -> Tree:
    """Empty for a plain file, and for a damaged archive, whose own row will say so."""
    if isinstance(entry, dict):
        return entry
    with suppress(Refused):
        if archive_suffix(name):
            return archive_tree(name, entry, most)
    return {}


def _is_download(tree: Tree, wanted: Sequence[str]) -> bool:
    """Whether it is a platform's, and not a student's with files such as run_4_1_times.txt."""
    names = [name for each in platforms.claims(tree, wanted).values() for name in each]
    return METADATA in tree or bool(_works({name.string: tree[name.string] for name in names}))


def _is_class(tree: Tree, wanted: Sequence[str]) -> bool:
    """A student's own folder may have one folder for each part, but no source twice."""
    if _is_download(tree, wanted):
        return True
    asked, works = set(map(name_key, wanted)), list(_works(tree).values())
    sources = [key for keys in works for key in keys & asked]
    is_parts = (
        sources
        and len(sources) == len(set(sources))
        and all(not archive_suffix(key) for keys in works for key in keys)
    )
    return len(works) > 1 and not is_parts and not _loose_sources(tree, wanted)


def _unwrapped(tree: Tree, wanted: Sequence[str], most: int) -> Tree:
    """A lone folder or archive is a wrapper if it holds a class, and otherwise a student's."""
    inner = tree
    for _ in range(_MOST_WRAPPERS):
        if len(inner) != 1 or platforms.claims(inner, wanted):
            break
        inner = _inside(*next(iter(inner.items())), most)
        if _is_class(inner, wanted):
            return inner
    return tree


def _refuse_if_unclear(plain: Tree, wanted: Sequence[str], is_whole: bool) -> None:
    """`plain` has the entries that no platform named."""
    asked, nested = set(map(name_key, wanted)), 0
    for name, entry in plain.items():
        inner = _unwrapped(_inside(name, entry, MOST_ZIP_BYTES), wanted, MOST_ZIP_BYTES)
        if _is_download(inner, wanted) and len(_platform_students(inner, wanted)[0]) > 1:
            raise Refused(
                f"{name} is a whole download, beside other entries; give it to --class by itself"
            )
        copies = Counter(key for keys in _works(inner).values() for key in keys & asked)
        nested += max(copies.values(), default=0) > 1 and not _loose_sources(inner, wanted)
    if not is_whole:
        return
    works, loose = _works(plain), _loose_sources(plain, wanted)
    if loose and not any(
        keys & asked or any(map(archive_suffix, keys))
        for name, keys in works.items()
        if name not in loose
    ):
        raise Refused(
            f"{listed(loose)} is in no student's folder; for one submission, leave out --class"
        )
    if 1 < nested == len(works):
        raise Refused(
            f"each of {listed(works, 3)} holds several submissions; grade each by itself, or put "
            "all the students' folders in one"
        )


def _owner(file: str, wanted: Sequence[str]) -> tuple[str, str]:
    """Of a loose file such as NAME.cpp or NAME_Report.pdf: the student, and the file's own name."""
    path = PurePosixPath(meant_name(file))
    for stem in (re.escape(PurePosixPath(name).stem) for name in wanted):
        for pattern in (
            rf"(?P<who>.+?)[ _.-]+(?P<what>{stem})",
            rf"(?P<what>{stem})[ _-]+(?P<who>.+)",
        ):
            if found := re.fullmatch(pattern, path.stem, re.I):
                return found["who"], found["what"] + path.suffix
    return path.stem, file


def _plain_students(tree: Tree, wanted: Sequence[str]) -> Iterator[Student]:
    loose: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for entry, each in sorted(tree.items()):
        if isinstance(each, dict):
            yield Student(entry, partial(read_entry, each), entry=entry)
        elif suffix := archive_suffix(entry):
            yield Student(entry[: -len(suffix)], partial(read_entry, each, entry), entry=entry)
        else:
            name, file = _owner(entry, wanted)
            loose[name].append((entry, file))
    for name, own in loose.items():
        files: Tree = {}
        for entry, file in own:
            files[entry if file in files else file] = tree[entry]
        yield Student(name, partial(read_entry, files), entry=own[0][0])


def _platform_students(tree: Tree, wanted: Sequence[str]) -> tuple[list[Student], set[str]]:
    """And the entries that are theirs."""
    students, taken = exported_students(tree) if METADATA in tree else ([], set())
    claims = platforms.claims({name: tree[name] for name in tree.keys() - taken}, wanted)
    examples = {GRADESCOPE: METADATA} if taken else {}
    examples |= {platform: names[0].string for platform, names in claims.items()}
    if len(examples) > 1:
        mixed = " and ".join(f"{platform} ({name})" for platform, name in examples.items())
        raise Refused(f"it mixes downloads from {mixed}; grade each by itself")
    for platform, names in claims.items():
        students += platforms.STUDENTS[platform](tree, names)
        taken |= {name.string for name in names}
    return students, taken


def _told_apart(students: Sequence[Student]) -> Iterator[Student]:
    students = [
        replace(s, name=printable(s.name), other_id=printable(s.other_id)) for s in students
    ]
    names = Counter(student.name for student in students)
    ids = Counter((student.name, student.id) for student in students)
    for student in students:
        if ids[student.name, student.id] > 1:
            student = replace(student, other_id="")
        mark = f"_{student.id}" if student.id else f"/{student.entry}"
        yield replace(student, namesake=mark * (names[student.name] > 1))


def read_roster(
    folder: Path, out: Path, wanted: Sequence[str] = ()
) -> tuple[list[Student], list[str]]:
    """The students, and the links that were left alone. The rubric asks for `wanted`."""
    try:
        whole = read_download(folder, out)
        tree = _unwrapped(whole, wanted, MOST_INNER_BYTES)
        students, taken = _platform_students(tree, wanted)
        plain = {name: entry for name, entry in tree.items() if name not in taken}
        _refuse_if_unclear(plain, wanted, is_whole=not students)
    except Refused as refusal:
        raise InputError(f"{folder}: {printable(str(refusal))}") from refusal
    students += _plain_students(plain, wanted)
    if not students:
        raise InputError(f"{folder}: it has no student's folder, zip or Canvas file")
    ignored = [
        printable(path.name)
        for path in sorted(folder.iterdir() if folder.is_dir() else [])
        if not (path.name in whole or is_clutter(path.name))
        and not out.resolve().is_relative_to(path.resolve())
    ]
    return sorted(_told_apart(students), key=lambda s: (s.name.casefold(), s.folder)), ignored
