"""Says whose each file is in a download from Canvas, Moodle or Blackboard, from its name."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from mpilab.grading.archives import Reader, Refused, archive_suffix
from mpilab.grading.course.download import Tree, files_of, read_entry
from mpilab.grading.course.student import BLACKBOARD, CANVAS, MOODLE, Student
from mpilab.grading.submission import (
    is_program,
    listed,
    name_key,
    newest_first,
    read_readers,
    without_copy_number,
)

Name = re.Match[str]
# Typed text and links have no upload's number.
_UPLOAD = r"_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$)))(?P<file>.+)"
_ANONYMOUS = re.compile(r"(?P<head>(?P<late>LATE_)?(?P<name>anon_(?P<id>[^\W_]{5}))" + _UPLOAD)
_CANVAS = re.compile(r"(?P<head>(?P<name>.*?)(?P<late>_late)?_(?P<id>\d+)" + _UPLOAD, re.I)
_MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*)|\..+)?")
_BLACKBOARD = re.compile(r"(?P<head>.+?_.+?)_attempt_(?P<date>\d[\d-]{5,})(?:_(?P<file>.+)|\.txt)?")
_RECEIPT_NAME = re.compile(r"^\W*\w+ ?: .*\((.+)\)\s*$", re.MULTILINE)


def _grouped(names: Iterable[Name], *keys: str) -> list[list[Name]]:
    groups = defaultdict(list)
    for name in names:
        groups[name.group(*keys)].append(name)
    return list(groups.values())


def _only_look_like_canvas(uploads: Sequence[Name], wanted: Sequence[str]) -> bool:
    """Canvas numbers each upload anew, so files such as cs131_2024_1_NAME.zip are not its own."""
    files, asked = [upload["file"] for upload in uploads], set(map(name_key, wanted))
    unasked = [f for f in files if archive_suffix(f) or is_program(f) and name_key(f) not in asked]
    return len({upload["upload"] for upload in uploads}) == 1 < len(unasked) == len(files)


def claims(tree: Tree, wanted: Sequence[str]) -> dict[str, list[Name]]:
    """The entries that are named as each platform names them."""
    found: dict[str, list[Name]] = {MOODLE: [], BLACKBOARD: [], CANVAS: []}
    for entry in sorted(tree):
        if name := _MOODLE.fullmatch(entry):
            found[MOODLE].append(name)
        elif name := _BLACKBOARD.fullmatch(entry):
            found[BLACKBOARD].append(name)
        elif callable(tree[entry]) and (
            name := _ANONYMOUS.fullmatch(entry) or _CANVAS.fullmatch(entry)
        ):
            found[CANVAS].append(name)
    groups = _grouped(found[CANVAS], "name", "id")
    found[CANVAS] = [n for own in groups if not _only_look_like_canvas(own, wanted) for n in own]
    return {platform: names for platform, names in found.items() if names}


def _canvas_student(tree: Tree, uploads: list[Name]) -> Student:
    """Of several uploads of one file, the latest counts."""
    uploads.sort(key=lambda upload: (int(upload["upload"] or 0), upload["file"]), reverse=True)
    latest: dict[str, tuple[str, Name]] = {}
    for upload in uploads:
        file = without_copy_number(upload["file"])
        latest.setdefault(name_key(file), (file, upload))
    batches: dict[str, Tree] = defaultdict(dict)  # each archive, and all the loose files as one
    for file, upload in latest.values():
        batches[file if archive_suffix(file) else "an earlier upload"][file] = tree[upload.string]
    reads = [(where, partial(read_entry, files)) for where, files in batches.items()]
    last = uploads[0]
    is_anonymous = last.re is _ANONYMOUS
    return Student(
        last["name"] or last["id"],
        partial(newest_first, reads),
        canvas_id="" if is_anonymous else last["id"],
        late=any(upload["late"] for upload in uploads),
        platform=CANVAS,
        other_id=last["id"] if is_anonymous else "",
        entry=last["head"],
    )


def _canvas(tree: Tree, names: list[Name]) -> Iterator[Student]:
    groups = _grouped(names, "name", "id")
    archives = {name_key(name["file"]) for name in names if archive_suffix(name["file"])}
    if len(groups) == 1 and len(archives) > 2:
        raise Refused(
            f"{listed((name.string for name in names), 3)} are named like Canvas's uploads of "
            "one student; if they are several students', name each after its student"
        )
    return (_canvas_student(tree, uploads) for uploads in groups)


def _moodle(tree: Tree, names: list[Name]) -> Iterator[Student]:
    for own in _grouped(names, "id"):
        files: dict[str, Reader] = {}
        for name in reversed(own):  # so that a file wins over online text's namesake
            files |= dict(files_of(tree[name.string], name["file"] or name.string))
        student, number = own[0].group("name", "id")
        entry = f"{student}_{number}_assignsubmission_file_"
        read = partial(read_readers, dict(sorted(files.items())))
        yield Student(student or number, read, platform=MOODLE, other_id=number, entry=entry)


def _title(tree: Tree, names: list[Name]) -> str:
    """Title and user may both hold underscores. A receipt names the user; else all names agree."""
    titles = set()
    for name in names:
        if not name["file"] and callable(read := tree[name.string]):
            with suppress(Refused):
                user = _RECEIPT_NAME.search(read(2000).decode(errors="replace"))
                if user and name["head"].endswith(f"_{user[1]}"):
                    titles.add(name["head"].removesuffix(f"_{user[1]}"))
    heads = {name["head"] for name in names}
    title = min(titles, default=os.path.commonprefix(list(heads)).rpartition("_")[0])
    if len(titles) > 1 or not all(head.startswith(f"{title}_") for head in heads):
        raise Refused(
            f"its Blackboard files are of several assignments ({listed(titles | heads, 4)}); "
            "grade each by itself"
        )
    return title


def _blackboard(tree: Tree, names: list[Name]) -> Iterator[Student]:
    title = _title(tree, names)
    for own in _grouped(names, "head"):
        reads = []
        for attempt in _grouped(sorted(own, key=lambda name: name["date"], reverse=True), "date"):
            files = {name["file"] or "Blackboard's receipt": tree[name.string] for name in attempt}
            reads.append((f"the attempt of {attempt[0]['date']}", partial(read_entry, files)))
        user = own[0]["head"].removeprefix(f"{title}_")
        yield Student(user, partial(newest_first, reads), platform=BLACKBOARD, other_id=user)


STUDENTS: dict[str, Callable[[Tree, list[Name]], Iterator[Student]]] = {
    CANVAS: _canvas,
    MOODLE: _moodle,
    BLACKBOARD: _blackboard,
}
