"""mpilab gradescope: the autograder's zip, which holds the grader's sources and its CMake build."""

import argparse
import json
import secrets
import shlex
import stat
import zipfile
from dataclasses import asdict
from pathlib import Path

from mpilab.basics import arguments, fingerprints, paths
from mpilab.basics.errors import InputError
from mpilab.basics.files import replacing
from mpilab.basics.labs import all_labs
from mpilab.basics.skeletons import holds_solution
from mpilab.commands.autograder import SETTINGS_FILE, AutograderSettings
from mpilab.commands.packing import MICROMAMBA_PATH, read_standalone_micromamba
from mpilab.grading.assignments.preparing import checked
from mpilab.grading.lookup import shipped
from mpilab.grading.rubric import Rubric, read_rubric
from mpilab.grading.runner import runner_for

_SHARE = "share/mpilab"
_TEMPLATES = paths.SHARE / "mpilab" / "templates" / "gradescope"
_X86_64 = b"\x3e\0"  # the e_machine field of an ELF header
_EXECUTABLES = ("setup.sh", "run_autograder", MICROMAMBA_PATH)
# No lab's code is among these.
_NEEDED = (
    "CMake*",
    "cmake/*",
    "setup/packages.txt",
    "setup/toolchain.sh",
    *(f"{name}/CMakeLists.txt" for name in ("common", "hooks", "mpilab", "tracer")),
    "mpilab/*.in",
    "mpilab/**/*.py",
    "mpilab/templates/*.html",
    "mpilab/templates/player/*",
    "mpilab/native/*",
    "data/*.py",
    "data/texts/lighthouses.txt",
    "common/command/*",
    "common/files/*",
    "common/partition.hpp",
    "common/tuning/buffer.*",
    "hooks/*.cpp",
    "tracer/*.hpp",
    "tracer/analysis/*",
    "tracer/checks/*",
    "tracer/process/*",
    "tracer/recorder/*",
    "tracer/usage/*",
    "tracer/wrappers/*.*",
)
_FOR_SPEEDUP = ("simulator/*.*", "simulator/include/*", "hooks/simgrid/*")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, metavar="FILE", required=True, help="the zip to upload")
    add(
        "--rubric",
        metavar="FILE",
        help=f"a TOML file or its folder, or one of {', '.join(shipped())}",
    )
    add("--seed", type=arguments.seed, metavar="N", help="draws the cases (default: at random)")
    add(
        "--minutes",
        type=arguments.positive,
        default=10,
        metavar="N",
        help="the time limit that is set on Gradescope (default: 10)",
    )
    add(
        "--memory",
        type=arguments.whole_number(384, 1 << 20),
        default=768,
        metavar="MB",
        help="the memory that is set there (default: 768)",
    )
    add(
        "--micromamba",
        type=Path,
        metavar="FILE",
        help="the x86-64 micromamba that installs the toolchain there (default: the one on PATH)",
    )
    add("--no-sandbox", action="store_true", help="for the runs of an assignment's reference")


def _filled(template: Path, values: dict[str, str]) -> bytes:
    text = template.read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", value)
    return text.encode()


def _rubric_files(rubric: Rubric) -> dict[str, bytes]:
    """It becomes the autograder's one built-in rubric."""
    lab = f"{_SHARE}/{rubric.home.name if rubric.home else 'lab_graded'}"
    own = rubric.files_to_pack()
    own[f"{rubric.path.stem}.toml"] = own.pop(rubric.path.name)
    files = {f"{lab}/rubrics/{name}": data for name, data in own.items()}
    if rubric.home and any(part.task for part in rubric.parts):
        files[f"{lab}/{fingerprints.FILE}"] = fingerprints.stored(rubric.home.path)
    return files


def _checks(rubric: Rubric) -> dict[str, bytes]:
    """A module in LABS may use the Python of any released lab, under its old name."""
    labs = [rubric.home, *(part.folder for part in rubric.parts)]
    if any(part.is_from_module for part in rubric.parts):
        labs += [lab for lab in all_labs() if lab.is_released]
    return {
        f"{_SHARE}/{file.relative_to(lab.path.parent)}": file.read_bytes()
        for lab in filter(None, labs)
        for file in lab.grading_files()
    }


