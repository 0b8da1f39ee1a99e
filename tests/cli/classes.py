"""What the tests of a class share: its download, and the command that grades it."""

import csv
import io
import tarfile
import zipfile

from running import mpilab


def _as_bytes(contents):
    return contents.encode() if isinstance(contents, str) else contents


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return packed.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, contents in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(_as_bytes(contents))
            archive.addfile(member, io.BytesIO(_as_bytes(contents)))
    return packed.getvalue()


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    path.write_bytes(zipped(files, method))
    return path


def write_files(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_as_bytes(contents))
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def try_class(folder, *flags):
    return mpilab("grade", "--class=class", "--out=out", *flags, cwd=folder)


def grade_class(folder, *flags):
    """Grades `class` into `out`, and gives the gradebook's rows by student."""
    result = try_class(folder, *flags)
    assert result.ok, result
    return result, {row["student"]: row for row in rows_of(folder / "out/gradebook.csv")}
