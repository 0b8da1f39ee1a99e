"""Reads what a student handed in. Nothing is unpacked to disk, and no link is followed."""

import hashlib
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from mpilab.build.files import HEADER_SUFFIXES, LANGUAGES, is_build_file
from mpilab.grading.archives import (
    MOST_FILES,
    MOST_ZIP_BYTES,
    Reader,
    Refused,
    Room,
    archive_listing,
    archive_suffix,
    folder_listing,
    read_file,
)

MOST_CODE_BYTES = 8 << 20
_SEALED = (".rar", ".7z")  # archives that Python cannot open
_MOST_NESTED = 3
_PROGRAMS = tuple(LANGUAGES)
_CODE = (*_PROGRAMS, *HEADER_SUFFIXES)
_FOR_BUILDS = (".sh", ".py", ".in", ".def", ".fi")  # beside Makefiles and CMake's files
_MOST_BUILD_FILES, _MOST_BUILD_FILE_BYTES = 200, 256 << 10
# As Canvas and browsers add. From the eighth copy on, Canvas adds a UUID.
_COPY_NUMBER = re.compile(r"(-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d{1,3}| ?\(\d{1,3}\))$")


def without_copy_number(name: str) -> str:
    path = PurePosixPath(name)
    return _COPY_NUMBER.sub("", path.stem) + path.suffix


def meant_name(name: str) -> str:
    """Without the second suffix that an editor adds where Windows hides the first."""
    first, _, suffix = name.rpartition(".")
    first = _COPY_NUMBER.sub("", first)
    return first if suffix.lower() in ("txt", "cpp") and first.lower().endswith(_CODE) else name


def is_program(name: str) -> bool:
    return meant_name(name).lower().endswith(_PROGRAMS)


def is_archive(name: str) -> bool:
    return bool(archive_suffix(name)) or name.lower().endswith(_SEALED)


def name_key(name: str) -> str:
    """The same for all the ways in which students spell one file's name."""
    key = re.sub(r"[ _]", "", without_copy_number(meant_name(name))).lower()
    return f"{key.rpartition('.')[0]}.cpp" if is_program(key) else key


