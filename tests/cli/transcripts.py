"""Runs the commands that the manual and the sheets show, as a reader would type them."""

import os
import re
import shlex
import shutil

from abilities import skip_if_refused
from running import SOURCE

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process
from mpilab.build.toolchain import get_mpi_environment, get_rpath_flags

# In a block marked console, a line that starts with $ is a command, and the rest is its output.
CONSOLE = re.compile(r"^```console\n(.*?)^```", re.DOTALL | re.MULTILINE)


def _with(settings):
    return ["env", *(f"{name}={value}" for name, value in settings.items())]


# Without this library, ranks that outnumber the cores are slow.
_SHARING_CORES = shlex.join(_with(launch.preloading("libmpilab_share_cores.so")))
_QUICK_MPIRUN = f'mpirun() {{ {_SHARING_CORES} mpirun "$@"; }}\n'


def like_the_repository(folder):
    shutil.copytree(SOURCE / "data", folder / "data")
    for entry in SOURCE.iterdir():
        if entry.name not in ("build", "data", "out"):
            (folder / entry.name).symlink_to(entry)
    (folder / "build").symlink_to(paths.PREFIX)
    return folder


def build(source, output, *flags):
    compilers = get_mpi_environment("c++")
    command = [paths.MPICXX, "-Wall", "-Werror", *flags, source, *get_rpath_flags(), "-o", output]
    result = run_process(["env", *compilers, *command], Limits())
    assert result.ok, result.stderr


def shell(script, folder, prefix=paths.PREFIX):
    others = [each for each in os.get_exec_path() if each != str(paths.BIN)]
    path = os.pathsep.join([str(prefix / "bin"), os.path.dirname(paths.MPIEXEC), *others])
    settings = launch.ANY_HOST | launch.ONE_HOST | {"PATH": path, "LC_ALL": "C.UTF-8"}
    command = [*_with(settings), "bash", "-eo", "pipefail", "-c", _QUICK_MPIRUN + script]
    result = run_process(command, Limits(400), cwd=folder)
    skip_if_refused(result)
    assert result.ok, script + result.stderr[-2000:] + result.stdout[-2000:]
    return result.stdout


def without_times(output):
    """The spaces that end a line cannot be seen on a page."""
    output = re.sub(r"(?<=time: )[\d.e+-]+|[\d.]+(?= secs)", "T", output)
    return [line.rstrip() for line in output.splitlines()]


def check_transcripts(text, folder, order=list, prefix=paths.PREFIX):
    """With `order=sorted`, the ranks may print in any order."""
    for block in CONSOLE.findall(text):
        assert block.startswith("$ ")
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = step.partition("\n")
            printed = without_times(shell(command, folder, prefix))
            assert order(printed) == order(without_times(shown)), command