def _contents(rubric: Rubric, settings: AutograderSettings) -> dict[str, bytes]:
    tasks = [part.task for part in rubric.parts if part.task]
    simulates = any(not task.checks[key]["timed"] for task in tasks for key in task.timed)
    has_matrices = any(each["matrix"] for task in tasks for each in task.checks.values())
    has_matrices |= bool(rubric.inputs) and len(tasks) < len(rubric.parts)
    targets = ["analyse_trace", "mpilab_tracer", "mpilab_share_cores"]
    targets += ["mpilab_usage"] if tasks else []
    targets += ["mpilab_simulator", "mpilab_work_clock"] if simulates else []
    targets += ["print_network"] if has_matrices else []
    packages = [*(["gfortran"] if tasks else []), *(["libsimgrid-dev"] if simulates else [])]
    values = {
        "TARGETS": " ".join(targets),
        "PACKAGES": " ".join(packages),
        "SIMGRID": "ON" if simulates else "OFF",
        "ASSIGNMENT": shlex.quote(settings.rubric if tasks else ""),
        "PYTHON_VERSION": paths.MIN_PYTHON,
    }
    files = {template.name: _filled(template, values) for template in _TEMPLATES.iterdir()}
    files[f"{_SHARE}/{SETTINGS_FILE}"] = json.dumps(asdict(settings)).encode()
    for pattern in (*_NEEDED, *_FOR_SPEEDUP * simulates):
        for path in sorted(filter(Path.is_file, paths.SHARE.glob(pattern))):
            files[f"{_SHARE}/{path.relative_to(paths.SHARE)}"] = path.read_bytes()
    return files | _checks(rubric) | _rubric_files(rubric)


def _read_micromamba(path: Path | None) -> bytes:
    contents = read_standalone_micromamba(path)
    if not contents or contents[18:20] != _X86_64:
        problem = f"{path} is not one" if path else "there is none on PATH"
        raise InputError(
            f"Gradescope's setup.sh installs GCC {paths.MIN_GCC} with a standalone micromamba for "
            f"Linux on x86-64, and {problem}; get it as the Mamba project's installation guide "
            "says, and give it with --micromamba FILE"
        )
    return contents


def run(args: argparse.Namespace) -> int:
    # Feedback tells something of the cases, so there must be too many seeds to try them all.
    seed = secrets.randbits(63) if args.seed is None else args.seed
    rubric = read_rubric(args.rubric)
    settings = AutograderSettings(rubric.path.stem, seed, 60 * args.minutes, args.memory)
    contents = _contents(rubric, settings)
    micromamba = _read_micromamba(args.micromamba)
    assignments = [part for part in rubric.parts if part.task]
    for part in assignments:
        checked(runner_for(rubric, not args.no_sandbox), part, seed)
    # An assignment's answers come from its reference, which no submission can read there.
    references = _rubric_files(rubric) if assignments else {}
    for name, data in contents.items():
        if holds_solution(data) and name not in references:
            file = name.removeprefix(f"{_SHARE}/")
            raise InputError(f"{file} holds a solution, so it must not go into the zip; move it")
    with replacing(args.out) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in (contents | {MICROMAMBA_PATH: micromamba}).items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if name in _EXECUTABLES else 0o644)) << 16
            compression = zipfile.ZIP_STORED if name == MICROMAMBA_PATH else zipfile.ZIP_DEFLATED
            archive.writestr(member, data, compression)
    print(f"wrote {args.out}, whose cases are drawn from seed {seed}")
    print(f"On Gradescope, allow it at least {args.minutes:g} minutes and {args.memory} MB.")
    if any(part.task and part.task.timed for part in assignments):
        print("Turn its leaderboard on, to rank the students by their speed-up.")
    print("It is tested in a copy of Gradescope's layout. The hosted service itself is untested.")
    return 0
