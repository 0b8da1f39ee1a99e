"""mpilab package: the tools for students, without the solutions."""

import argparse
import textwrap
from pathlib import Path

from mpilab.basics import edition, machine, pages, paths
from mpilab.basics.files import require_writable
from mpilab.commands import packing
from mpilab.commands.student_files import SHARE, student_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", required=True, help="gets the .deb and the archive")
    add("--no-sandbox", action="store_true", help="for the runs of the labs' references")


def _guide(packages: list[str]) -> bytes:
    needed = textwrap.fill(" ".join(packages), 100, break_on_hyphens=False)
    needed = needed or f"the same as your instructor's machine, whose MPI has {paths.MPIEXEC}"
    values = {"version": paths.VERSION, "conda": paths.CONDA, "system": machine.distribution()}
    values |= {"gcc": paths.MIN_GCC, "cmake": paths.MIN_CMAKE}
    return (pages.render("students-package.md", packages=needed, **values) + "\n").encode()


def run(args: argparse.Namespace) -> int:
    require_writable(args.out / packing.NAME)
    print("Recording the public checks", flush=True)
    no_deb = packing.why_no_deb()
    files = student_files(confine=not args.no_sandbox)
    if not paths.CONDA and (micromamba := packing.read_standalone_micromamba()):
        files[packing.MICROMAMBA_PATH] = micromamba
    packages = [] if no_deb else packing.debian_packages()
    files[str(SHARE / edition.MARK)] = guide = _guide(packages)
    archived = packing.with_own_conda(files) if paths.CONDA else files
    print(f"wrote {packing.write_archive(archived | {'README.md': guide}, args.out)}")
    if no_deb:
        print(f"There is no .deb, because {no_deb}.")
    else:
        print(f"wrote {packing.write_deb(files, packages, args.out)}")
    if paths.CONDA:
        print("The archive fetches its packages from conda-forge, on any Linux and without root.")
    else:
        print(f"They need {machine.distribution()}, with the packages that their README.md names.")
        print("For other systems, make an archive after MPILAB_PACKAGES=conda ./run build.")
    return 0
