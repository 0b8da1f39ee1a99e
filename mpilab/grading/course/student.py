"""One student of a class, and how to read what they handed in."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from mpilab.grading.submission import Submission

CANVAS, MOODLE, BLACKBOARD, GRADESCOPE = "Canvas", "Moodle", "Blackboard", "Gradescope"


@dataclass(frozen=True)
class Student:
    name: str
    read: Callable[[], Submission]  # the members of a group have the very same one
    canvas_id: str = ""
    late: bool = False
    namesake: str = ""  # tells apart two students of one name
    platform: str = ""
    other_id: str = ""  # on another platform, or under Canvas's anonymous grading
    entry: str = ""  # the download's name for their work, or how each of its files' names begins

    @property
    def id(self) -> str:
        return self.canvas_id or self.other_id

    @property
    def full_label(self) -> str:
        """It stays the same when a namesake comes or goes."""
        return f"{self.name} ({self.id or self.entry})"

    @property
    def label(self) -> str:
        return self.full_label if self.namesake else self.name

    @property
    def folder(self) -> str:
        """A name that is safe in a path and a link, and is this student's alone."""
        whole = self.name + self.namesake
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", whole).strip("_-")[:60]
        mark = hashlib.sha256(ascii(whole).encode()).hexdigest()[:8]
        return plain if plain == whole else f"{plain}-{mark}".lstrip("-")

    @property
    def place(self) -> str:
        """Of their page and results, within the output folder."""
        return f"students/{self.folder}"
