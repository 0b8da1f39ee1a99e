"""A lab is one folder: it can be copied, kept elsewhere, broken or deleted."""

import csv
import json
import os
import re
import shutil
import sys
import zipfile

import pytest
from grading import submission
from running import SOURCE, assert_refused, mpilab
from simulating import needs_simulator
from suites import Suite, copy_lab, rewrite

from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.process import Limits, run_process
from mpilab.grading.rubric import read_rubric
from mpilab.report.sections import find_sections

TITLE = "Runs merge up a tree"


# A lab as release 0.1 had them: its CMake call, and its names for the headers of common/.
OLD_LAB = {
    "CMakeLists.txt": "mpilab_add_lab(lab_old SOURCES main.cpp greet.cpp)\n",
    "greet.cpp": """#include "common/errors.hpp"
#include "common/session.hpp"
void greet(MPI_Comm comm, int, char**) { fmt::print("{} ranks\\n", mpilab::size_of(comm)); }
""",
    "main.cpp": """#include "common/session.hpp"
void greet(MPI_Comm, int, char**);
int main(int argc, char** argv) { return mpilab::run_lab(argc, argv, greet); }
""",
}


def built_with_a_copy(folder):
    """The copy's name sorts before every other lab's. One lab is deleted, and an old one added."""
    (source := folder / "source").mkdir()
    for entry in SOURCE.iterdir():
        if not entry.name.startswith(("build", "lab_broadcast")):
            (source / entry.name).symlink_to(entry)
    copy_lab("lab_mergesort", source / "lab_aaa")
    (source / "lab_old").mkdir()
    for name, text in OLD_LAB.items():
        (source / "lab_old" / name).write_text(text)
    tools = [f"-DCMAKE_CXX_COMPILER={paths.CXX}", f"-DMPI_CXX_COMPILER={paths.MPICXX}"]
    quick = ["-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=Debug", f"-DMPILAB_PYTHON={sys.executable}"]
    programs = ["lab_aaa", "lab_aaa_plain", "lab_old"]
    for command in (
        ["-S", source, "-B", folder / "build", *tools, *quick],
        ["--build", folder / "build", "--parallel", "2", "--target", *programs],
    ):
        result = run_process(["cmake", *command], Limits(600))
        assert result.ok, result
    suite = Suite(folder / "suite")
    (suite.share / "lab_aaa").symlink_to(folder / "build/share/mpilab/lab_aaa")
    for name in programs:
        (suite.prefix / "bin" / name).symlink_to(folder / "build/bin" / name)
    return suite


def assert_timed_beside_its_original(suite):
    labs = ["--lab", "lab_aaa", "--lab", "lab_mergesort"]
    result = suite.run("time", "--out", "t", *labs, "--ranks", 2, "--repeats", 1)
    assert result.ok, result
    with (suite.prefix / "t/timing.csv").open(newline="") as file:
        timed = [(row["lab"], row["variant"]) for row in csv.DictReader(file)]
    assert timed == [(lab, each) for lab in labs[1::2] for each in ("samplesort", "tree")]
    graphs = re.findall(r"Graph: (\S+)", result.stdout)
    assert graphs == ["t/lab_aaa/timing-sort.png", "t/timing-sort.png"]
    assert all((suite.prefix / graph).exists() for graph in graphs)


def assert_handed_out_and_graded(suite):
    assert suite.run("handout", "--out", "kit", "--solutions").ok
    kit = suite.prefix / "kit"
    assert (kit / "lab_aaa/Sort.cpp").read_text() == (kit / "Sort.cpp").read_text()
    assert "grade lab_aaa/Sort.cpp --rubric lab_aaa/sort`" in (kit / "README.md").read_text()
    flags = ["--rubric", "lab_aaa/sort", "--case", "sort/ranks-3"]
    assert "Total: 100 of 100" in suite.run("grade", "kit/lab_aaa/Sort.cpp", *flags).stdout


