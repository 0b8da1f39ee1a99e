"""What a misbehaving program can and cannot do, and how grading ends when it is cut short."""

import os
import re
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from abilities import needs
from grading import SUBMISSIONS, Graded, variant
from running import assert_refused, eventually, is_alive, script

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process

PROGRAM = SUBMISSIONS / "misbehaving/ImplementationB.cpp"
MPILAB = paths.BIN / "mpilab"


def rubric(folder, deeds, seconds=20):
    """One part for each deed, whose one case has the deed for its word and a path for its text."""
    text = f"format = 1\n[limits]\nseconds = {seconds}\nseconds_per_rank = 0.01\n"
    text += "memory_mib = 512\nprocesses = 64\noutput_mib = 1\n"
    flags = ["--rubric", folder / "deeds.toml"]
    for name, (deed, path) in deeds.items():
        (folder / f"{name}.txt").write_text(str(path))
        text += f"[parts.{name}]\nlab = 'wordfreq-reduce'\nsource = '{PROGRAM.name}'\npoints = 1\n"
        text += (
            f"checks.answers = 1\ncases = [{{text = '{name}.txt', word = '{deed}', ranks = 2}}]\n"
        )
        flags.append(f"--case={name}/own-1")
    (folder / "deeds.toml").write_text(text)
    return flags


def left_behind(folder):
    """The processes whose command names this test's folder, which is also their TMPDIR."""
    listed = psutil.process_iter(["cmdline"])
    return [each for each in listed if str(folder) in " ".join(each.info["cmdline"] or [])]


def wait_for_second_rank(grader, scratch):
    """Unlike Path.glob, os.walk ignores a directory that the grader removes meanwhile."""
    while not any("rank-1.log" in names for _, _, names in os.walk(scratch)):
        assert grader.poll() is None
        time.sleep(0.05)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert left_behind(tmp_path) == [] and list(folder.iterdir()) == []


def counts(result, parts):
    found = {part: re.search(r"counted (\d+)", result.tests(part)[0]["output"]) for part in parts}
    return {part: int(match[1]) for part, match in found.items()}


@needs("sandbox")
def test_it_sees_and_writes_nothing_outside_its_folder(tmp_path):
    deeds = {
        "own_input": ("read", "text.txt"),
        "own_folder": ("write", "new.txt"),
        "expected": ("read", (paths.SHARE / "lab_a_histogram/expected/waves.txt").resolve()),
        "solution": ("read", paths.SHARE / "lab_b_wordfreq/ring.cpp"),
        "rubric": ("read", tmp_path / "deeds.toml"),
        "outside": ("write", tmp_path / "escaped.txt"),
        "privilege": ("root", ""),
        "network": ("interfaces", ""),
        "linger": ("linger", tmp_path / "lingering"),
    }
    seen = counts(Graded(PROGRAM, tmp_path, *rubric(tmp_path, deeds)), deeds)
    del seen["outside"]  # it may write to the sandbox's own /tmp
    assert {part for part, count in seen.items() if count != 1000} == {"own_input", "own_folder"}
    assert not (tmp_path / "escaped.txt").exists()


@needs("sandbox")
def test_a_copy_installed_under_usr_stays_hidden(tmp_path):
    installed = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/usr/local"]
    for folder in ("bin", "lib", "share"):
        installed += ["--ro-bind", paths.PREFIX / folder, f"/usr/local/{folder}"]
    deeds = {
        "system": ("read", "/usr/bin/env"),
        "lab": ("read", "/usr/local/bin/lab_b_wordfreq"),
        "share": ("read", "/usr/local/share/mpilab/build.json"),
    }
    command = [*installed, "/usr/local/bin/mpilab", "grade", PROGRAM, *rubric(tmp_path, deeds)]
    result = run_process(command, Limits(), cwd=tmp_path)
    assert re.findall(r"counted (\d+)", result.stdout) == ["1001", "1000", "1000"], result


def test_the_compiler_is_confined_too(tmp_path):
    (tmp_path / "secret.h").write_text("#error the secret was read\n")
    (tmp_path / "Sort.cpp").write_text(f'#include "{tmp_path}/secret.h"\n')
    result = Graded(tmp_path / "Sort.cpp", tmp_path)
    assert "No such file" in result.text and "secret was read" not in result.text


