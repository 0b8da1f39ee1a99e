"""mpilab doctor, on a healthy machine and on ones with a single fault."""

import json
import os
import re
import shutil

import pytest
from running import OPEN_MPI, script

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process
from mpilab.commands import remedies

SEPARATE_JOBS = 'shift 2; "$@"; "$@"'  # what another MPI's launcher does with -n 2 PROGRAM


def doctor(*args, prefix=paths.PREFIX, before=()):
    result = run_process([*before, prefix / "bin/mpilab", "doctor", *args], Limits(120))
    assert result.stderr == ""
    rows = re.findall(r"^(\w+) +(\w+): +(.*(?:\n +.*)*)", result.stdout, re.MULTILINE)
    return result.status, {name: f"{state} {text}" for state, name, text in rows}


def first_on_path(folder):
    return ["env", f"PATH={folder}:{os.environ['PATH']}"]


def copy_with(prefix, **settings):
    """A copy of the suite whose build.json has other values."""
    for folder in (paths.BIN, paths.PRIVATE, paths.SHARE):
        copy = prefix / folder.relative_to(paths.PREFIX)
        copy.mkdir(parents=True)
        for entry in folder.iterdir():
            if entry.name in ("mpilab", "build.json") and entry.is_file():
                shutil.copy(entry, copy)
            else:
                (copy / entry.name).symlink_to(entry)
    build = prefix / "share/mpilab/build.json"
    build.write_text(json.dumps(json.loads(build.read_text()) | settings))
    return prefix


def test_a_healthy_machine():
    status, rows = doctor(before=first_on_path(os.path.dirname(paths.MPIEXEC)))
    assert status == 0
    assert " ".join(rows) == "MPI compiler launcher mpirun cores Python SimGrid sandbox copying"
    assert all(rows[name].startswith("ok") for name in ("MPI", "compiler", "launcher", "mpirun"))
    assert re.match(r"ok (MPICH|Open MPI)\D*\d+\.\d+", rows["MPI"])


def test_another_mpis_mpirun_on_one_core(tmp_path):
    script(tmp_path / "mpirun", SEPARATE_JOBS)
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    status, rows = doctor(before=[*one_core, *first_on_path(tmp_path)])
    assert status == 1 and rows["launcher"].startswith("ok")
    assert "2 separate one-rank jobs" in rows["mpirun"]
    assert os.path.dirname(paths.MPIEXEC) in rows["mpirun"].partition("to mend:")[2]
    assert rows["cores"].startswith("warning") and "--cluster" in rows["cores"]


@pytest.mark.parametrize(
    ("text", "words"),
    [(SEPARATE_JOBS, "one-rank jobs"), ("echo no route >&2; exit 9", "fails: no route")],
)
def test_a_clusters_launcher(tmp_path, text, words):
    status, rows = doctor("--launcher", script(tmp_path / "srun", text))
    assert status == 1 and words in rows["launcher"] and "--mpi=list" in rows["launcher"]


def test_missing_programs_and_modules(tmp_path):
    gone = {"mpicxx": "/nowhere/mpicxx", "mpiexec": "/nowhere/mpiexec"}
    gone |= {"python_modules": "numpy;absent", "python_packages": "python3-numpy;its-package"}
    gone |= {"mpi_packages": "mpich", "conda": ""}
    status, rows = doctor(prefix=copy_with(tmp_path, **gone))
    assert status == 1 and rows["MPI"].startswith("ok")
    assert rows["compiler"].startswith("problem /nowhere/mpicxx") and "g++" in rows["compiler"]
    assert rows["launcher"].startswith("problem") and "apt install mpich" in rows["launcher"]
    assert "apt install its-package)" in rows["Python"]


def test_another_mpis_compiler(tmp_path):
    other = script(tmp_path / "other", "echo world 1 on here with Other MPI 9")
    compiler = script(tmp_path / "mpicxx", f'while [ "$1" != -o ]; do shift; done; cp {other} "$2"')
    status, rows = doctor(prefix=copy_with(tmp_path, mpicxx=str(compiler)))
    assert status == 1 and "builds for Other MPI 9, but the labs use" in rows["compiler"]


def test_a_missing_mpi_leaves_the_rest_unchecked(tmp_path):
    probe = copy_with(tmp_path) / "lib/mpilab/print_world"
    probe.unlink()
    script(probe, "echo libmpi.so: cannot open >&2; exit 127")
    status, rows = doctor(prefix=tmp_path)
    assert status == 1 and "libmpi.so: cannot open" in rows["MPI"]
    assert "not checked" in rows["compiler"] and "not checked" in rows["launcher"]


def test_a_sandbox_that_cannot_run(tmp_path):
    script(tmp_path / "bwrap", "echo no user namespaces >&2; exit 1")
    _, rows = doctor(before=first_on_path(tmp_path))
    assert rows["sandbox"].startswith("warning") and "--no-sandbox" in rows["sandbox"]


@pytest.mark.skipif(OPEN_MPI, reason="the fault is MPICH's")
@pytest.mark.parametrize("is_its_own", [True, False])
def test_an_mpich_that_starts_every_rank_alone(tmp_path, is_its_own):
    other = "printf 'HYDRA build details:\\n    Version:    3.1\\n'"
    version = f"{paths.MPIEXEC} --version" if is_its_own else other
    mpiexec = script(
        tmp_path / "mpirun", f'[ "$1" = --version ] && exec {version}\n{SEPARATE_JOBS}'
    )
    prefix = copy_with(tmp_path, mpiexec=str(mpiexec))
    status, rows = doctor(prefix=prefix, before=first_on_path(tmp_path))
    assert status == 1 and "2 separate one-rank jobs" in rows["launcher"]
    assert ("use Open MPI" in rows["launcher"]) == is_its_own
    assert ("does not belong" in rows["launcher"] + rows["mpirun"]) != is_its_own


def test_a_conda_build_is_not_sent_to_apt(tmp_path):
    gone = {"mpicxx": "/nowhere/mpicxx", "python_modules": "absent", "python_packages": "absent"}
    _, rows = doctor(prefix=copy_with(tmp_path, conda="/its/conda", no_simulator="none", **gone))
    assert all("delete /its/conda" in rows[name] for name in ("compiler", "Python"))
    assert "you lose: --cluster" in rows["SimGrid"] and "dev container" in rows["SimGrid"]


UID_MAP = "bubblewrap cannot run here: bwrap: setting up uid map: Permission denied"


@pytest.mark.parametrize(
    ("restricted", "user", "in_container", "reason", "advice"),
    [
        (1, 1000, False, UID_MAP, "sudo apparmor_parser"),
        (1, 1000, False, "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "userns,"),
        (0, 1000, False, UID_MAP, "administrator"),
        (1, 0, False, UID_MAP, "administrator"),
        (1, 1000, False, "bwrap: Creating new namespace failed: No space left", "administrator"),
        (1, 1000, True, UID_MAP, "container"),
    ],
)
def test_apparmor_is_blamed_only_if_it_fits(
    tmp_path, monkeypatch, restricted, user, in_container, reason, advice
):
    (setting := tmp_path / "setting").write_text(f"{restricted}\n")
    script(tmp_path / "bwrap", "exit 1")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(remedies, "APPARMOR_SETTING", setting)
    monkeypatch.setattr(remedies, "CONTAINER_MARKS", [setting] * in_container)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert advice in remedies.for_sandbox(reason)
