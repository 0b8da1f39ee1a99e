"""A waiting rank gives up its core, and a job keeps within the container's share of the machine."""

import pytest
from compiling import compile_source
from running import SOURCE

from mpilab import launch
from mpilab.basics import machine
from mpilab.basics.process import Limits, run_process
from mpilab.grading import sandbox
from mpilab.trace.running import Tracing, run_traced

SHARE_CORES = "libmpilab_share_cores.so"


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    source, program = SOURCE / "tests/traced/count_yields.cpp", tmp_path_factory.mktemp("c") / "a"
    return compile_source(source, program, "-rdynamic")


def test_a_program_that_mpilab_starts_yields(counter):
    result = launch.run(launch.Job(2, [counter], {"OMPI_MCA_mpi_yield_when_idle": "1"}))
    assert result.stdout == "receive yields, poll yields, sleep is whole\n", result


@pytest.mark.parametrize("hidden", [False, True])
def test_a_traced_program_yields_even_where_no_hook_fits(hidden, counter, tmp_path):
    # A library that is loaded first hides its hook. The loader skips one that is not installed.
    unhooked = {"LD_PRELOAD": "libucp.so.0 libfabric.so.1 libmpilab_tracer.so"}
    unhooked |= {"OMPI_MCA_mpi_yield_when_idle": "0", "MPIR_CVAR_CH4_PROGRESS_THROTTLE": "0"}
    run = run_traced(launch.Job(2, [counter], unhooked if hidden else {}), Tracing(tmp_path))
    assert run.result.stdout == "receive yields, poll yields, sleep is whole\n", run.result
    assert run.findings == []


@pytest.mark.parametrize(
    ("given", "transports"),
    [
        (["MPI_LOCALNRANKS=4"], "^tcp\n"),
        (["MPI_LOCALNRANKS=2"], ""),
        (["MPI_LOCALNRANKS=4", "UCX_TLS=tcp"], "tcp\n"),
    ],
)
def test_only_a_job_on_one_host_starts_without_tcp(given, transports):
    hook = [f"{name}={value}" for name, value in launch.preloading(SHARE_CORES).items()]
    command = ["env", "-u", "UCX_TLS", *hook, "PMI_SIZE=4", *given, "printenv", "UCX_TLS"]
    assert run_process(command, Limits()).stdout == transports


VERSION_2 = {"cpu.max": "50000 100000", "memory.max": 768 << 20}
VERSION_2 |= {"job/cpu.max": "max 100000", "job/memory.max": "max"}
VERSION_1 = {"cpu/cpu.cfs_quota_us": 50000, "cpu/cpu.cfs_period_us": 100000}
VERSION_1 |= {"memory/memory.limit_in_bytes": 768 << 20}


@pytest.mark.parametrize(
    ("membership", "files"),
    [("0::/job\n", VERSION_2), ("4:memory:/not/mounted\n1:cpu,cpuacct:/not/mounted\n", VERSION_1)],
)
def test_a_job_keeps_to_the_containers_quota(membership, files, tmp_path, monkeypatch):
    for name, contents in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{contents}")
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(sandbox, "_within_quota", sandbox._within_quota.__wrapped__)
    assert (machine.cpu_quota(), machine.cores(), machine.memory_mib()) == (0.5, 1, 768)
    prefix = sandbox.Sandbox([], False).prefix(tmp_path, [], tmp_path, 64)
    assert run_process([*prefix, "nproc"], Limits()).stdout == "1\n"
