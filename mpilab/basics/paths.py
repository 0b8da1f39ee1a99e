"""Where the suite's files are. A build tree and an installed copy have the same layout."""

import json
import os
from pathlib import Path

PREFIX = Path(os.environ["MPILAB_PREFIX"])
BIN = PREFIX / "bin"
PRIVATE = PREFIX / "lib" / "mpilab"
SHARE = PREFIX / "share" / "mpilab"
DATA = SHARE / "data"
NOT_BUILT = "has not been built; run ./run build"  # ./run demo builds only what it shows

# The students' archive may hold its own compiler and MPI, wherever it has been unpacked.
_BUILD = {
    key: value.replace("$MPILAB_PREFIX", str(PREFIX))
    for key, value in json.loads((SHARE / "build.json").read_bytes()).items()
}
VERSION: str = _BUILD["version"]
MPIEXEC: str = _BUILD["mpiexec"]
MPICXX: str = _BUILD["mpicxx"]
CXX: str = _BUILD["cxx"]
CMAKE: str = _BUILD["cmake"]
MIN_GCC: str = _BUILD["min_gcc"]
MIN_CMAKE: str = _BUILD["min_cmake"]
MIN_PYTHON: str = _BUILD["min_python"]
NO_SIMULATOR: str = _BUILD["no_simulator"]  # why this build has none, or empty
SMPIMAIN: str = _BUILD["smpimain"]
SIMGRID_VERSION: str = _BUILD["simgrid_version"]
SIMGRID_INCLUDE: str = _BUILD["simgrid_include"]
SIMGRID_LIBRARY: str = _BUILD["simgrid_library"]
PYTHON_MODULES: list[str] = _BUILD["python_modules"].split(";")
# The package that has each of them.
PYTHON_PACKAGES = dict(zip(PYTHON_MODULES, _BUILD["python_packages"].split(";"), strict=True))
DEBIAN_DEPENDS: str = _BUILD["debian_depends"]
MPI_PACKAGES: list[str] = _BUILD["mpi_packages"].split(";")
CONDA: str = _BUILD["conda"]  # the environment that has the compiler, MPI and tools, or empty
USERS_PATH = os.environ.get("PATH", os.defpath)


def get_library_path() -> str:
    """Returns the LD_LIBRARY_PATH that finds the suite's libraries, and its libstdc++, first."""
    return ":".join(filter(None, [str(PRIVATE), os.environ.get("LD_LIBRARY_PATH")]))


def reach_conda() -> None:
    """Its tools then need no activation. They come last, so the user's own still count."""
    if CONDA:
        os.environ["PATH"] = f"{USERS_PATH}:{CONDA}/bin"
