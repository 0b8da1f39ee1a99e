"""From a solution to a draft, and from an assignment to the students' kit and to Gradescope."""

import shutil
import tomllib

import pytest
from abilities import needs
from assignments import ASSIGNMENTS, copy_of, hand_in, losses
from classes import write_files
from grading import Graded
from running import SOURCE, assert_refused, mpilab
from test_doctor import copy_with
from test_gradescope import autograde

from mpilab.basics.process import Limits, run_process
from mpilab.grading.sandbox import scratch_folder

HIDDEN = """[[parts.life.cases]]
ranks = 5
args = ["secret.txt", "3", "out.txt"]
inputs = ["secret.txt"]
output = "out.txt"
hidden = true

[parts.life.checks]"""


def drafted(folder, *command):
    result = mpilab("draft", *command, cwd=folder)
    assert result.ok, result
    text = (folder / "assignment.toml").read_text()
    return text, next(iter(tomllib.loads(text)["parts"].values()))


@pytest.mark.large
def test_a_draft_tells_right_from_wrong_as_it_is(tmp_path):
    copy_of("life", course := tmp_path / "life").unlink()
    (course / "out.txt").write_text("left by a run by hand")
    text, part = drafted(course, "solution", "--", "mpirun -np 4 ./life glider.txt 40 out.txt")
    assert (part["build"], part["program"], part["provided"]) == ("make", "life", ["Makefile"])
    assert (part["cases"][0]["inputs"], part["cases"][0]["output"]) == (["glider.txt"], "out.txt")
    assert part["checks"]["neighbours"]["shape"] == "ring"
    counted = [each for each in part["checks"].values() if "warn" not in str(each)]
    halos, blocks, sizes = 40 * 4 * 2 * 64, 2 * (67 - 16) * 64, 2 * 3 * 4
    assert sum(each["weight"] if isinstance(each, dict) else each for each in counted) == 100
    assert f"On 4 ranks the solution moves {halos + blocks + sizes:,} bytes" in text
    for student, lost in (("polls", set()), ("waits-at-once", {"overlap"})):
        work = hand_in("life", student, tmp_path / student)
        assert losses(Graded(work, tmp_path, "--rubric", course).json).keys() == lost


@pytest.mark.large
def test_a_draft_of_the_heat_lab_finds_its_grid_and_leaves_out_its_time(tmp_path):
    shutil.copy(SOURCE / "lab_stencil/c/main.c", tmp_path / "Heat.c")
    checks = drafted(tmp_path, "Heat.c", "--", "./Heat", 400, 300, 10)[1]["checks"]
    assert checks["neighbours"]["shape"] == "grid" and checks["answers"]["compare"] == "numbers"
    assert checks["answers"]["ignore"] and "MPI_Cart_create" in checks["calls"]["require"]
    assert {"overlap", "data", "work", "speedup"} <= checks.keys()


@pytest.mark.large
def test_a_draft_leaves_out_a_master_without_workers(tmp_path):
    copy_of("farm", course := tmp_path / "farm").unlink()
    part = drafted(course, "solution", "--", "mpirun -n 4 ./farm < tasks.txt")[1]
    assert part["cases"][0] == {"ranks": [2, 3, 4, 6, 8, 9], "stdin": "tasks.txt"}
    assert part["checks"]["neighbours"]["shape"] == "star" and "speedup" in part["checks"]


def test_a_draft_builds_with_its_macros(tmp_path):
    write_files(tmp_path, {"echo.c": '#include <stdio.h>\nint main() { printf("%d\\n", N); }'})
    assert drafted(tmp_path, "echo.c", "-D", "N=7", "--", "./echo")[1]["flags"] == ["-DN=7"]
    copy_of("life", course := tmp_path / "life").unlink()
    assert_refused(mpilab("draft", "solution", "-DN", "--", "./life", cwd=course), 2, "'make'")


def test_a_draft_replaces_nothing(tmp_path):
    file = copy_of("life", tmp_path / "life")
    assert_refused(mpilab("draft", "solution", "--", "./life", cwd=file.parent), 1, "--out")
    assert file.read_text() == (ASSIGNMENTS / "life/assignment.toml").read_text()