def listed(names: Iterable[str], most: int = 8) -> str:
    names = sorted(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" * (len(names) > most))


def _for_the_compiler(contents: bytes) -> bytes:
    """It reads UTF-8 and the 8-bit encodings, but not UTF-16."""
    encoding = json.detect_encoding(contents)
    return contents if "utf-8" in encoding else contents.decode(encoding, "replace").encode()


@dataclass
class Submission:
    code: dict[str, bytes] = field(default_factory=dict)  # sources and headers, by relative path
    others: set[str] = field(default_factory=set)  # the names of the other files
    readers: dict[str, Reader] = field(default_factory=dict)  # of the other files
    spares: dict[str, str] = field(default_factory=dict)  # programs from an older upload, and which
    notes: list[str] = field(default_factory=list)  # on what was passed over
    build_files: dict[str, bytes] = field(default_factory=dict)  # those others that a build may use

    def add(self, name: str, contents: bytes | None) -> None:
        if contents is None:
            self.others.add(name)
        else:
            self.code[name] = contents
        if len(self.code) + len(self.others) > MOST_FILES:
            raise Refused(f"it holds more than {MOST_FILES:,} files")
        if contents and sum(map(len, self.code.values())) > MOST_CODE_BYTES:
            raise Refused(f"it holds more than {MOST_CODE_BYTES >> 20} MiB of source code")

    def add_readers(self, files: Mapping[str, Reader]) -> None:
        for name, read in files.items():
            name = name if meant_name(name) in files else meant_name(name)
            if name.lower().endswith(_CODE):
                self.add(name, read(MOST_CODE_BYTES + 1))  # the limit is on what was handed in
                self.code[name] = _for_the_compiler(self.code[name])
            else:
                self.add(name, None)
                self.readers[name] = read
                is_wanted = is_build_file(name) or name.endswith(_FOR_BUILDS)
                if is_wanted and len(self.build_files) < _MOST_BUILD_FILES:
                    self.build_files[name] = _for_the_compiler(read(_MOST_BUILD_FILE_BYTES))

    def add_file(self, name: str, path: Path) -> None:
        self.add_readers({name: partial(read_file, path)})

    def add_zip(self, path: Path) -> None:
        self.add_readers(_unpacked(path.name, partial(read_file, path), Room()))

    def add_older(self, older: "Submission", where: str) -> None:
        """Takes only what is lacking."""
        own = {name_key(name): name for name in (*self.code, *self.others)}
        had_programs = bool(self.programs)
        self.notes += older.notes
        for name in older.others:
            if name_key(name) not in own:
                self.others.add(name)
                self.readers[name] = older.readers[name]
                self.build_files |= {
                    n: older.build_files[n] for n in older.build_files.keys() & {name}
                }
        for name, contents in older.code.items():
            if not is_program(name):
                self.code.setdefault(name, contents)
            elif name_key(name) not in own:
                self.code[name] = contents
                if spare := where if had_programs else older.spares.get(name):
                    self.spares[name] = spare
            elif contents != self.code.get(own[name_key(name)]):
                self.notes.append(f"another {name}, in {where}, was passed over")

    def settle(self, sources: Sequence[str]) -> None:
        """Where one program is asked for, it may have any name, so an older one is no spare."""
        for name, where in self.spares.items():
            if len(sources) == 1:
                del self.code[name]
            if any(name_key(name) == name_key(source) for source in sources):
                fate = "was passed over" if len(sources) == 1 else "is graded"
                self.notes.append(f"the {name} in {where} {fate}")
        self.spares = {}

    @property
    def programs(self) -> list[str]:
        return sorted(name for name in self.code if name.lower().endswith(_PROGRAMS))

    def has(self, wanted: str) -> bool:
        return any(name_key(name) == name_key(wanted) for name in (*self.code, *self.others))

    def matches(self, wanted: str) -> list[str]:
        """The different files that best fit a name: nearest the top, and then spelt exactly."""

        def misfit(name: str) -> tuple[int, bool]:
            return name.count("/"), PurePosixPath(name).name != wanted

        stem = PurePosixPath(name_key(wanted)).stem
        named = [name for name in self.programs if name_key(name) == f"{stem}.cpp"]
        best = [name for name in named if misfit(name) == min(map(misfit, named))]
        return list({self.code[name]: name for name in best}.values())

    def programs_for(self, source: str, sources: Sequence[str]) -> list[str]:
        """Where a rubric has one source and a submission one program, the name does not matter."""
        return self.programs if len(sources) == len(self.programs) == 1 else self.matches(source)

    def digest(self, manual: Mapping[str, float]) -> str:
        facts = sorted((self.code | self.build_files).items()), [self.has(name) for name in manual]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _unpacked(name: str, read: Reader, room: Room) -> dict[str, Reader]:
    contents = read(MOST_ZIP_BYTES + 1)
    if len(contents) > MOST_ZIP_BYTES:
        raise Refused(f"{name} is larger than the limit of {MOST_ZIP_BYTES >> 20} MiB")
    return {path: each for path, each in archive_listing(name, io.BytesIO(contents), room) if each}


def newest_first(uploads: Iterable[tuple[str, Callable[[], Submission]]]) -> Submission:
    """Each upload, with its name, gives what the ones before it lack.

    One that cannot be read refuses the whole only if no program is left to grade.
    """
    whole, refusals = Submission(), []
    for where, read in uploads:
        try:
            whole.add_older(read(), where)
        except Refused as refusal:
            refusals.append(refusal)
            whole.notes.append(f"{where} was passed over: {refusal}")
    if refusals and not whole.programs:
        raise refusals[0]
    return whole


def read_readers(
    files: Mapping[str, Reader], room: Room | None = None, depth: int = 0
) -> Submission:
    """The loose files come first, and then the archives among them, from the last."""
    loose, shared_room = Submission(), room or Room()
    loose.add_readers(files)

    def opened(name: str) -> Submission:
        if not archive_suffix(name):
            raise Refused(f"{name} is a kind of archive that mpilab cannot open; make it a zip")
        if depth == _MOST_NESTED:
            raise Refused(f"{name} lies inside {_MOST_NESTED} other archives")
        return read_readers(_unpacked(name, files[name], shared_room), shared_room, depth + 1)

    inside = [(name, partial(opened, name)) for name in reversed(list(files)) if is_archive(name)]
    return newest_first([("", lambda: loose), *inside])


def read_files(files: Mapping[str, Path]) -> Submission:
    return read_readers({name: partial(read_file, path) for name, path in files.items()})


def read_submission(path: Path) -> Submission:
    if not path.is_dir():
        return read_files({path.name: path})
    files = ((name, read) for name, read in folder_listing(path) if read)
    return read_readers(dict(islice(files, MOST_FILES + 1)))
