"""What may import what, read from every import in the source, however deep it lies."""

import ast
import re
import sys
from collections import Counter

import pytest
from running import SOURCE

from mpilab import released
from mpilab.basics import paths
from mpilab.basics.labs import all_labs
from mpilab.basics.process import Limits, run_process

# Each may import from those of a lower number.
LAYERS = {"released": 0, "basics": 1, "build": 2, "launch": 3, "trace": 4, "grading": 5}
LAYERS |= {"measuring": 5, "report": 6, "commands": 7, "cli": 8, "__init__": 1}
LABS = sorted(path.name for path in SOURCE.glob("lab_*"))


def files_in(*folders):
    found = [file for folder in folders for file in (SOURCE / folder).rglob("*.py")]
    assert found
    return [file.relative_to(SOURCE) for file in found]


def nodes_in(file):
    return ast.walk(ast.parse((SOURCE / file).read_text()))


def imports_in(file):
    for node in nodes_in(file):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = [*file.parts[: -node.level], node.module] if node.level else [node.module]
            yield from (".".join(filter(None, [*start, alias.name])) for alias in node.names)


def test_a_layer_imports_only_from_those_below():
    for file in files_in("mpilab"):
        own = file.parts[1].removesuffix(".py")
        assert own in LAYERS, file
        for name in (name for name in imports_in(file) if name.startswith("mpilab.")):
            other = name.split(".")[1]
            # The demo runs other commands, as a user would.
            allowed = other == own or (file.stem, other) == ("demo", "cli")
            assert allowed or LAYERS[other] < LAYERS[own], f"{file} imports {name}"


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("data", ["mpilab", "timing", *LABS]),
        ("mpilab", ["timing", *LABS]),
        ("timing", LABS),
        *((lab, set(LABS) - {lab}) for lab in LABS if list((SOURCE / lab).glob("*.py"))),
    ],
)
def test_a_folder_keeps_to_itself(folder, barred):
    for file in files_in(folder):
        assert not {name.split(".")[0] for name in imports_in(file)} & set(barred), file


def test_a_lab_does_not_spell_its_own_name():
    """A copy would otherwise use its original."""
    for lab in (lab for lab in all_labs() if lab.is_released):
        for file in [*lab.path.rglob("*.py"), *lab.path.rglob("*.toml")]:
            assert lab.name not in file.read_text(), file


def test_the_source_uses_no_path_that_has_moved():
    gone = {old for old in released.MOVED if not (SOURCE / f"{old.replace('.', '/')}.py").exists()}
    for file in files_in("data", "mpilab", "timing", *LABS):
        for name in imports_in(file):
            assert not gone & {name, name.rpartition(".")[0]}, f"{file} imports {name}"


def test_mpilab_names_no_lab():
    names = r"wordfreq|histogram|mergesort|Implementation[AB]|\b(Sort|Broadcast|Alltoall)\.cpp"
    pattern = re.compile("|".join([*LABS, names, r"\b([Pp]art|[Ll]ab) [AB]\b|\bb[12]\b"]))
    templates = [file for file in (SOURCE / "mpilab/templates").rglob("*") if file.is_file()]
    for file in [*files_in("mpilab"), *templates]:
        if file.name != "released.py":
            assert not pattern.search((SOURCE / file).read_text()), file


def test_four_common_words_each_name_one_class():
    files = files_in("data", "mpilab", "timing", *LABS)
    classes = Counter(n.name for f in files for n in nodes_in(f) if isinstance(n, ast.ClassDef))
    assert [classes[name] for name in ("Run", "Runner", "Check", "Table")] == [1, 1, 1, 1]


def test_slow_libraries_wait_until_they_are_needed():
    script = f"""import sys
sys.path.insert(0, {str(paths.SHARE)!r})
from mpilab.commands import doctor, generate, grade, gradescope, handout, run, trace
print(grade.shipped() and sorted({{"jsonschema", "matplotlib"}} & sys.modules.keys()))"""
    assert run_process([sys.executable, "-I", "-c", script], Limits()).stdout == "[]\n"


def test_grading_starts_without_numpy():
    script = f"""import sys
sys.path.insert(0, {str(paths.SHARE)!r})
from mpilab.commands import grade
print("numpy" in sys.modules)"""
    assert run_process([sys.executable, "-I", "-c", script], Limits()).stdout == "False\n"
