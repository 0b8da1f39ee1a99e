"""The autograder, unpacked into Gradescope's layout. The hosted service itself is not tested."""

import json
import os
import shutil
import zipfile

import pytest
from abilities import needs, require
from grading import submission, variant
from running import assert_refused, mpilab

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process
from mpilab.grading.lookup import shipped
from mpilab.grading.sandbox import scratch_folder

TOP_KEYS = {"score", "execution_time", "output", "output_format", "visibility", "tests"}
TOP_KEYS |= {"stdout_visibility", "extra_data"}
TEST_KEYS = {"score", "max_score", "status", "name", "number", "output", "output_format", "tags"}
TEST_KEYS |= {"visibility", "extra_data"}


def unpack(root, *flags):
    assert mpilab("gradescope", "--out", root / "autograder.zip", *flags).ok
    with zipfile.ZipFile(root / "autograder.zip") as archive:
        for member in archive.infolist():
            archive.extract(member, root / "source")
            (root / "source" / member.filename).chmod(member.external_attr >> 16)
    shutil.copy(root / "source/run_autograder", root)


def results_of(root, seconds=600):
    require("autograder")
    result = run_process([root / "run_autograder"], Limits(seconds), cwd=root)
    assert result.ok, result
    return json.loads((root / "results/results.json").read_text())


def skip_setup(root):
    """The suite's own build of the tracer stands in for what setup.sh builds."""
    built = root / "source/lib/mpilab"
    for name in ("analyse_trace", "libmpilab_tracer.so", "libmpilab_share_cores.so"):
        shutil.copy(paths.PRIVATE / name, built)
    shutil.copytree(paths.PRIVATE / "typed", built / "typed")
    for library in paths.PRIVATE.glob("libstdc++*"):
        shutil.copy(library, built)
    shutil.copy(paths.SHARE / "build.json", root / "source/share/mpilab")


def run_setup(root):
    """With ccache, the base directory lets it reuse the objects of the suite's own build."""
    require("autograder")
    settings = [f"CCACHE_BASEDIR={root}/source/share/mpilab", f"CXX={paths.CXX}"]
    result = run_process(["env", *settings, root / "source/setup.sh"], Limits(600), cwd=root)
    assert result.ok, result


def autograde(root, *flags):
    require("autograder")
    unpack(root, *flags)
    run_setup(root)
    return results_of(root)


@pytest.mark.large
def test_it_grades_a_submission_and_holds_no_solution(tmp_path):
    submission("faulty/b1-compares-pointers", tmp_path / "submission")
    unpack(tmp_path)
    skip_setup(tmp_path)
    results = results_of(tmp_path)
    assert results["extra_data"]["parts"] == {"a": 0, "b1": 18.75, "b2": 25}, results
    assert results.keys() == TOP_KEYS and results["output_format"] == "text"
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 43.75
    assert sum(test["max_score"] for test in results["tests"]) == 90
    for test in results["tests"]:
        assert test.keys() == TEST_KEYS and test["output_format"] == "text"
        assert test["status"] in ("passed", "failed") and isinstance(test["number"], str)
    assert not list(tmp_path.glob("source/**/lab_*/**/*.?pp"))
    assert not list(tmp_path.glob("source/**/expected"))


def with_own_case(folder, image):
    shutil.copy(paths.DATA / "networks/star6.txt", folder)
    own = f"[[parts.a.cases]]\nimage = '{image}'\nmatrix = 'star6.txt'\n"
    (folder / "my course.toml").write_text(shipped()["default"].read_text() + own)
    return folder / "my course.toml"


@pytest.mark.slow
def test_it_carries_an_instructors_cases(tmp_path):
    variant("correct/c-style-globals/ImplementationA.cpp", tmp_path / "submission")
    shutil.copy(paths.DATA / "images/waves.pgm", tmp_path)
    results = autograde(tmp_path, "--rubric", with_own_case(tmp_path, "waves.pgm"))
    assert results["score"] == 40 and results["tests"][0]["output"] == "9 of 9 cases passed"


@pytest.mark.large
def test_the_zip_can_build_the_reader_of_matrices(tmp_path):
    shutil.copy(paths.DATA / "images/waves.pgm", tmp_path)
    unpack(tmp_path, "--rubric", with_own_case(tmp_path, "waves.pgm"))
    run_setup(tmp_path)
    assert (tmp_path / "source/lib/mpilab/print_network").is_file()


def test_zip_is_rejected_without_a_usable_micromamba(tmp_path):
    (tmp_path / "micromamba").write_text("#!/bin/sh\n")
    flags = ["--out", tmp_path / "a.zip", "--micromamba", tmp_path / "micromamba"]
    assert_refused(mpilab("gradescope", *flags), 1, "is not one", "x86-64")
    assert not (tmp_path / "a.zip").exists()


def test_a_case_outside_the_rubrics_folder_is_refused(tmp_path):
    rubric = with_own_case(tmp_path, paths.DATA / "images/waves.pgm")
    result = mpilab("gradescope", "--out", tmp_path / "a.zip", "--rubric", rubric)
    assert_refused(result, 1, "waves.pgm must be in its folder")


