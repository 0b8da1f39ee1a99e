"""The students' package keeps every secret, and is all that the kit's sheets need."""

import ast
import json
import re
import shutil
import subprocess
import tarfile
import tomllib

import pytest
from abilities import needs
from running import SOURCE, mpilab, script
from transcripts import CONSOLE, check_transcripts, shell

from mpilab.build.files import ELF_MAGIC
from mpilab.commands import packing

pytestmark = [pytest.mark.large, needs("sandbox", "simulator")]
LABS = sorted(SOURCE.glob("lab_*"))
CASES = {".": "a/pair --case b2/odd", "Sort.cpp": "sort/eight"}
CASES |= {"Broadcast.cpp": "broadcast/ranks-2", "Alltoall.cpp": "alltoall/ranks-3"}
SOLUTION = re.compile(r"(?s)// BEGIN SOLUTION(.*?)// END SOLUTION")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    assert mpilab("handout", "--out", folder / "kit").ok
    assert mpilab("handout", "--solutions", "--out", folder / "solved").ok
    result = mpilab("package", "--out", folder / "tools")
    assert result.ok, result.stderr
    return folder


@pytest.fixture(scope="module")
def prefix(made):
    [archive] = (made / "tools").glob("*.tar.gz")
    with tarfile.open(archive) as packed:
        packed.extractall(made)
    return (made / "mpilab-student").rename(made / "moved here")


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def squeezed(text):
    """So that no wrapping, indenting or quoting hides it."""
    return re.sub(
        rb"""[\s"'\\]|\bf(?=")""", b"", text if isinstance(text, bytes) else text.encode()
    )


@pytest.fixture(scope="module")
def everything(prefix):
    return {name: squeezed(data) for name, data in files_in(prefix).items()}


def holders(secrets, everything):
    assert len(secrets) > 5
    return {(name, s) for s in secrets for name, data in everything.items() if squeezed(s) in data}


def test_it_holds_no_solutions_source(everything):
    sources = (f for lab in LABS for f in lab.rglob("*") if f.suffix in (".c", ".cpp", ".hpp"))
    blocks = [block for file in sources for block in SOLUTION.findall(file.read_text())]
    lines = {re.sub("//.*", "", line).strip() for block in blocks for line in block.split("\n")[1:]}
    assert not holders([line for line in lines if len(line) > 45], everything)
    code = [name for name in everything if re.search(r"\.(c|h|cpp|hpp)$", name)]
    assert all("/mpilab/native/" in name or name.endswith("/mpi.h") for name in code), code
    assert not [name for name in everything if re.search(r"lab_.*replay.html$|\.png$", name)]


def test_it_holds_no_model_answer(everything):
    texts = (file.read_text() for lab in LABS for file in lab.glob("explanations/*.py"))
    nodes = (node for text in texts for node in ast.walk(ast.parse(text)))
    prose = [n.value for n in nodes if isinstance(n, ast.Constant) and len(str(n.value)) > 40]
    assert not holders(prose, everything)
    assert not [name for name in everything if re.search("/(explanations|expected)/", name)]


def test_it_holds_no_hidden_case(prefix, everything):
    hidden = 0
    for file in SOURCE.glob("lab_*/assignment.toml"):
        packed = prefix / "share/mpilab" / file.parent.name
        theirs = tomllib.loads((packed / file.name).read_text())["parts"]
        for name, part in tomllib.loads(file.read_text())["parts"].items():
            assert theirs[name]["cases"] == [c for c in part["cases"] if not c.get("hidden")]
            assert "reference" not in theirs[name]
            recorded = json.loads((packed / theirs[name]["recorded"]).read_text())["cases"]
            for case in (case for case in part["cases"] if case.get("hidden")):
                hidden += 1
                assert not [key for key in recorded if key.startswith(f"{case['name']}-n")]
                signs = [f"{name}/{case['name']}-n", f"{name}-{case['name']}-n"]
                signs += [f"args = {case['args']}"] if "args" in case else []
                for sign in signs:
                    assert not [
                        k for k, v in everything.items() if sign in k or squeezed(sign) in v
                    ]
    assert hidden == 9


