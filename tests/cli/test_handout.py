"""The starter kit: its skeletons compile and fail, and its solutions earn every point."""

import re
import shlex

import pytest
from grading import Graded
from running import SOURCE, assert_refused, mpilab

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process
from mpilab.build.toolchain import get_mpi_environment

SKELETONS = {
    "ImplementationA.cpp": (40, ["a/pair"]),
    "ImplementationB.cpp": (50, ["b1/odd", "b2/odd"]),
    "Sort.cpp": (100, ["sort/eight"]),
    "Broadcast.cpp": (100, ["broadcast/ranks-2"]),
    "Alltoall.cpp": (100, ["alltoall/ranks-3"]),
}
BUILD_LINES = {"Heat.cpp": "mpicxx Heat.cpp -o Heat", "Heat.c": "mpicc Heat.c -o Heat"}


@pytest.fixture(scope="module")
def kits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kits")
    assert mpilab("handout", "--out", folder / "kit").ok
    assert mpilab("handout", "--out", folder / "solved", "--solutions").ok
    return folder


@pytest.mark.parametrize("name", SKELETONS)
def test_a_skeleton_compiles_and_fails(name, kits, tmp_path):
    result = Graded(kits / "kit" / name, tmp_path, *(f"--case={c}" for c in SKELETONS[name][1]))
    assert result.score == 0 and "does not compile" not in result.text


@pytest.mark.parametrize("name", SKELETONS)
def test_a_solution_earns_every_point(name, kits, tmp_path):
    result = Graded(kits / "solved" / name, tmp_path)
    assert result.score == SKELETONS[name][0] and result.result.ok, result.text
    assert "warning" not in result.text and "not checked" not in result.text


def test_a_public_case_runs_as_listed_with_mpicxx_alone(kits):
    kit = kits / "solved"
    compilers = get_mpi_environment("c++")
    build = ["env", *compilers, paths.MPICXX, "ImplementationB.cpp", "-o", "ImplementationB"]
    assert run_process(build, Limits(), cwd=kit).ok
    line = re.search(r"b2/edges .* in (\d+) words.*`(.*)`", (kit / "CASES.md").read_text())
    _, _, ranks, *command = shlex.split(line[2])
    libraries = {"LD_LIBRARY_PATH": paths.MPICXX.removesuffix("bin/mpicxx") + "lib"}
    result = launch.run(launch.Job(int(ranks), command, libraries, cwd=kit))
    assert f"-> {line[1]}\n" in result.stdout


def test_the_kit_holds_no_solution_or_answer(kits):
    files = [path for path in (kits / "kit").rglob("*") if path.is_file()]
    answers = {path.read_bytes() for path in paths.SHARE.glob("lab_*/expected/*")}
    assert not answers & {path.read_bytes() for path in files}
    code = [path for path in files if path.suffix.endswith(("pp", ".c", ".h"))]
    code = {path.name for path in code if path.parent.name != "gallery"}
    exercises = {path.name for path in paths.SHARE.glob("lab_basics/exercises/*")}
    assert code == {*SKELETONS, *BUILD_LINES, *exercises}
    for name in (name for name in code if not name.startswith("ex8")):  # whose calls are wrong
        text = (kits / "kit" / name).read_text()
        assert "TODO" in text and "SOLUTION" not in text
        assert not re.search(r"\bMPI_(I?s?[Ss]end|I?[Rr]ecv|Scatterv)\(", text)


@pytest.mark.parametrize("name", BUILD_LINES)
def test_each_language_has_its_own_build_line(name, kits):
    assert f"\n//   {BUILD_LINES[name]}\n" in (kits / "kit" / name).read_text()
    assert f"`{name}`" in (kits / "kit/README.md").read_text()


def test_the_kits_links_hold(kits):
    for page in (kits / "kit").rglob("*.md"):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page}: {target}"


def test_it_does_not_overwrite_work(kits):
    assert_refused(mpilab("handout", "--out", kits / "solved"), 1, "someone's work")


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_the_kit_has_the_whole_gallery(kits):
    programs = [file for file in (SOURCE / "tracer/gallery").iterdir() if ".c" in file.suffix]
    assert len(programs) > 50
    for file in programs:
        assert (kits / "kit/gallery" / file.name).read_bytes() == file.read_bytes()


def test_one_lab_is_handed_out_alone_and_the_next_joins_it(tmp_path):
    kit, both = tmp_path / "kit", tmp_path / "both"
    assert mpilab("handout", "--lab", "lab_mergesort", "--out", kit).ok
    assert [file.name for file in kit.glob("*.c*")] == ["Sort.cpp"]
    assert [folder.name for folder in (kit / "sheets").iterdir()] == ["lab_mergesort"]
    assert {folder.name.split("-")[0] for folder in (kit / "cases").glob("*")} <= {"sort"}
    assert "Implementation" not in (kit / "README.md").read_text() + (kit / "CASES.md").read_text()

    (kit / "Sort.cpp").write_text("my work")
    assert mpilab("handout", "--lab", "stencil", "--out", kit).ok
    assert mpilab("handout", "--lab", "stencil", "--lab", "mergesort", "--out", both).ok
    assert files_in(kit) == files_in(both) | {"Sort.cpp": b"my work"}

    (kit / "README.md").write_text("my notes")
    assert_refused(mpilab("handout", "--lab", "basics", "--out", kit), 1, "someone's work")
    assert not list(kit.glob("ex1*"))
    assert_refused(mpilab("handout", "--lab", "basic", "--out", kit), 2, "lab_basics")
