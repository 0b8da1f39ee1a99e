"""Packs the files of a prefix as an archive, or as a Debian package."""

import io
import json
import platform
import re
import shutil
import tarfile
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.files import replacing, write_text
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, run_process
from mpilab.build.files import ELF_MAGIC, write_directory

NAME = "mpilab-student"
MICROMAMBA_PATH = "lib/mpilab/micromamba"  # under a prefix, where setup/toolchain.sh finds it
_CONTROL = """Package: {name}
Version: {version}
Architecture: {architecture}
Maintainer: The mpilab maintainers
Section: education
Priority: optional
Depends: {depends}
Recommends: bubblewrap, ca-certificates, cmake
Conflicts: mpilab
Description: Tools for students of MPI
 It runs, traces, times and checks the programs of mpilab's labs, and has no solutions.
"""


def _mode(contents: bytes) -> int:
    return 0o755 if contents.startswith((ELF_MAGIC, b"#!")) else 0o644


def read_standalone_micromamba(path: Path | None = None) -> bytes | None:
    """Returns `path`, or the micromamba on PATH, if it is an executable without libmamba."""
    if not (file := str(path) if path else shutil.which("micromamba")):
        return None
    contents = Path(file).read_bytes()
    return contents if contents.startswith(ELF_MAGIC) and b"libmamba.so" not in contents else None


def with_own_conda(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """An environment cannot be moved, so the archive has a script that makes the same one again."""
    records = sorted(Path(paths.CONDA).glob("conda-meta/*.json"))
    pins = ("{name}={version}={build}\n".format_map(json.loads(f.read_bytes())) for f in records)
    own = {
        name: files[name].replace(paths.CONDA.encode(), b"$MPILAB_PREFIX/conda")
        for name in ("bin/mpilab", "share/mpilab/build.json")
    }
    script = (paths.SHARE / "mpilab/templates/install-conda.sh").read_bytes()
    return {**files, **own, "packages.txt": "".join(pins).encode(), "install": script}


def write_archive(files: Mapping[str, bytes], folder: Path) -> Path:
    path, now = folder / f"{NAME}-{paths.VERSION}-{platform.machine()}.tar.gz", int(time.time())
    with replacing(path) as draft, tarfile.open(draft, "w:gz", compresslevel=6) as archive:
        for name, contents in sorted(files.items()):
            member = tarfile.TarInfo(f"{NAME}/{name}")
            member.size, member.mode, member.mtime = len(contents), _mode(contents), now
            archive.addfile(member, io.BytesIO(contents))
    return path


def why_no_deb() -> str | None:
    if Path(paths.MPIEXEC).resolve().parent != Path("/usr/bin"):
        return f"this mpilab uses {paths.MPIEXEC}, which is not from the system's packages"
    if not shutil.which("dpkg-deb"):
        return "this system is neither Debian nor Ubuntu"
    return None


def _output_of(*command: str | Path) -> str:
    if not (result := run_process(["env", "LC_ALL=C", *command], Limits(600))).ok:
        raise InputError(f"{command[0]} failed: {failure_of(result)}")
    return result.stdout.strip()


def debian_packages() -> list[str]:
    """All that the tools need. A library's package has its version in its name."""
    programs = [*paths.BIN.glob("lab_*"), *filter(Path.is_file, paths.PRIVATE.iterdir())]
    linked = set(re.findall(r"NEEDED +(\S+)", _output_of("objdump", "-p", *programs)))
    folder = f"*/lib*/{platform.machine()}-linux-gnu"
    wanted = [f"{folder}/{name}" for name in sorted(linked) if not (paths.PRIVATE / name).exists()]
    owners = sorted(set(re.findall(r"(?m)^([\w.+-]+):", _output_of("dpkg-query", "-S", *wanted))))
    simgrid = ["libsimgrid-dev"] * (not paths.NO_SIMULATOR)
    return [*paths.DEBIAN_DEPENDS.split(", "), "make", *simgrid, *owners]


def write_deb(files: Mapping[str, bytes], packages: list[str], folder: Path) -> Path:
    architecture = _output_of("dpkg", "--print-architecture")
    values = {"name": NAME, "version": paths.VERSION, "architecture": architecture}
    path = folder / f"{NAME}_{paths.VERSION}_{architecture}.deb"
    with tempfile.TemporaryDirectory(prefix="mpilab-deb-") as scratch, replacing(path) as draft:
        root = Path(scratch)
        write_directory(root / "usr", files)
        write_text(root / "DEBIAN/control", _CONTROL.format(**values, depends=", ".join(packages)))
        for each in (root, *root.rglob("*")):  # whatever the umask is
            each.chmod(0o755 if each.is_dir() else _mode(each.read_bytes()))
        _output_of("dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, draft)
    return path