@pytest.mark.skipif(bool(packing.why_no_deb()), reason=f"no .deb: {packing.why_no_deb()}")
def test_the_deb_has_the_archives_files(made, prefix):
    [deb] = (made / "tools").glob("*.deb")
    subprocess.run(["dpkg-deb", "--extract", deb, made / "deb"], check=True)
    archived = {n: d for n, d in files_in(prefix).items() if "__pycache__" not in n}
    assert files_in(made / "deb/usr") | {"README.md": archived["README.md"]} == archived
    depends = subprocess.check_output(["dpkg-deb", "--field", deb, "Depends"], text=True)
    assert all(name in depends for name in ("g++", "weasyprint", "libfmt", "libhwy"))


@pytest.fixture(scope="module")
def typed(made, prefix):
    """Runs a command in the solved kit, with the package in place of this build."""
    return lambda command: shell(command, made / "solved", prefix)


def test_only_the_students_commands_are_there(typed):
    commands = re.findall(r"(?m)^    (\w+) ", typed("mpilab --help"))
    assert commands == ["run", "time", "report", "grade", "generate", "trace", "doctor"]
    assert "is for instructors" in typed("mpilab handout --solutions --out x 2>&1 || true")
    assert "problem" not in typed("mpilab doctor")


def test_the_doctor_asks_a_student_to_build_nothing(prefix, tmp_path):
    broken = shutil.copytree(prefix, tmp_path / "broken")
    settings = broken / "share/mpilab/build.json"
    faults = {"mpiexec": "/bin/false", "no_simulator": "there is no SimGrid"}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | faults))
    script(broken / "bin/bwrap", "echo 'bwrap: Operation not permitted' >&2; exit 1")
    said = shell("mpilab doctor || true", tmp_path, broken)
    assert said.count("ask your instructor") == 2
    assert "your own programs need none" in said
    assert not re.search("run build|build mpilab|install.md|copying", said)


def test_no_program_looks_for_libraries_in_the_current_folder(prefix):
    programs = [
        prefix / name for name, data in files_in(prefix).items() if data.startswith(ELF_MAGIC)
    ]
    headers = subprocess.check_output(["objdump", "-p", *programs], text=True)
    folders = ":".join(re.findall(r"(?:RUNPATH|RPATH) +(\S+)", headers)).split(":")
    assert "$ORIGIN" in folders
    assert all(folder.startswith(("$ORIGIN", "/")) for folder in folders)


def test_the_solved_kit_passes_the_public_checks(typed):
    assert "You have done 8 of 8." in typed("mpilab grade --rubric basics")
    assert "Total: 100 of 100" in typed("mpilab grade Heat.c")
    for file, case in CASES.items():
        typed(f"mpilab grade {file} --case {case}")


def test_the_sheets_commands_work(made, prefix, typed):
    sheets = [sheet.read_text() for sheet in sorted(made.glob("solved/sheets/*/*.md"))]
    for sheet in sheets:
        for block in CONSOLE.finditer(sheet):
            if "./" not in block[1]:
                check_transcripts(block[0], made / "solved", prefix=prefix)
    text = "\n".join(sheets)
    blocks = "".join(re.findall(r"(?ms)^```(?:sh|text)\n(.*?)^```", text))
    lines = re.findall(r"(?m)^(?:mpilab|mpirun -n \d+ lab_|lab_).*$", blocks)
    lines += re.findall(r"`(mpilab (?:trace|time|report) -[^`]*)`", text)
    assert len(lines) > 15
    for line in lines:
        # Building each program by hand is tested with its sheet.
        line = re.sub(r"-- \./(\w+)", r"-- \1.cpp", line)
        quick = {"time": " --ranks 2 --repeats 1", "report": " --repeats 1 --section part-b"}
        typed(line if "--redraw" in line else line + quick.get(line.split()[1], ""))
    assert (made / "solved/report/Timing.pdf").exists()