def test_each_limit_ends_its_run_and_is_named(tmp_path):
    deeds = {deed: (deed, tmp_path / "child") for deed in ("flood", "litter", "crash", "hoard")}
    deeds["multiply"] = ("multiply", tmp_path / "child")
    result = Graded(PROGRAM, tmp_path, *rubric(tmp_path, deeds))
    kinds = {part: result.faults(part)["answers"] for part in deeds}
    assert kinds["flood"] == kinds["litter"] == "too much output"
    assert "SIGSEGV" in result.tests("crash")[0]["output"]
    assert "bad_alloc" in result.tests("hoard")[0]["output"]
    assert (
        kinds["multiply"] == "too many processes" or counts(result, ["multiply"])["multiply"] < 64
    )


def test_a_loop_and_a_sleep_run_out_of_time(tmp_path):
    deeds = {"spin": ("spin", ""), "doze": ("doze", "")}
    result = Graded(PROGRAM, tmp_path, *rubric(tmp_path, deeds, seconds=0.7))
    assert result.faults("spin") == result.faults("doze") == {"answers": "never ends"}


def test_without_bubblewrap_it_requires_no_sandbox(tmp_path, monkeypatch):
    script(tmp_path / "bwrap", "echo 'bwrap: no namespaces' >&2; exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    refused = run_process([MPILAB, "grade", PROGRAM], Limits(), cwd=tmp_path)
    assert_refused(refused, 1, "no namespaces", "--no-sandbox")
    deeds = {"rubric": ("read", tmp_path / "deeds.toml"), "linger": ("linger", tmp_path / "child")}
    result = Graded(PROGRAM, tmp_path, "--no-sandbox", *rubric(tmp_path, deeds))
    assert counts(result, deeds) == {"rubric": 1001, "linger": 1000}


@needs("sandbox")
def test_a_broken_toolchain_is_not_blamed_on_the_student(tmp_path):
    flags = rubric(tmp_path, {"any": ("any", "")})
    with (tmp_path / "deeds.toml").open("a") as file:
        file.write("[build]\nflags = ['-lno-such-library']\nstandards = ['c++17']\n")
    result = run_process([MPILAB, "grade", PROGRAM, *flags], Limits(), cwd=tmp_path)
    assert_refused(result, 1, "even an empty MPI program")


@pytest.mark.parametrize("whole_class", [False, True])
@needs("sandbox")
def test_ctrl_c_leaves_no_process_and_no_results(whole_class, tmp_path, scratch):
    source = variant("misbehaving/ImplementationB.cpp", tmp_path / "class/ada")
    what = ["--class", tmp_path / "class"] if whole_class else [source, "--json=out/results.json"]
    command = [MPILAB, "grade", *what, "--out=out", *rubric(tmp_path, {"doze": ("doze", "")})]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as grader:
        wait_for_second_rank(grader, scratch)
        grader.send_signal(signal.SIGINT)
        assert grader.communicate(timeout=15)[1] == b"interrupted\n"
    assert grader.returncode == 130
    assert {file.name for file in tmp_path.glob("out/**/*.*")} <= {"marks.csv"}


@pytest.mark.parametrize(
    "flags", [pytest.param([], marks=needs("sandbox")), ["--no-sandbox"]], ids=["sandbox", "bare"]
)
def test_killing_the_grader_leaves_no_process(flags, tmp_path, scratch):
    command = [MPILAB, "grade", PROGRAM, *flags, *rubric(tmp_path, {"doze": ("doze", "")})]
    with psutil.Popen(command, cwd=tmp_path) as grader:
        wait_for_second_rank(grader, scratch)
        family = grader.children(recursive=True)
        grader.kill()
    try:
        eventually(lambda: not any(map(is_alive, family)))
    finally:
        for process in filter(is_alive, family):
            process.kill()
    for folder in scratch.iterdir():  # which SIGKILL gave it no time to remove
        shutil.rmtree(folder)


@pytest.mark.parametrize("full", ["scratch", "out"])
def test_a_full_disk_is_an_error_and_not_a_score(full, tmp_path):
    variant("correct/c-style-globals/ImplementationB.cpp", tmp_path / "class/ada")
    (tmp_path / "out").mkdir()
    size = {"scratch": "1048576", "out": "4096"}[full]
    small = ["bwrap", "--dev-bind", "/", "/", "--size", size, "--tmpfs", tmp_path / full]
    grade = [MPILAB, "grade", "--class=class", "--out=out", "--case=b1/odd", "--no-sandbox"]
    script = '"$@"; status=$?; find out -type f -size +0; exit $status'
    result = run_process([*small, "sh", "-c", script, "sh", *grade], Limits(), cwd=tmp_path)
    assert result.status == 1 and "space" in result.stderr, result
    assert not re.search(r"gradebook|results|\.mpilab-", result.stdout)
