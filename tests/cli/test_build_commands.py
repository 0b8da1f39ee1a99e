"""Every command builds a program in the same way, with the same tools in and out of the sandbox."""

import json
import os
import shutil
from pathlib import Path

import pytest
from abilities import needs
from classes import write_files
from grading import Graded
from running import assert_refused, mpilab, script

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process
from mpilab.build import toolchain

PROGRAM = """#include <mpi.h>
#include <stdio.h>
%s
int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("%%d\\n", get_value());
  return MPI_Finalize();
}
"""
CURRENT = PROGRAM % "int get_value(void) { return 7; }"
OUTDATED = PROGRAM % 'typedef enum { false, true } bool;\nget_value() { return atof("7.5"); }'
THREADED = PROGRAM % (
    "int get_value(void) {\n  int count = 0;\n"
    "#pragma omp parallel num_threads(7) reduction(+ : count)\n  ++count;\n  return count;\n}"
)
ASSIGNMENT = """format = 2
%s
[parts.a]
points = 10
reference = "solution"
cases = [{ ranks = 2 }]
checks.answers = 1
%s
"""


def write_assignment(directory, top_level="", part="", files=()):
    files = {
        "solution/a.c": CURRENT,
        "assignment.toml": ASSIGNMENT % (top_level, part),
        **dict(files),
    }
    return write_files(directory / "course", files)


def run_with_path(directories, *args, cwd, environment=()):
    """Starts a new mpilab, because this process has cached its toolchain."""
    path = os.pathsep.join([*map(str, directories), os.environ["PATH"]])
    command = ["env", f"PATH={path}", *environment, paths.BIN / "mpilab", *map(str, args)]
    return run_process(command, Limits(120), cwd=cwd)


def wrap_compilers(directory, *flags):
    """Writes a gcc and a g++ that reach the real ones through a second script elsewhere."""
    for subdirectory in ("bin", "hidden"):
        (directory / subdirectory).mkdir(parents=True)
    for language, name in (("c", "gcc"), ("c++", "g++")):
        command = f"exec {toolchain.get_compiler(language).path}"
        inner = script(directory / "hidden" / name, f'{command} {" ".join(flags)} "$@"')
        script(directory / "bin" / name, f'exec {inner} "$@"')
    return directory / "bin"


uses_compiler_on_path = pytest.mark.skipif(
    toolchain.get_wrapped_command("c++")[:1] != ["g++"], reason="this mpicxx does not run g++"
)


@pytest.mark.parametrize(
    ("source", "note"),
    [(OUTDATED, "a.c:3 is not valid C23"), (THREADED, "")],
    ids=["old", "OpenMP"],
)
@pytest.mark.parametrize("command", ["run", "trace", "grade"])
def test_source_builds_alike_under_each_command(command, source, note, tmp_path):
    write_files(tmp_path, {"a.c": source})
    if command == "grade":
        graded = Graded("a.c", tmp_path, "--rubric", write_assignment(tmp_path))
        assert graded.score == 10 and note in graded.json["output"]
    else:
        result = mpilab(command, "-n2", "--", "a.c", cwd=tmp_path)
        assert result.ok and result.stdout.startswith("7\n") and note in result.stderr, result
        assert "cannot be checked" not in result.stderr


@pytest.mark.large
def test_draft_reports_outdated_code(tmp_path):
    write_files(tmp_path, {"a.c": OUTDATED})
    result = mpilab("draft", "a.c", "--", "./a", cwd=tmp_path)
    assert result.ok and "a.c:3 is not valid C23" in result.stdout, result


def test_strict_assignment_shows_the_error_and_its_line(tmp_path):
    write_files(tmp_path, {"a.c": OUTDATED})
    graded = Graded("a.c", tmp_path, "--rubric", write_assignment(tmp_path, "build.strict = true"))
    assert graded.score == 0 and "a.c:3:16: error:" in graded.text
    assert "typedef enum { false, true } bool;" in graded.text


def test_run_reports_the_error_and_its_line(tmp_path):
    write_files(tmp_path, {"a.c": "int main() {\n  return y;\n}"})
    assert_refused(mpilab("run", "-n1", "--", "a.c", cwd=tmp_path), 1, "a.c:2:10", "`return y;`")


@pytest.mark.parametrize("command", ["run", "draft"])
def test_missing_compiler_is_named_with_a_remedy(command, tmp_path):
    files = {"Makefile": "CC := CC\na: a.c\n\t$(CC) -o $@ $<\n", "a.c": CURRENT}
    write_files(tmp_path / "solution", files)
    args = ["-n2", "--", "solution"] if command == "run" else ["solution", "--", "./a"]
    assert_refused(mpilab(command, *args, cwd=tmp_path), 1, "`CC`", "make CC=mpicc", "--build")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (["OMP_NUM_THREADS=4096"], "passive\n"),
        (["OMP_NUM_THREADS=1"], ""),
        (["OMP_NUM_THREADS=4096", "OMP_WAIT_POLICY=active"], "active\n"),
    ],
)
def test_idle_threads_sleep_when_they_outnumber_the_cores(settings, expected, tmp_path):
    command = ["run", "-n1", "--", "sh", "-c", "printenv OMP_WAIT_POLICY || true"]
    assert run_with_path([], *command, cwd=tmp_path, environment=settings).stdout == expected


