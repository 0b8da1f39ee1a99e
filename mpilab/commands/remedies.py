"""What mpilab doctor advises. That depends on the system, and on where the packages came from."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from mpilab.basics import edition, paths

if edition.FOR_STUDENTS:  # who have no sources to build
    REBUILD = "or ask your instructor for the archive that brings its own MPI"
    USE_OPEN_MPI = "ask your instructor for tools that use Open MPI, or use the kit's dev container"
else:
    REBUILD = "or build mpilab again, in a new folder, with the MPI that you want"
    USE_OPEN_MPI = "use Open MPI: in mpilab's sources, ./run build installs it and builds with it"
GET_SIMILARITY_TESTER = (
    "apt install similarity-tester; where there is no such package, as on Debian 13 and "
    "conda-forge, build the program SIM from its sources, and put it on PATH"
)
APPARMOR_SETTING = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))


def install(what: str, debian_packages: Iterable[str]) -> str:
    if paths.CONDA:
        fetch = "MPILAB_PACKAGES=conda ./run build"
        fetch = shlex.quote(str(paths.PREFIX / "install")) if edition.FOR_STUDENTS else fetch
        return f"to get {what} back, delete {paths.CONDA} and run {fetch}"
    return f"install {what} (on Debian: apt install {' '.join(debian_packages)})"


def for_mpi() -> str:
    return install("that MPI", []) if paths.CONDA else f"install or load that MPI, {REBUILD}"


def for_mpirun() -> str:
    if paths.CONDA:
        return f"export PATH={shlex.quote(f'{paths.BIN}:{paths.CONDA}/bin')}:$PATH"
    return f"run {paths.MPIEXEC} in its place, or put that MPI first on PATH"


def for_simgrid() -> str:
    if edition.FOR_STUDENTS:
        return "if your course needs that, ask your instructor for tools that were built with it"
    if paths.CONDA:
        return "build with Debian's or Ubuntu's packages, or in the dev container"
    return "run ./run build, which installs libsimgrid-dev and builds with it"


def _apparmor_restricts() -> bool:
    return os.geteuid() != 0 and APPARMOR_SETTING.exists() and APPARMOR_SETTING.read_text() == "1\n"


def for_sandbox(reason: str) -> str:
    if not (bwrap := shutil.which("bwrap")):
        return install("bubblewrap", ["bubblewrap"])
    is_refused = re.search(r"(?i)bwrap: .*(permission|not permitted)", reason)
    if is_refused and any(map(Path.exists, CONTAINER_MARKS)):
        return "the container must allow namespaces: see 'The sandbox' in docs/install.md"
    if is_refused and _apparmor_restricts():
        profile = f'abi <abi/4.0>, profile bwrap "{Path(bwrap).resolve()}" flags=(unconfined)'
        return (
            "AppArmor forbids user namespaces, as on Ubuntu 24.04. Allow them to bubblewrap:\n"
            f"echo {shlex.quote(profile + ' { userns, }')} | sudo tee /etc/apparmor.d/mpilab\n"
            "sudo apparmor_parser --replace /etc/apparmor.d/mpilab"
        )
    return "ask the machine's administrator to allow user namespaces"
