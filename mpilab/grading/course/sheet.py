"""Reads a CSV file as a spreadsheet saves it, and adds rows to it in the same form."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mpilab.basics.errors import InputError
from mpilab.basics.files import csv_text

_DELIMITERS = ",;\t|"
_MOST_BYTES = 16 << 20
_RESAVE = "save it from the spreadsheet as CSV UTF-8"


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Sequence[str]
    rows: Sequence[tuple[int, Sequence[str]]]  # with the numbers that a spreadsheet shows
    delimiter: str
    newline: str
    is_ended: bool  # by a newline

    def append(self, rows: Iterable[Iterable[str]]) -> None:
        """Every byte that is there stays."""
        if text := csv_text(rows, self.delimiter, self.newline):
            text = self.newline * (not self.is_ended) + text
            with self.path.open("ab") as file:
                file.write(text.encode(errors="replace"))


def _rows(text: str, delimiter: str, strict: bool) -> Iterable[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    return enumerate(
        csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    )


def _header(text: str, delimiter: str, heading: str) -> tuple[int, list[str]]:
    rows = _rows(text, delimiter, strict=False)
    return next((row for row in rows if heading in map(heading_key, row[1])), (0, []))


def _text(path: Path) -> str:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: it may hold at most {_MOST_BYTES >> 20} MiB")
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line}: this is not UTF-8 text; {_RESAVE}") from error


def read_sheet(path: Path, heading: str) -> Sheet | None:
    """The header is the first row that has `heading`. None if there is no file, or it is empty."""
    text = _text(path) if path.exists() else ""
    if not text.strip():
        return None
    if "\0" in text:
        raise InputError(f"{path}: this is not a CSV file; {_RESAVE}")
    rows, number = [], 0
    try:
        delimiter = max(_DELIMITERS, key=lambda each: len(_header(text, each, heading)[1]))
        top, header = _header(text, delimiter, heading)
        for number, cells in _rows(text, delimiter, strict=True):
            if number > top and any(map(str.strip, cells)):
                rows.append((number, [cell.strip() for cell in cells]))
    except csv.Error as error:
        raise InputError(f"{path}: row {number + 1}: check its quotation marks: {error}") from error
    if not header:
        raise InputError(f"{path}: no column is headed {heading!r}")
    # An unquoted comma, as in 8,5, would move each later cell into the wrong column.
    width = max(len(header), min((len(cells) for _, cells in rows), default=0) * (len(rows) > 1))
    for number, cells in rows:
        if len(cells) > width or any(cells[len(header) :]):
            raise InputError(
                f"{path}: row {number} has {len(cells)} cells under {len(header)} headings; put a "
                f"cell that holds {delimiter!r} in quotes: {delimiter.join(cells)[:80]!r}"
            )
    newline = next(iter(re.findall(r"\r\n|\r|\n", text)), "\r\n")
    header = [cell.strip() for cell in header]
    return Sheet(path, header, rows, delimiter, newline, text.endswith(("\r", "\n")))