def test_a_sample_that_fails_gives_no_draft(tmp_path):
    write_files(tmp_path, {"three.c": "int main() { return 3; }"})
    assert_refused(
        mpilab("draft", "three.c", "--", "./three", cwd=tmp_path), 1, "fails", "status 3"
    )
    assert not (tmp_path / "assignment.toml").exists()


@pytest.mark.large
def test_a_kit_holds_no_secret_and_gives_the_courses_marks(tmp_path):
    file = copy_of("life", tmp_path / "life", ("[parts.life.checks]", HIDDEN))
    text = file.read_text().replace("provided =", 'handout = "task.md"\nprovided =')
    text += '[[manual]]\nfile = "essay.pdf"\npoints = 5\n'
    text += "[late]\npercent_per_day = 10\nfree_days = 2\nmost_percent = 50\n"
    write_files(file.parent, {file.name: text, "task.md": "Play Life."})
    (file.parent / "secret.txt").write_text("5 3\n" + "#.#\n" * 5)
    assert mpilab("handout", "--rubric", file, "--out", kit := tmp_path / "kit").ok
    everything = b"".join(each.read_bytes() for each in kit.rglob("*") if each.is_file())
    assert b"secret" not in everything and b"MPI_Waitall(" not in everything
    assert not list(kit.rglob("secret*")) and (kit / "Makefile").exists()

    guide = (kit / "README.md").read_text()
    assert "Use MPI_Irecv. Do not use MPI_Allgather." in guide and "(r + 1) % size" in guide
    assert "(<task.md>)" in guide and "`essay.pdf` too. Your instructor marks it, out of 5" in guide
    assert "day 2, or part of one, costs 10% of the points that are possible, up to 50%." in guide
    work = hand_in("life", "half-on-rank-0", tmp_path / "work")
    by_course = Graded(work, tmp_path, "--rubric", file)
    shutil.rmtree(file.parent)
    shutil.copytree(work, kit, dirs_exist_ok=True)
    assert_refused(mpilab("grade", ".", cwd=kit), 1, "add --rubric assignment.toml")
    by_student = Graded(".", kit, "--rubric", "assignment.toml")
    assert 90 < by_student.score == by_course.score < 100


@pytest.mark.large
def test_the_autograder_marks_speedup_and_has_a_leaderboard():
    with scratch_folder() as root:
        hand_in("life", "waits-at-once", root / "submission")
        results = autograde(root, "--rubric", ASSIGNMENTS / "life")
    assert losses(results) == {"overlap": "no overlap"} and results["score"] == 90
    (column,) = results["leaderboard"]
    assert column["name"] == "life: speedup" and 1 < column["value"] < 16


@pytest.mark.large
def test_a_draft_finds_an_input_in_the_code_and_does_without_the_simulator(tmp_path):
    total = (ASSIGNMENTS / "total/total.c").read_text()
    own = 'if (!freopen("numbers.txt", "r", stdin) || size > 9) return 7;\n  double numbers'
    write_files(tmp_path, {"total.c": total.replace("double numbers", own), "numbers.txt": "1 2"})
    text, part = drafted(tmp_path, "total.c", "--", "./total")
    assert part["cases"][0]["inputs"] == ["numbers.txt"] and "speedup" not in part["checks"]
    assert "Left out, because the reference, simulated, fails on 16 ranks" in text


@pytest.mark.large
@needs("sandbox", "simulator")
def test_without_a_simulator_students_practise_but_no_marks_are_given(tmp_path):
    def without(*words, cwd=tmp_path):
        return run_process([prefix / "bin/mpilab", *words], Limits(300), cwd=cwd)

    prefix = copy_with(tmp_path / "prefix", no_simulator="there is no SimGrid")
    course, work = ASSIGNMENTS / "life", hand_in("life", "polls", tmp_path / "class/polls")
    said = " ".join(without("grade", work, "--rubric", course).stdout.split())
    assert "Total: 90 of 100" in said and "there is no SimGrid" in said
    for marks in (["--class", work.parent, "--out", "marks"], [work, "--json", "marks.json"], []):
        assert_refused(without("grade", "--rubric", course, *marks), 1, "there is no SimGrid")

    assert without("handout", "--rubric", course, "--out", kit := tmp_path / "kit").ok
    shutil.copytree(work, kit, dirs_exist_ok=True)
    graded = Graded(".", kit, "--rubric", "assignment.toml")
    assert graded.score == 90 and "recorded without a simulator" in " ".join(graded.text.split())
