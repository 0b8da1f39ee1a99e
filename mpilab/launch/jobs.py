"""Starts MPI jobs. Every subcommand does so through this module."""

import argparse
import os
import shlex
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mpilab.basics import machine, paths
from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.process import Limits, Result, run_process
from mpilab.launch.simulator import WORK_CLOCK
from mpilab.launch.simulator.clusters import Cluster, add_cluster_arguments, cluster_from
from mpilab.launch.simulator.job import simulating

# Each MPI ignores the other's settings.
ANY_HOST = {
    "UCX_LOG_FILE": "stderr",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    # Without "slot", Open MPI 5 would crowd every rank onto the first host.
    "PRTE_MCA_rmaps_default_mapping_policy": "slot:oversubscribe",
}
# smcuda maps a file of 128 MiB even without a GPU, which is past the grader's limit.
ONE_HOST = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "^tcp,openib,uct,ofi,smcuda"}


@dataclass(frozen=True)
class Launcher:
    """What starts the ranks, and where. The default is this build's mpiexec, on this machine."""

    command: tuple[str, ...] = (paths.MPIEXEC,)
    hostfile: Path | None = None
    cluster: Cluster | None = None  # simulates, in place of `command`

    @property
    def is_local(self) -> bool:
        return self == Launcher()

    @contextmanager
    def scratch_folder(self, shared: Path) -> Iterator[Path]:
        """A temporary folder that every rank can reach. Hosts do not share /tmp, but `shared`."""
        parent = None if self.is_local or self.cluster else shared
        with tempfile.TemporaryDirectory(prefix=".mpilab-", dir=parent) as folder:
            yield Path(folder).absolute()

    def words(self, ranks: int) -> list[str]:
        # MPICH and Open MPI share the first spelling; Slurm has its own.
        flag = "--nodefile" if Path(self.command[0]).name == "srun" else "-hostfile"
        hosts = [flag, str(self.hostfile)] if self.hostfile else []
        return [*self.command, *hosts, "-n", str(ranks)]


def add_launcher_arguments(parser: argparse.ArgumentParser, *, clusters: bool = False) -> None:
    if clusters:
        add_cluster_arguments(parser)
    parser.add_argument("--hostfile", type=Path, metavar="FILE", help="the hosts to run on")
    parser.add_argument(
        "--launcher", metavar="COMMAND", help="what starts the ranks, such as srun, with its flags"
    )


def launcher_from(args: argparse.Namespace) -> Launcher:
    if args.hostfile and not args.hostfile.is_file():
        raise InputError(f"{args.hostfile}: there is no such host file")
    try:
        command = tuple(shlex.split(args.launcher or "")) or Launcher().command
    except ValueError as error:
        raise UsageError(f"--launcher: {error}") from error
    cluster = cluster_from(args) if "cluster" in args else None
    if cluster and args.launcher:
        raise UsageError("--cluster simulates, so it does not go with --launcher")
    if cluster and args.hostfile and not isinstance(cluster.shape, Path):
        raise UsageError("with --cluster, --hostfile chooses among the hosts of a platform file")
    return Launcher(command, args.hostfile and args.hostfile.resolve(), cluster)


@dataclass(frozen=True)
class Job:
    ranks: int
    command: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)  # for the ranks alone
    cwd: Path | None = None
    limits: Limits = Limits()
    echo: bool = False  # pass the output on as it comes, as well as keeping it
    prefix: Sequence[str] = ()  # a command that runs the launcher, such as a sandbox
    launcher: Launcher = Launcher()
    stdin: bool = False  # pass this process's standard input on


def preloading(library: str) -> dict[str, str]:
    """The environment that preloads one of lib/mpilab's libraries.

    LD_PRELOAD splits at spaces, so the folder goes on the search path instead.
    """
    return {"LD_PRELOAD": library, "LD_LIBRARY_PATH": paths.get_library_path()}


def _get_openmp_settings(rank_count: int) -> dict[str, str]:
    """libgomp spins while idle, and cannot see that other ranks' threads need the same cores."""
    thread_setting = os.environ.get("OMP_NUM_THREADS", "")
    thread_count = int(thread_setting) if thread_setting.isdecimal() else machine.cores()
    if "OMP_WAIT_POLICY" in os.environ or rank_count * thread_count <= machine.cores():
        return {}
    return {"OMP_WAIT_POLICY": "passive"}


def _with_env(env: Mapping[str, str], command: Sequence[str | Path]) -> list[str]:
    words = [str(word) for word in command]
    if not env:
        return words
    if "=" in words[0]:  # env would take the program for one more variable
        words = ["nice", "-n0", *words]
    return ["env", *(f"{name}={value}" for name, value in env.items()), *words]


def command_line(job: Job) -> list[str]:
    if ":" in job.command:
        raise UsageError("mpiexec takes an argument ':' as the start of another program")
    settings = dict(ANY_HOST)
    if job.launcher.is_local:
        settings |= ONE_HOST | preloading("libmpilab_share_cores.so")
        settings |= _get_openmp_settings(job.ranks)
    launch = [*job.launcher.words(job.ranks), *_with_env(job.env, job.command)]
    return [*job.prefix, *_with_env(settings, launch)]


@contextmanager
def _prepared(job: Job) -> Iterator[list[str]]:
    if not (cluster := job.launcher.cluster):
        yield command_line(job)
        return
    env = {"LD_LIBRARY_PATH": paths.get_library_path()}
    if cluster.count_work:  # Only the main thread's work is counted.
        env |= preloading(WORK_CLOCK.name) | {"OMP_NUM_THREADS": "1"}
    env |= job.env
    confined_to = job.cwd if job.prefix else None
    with simulating(cluster, job.launcher.hostfile, job.ranks, job.command, confined_to) as command:
        yield [*job.prefix, *_with_env(env, command)]


def run(job: Job, watch: Callable[[], bool] | None = None) -> Result:
    """Runs the job to its end, or until `watch`, which is polled, returns true."""
    if (program := Path(job.command[0])).parent == paths.PRIVATE and not program.exists():
        raise InputError(f"{program} {paths.NOT_BUILT}")
    with _prepared(job) as command:
        return run_process(
            command, job.limits, cwd=job.cwd, echo=job.echo, stdin=job.stdin, watch=watch
        )
