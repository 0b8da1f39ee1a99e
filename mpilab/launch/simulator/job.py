"""The command that simulates a job."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.process import Limits, Result, run_process
from mpilab.launch.simulator import LIBRARY, platforms
from mpilab.launch.simulator.clusters import Cluster

_SETTINGS = {
    # A message takes its route's latency plus its size over the bandwidth, with no model of TCP.
    "network/model": "CM02",
    "network/TCP-gamma": "0",
    "network/crosstraffic": "0",
    "surf/precision": "1e-9",
    # Reading the clock is free. hooks/simgrid/probe.cpp paces the probes.
    "smpi/wtime": "0",
    "smpi/iprobe": "0",
    "smpi/test": "1e-7",
    "smpi/host-speed": platforms.HOST_SPEED,
    # As in MPICH: which sends are buffered, and the collectives for short messages.
    "smpi/send-is-detached-thresh": "8256",
    "smpi/reduce": "binomial",
    "smpi/alltoall": "bruck",
    # simulator/rank.cpp gives the ranks their own globals.
    "smpi/privatization": "no",
}
# hooks/simgrid/failure.cpp says in one line what these say at length.
_LOGS = (
    "no_loc",
    "root.thres:error",
    "root.fmt:SimGrid:%e%m%n",
    "smpi_mpi.thres:warning",
    "ker_engine.app:file:/dev/null",
    "ker_engine.add:no",
)


def lab_module(name: str) -> Path:
    return paths.PRIVATE / f"{name}.so"


def noting_ends(file: Path, *, finalizing: bool = False) -> dict[str, str]:
    """The environment in which each rank of a job that counts its work adds its time to a file."""
    mend = {"MPILAB_FINALIZE": "1"} if finalizing else {}
    return {"MPILAB_END_TIMES": str(file)} | mend


def seconds_taken(noted: bytes, ranks: int) -> float | None:
    times = noted.split()
    is_whole = len(times) == ranks and all(time.isdigit() and len(time) < 20 for time in times)
    return max(1, *map(int, times)) / 1e9 if is_whole else None


@contextmanager
def _folder_without_spaces(confined_to: Path | None) -> Iterator[tuple[Path, Path]]:
    """With the simulator's name for it. SimGrid splits a setting at spaces and commas."""
    if confined_to:
        (confined_to.parent / "cluster").mkdir(mode=0o755)
        yield confined_to.parent / "cluster", Path("../cluster")
        return
    with tempfile.TemporaryDirectory(prefix="mpilab-cluster-") as folder:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            yield Path(folder), Path(f"/proc/{os.getpid()}/fd/{descriptor}")
        finally:
            os.close(descriptor)


def _simulator(folder: Path, cluster: Cluster, ranks: int) -> list[str]:
    computes = cluster.count_computation or cluster.count_work
    settings = {
        **_SETTINGS,
        **({"smpi/cpu-threshold": "0"} if cluster.count_work else {}),
        "smpi/simulate-computation": "yes" if computes else "no",
        "smpi/np": str(ranks),
        "smpi/hostfile": str(folder / "hosts"),
        "path": str(folder / "beside"),  # where a platform's own files are looked for
        **cluster.settings,
    }
    return [
        paths.SMPIMAIN,
        str(LIBRARY),
        *(f"--log={log}" for log in _LOGS),
        *(f"--cfg={name}:{value}" for name, value in settings.items()),
        str(folder / "platform.xml"),
    ]


def _check_platform(folder: Path, cluster: Cluster, platform: Path) -> None:
    """With no program the simulator only loads the platform, and aborts if it cannot."""
    command = [
        "env",
        f"LD_LIBRARY_PATH={paths.get_library_path()}",
        *_simulator(folder, cluster, 1),
    ]
    result = run_process(command, Limits(None))
    if not result.ok:
        said = re.sub(r"SimGrid: |Parse error at ", "", result.stderr.partition("\n")[0])
        reason = said.replace(f"{folder}/platform.xml:", "line ")
        raise InputError(f"{platform}: SimGrid cannot use it: {reason}")


@contextmanager
def simulating(
    cluster: Cluster,
    hostfile: Path | None,
    ranks: int,
    command: Sequence[str | Path],
    confined_to: Path | None = None,
) -> Iterator[list[str]]:
    """The command line, which is good until the block ends. `command` starts with a module.

    In a sandbox, the job is `confined_to` its working folder and the one above that.
    """
    own = cluster.shape if isinstance(cluster.shape, Path) else None
    text, hosts = platforms.from_file(own) if own else platforms.built_in(cluster, ranks)
    if hostfile:
        hosts = platforms.hosts_chosen(hostfile, hosts)
    with _folder_without_spaces(confined_to) as (folder, named):
        (folder / "platform.xml").write_text(text, encoding="utf-8")
        (folder / "hosts").write_text("\n".join(hosts[:ranks]) + "\n", encoding="utf-8")
        for path in (folder, *folder.iterdir()) if confined_to else ():
            path.chmod(0o755)
        if own:
            (folder / "beside").symlink_to(own.parent)
            _check_platform(named, cluster, own)
        # The suite's own programs have no global variables to keep apart.
        sharing = "shared" if Path(command[0]).parent == paths.PRIVATE else "private"
        yield [*_simulator(named, cluster, ranks), *(f"+{word}" for word in (sharing, *command))]


def deadlocked(result: Result) -> bool:
    return result.status == 3 and "error: deadlock: every rank" in result.stderr
