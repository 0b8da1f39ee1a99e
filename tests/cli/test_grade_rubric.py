"""Rubrics as people type and save them, and the cases that they draw."""

import re

import pytest
from grading import edited
from running import assert_refused, mpilab

from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.grading.lookup import shipped
from mpilab.grading.model import Output
from mpilab.grading.rubric import read_rubric

DEFAULT = shipped()["default"].read_text()
OWN_TEXT = "[[parts.b1.cases]]\ntext = 'mine.txt'\nword = 'the'\nranks = 3\n"


def read(tmp_path, contents):
    path = tmp_path / "mine.toml"
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return read_rubric(path)


def weights(rubric):
    return {part.name: dict(part.checks) for part in rubric.parts}


def test_the_default_weighs_the_parts_as_the_course_does():
    rubric = read_rubric("default")
    totals = {name: sum(checks.values()) for name, checks in weights(rubric).items()}
    assert totals == {"a": 40, "b1": 25, "b2": 25} and rubric.manual == {"Timing.pdf": 10}
    assert set(shipped()) >= {"default", "tarry", "wordfreq", "sort", "broadcast", "alltoall"}


def test_a_parts_points_scale_its_checks(tmp_path):
    rubric = read(tmp_path, edited(DEFAULT, [("points = 40", "points = 60")]))
    assert weights(rubric)["a"]["answers"] == 30


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DEFAULT,
        DEFAULT.replace("\n", "\r\n"),
        DEFAULT.replace("\n", " \t\n").rstrip(),
        DEFAULT.replace("points = 40", "points=40.0"),
    ],
    ids=["bom", "crlf", "spaces", "decimal"],
)
def test_ordinary_variations_change_nothing(text, tmp_path):
    assert weights(read(tmp_path, text)) == weights(read_rubric("default"))


def test_a_slip_in_any_key_is_an_error(tmp_path):
    keys = list(re.finditer(r"(?m)^\w+(?= =)|(?<=\.)(checks|options)(?=\])|manual", DEFAULT))
    assert len(keys) > 40
    for key in keys:
        with pytest.raises(InputError, match=f"{key[0]}x: unknown key; did you mean '{key[0]}'"):
            read(tmp_path, DEFAULT[: key.end()] + "x" + DEFAULT[key.end() :])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format = 1", "format = 3", "reads format 1 or 2, not 3"),
        ("format = 1", 'format = "1"', "format: expected a number"),
        ("format = 1", "", "format: this key is missing"),
        ("points = 40", 'points = "40"', "parts.a.points: expected a number"),
        ("points = 40", "points = -40", "0 or more"),
        ("points = 40", "points = nan", "0 or more"),
        ("points = 40", "points = 40,5", "points = 40,5"),
        ("tree = 4", "tree = true", "tree: expected a number"),
        ('bfs_depths = "off"', 'bfs_depths = "Off"', "did you mean 'off'"),
        ('"Part A"', "“Part A”", r"title = \\u201cPart A"),
        ("closed = false", 'closed = "no"', "expected true or false"),
        ('"ImplementationA.cpp"', '"../A.cpp"', "must be letters"),
        ("[[manual]]", "[limits]\nseconds = 0\n[[manual]]", "limits.seconds"),
        ("[[manual]]", OWN_TEXT + "[[manual]]", r"cases\[1\].text: there is no file"),
    ],
)
def test_a_bad_value_is_named(old, new, words, tmp_path):
    with pytest.raises(InputError, match=words):
        read(tmp_path, edited(DEFAULT, [(old, new)]))


def test_the_command_refuses_in_one_line(tmp_path):
    (tmp_path / "wide.toml").write_text(DEFAULT, encoding="utf-16")
    assert_refused(mpilab("grade", tmp_path, "--rubric", tmp_path / "wide.toml"), 1, "UTF-8")
    assert_refused(mpilab("grade", tmp_path, "--rubric", "tary"), 1, "tarry")
    assert_refused(mpilab("grade", tmp_path / "none"), 1, "no such")
    assert_refused(mpilab("grade", "--class", tmp_path), 2, "--out")


def test_own_files_become_cases_with_their_right_answers(tmp_path):
    (tmp_path / "mine.txt").write_text("The theme: the end, the _the_ end")
    image, matrix = paths.DATA / "images/tiny.pgm", paths.DATA / "networks/path5.txt"
    own_image = f"[[parts.a.cases]]\nimage = '{image}'\nmatrix = '{matrix}'\ninitiator = 4\n"
    a, b1, _ = read(tmp_path, DEFAULT + OWN_TEXT + own_image).parts
    (text,), (pixels,) = b1.own_cases, a.own_cases
    assert text.judge(Output("Word Frequency: the -> 2", None)) is None
    assert text.judge(Output("Word Frequency: the -> 3", None))
    assert (pixels.ranks, pixels.args[2]) == (5, "4") and pixels in a.cases(0)
    counts = (paths.SHARE / "lab_a_histogram/expected/tiny.txt").read_bytes()
    assert pixels.judge(Output("", counts)) is None


@pytest.mark.parametrize("seed", [0, 1, 2**64 - 1])
def test_drawn_cases_are_awkward_but_within_the_courses_limits(seed):
    a, b1, _ = read_rubric("default").parts
    assert [case.ranks for case in a.cases(seed) if case.items % case.ranks == 0] == [4]
    for case in b1.cases(seed):
        words = re.findall("[A-z]+", case.files["text.txt"].decode("ascii"))
        assert len(words) <= 130_000 and max(map(len, words)) <= 15 and words[-1] == case.args[1]
        assert (len(words) % case.ranks == 0) == (case.ranks == 4)


def test_a_seed_gives_the_same_cases_and_another_gives_others():
    for part in read_rubric("default").parts[:2]:
        first, again, other = ([case.files for case in part.cases(seed)] for seed in (1, 1, 2))
        assert first == again and all(x != y for x, y in zip(first, other, strict=True))
