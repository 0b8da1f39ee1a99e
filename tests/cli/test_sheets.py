"""Each sheet, followed TODO by TODO: the program prints what the sheet says that it will."""

import re

import pytest
from running import SOURCE
from transcripts import CONSOLE, build, check_transcripts, like_the_repository

from mpilab.basics import skeletons

LABS = sorted(main.parent for main in SOURCE.glob("lab_*/main.cpp"))
TUNED = [lab for lab in LABS if (lab / "tuned").is_dir()]
STEP = re.compile(r"^### TODO (\d+):.*?(?=^##|\Z)", re.DOTALL | re.MULTILINE)


def steps_of(lab):
    return {int(step[1]): step[0] for step in STEP.finditer((lab / "README.md").read_text())}


@pytest.mark.parametrize("lab", LABS, ids=lambda lab: lab.name)
def test_the_sheet_and_the_skeleton_have_the_same_todos_in_order(lab):
    sources = skeletons.sources(lab).values()
    assert [source.suffix for source in sources] in ([".cpp"], [".cpp", ".c"])
    for source in sources:
        numbers = re.findall(r"// TODO (\d+):", skeletons.skeleton(source, solved=False))
        assert list(map(int, numbers)) == list(steps_of(lab)) == list(range(1, len(numbers) + 1))
        assert len(numbers) > 1 and all(map(CONSOLE.search, steps_of(lab).values()))


@pytest.fixture(scope="module")
def headers(tmp_path_factory):
    """Precompiled, since they are most of each build. test_handout.py builds without them."""
    file = tmp_path_factory.mktemp("headers") / "all.hpp"
    names = ["mpi.h", "algorithm", "fstream", "iostream", "iterator", "random", "vector"]
    file.write_text("".join(f"#include <{name}>\n" for name in names))
    build(file, file.with_suffix(".hpp.gch"), "-c")
    return file


@pytest.mark.parametrize(
    ("lab", "name", "number"),
    [(lab, name, n) for lab in LABS for name in skeletons.sources(lab) for n in steps_of(lab)],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_todo(lab, name, number, headers, tmp_path):
    source = skeletons.sources(lab)[name]
    file = like_the_repository(tmp_path) / name
    file.write_text(skeletons.skeleton(source, solved=False, up_to=number))
    flags = ["-x", "c"] if file.suffix == ".c" else ["-include", headers]
    build(file, file.with_suffix(""), *flags)
    check_transcripts(steps_of(lab)[number], tmp_path)


@pytest.mark.parametrize("lab", TUNED, ids=lambda lab: lab.name)
def test_the_tuned_programs_sample_output(lab, tmp_path):
    rest = STEP.sub("", (lab / "README.md").read_text())
    assert CONSOLE.search(rest)
    check_transcripts(rest, like_the_repository(tmp_path))