@pytest.mark.slow
def test_a_bare_copy_is_built_handed_out_graded_and_timed(tmp_path):
    suite = built_with_a_copy(tmp_path)
    assert "Sorted array is" in suite.run("run", "-n", 2, "lab_aaa_plain", 8).stdout
    assert suite.run("run", "-n", 2, "lab_old").stdout == "2 ranks\n" * 2
    assert_handed_out_and_graded(suite)
    assert_timed_beside_its_original(suite)
    assert suite.run("grade").stdout.count("pass  mpirun -n 2 lab_aaa 8") == 1


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A copy of the sort outside the suite, whose rule can be told from the original's."""
    monkeypatch.setenv("MPILAB_LABS", str(tmp_path / "labs"))
    monkeypatch.chdir(tmp_path)
    lab = copy_lab("lab_mergesort", tmp_path / "labs/lab_aaa")
    rewrite(lab / "checks.py", TITLE, "My rule")
    return lab


def rule_of(rubric):
    return read_rubric(rubric).parts[0].lab.rules["tree_merge"].title


def test_the_released_names_stay_with_the_suites_lab(mine, tmp_path):
    elsewhere = shutil.copy(mine / "rubrics/sort.toml", tmp_path / "course.toml")
    assert [rule_of(name) for name in ("sort", "lab_mergesort/sort", elsewhere)] == [TITLE] * 3
    rewrite(elsewhere, '"sort"', '"lab_aaa/sort"')
    own = ("lab_aaa/sort", mine / "rubrics/sort.toml", elsewhere)
    assert [rule_of(name) for name in own] == ["My rule"] * 3
    sections = find_sections(["lab_aaa/sorts", "sorts"])
    programs = [each.experiments()[0].program for each in sections]
    assert programs == ["lab_mergesort", "lab_aaa"]


def renamed(lab):
    names = {'"sort"': '"mine"', "parts.sort": "parts.mine", "-o Sort": "-o Mine"}
    names |= {"Sort.cpp": "Mine.cpp", "timing-sort": "timing-mine", "lab_mergesort": lab.name}
    files = [file for file in lab.rglob("*") if file.is_file()]
    script = [word for old, new in names.items() for word in ("-e", f"s/{old}/{new}/g")]
    assert run_process(["sed", "-i", *script, *files], Limits()).ok
    (lab / "rubrics/sort.toml").rename(lab / "rubrics/mine.toml")


def test_a_copy_with_new_names_has_them_to_itself(mine, tmp_path):
    renamed(mine)
    assert mpilab("handout", "--out", "kit", "--solutions").ok
    assert "| mine/eight |" in (tmp_path / "kit/CASES.md").read_text()
    graded = mpilab("grade", "kit/Mine.cpp", "--case", "mine/eight")
    assert graded.ok and "My rule" in graded.stdout, graded


def test_a_lab_may_call_its_rubric_default_and_its_rule_tree(mine):
    rewrite(mine / "checks.py", '"tree_merge"', '"tree"')
    rewrite(mine / "rubrics/sort.toml", "tree_merge", "tree")
    (mine / "rubrics/sort.toml").rename(mine / "rubrics/default.toml")
    assert [part.name for part in read_rubric("default").parts] == ["a", "b1", "b2"]
    source = submission("faulty/sort-merges-on-root", mine.parent.with_name("work"))
    graded = mpilab("grade", source, "--rubric=lab_aaa/default", "--case=sort/ranks-4")
    assert "Sort: 70 of 100" in graded.stdout and not graded.stderr


def test_a_name_that_two_added_labs_claim_is_refused(mine):
    renamed(mine)
    shutil.copytree(mine, mine.with_name("lab_zzz"))
    with pytest.raises(InputError, match="write lab_aaa/mine or lab_zzz/mine"):
        read_rubric("mine")
    assert read_rubric("lab_zzz/mine").parts[0].folder.name == "lab_zzz"


