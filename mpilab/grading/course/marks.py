"""marks.csv, which is the instructor's: mpilab reads it, and only ever adds rows to it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from mpilab.basics.errors import InputError
from mpilab.basics.files import csv_text, write_text
from mpilab.grading.course.sheet import Sheet, heading_key, read_sheet
from mpilab.grading.course.student import Student
from mpilab.grading.results import points
from mpilab.grading.rubric import Rubric
from mpilab.grading.submission import listed
from mpilab.trace.sites import printable

FILE = "marks.csv"
STUDENT, ID, OVERRIDE, DAYS_LATE, COMMENT = "student", "id", "override", "days_late", "comment"
_MOST_DAYS = 366
_NUMBER = re.compile(r"\+?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_ROUNDED_ID = re.compile(r"[\d.,]+E\+\d+", re.I)  # as a spreadsheet saves a long number


def automatic_worth(rubric: Rubric) -> float:
    return points(sum(part.worth for part in rubric.parts))


def override_of(part: str) -> str:
    return f"{OVERRIDE}_{part}"


@dataclass
class Marks:
    """What was typed for one student. An empty cell is not among the numbers."""

    numbers: dict[str, float] = field(default_factory=dict)  # by column
    comment: str = ""


def _limits(rubric: Rubric) -> dict[str, float]:
    """Each column of numbers, with the most that it may hold."""
    parts = {override_of(part.name): points(part.worth) for part in rubric.parts}
    return {**rubric.manual, **parts, OVERRIDE: automatic_worth(rubric), DAYS_LATE: _MOST_DAYS}


def _loosely(name: str) -> str:
    """Without what a spreadsheet changes: a leading apostrophe, zeros, case and spaces."""
    name = unicodedata.normalize("NFKC", name).casefold()
    name = " ".join(name.lstrip("'").split())
    number = re.fullmatch(r"\+?0*([1-9]\d*)([.,]0{1,2})?", name)
    return number[1] if number else name


class _Register:
    def __init__(self, students: Sequence[Student]) -> None:
        self._named: dict[str, list[Student]] = defaultdict(list)
        self._numbered: dict[str, list[Student]] = defaultdict(list)
        for student in students:
            for name in {_loosely(student.name), _loosely(printable(student.full_label))}:
                self._named[name].append(student)
            if student.id:
                self._numbered[_loosely(student.id)].append(student)

    def find(self, name: str, number: str) -> list[Student]:
        """All whom a row may mean. If its name and its id are two students', that is both."""
        number = "" if _ROUNDED_ID.fullmatch(number) else _loosely(number)
        named, numbered = self._named[_loosely(name)], self._numbered[number]
        if not named:
            return numbered or self._numbered[_loosely(name)]
        fitting = [each for each in named if not number or _loosely(each.id) in ("", number)]
        if not fitting:
            return [*named, *numbered] if numbered else []
        fitting = [each for each in fitting if each in numbered] or fitting
        exact = [each for each in fitting if name.lstrip("'") == each.label]
        return exact or fitting


class MarkSheet:
    """Reading it checks every cell. `remarks` says what in it is not used."""

    def __init__(self, path: Path, rubric: Rubric, students: Sequence[Student]) -> None:
        self.marks: dict[str, Marks] = {}  # by each student's folder
        self.remarks: list[str] = []
        self._path, self._students, self._limits = path, students, _limits(rubric)
        self._columns = [STUDENT, ID, *self._limits, COMMENT]
        self._places: dict[str, int] = {}
        self._given: dict[tuple[str, str], tuple[int, object]] = {}
        self._sheet = read_sheet(path, STUDENT)
        if self._sheet:
            self._find_columns(self._sheet, rubric)
            register = _Register(students)
            for number, cells in self._sheet.rows:
                self._read_row(number, cells, register)
        for other in (path.with_suffix(".xlsx"), path.with_suffix(".ods")):
            if other.exists():
                self.remarks.append(f"{other.name} is not read; save it as {FILE}.")

    def _fail(self, row: int, column: str, value: str, problem: str) -> NoReturn:
        raise InputError(f"{self._path}: row {row}, column {column}: {value[:80]!r} {problem}")

    def _find_columns(self, sheet: Sheet, rubric: Rubric) -> None:
        spellings = {"comments": COMMENT, "latedays": DAYS_LATE}
        spellings |= {"overridetotal": OVERRIDE, "totaloverride": OVERRIDE}
        for part in rubric.parts:
            spellings[heading_key(part.name + OVERRIDE)] = override_of(part.name)
        spellings |= {heading_key(column): column for column in self._columns}
        for place, heading in enumerate(sheet.header):
            column = heading if heading in self._columns else spellings.get(heading_key(heading))
            if column in self._places:
                raise InputError(f"{self._path}: two columns are headed {column!r}; keep one")
            if column:
                self._places[column] = place
            elif any(any(cells[place : place + 1]) for _, cells in sheet.rows):
                self.remarks.append(f"{FILE}: the column {heading or place + 1!r} is not read.")
        for column in [*rubric.manual, *([DAYS_LATE] if rubric.late else [])]:
            if column not in self._places:
                self.remarks.append(f"{FILE} has no column {column}; add one.")

    def _number(self, row: int, column: str, cell: str) -> float:
        most, text = self._limits[column], cell.lstrip("'")
        if not _NUMBER.fullmatch(text) or (value := float(text.replace(",", "."))) > most:
            self._fail(row, column, cell, f"is not a number from 0 to {most:g}")
        if _THOUSANDS.fullmatch(text) and value * 1000 <= most:
            self._fail(row, column, cell, "may or may not mean thousands; write it otherwise")
        return value

    def _read_row(self, row: int, cells: Sequence[str], register: _Register) -> None:
        given = {column: "".join(cells[at : at + 1]) for column, at in self._places.items()}
        name, number = given.pop(STUDENT), given.pop(ID, "")
        typed = {column: cell for column, cell in given.items() if cell}
        found = register.find(name, number)
        if len(found) > 1 and typed:
            whom = listed(printable(student.full_label) for student in found)
            self._fail(
                row, STUDENT, name, f"could be any of {whom}; write one of those, and its id"
            )
        if len(found) == 1:
            self._take(row, found[0], typed)
        else:
            whose = f"{name!r}" + f" with id {number!r}" * bool(number)
            self.remarks.append(f"{FILE}: row {row}, {whose}, matches no student and is not used.")

    def _take(self, row: int, student: Student, typed: Mapping[str, str]) -> None:
        marks = self.marks.setdefault(student.folder, Marks())
        for column, cell in typed.items():
            value: float | str
            if column == COMMENT:
                marks.comment = value = re.sub(r"\A'(?=[=+@-])", "", cell.replace("\r\n", "\n"))
            else:
                marks.numbers[column] = value = self._number(row, column, cell)
            first, known = self._given.setdefault((student.folder, column), (row, value))
            if known != value:
                self._fail(row, column, cell, f"differs from row {first}, of the same student")

    def add_missing_rows(self) -> None:
        new = [student for student in self._students if student.folder not in self.marks]
        rows = [{STUDENT: printable(student.label), ID: student.id} for student in new]
        if self._sheet:
            at = {place: column for column, place in self._places.items()}
            columns = [at.get(place, "") for place in range(len(self._sheet.header))]
            self._sheet.append([row.get(column, "") for column in columns] for row in rows)
        else:
            cells = ([row.get(column, "") for column in self._columns] for row in rows)
            # With this mark, Excel reads the file as UTF-8 and saves it so.
            write_text(self._path, "\N{BOM}" + csv_text([self._columns, *cells]))