def test_the_zip_holds_all_that_grading_uses(tmp_path):
    unpack(tmp_path)
    patterns = ("mpilab/native/*", "mpilab/templates/player/*", "lab_[ab]_*/*.py")
    used = [file for pattern in patterns for file in paths.SHARE.glob(pattern)]
    names = {file.name for file in used}
    assert {"mends.h", "fresh_memory.c", "main.js", "answers.py", "causes.py"} <= names
    for file in used:
        assert (tmp_path / "source" / file.relative_to(paths.PREFIX)).is_file()


def test_a_solution_block_is_kept_out_of_the_zip(tmp_path):
    lab = shutil.copytree(paths.SHARE / "lab_mergesort", tmp_path / "lab_mine")
    (lab / "inputs").mkdir()
    shutil.copy(lab / "quicksort.cpp", lab / "inputs")
    result = mpilab(
        "gradescope", "--out", tmp_path / "a.zip", "--rubric", lab / "rubrics/sort.toml"
    )
    assert_refused(result, 1, "lab_mine/inputs/quicksort.cpp holds a solution")
    assert not (tmp_path / "a.zip").exists()


SEED = "987654321987654321"


@pytest.fixture
def root():
    """Like /autograder, and unlike pytest's folders, it lets another user pass."""
    with scratch_folder() as folder:
        yield folder


def set_up_part_b(root, *flags, limits=""):
    (folder := root / "private").mkdir(0o700)
    rubric = f"format = 1\n[limits]\n{limits}\n"
    rubric += "[parts.b1]\nlab = 'wordfreq-reduce'\nsource = 'ImplementationB.cpp'\n"
    rubric += "points = 2\nchecks.answers = 1\n"
    (folder / "b.toml").write_text(rubric)
    unpack(root, "--rubric", folder / "b.toml", "--seed", SEED, *flags)
    (root / "autograder.zip").unlink()
    skip_setup(root)


def submit_with(root, statement):
    """A correct program, which first does this."""
    start = "  MPI_Comm_size(MPI_COMM_WORLD, &nprocs);\n"
    edits = (
        (start, f"{start}{statement}\n"),
        ("#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>"),
    )
    variant("correct/c-style-globals/ImplementationB.cpp", root / "submission", *edits)


def stand_in_for_bwrap(root, monkeypatch, script):
    (folder := root / "tools").mkdir()
    (folder / "bwrap").write_text(f'#!/bin/bash\n{script}\nexec {shutil.which("bwrap")} "$@"\n')
    (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


OLD_BWRAP = """[[ $1 == --help ]] && exit
[[ " $* " == *" --size "* ]] && { echo 'bwrap: Unknown option --size' >&2; exit 1; }"""


@pytest.mark.large
def test_an_old_bwrap_confines_it_and_its_files_count_as_memory(root, monkeypatch):
    set_up_part_b(root, "--memory=384")
    fill = 'FILE* f = fopen(tmpnam(0), "w"); fwrite(words, 1, sizeof words, f); fclose(f);'
    submit_with(root, f"while (rank == 0) {{ {fill} usleep(1000); }}")
    stand_in_for_bwrap(root, monkeypatch, OLD_BWRAP)
    assert "it used more than 256 MiB" in results_of(root)["output"]


@pytest.mark.large
@needs("root")
def test_without_bwrap_a_submission_still_cannot_learn_the_seed(root, monkeypatch):
    set_up_part_b(root)
    places = f"{root}/source/share/mpilab/*.json {root}/run_autograder /proc/[0-9]*/cmdline"
    search = f"grep -qs {SEED[:-1]}[1] {places}"
    submit_with(
        root, f'if (rank == 0 && system("{search}") == 0) abort();\nif (nprocs == 3) exit(3);'
    )
    stand_in_for_bwrap(root, monkeypatch, "exit 1")
    results = results_of(root)
    assert 0 < results["score"] < 2 and "SIGABRT" not in str(results)
    assert "Repeat: mpilab grade" in str(results)
    shown = [file for file in (root / "results").rglob("*") if file.is_file()]
    assert not any(SEED.encode() in file.read_bytes() for file in shown)


@pytest.mark.large
def test_it_ends_before_the_time_limit_with_the_points_so_far(root):
    set_up_part_b(root, "--minutes=0.3", limits="seconds = 100")
    submit_with(root, "if (nprocs > 2) sleep(100);")
    results = results_of(root, seconds=18)
    assert 0 < results["score"] < 2 and "for lack of time" in str(results)
    assert "Grading was stopped" not in results["output"]


@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        pytest.param("time.sleep(100)", "Grading was stopped", marks=pytest.mark.large),
        ("os.kill(os.getpid(), 9)", "The autograder failed"),
    ],
)
def test_a_stuck_or_killed_grader_leaves_the_results_so_far(mishap, said, root):
    set_up_part_b(root, "--minutes=0.15" if "sleep" in mishap else "--minutes=10")
    (root / "submission").mkdir()
    with (root / "source/share/mpilab/mpilab/grading/feedback.py").open("a") as module:
        module.write(f"import os, time\ndef total_text(report): {mishap}\n")
    results = results_of(root, seconds=9 if "sleep" in mishap else 60)
    assert results["output"].startswith(said) and results["tests"]