def test_a_copys_report_is_kept_apart_from_its_originals(tmp_path):
    suite = Suite(tmp_path)
    copy = copy_lab("lab_mergesort", suite.share / "lab_aaa")
    (tmp_path / "bin/lab_aaa").symlink_to(paths.BIN / "lab_mergesort")
    small = (copy / "experiments/sorts.toml").read_text().split("[sorts_simulated]")[0]
    small = small.replace("[1, 2, 4, 8]", "[1]")
    for name, size in (("sorts.toml", "11"), ("lab_aaa/sorts.toml", "22")):
        (tmp_path / "small" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "small" / name).write_text(small.replace("1000003", size))
    flags = ["--section", "sorts", "--section", "lab_aaa/sorts", "--experiments", "small"]
    result = suite.run("report", "--out", "r", *flags, "--repeats", 1)
    assert result.ok, result
    page = (tmp_path / "r/index.html").read_text()
    found = re.findall(r'(?s)<section id="(.*?)">.*?Sorting (\d+) values', page)
    assert found == [("sorts-measured", "11"), ("lab_aaa-sorts-measured", "22")]


def test_a_change_to_an_added_labs_checks_regrades_the_class(mine):
    before = read_rubric("lab_aaa/sort").digest()
    assert before == read_rubric("lab_aaa/sort").digest() != read_rubric("sort").digest()
    rewrite(mine / "reference.py", "99999", "999")
    assert read_rubric("lab_aaa/sort").digest() != before


def test_the_autograder_holds_the_checks_of_its_rubric_alone(mine, tmp_path):
    assert mpilab("gradescope", "--rubric", "lab_aaa/sort", "--out", "a.zip").ok
    with zipfile.ZipFile("a.zip") as archive:
        of_labs = [name for name in archive.namelist() if "/lab_" in os.path.dirname(name)]
        archive.extractall("source")
    shutil.copy(paths.SHARE / "build.json", "source/share/mpilab")  # as setup.sh's build writes it
    assert all(re.fullmatch(r"share/mpilab/lab_aaa/.*\.(py|toml)", name) for name in of_labs)
    script = """import sys; sys.path.insert(0, "source/share/mpilab")
from mpilab.grading.rubric import read_rubric
print(read_rubric("sort").parts[0].lab.rules["tree_merge"].title)"""
    there = ["env", "-u", "MPILAB_LABS", f"MPILAB_PREFIX={tmp_path}/source", sys.executable]
    assert run_process([*there, "-c", script], Limits()).stdout == "My rule\n"


def test_a_lab_outside_the_build_has_no_program_to_time(mine):
    assert_refused(mpilab("time", "--out", "t", "--lab", "lab_aaa"), 1, "bin/lab_aaa", "build")


def test_an_added_lab_times_a_students_program(tmp_path, monkeypatch):
    monkeypatch.setenv("MPILAB_LABS", str(tmp_path))
    lab = copy_lab("lab_b_wordfreq", tmp_path / "lab_aaa")
    rewrite(lab / "workload.py", '"the" if', '"other" if')
    (text := tmp_path / "in.txt").write_text("the other the")
    (program := tmp_path / "program").write_text("#!/bin/sh\necho Word Frequency: $2 '-> 9'\n")
    program.chmod(0o755)
    flags = ["time", "--out", tmp_path / "t", "--program", program, "--text", text, "--ranks", 1]
    assert_refused(mpilab(*flags), 1, "counted 9, not 2")
    assert_refused(mpilab(*flags, "--lab", "lab_aaa"), 1, "counted 9, not 1")
    assert_refused(mpilab(*flags, "--lab", "lab_mergesort"), 2, "does not go with --lab")


