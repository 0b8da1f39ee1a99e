"""Where ./run gets its packages. The system's tools are stand-ins, which note their calls."""

import shutil

import pytest
from running import SOURCE

from mpilab.basics.process import Limits, run_process

REAL = "awk bash cat chmod dirname env grep mkdir nproc sed sort timeout touch"
DEBIAN = {
    "uname": "echo Linux",
    "id": "echo 1000",
    "sudo": '[ "$1" = -nv ] && echo "sudo: a password is required" >&2 || "$@"',
    "dpkg-query": '[ -e "lacks-$4" ] || echo installed 3.11.2-1+b1',
    "g++": "echo 16.2.0",
    "apt-get": '[ "$1" != indextargets ] || echo Packages',
    "apt-cache": '[ "$2" = similarity-tester ] && echo "Candidate: (none)" || echo "Candidate: 1"',
    "cmake": "echo cmake version 4.4.4; mkdir -p build",
    "mpicxx.mpich": "",
    "mpiexec.mpich": "echo world 2 on here; echo world 2 on here",
    "mpicxx.openmpi": "",
    "mpiexec.openmpi": "",
    "micromamba": """mkdir -p "$5/conda-meta"; cd "$5/conda-meta"; shift 8
        for name; do touch "$(echo "$name" | sed '/=/!s/$/=1/; s/=/-/').0-0.json"; done
        case $* in *cmake=*) mkdir ../bin; cat "${0%/*}/new-cmake" >../bin/cmake
        chmod +x ../bin/cmake; esac""",
    "new-cmake": "echo cmake version 4.4.4; mkdir -p build",
}
LONE_RANKS = {"mpiexec.mpich": "echo world 1 on here; echo world 1 on here"}
NO_SUDOER = {"sudo": "echo Sorry, user student may not run sudo on here. >&2; exit 1"}


class Machine:
    def __init__(self, folder, lacks=(), tools=()):
        self.folder = folder
        shutil.copytree(SOURCE / "setup", folder / "setup")
        for name in ("run", "pyproject.toml"):
            shutil.copy(SOURCE / name, folder)
        for package in lacks:
            (folder / f"lacks-{package}").touch()
        (folder / "bin").mkdir()
        for name in REAL.split():
            (folder / "bin" / name).symlink_to(shutil.which(name))
        for name, text in (DEBIAN | dict(tools)).items():
            if text is not None:
                (tool := folder / "bin" / name).write_text(
                    f'#!/bin/sh\necho {name} "$@" >>calls\n{text}\n'
                )
                tool.chmod(0o755)

    def run(self, *settings):
        (self.folder / "calls").write_text("")
        command = ["env", "-i", f"PATH={self.folder}/bin", *settings, self.folder / "run", "build"]
        return run_process(command, Limits())

    def calls(self, start):
        lines = (self.folder / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(start)]


def test_apt_installs_only_what_is_missing_and_offered(tmp_path):
    machine = Machine(tmp_path, lacks=["make", "similarity-tester", "openmpi-bin", "chromium"])
    assert machine.run().ok and not machine.calls("micromamba")
    assert machine.calls("apt-get install")[0].endswith("--no-install-recommends make")
    [configure_command] = machine.calls("cmake --preset")
    assert configure_command.endswith(f" -DCMAKE_CXX_COMPILER={tmp_path}/bin/g++")


def test_with_nothing_to_install_no_root_is_needed(tmp_path):
    machine = Machine(tmp_path, lacks=["similarity-tester"], tools={"sudo": None})
    assert machine.run().ok and machine.calls("cmake --preset")


def test_an_mpich_that_starts_every_rank_alone_gives_way_to_open_mpi(tmp_path):
    machine = Machine(tmp_path, lacks=["openmpi-bin", "libopenmpi-dev"], tools=LONE_RANKS)
    assert "rank 0 of 1" in machine.run().stdout
    assert machine.calls("apt-get install")[0].endswith(" openmpi-bin libopenmpi-dev")
    [configuring] = machine.calls("cmake --preset")
    assert f"--fresh -DMPI_CXX_COMPILER={tmp_path}/bin/mpicxx.openmpi" in configuring
    assert machine.run().ok
    assert machine.calls("cmake --preset") == [configuring.replace(" --fresh", "")]


@pytest.mark.parametrize(
    ("lacks", "tools", "settings"),
    [
        (["make"], {"sudo": None}, []),
        (["make"], NO_SUDOER, []),
        (["openmpi-bin"], NO_SUDOER | LONE_RANKS, []),
        ([], {"apt-get": None}, []),
        ([], {"dpkg-query": "echo installed 3.10.6-1~22.04"}, []),
        ([], {}, ["MPILAB_PACKAGES=conda"]),
    ],
    ids=["no sudo", "no sudoer", "lone ranks", "no apt", "old Python", "asked"],
)
def test_conda_steps_in_once(tmp_path, lacks, tools, settings):
    machine = Machine(tmp_path, lacks, tools)
    assert f"export PATH={tmp_path}/build/bin:{tmp_path}/build/conda/bin:" in (
        machine.run(*settings).stdout
    )
    [creating] = machine.calls("micromamba create")
    assert "--override-channels --channel conda-forge " in creating and " pyyaml " in creating
    assert not machine.calls("apt-get install")
    assert machine.run().ok and not machine.calls("micromamba")
    assert f"-DMPILAB_CONDA={tmp_path}/build/conda" in machine.calls("new-cmake --preset")[0]


@pytest.mark.parametrize(
    ("tools", "expected_packages"),
    [
        ({"g++": "echo 12.2.0"}, ["gxx=16"]),
        ({"cmake": "echo cmake version 3.25.1"}, ["cmake=4.4"]),
        ({"g++": "echo 9.4.0", "cmake": "echo cmake version 4.3.9"}, ["gxx=16", "cmake=4.4"]),
        ({"g++": "echo 17.1.0", "cmake": "echo cmake version 4.10.0; mkdir -p build"}, []),
    ],
)
def test_only_outdated_tools_come_from_conda(tmp_path, tools, expected_packages):
    machine = Machine(tmp_path, tools=tools)
    assert machine.run().ok
    assert [call.split()[-1] for call in machine.calls("micromamba")] == expected_packages
    [configure_command] = machine.calls("cmake --preset") + machine.calls("new-cmake --preset")
    assert ("mpilab-toolchain/bin/g++" in configure_command) == ("gxx=16" in expected_packages)
    assert "MPILAB_CONDA" not in configure_command
    assert machine.run().ok and not machine.calls("micromamba")


@pytest.mark.parametrize(
    ("folder", "tools", "settings", "words"),
    [
        ("lab", {"apt-get": None, "micromamba": None}, [], "none is on your PATH"),
        ("lab", {"apt-get": None, "micromamba": "exit 1"}, [], "micromamba could not install"),
        ("lab", {"g++": "echo 12.2.0", "micromamba": None}, [], "gxx=16 from conda-forge"),
        ("my lab", {"apt-get": None}, [], "has a space in it"),
        ("lab", {"uname": "echo Darwin"}, [], "dev container"),
        ("lab", {"uname": "echo MINGW64_NT-10.0"}, [], "WSL"),
        ("lab", {}, ["MPILAB_PACKAGES=pip"], "MPILAB_PACKAGES is 'pip'"),
    ],
)
def test_what_cannot_be_set_up_says_why(tmp_path, folder, tools, settings, words):
    machine = Machine(tmp_path / folder, tools=tools)
    result = machine.run(*settings)
    assert result.status == 1 and words in result.stderr and not machine.calls("cmake --preset")
