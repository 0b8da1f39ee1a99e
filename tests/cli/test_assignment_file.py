"""Reading an assignment's file, and the self-check. An error names the key and its line."""

import json
import re
import tomllib

import jsonschema
import pytest
from assignments import ASSIGNMENTS, copy_of, life_with
from running import SOURCE, assert_refused, mpilab

from mpilab.basics.errors import InputError
from mpilab.grading.assignments import writing
from mpilab.grading.rubric import read_rubric

FILES = [*sorted(ASSIGNMENTS.glob("*/assignment.toml")), SOURCE / "lab_stencil/assignment.toml"]
SCHEMA = SOURCE / "mpilab/assignment.schema.json"
RANKS = "ranks = [1, 3, 4, 6]"


def line_with(file, text):
    return next(n for n, line in enumerate(file.read_text().split("\n"), 1) if text in line)


@pytest.mark.parametrize(
    ("old", "new", "key", "said"),
    [
        ("reference =", "referense =", "referense", "did you mean 'reference'?"),
        ('"solution"', '"absent"', "reference", "there is no file or folder"),
        ('"solution"', '"."', "reference", "a folder of its own"),
        ('["Makefile"]', '["../Makefile"]', "provided", "inside the folder"),
        ('["Makefile"]', '["Makefile", "life.h"]', "provided", "there is no file"),
        ('program = "life"', 'sources = "*.c"', "sources", "does not go with build"),
        (RANKS, "ranks = [1, 65]", "cases[1].ranks[2]", "from 1 to 64, not 65"),
        (RANKS, "ranks = []", "cases[1].ranks", "one or more"),
        ('inputs = ["glider.txt"]', "inputs = 'gun.txt'", "cases[1].inputs", "gun.txt"),
        ('output = "out.txt"', "output = '/etc/passwd'", "cases[1].output", "inside the folder"),
        ('["glider.txt", "40", "out.txt"]', '"it\'s"', "cases[1].args", "no closing quotation"),
        ('"^time"', '"(time"', "checks.answers.ignore", "not a regular expression"),
        ('"numbers"', '"text"', "checks.answers.tolerance", "no meaning with compare"),
        ("1e-9", "nan", "checks.answers.tolerance", "a number, 0 or more"),
        ("overlap = 10", "overlaps = 10", "checks.overlaps", "did you mean 'overlap'?"),
        ('"ring"', '"rnig"', "checks.neighbours.shape", "did you mean 'ring'?"),
        ("ranks = 16, ", "", "checks.speedup.ranks", "this key is missing"),
    ],
)
def test_a_mistake_in_the_file(tmp_path, old, new, key, said):
    file = copy_of("life", tmp_path / "life", (old, new))
    with pytest.raises(InputError) as raised:
        read_rubric(file)
    line = line_with(file, new or "speedup")
    assert str(raised.value).startswith(f"{file}: line {line}: parts.life.{key}: ")
    assert said in str(raised.value)


def test_the_file_as_a_windows_editor_saves_it(tmp_path):
    file = copy_of("life", tmp_path / "life", ('"ring"', '"rnig"'))
    line = line_with(file, "rnig")
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    with pytest.raises(InputError, match=f"line {line}: parts.life.checks.neighbours.shape"):
        read_rubric(file)


def test_the_weights_share_out_the_points(tmp_path):
    checks = "answers = 3\noverlap = { weight = 1 }\ntraffic = 'warn'\nwork = 'off'"
    (part,) = read_rubric(life_with(tmp_path / "life", checks).parent).parts
    assert part.checks == {"answers": 75, "overlap": 25, "traffic": 0}


@pytest.mark.parametrize(
    ("check", "key", "said"),
    [
        ("neighbours = { weight = 1, shape = 'star' }", "neighbours", "does not earn this in case"),
        ("calls = { weight = 1, require = 'MPI_Reduce' }", "calls.require", "never calls"),
        ("calls = { weight = 1, forbid = 'MPI_Alltoal' }", "calls.forbid", "'MPI_Alltoall'?"),
        ("data = 1", "data", "add a case with a larger input"),
    ],
)
def test_nobody_is_graded_by_a_check_that_the_reference_fails(tmp_path, check, key, said):
    file = life_with(tmp_path / "life", check, (RANKS, "ranks = [2, 3]"))
    result = mpilab("grade", file.parent / "solution", "--rubric", file, cwd=tmp_path)
    assert_refused(result, 1, f"line {line_with(file, check)}: parts.life.checks.{key}: ", said)
    assert not (tmp_path / "feedback/index.html").exists()


@pytest.mark.parametrize(
    ("edit", "key", "said"),
    [
        (('output = "out.txt"', 'output = "o.txt"'), "cases[1].output", "it wrote out.txt"),
        (('output = "out.txt"', ""), "checks.answers", "use ignore or mask for what varies"),
        (('inputs = ["glider.txt"]', ""), "cases[1].ranks", "the reference fails on 2 ranks"),
        (('inputs = ["glider.txt"]', "generate = 'exit 3'"), "cases[1].generate", "status 3"),
        (('program = "life"', 'program = "game"'), "program", "makes life, and not game"),
    ],
)
def test_a_reference_that_gives_no_answer_to_go_by(tmp_path, edit, key, said):
    file = life_with(tmp_path / "life", "answers = 1", (RANKS, "ranks = 2"), edit)
    assert_refused(mpilab("grade", "--rubric", file), 1, f": parts.life.{key}: ", said)


def test_the_shipped_schema_is_the_one_in_use():
    assert json.loads(mpilab("draft", "--schema").stdout) == json.loads(SCHEMA.read_text())


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.parent.name)
def test_another_tool_can_check_a_file_by_the_schema(file):
    values, schema = tomllib.loads(file.read_text()), json.loads(SCHEMA.read_text())
    jsonschema.validate(values, schema)
    next(iter(values["parts"].values()))["cases"][0]["rank"] = 4
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(values, schema)


@pytest.mark.parametrize("text", ['a"b', "a'\\b", "\\d+\\.", "a\nb\x7f\x00", "é 😀", "{seed}"])
def test_a_file_that_mpilab_writes_reads_back(text):
    values = tomllib.loads(FILES[0].read_text()) | {"title": text}
    next(iter(values["parts"].values()))["cases"][0]["inputs"] = {text: text}
    assert tomllib.loads("\n".join(writing.lines_of(values))) == values


def test_the_manuals_example_is_the_one_that_is_tested():
    shown = re.search(r"(?s)```toml\n(.*?)```", (SOURCE / "docs/assignments.md").read_text())[1]
    assert shown == (ASSIGNMENTS / "life/assignment.toml").read_text()