def test_a_rubric_brings_its_lab_unless_that_is_a_students(mine, monkeypatch):
    monkeypatch.delenv("MPILAB_LABS")
    rubric = mine / "rubrics/sort.toml"
    assert rule_of(rubric) == "My rule"

    work = shutil.copytree(mine, mine.parent.with_name("class") / "lab_ada")
    (work / "checks.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(work)
    for target in (["."], ["main.cpp"], ["--class", "..", "--out", "../../grades"]):
        result = mpilab("grade", *target, "--rubric", "rubrics/sort.toml")
        assert_refused(result, 1, "among the work to be graded")
    monkeypatch.setenv("MPILAB_LABS", os.pathsep)
    assert rule_of("sort") == TITLE
    monkeypatch.setenv("MPILAB_LABS", ".")
    assert_refused(mpilab("grade", "."), 1, "MPILAB_LABS", "absolute")
    assert not (work / "ran").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("lab.toml", "order =", "ordre =", "ordre: unknown key; did you mean 'order'?"),
        ("lab.toml", "format = 1", "format = 2\nnew = 1", "reads format 1, not 2"),
        ("lab.toml", "ranks = 5", "ranks = 5.0", "samples[2].ranks: expected a whole number"),
        ("lab.toml", "[timing]", "[timing", "this is not TOML"),
        ("lab.toml", '"timing-sort"', '"../sort"', "timing.graph: '../sort' must be letters"),
        ("checks.py", "import random\n", "import random(\n", "line 3: SyntaxError"),
        ("checks.py", "import random\n", "import dice\n", "line 3: ModuleNotFoundError"),
        ("checks.py", "LAB = ", "LABB = ", "it does not define LAB"),
        ("checks.py", '_case("eight", 2, 8)', "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_lab_is_named_and_spares_the_others(mine, tmp_path, file, old, new, words):
    rewrite(mine / file, old, new)
    (tmp_path / "work").mkdir()
    graded = mpilab("grade", "work", "--rubric", "lab_aaa/sort")
    assert_refused(graded, 1, mine / file, words)
    assert rule_of("sort") == TITLE and find_sections(["sorts"])


def test_a_copy_never_stands_in_for_a_broken_original(tmp_path):
    suite = Suite(tmp_path)
    copy_lab("lab_mergesort", suite.share / "lab_aaa")
    rewrite(suite.editable("lab_mergesort") / "lab.toml", "order =", "ordre =")
    shutil.copy(suite.share / "lab_aaa/rubrics/sort.toml", tmp_path / "course.toml")
    result = suite.run("gradescope", "--out", "a.zip", "--rubric", "course.toml")
    assert_refused(result, 1, "lab_mergesort/lab.toml")
    assert suite.run("gradescope", "--out", "a.zip", "--rubric", "broadcast").ok


@pytest.mark.parametrize(
    ("deleted", "parts"),
    [(["lab_a_histogram", "lab_broadcast"], ["b1", "b2"]), (["lab_b_wordfreq"], ["a"])],
)
def test_a_deleted_lab_is_not_missed(deleted, parts, tmp_path):
    suite = Suite(tmp_path)
    for name in deleted:
        (suite.share / name).unlink()
    assert suite.run("handout", "--out", "kit").ok
    sheets = {path.name for path in (tmp_path / "kit/sheets").iterdir()}
    assert sheets == {path.name for path in paths.SHARE.glob("lab_*")} - set(deleted)

    (tmp_path / "class/ada").mkdir(parents=True)
    assert suite.run("grade", "--class", "class", "--out", "grades").ok
    results = json.loads((tmp_path / "grades/students/ada/results.json").read_text())
    assert list(results["extra_data"]["parts"]) == parts


@pytest.mark.parametrize(
    ("unbuilt", "command"),
    [
        ("bin/lab_broadcast", ["run", "-n", 2, "lab_broadcast"]),
        ("lib/mpilab/overhear", ["report", "--out", "r"]),
        pytest.param(
            "lib/mpilab/libmpilab_simulator.so",
            ["run", "-n", 2, "--cluster", "flat", "lab_mergesort", 8],
            marks=needs_simulator,
        ),
    ],
)
def test_what_the_demo_did_not_build_is_named(unbuilt, command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    suite = Suite(tmp_path)
    (tmp_path / unbuilt).unlink()
    assert_refused(suite.run(*command), 1, "has not been built; run ./run build")
