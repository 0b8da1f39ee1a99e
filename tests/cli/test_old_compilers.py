"""Skeletons, plain programs and the gallery stay C11 and C++17, for a university's old mpicc."""

import shutil

import pytest
from running import SOURCE

from mpilab.basics import skeletons
from mpilab.basics.process import Limits, run_process
from mpilab.build import toolchain

pytestmark = pytest.mark.large
STANDARDS = {".c": ("c", "gcc", "gnu11"), ".cpp": ("c++", "g++", "c++17")}


def assert_compiles_in_old_standard(sources, *flags):
    """The system's own compiler is used where there is one, since it is usually the oldest."""
    assert sources
    for suffix, (language, name, standard) in STANDARDS.items():
        compiler = shutil.which(name, path="/usr/bin") or toolchain.get_compiler(language).path
        includes = [flag for flag in toolchain.get_wrapped_command(language) if flag[:2] == "-I"]
        command = [compiler, f"-std={standard}", "-pedantic-errors", "-fsyntax-only", *includes]
        command += ["-DMPICH_SKIP_MPICXX", "-DOMPI_SKIP_MPICXX", *flags]
        if files := [source for source in sources if source.suffix == suffix]:
            result = run_process([*command, *files], Limits(300))
            assert result.ok, result.stderr


@pytest.mark.parametrize("solved", [False, True])
@pytest.mark.parametrize("lab", sorted(SOURCE.glob("lab_*")), ids=lambda lab: lab.name)
def test_skeleton_compiles(lab, solved, tmp_path):
    """A solved skeleton is the lab's plain program in one file."""
    for name, source in skeletons.sources(lab).items():
        (tmp_path / name).write_text(skeletons.skeleton(source, solved=solved))
    assert_compiles_in_old_standard(sorted(tmp_path.iterdir()))


@pytest.mark.parametrize("flags", [[], ["-DFIXED"]], ids=["broken", "fixed"])
def test_gallery_compiles(flags):
    assert_compiles_in_old_standard(sorted(SOURCE.glob("tracer/gallery/*.c*")), *flags)
