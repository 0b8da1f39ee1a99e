"""What the last run wrote and found, by which this one knows an edited file and a changed score."""

import hashlib
import json
from contextlib import suppress
from itertools import count
from pathlib import Path

from mpilab.basics.errors import InputError
from mpilab.basics.files import write_bytes
from mpilab.grading.feedback import write_json
from mpilab.grading.results import Json

FORMAT = 1
FILE = "record.json"


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


class Record:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.remarks: list[str] = []  # on the files that were kept aside
        self.replaced: set[str] = set()  # the files that this run gave other contents
        self.students: dict[str, Json] = {}  # by folder; changes.py says what each holds
        self._files: dict[str, str] = {}
        # Without a record, every file is taken to be edited, so nothing is lost.
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            saved = json.loads((out / FILE).read_bytes())
            if saved["format"] != FORMAT:
                problem = f"this mpilab reads format {FORMAT}, not {saved['format']!r}"
                raise InputError(f"{out / FILE}: {problem}")
            self.students, self._files = dict(saved["students"]), dict(saved["files"])

    def is_current(self, name: str, contents: bytes) -> bool:
        """Whether this is what was last written there, whatever has been done to it since."""
        return self._files.get(name) == _digest(contents) and (self.out / name).exists()

    def write(self, name: str, contents: bytes) -> None:
        path, known, new = self.out / name, self._files.get(name), _digest(contents)
        if path.exists() and _digest(path.read_bytes()) not in (known, new):
            places = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
            aside = path.rename(next(place for place in places if not place.exists()))
            how = "was edited" if known else "may have been edited"
            hint = " Its changes do not count: marks go in marks.csv." * (path.suffix == ".csv")
            self.remarks.append(f"{name} {how}, and is kept as {aside.name}.{hint}")
        write_bytes(path, [contents])
        if known not in (None, new):
            self.replaced.add(name)
        self._files[name] = new

    def save(self) -> None:
        saved = {"format": FORMAT, "files": self._files, "students": self.students}
        write_json(self.out / FILE, saved)