@needs("sandbox")
@uses_compiler_on_path
def test_sandbox_uses_wrapped_tools_and_hides_their_neighbours(tmp_path):
    tools = wrap_compilers(tmp_path / "tools", "-DVALUE=$SITE_VALUE")
    script(tools / "cmake", f'exec {toolchain.get_cmake().path} "$@"')
    secret = write_files(tools, {"secret.h": "#error the secret is visible"}) / "secret.h"
    source = f'#if __has_include("{secret}")\n#include "{secret}"\n#endif\n'
    source += PROGRAM % "int get_value(void) { return VALUE; }"
    project = (
        f"cmake_minimum_required(VERSION {paths.MIN_CMAKE})\nproject(a C)\nadd_executable(a a.c)"
    )
    part = 'build = "cmake"\nprovided = ["CMakeLists.txt"]'
    course = write_assignment(tmp_path, part=part, files={"CMakeLists.txt": project})
    write_files(tmp_path, {"a.c": source})
    command = ["grade", "a.c", "--rubric", course]
    result = run_with_path([tools], *command, cwd=tmp_path, environment=["SITE_VALUE=7"])
    assert "Total: 10 of 10" in result.stdout, result


@uses_compiler_on_path
def test_class_is_regraded_after_a_compiler_change(tmp_path):
    write_files(tmp_path / "class", {"first/a.c": CURRENT})
    command = ["grade", "--class=class", "--out=out", "--rubric", write_assignment(tmp_path)]
    command += ["--no-sandbox"]
    tools = wrap_compilers(tmp_path / "tools")
    assert run_with_path([tools], *command, cwd=tmp_path).ok
    assert "1 unchanged" in run_with_path([tools], *command, cwd=tmp_path).stdout
    upgrade = '[ "$1" = --version ] && exec echo "g++ 99.1.0 by the Free Software Foundation"'
    script(tools / "g++", f'{upgrade}\nexec {tools}/../hidden/g++ "$@"')
    assert "0 unchanged" in run_with_path([tools], *command, cwd=tmp_path).stdout


@needs("sandbox")
@uses_compiler_on_path
def test_doctor_finds_a_compiler_that_fails_only_in_the_sandbox(tmp_path):
    tools = wrap_compilers(tmp_path / "tools")
    (tools.parent / "licence").touch()
    check = 'test -e "$(dirname "$0")/../licence" || { echo "error: no licence" >&2; exit 1; }'
    script(tools / "g++", f'{check}\nexec {toolchain.get_compiler("c++").path} "$@"')
    result = run_with_path([tools], "doctor", cwd=tmp_path)
    assert result.status == 1 and "ok       compiler" in result.stdout
    assert "problem  sandbox" in result.stdout and "no licence" in result.stdout


@uses_compiler_on_path
def test_outdated_compiler_on_path_is_passed_over(tmp_path):
    script(tmp_path / "g++", 'echo "g++ (Debian) 12.2.0 by the Free Software Foundation"')
    write_files(tmp_path, {"a.cpp": PROGRAM % "int get_value() { return __GNUC__; }"})
    result = run_with_path([tmp_path], "run", "-n1", "--", "a.cpp", cwd=tmp_path)
    assert int(result.stdout) >= 16


def test_programs_run_without_the_compilers_libstdcxx(tmp_path):
    """The loader's cache may hold the compiler's copy, which a student's machine lacks."""
    if paths.CONDA or toolchain.has_system_runtime():
        pytest.skip("libstdc++ comes with the other packages")
    for directory in ("bin", "lib/mpilab"):
        shutil.copytree(paths.PREFIX / directory, tmp_path / directory)
    for program in ("bin/lab_b_wordfreq", "bin/lab_b_wordfreq_plain", "lib/mpilab/analyse_trace"):
        libraries = run_process(["ldd", tmp_path / program], Limits()).stdout
        assert f"libstdc++.so.6 => {tmp_path}/" in libraries


@pytest.mark.parametrize(
    ("directory", "is_system"),
    [("/usr/lib/x86_64-linux-gnu", True), ("/usr/lib/mpilab-toolchain/gcc/lib", False)],
)
def test_runtime_outside_the_default_directories_is_searched_first(
    directory, is_system, monkeypatch
):
    monkeypatch.setattr(toolchain, "get_runtime_directory", lambda: Path(directory))
    monkeypatch.setattr(toolchain, "get_wrapped_command", lambda _: ["g++", "-L/mpi/lib"])
    assert toolchain.get_rpath_flags()[3::4] == [*([] if is_system else [directory]), "/mpi/lib"]


def test_required_versions_agree():
    installer = (paths.SHARE / "setup/toolchain.sh").read_text()
    packages = (paths.SHARE / "setup/packages.txt").read_text()
    build = json.loads((paths.SHARE / "build.json").read_text())
    assert (build["min_gcc"], build["min_cmake"], build["min_python"]) == ("16", "4.4", "3.11")
    assert "\ngcc_version=16\ncmake_version=4.4\n" in installer
    assert " gxx=16\n" in packages and " cmake=4.4\n" in packages
