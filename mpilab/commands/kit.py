"""What the starter kit holds: each lab's sheet, skeletons and public cases, and what all share."""

import platform
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mpilab.basics import machine, markdown, pages, paths, skeletons
from mpilab.basics.claims import Claims
from mpilab.basics.labs import LabFolder, all_labs, in_kit_order
from mpilab.commands.progress import KIT_FILE, KIT_FORMAT
from mpilab.grading.feedback import case_folder, mpirun_command
from mpilab.grading.lookup import shipped
from mpilab.grading.model import Case
from mpilab.grading.rubric import Part, read_rubric
from mpilab.trace import player

INDEX_PAGES = ("README.md", "CASES.md")  # they list the kit's labs
# That section of a sheet lists files which the kit does not have.
_SOLUTION = re.compile(rb"(?ms)^## The suite's solution$.*?(?=^## |\Z)")


@dataclass(frozen=True)
class _Share:
    """One lab's share of the kit."""

    lab: LabFolder
    sources: dict[str, Path]
    parts: list[Part]
    rubrics: list[str]
    folder: str  # empty, unless another lab has the name of one of its skeletons or parts

    @property
    def sheet(self) -> Path:
        return self.lab.path / "README.md"

    @property
    def title(self) -> str:
        text = self.sheet.read_text("utf-8-sig", "replace") if self.sheet.exists() else ""
        heading = re.match(r"# (.+)", text)
        title = self.lab.settings.kit.title or (heading[1] if heading else self.lab.name)
        return f"{title} ({self.lab.name})" if self.folder else title


def _shares() -> Iterator[_Share]:
    """A part goes with the first rubric that has it, and with the lab whose checks it uses."""
    labs = in_kit_order(all_labs())
    rubrics = {name: read_rubric(name) for name in shipped()}
    parts: dict[LabFolder | None, dict[str, Part]] = {lab: {} for lab in labs}
    for rubric in rubrics.values():
        for part in rubric.parts:
            parts[part.folder or rubric.home].setdefault(part.name, part)
    sources = {lab: skeletons.sources(lab.path) for lab in labs}
    claims = Claims(lambda lab: [*sources[lab], *parts[lab]])
    for lab in labs:
        clashes = any(claims.name_for(lab, name) != name for name in [*sources[lab], *parts[lab]])
        own = [name for name, rubric in rubrics.items() if rubric.home == lab]
        yield _Share(lab, sources[lab], list(parts[lab].values()), own, f"{lab.name}/" * clashes)


def sheet_files(lab: LabFolder) -> dict[str, bytes]:
    if not (lab.path / "README.md").exists():
        return {}
    folder = f"sheets/{lab.name}"
    # Only the pages that the sheet links to, since any other could hold an instructor's notes.
    sheet = _SOLUTION.sub(b"", (lab.path / "README.md").read_bytes())
    linked = [page for page in lab.path.glob("*.md") if f"]({page.name}".encode() in sheet]
    files = [*lab.path.glob("*.svg"), *linked]
    contents = {file.name: file.read_bytes() for file in files} | {"README.md": sheet}
    if (replay := lab.path / player.SHEETS_FILE).exists():
        contents[replay.name] = player.without_sources(replay.read_text("utf-8")).encode()
    return {f"{folder}/{name}": data for name, data in contents.items()}


def cases_page(parts: Iterable[tuple[str, Part, Sequence[Case]]]) -> dict[str, bytes]:
    """The inputs of `mpilab grade` without --seed. Each part has a folder and its cases."""
    files: dict[str, bytes] = {}
    lines = ["# Public cases", "", "Run these in the kit's folder, once your program is built."]
    for folder, part, cases in parts:
        heading = f"{part.title}, in the folder `{folder}`" if folder else part.title
        lines += ["", f"## {heading}", "", "| Case | Input | Command |", "|---|---|---|"]
        for case in cases:
            cells = (f"{part.name}/{case.name}", case.about, f"`{mpirun_command(part, case)}`")
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
            inputs = folder + case_folder(part, case)
            files |= {f"{inputs}/{name}": data for name, data in case.files.items()}
    return files | {"CASES.md": "\n".join([*lines, ""]).encode()}


def dev_container() -> dict[str, bytes]:
    """It has this machine's system, where that can install the package that is made here."""
    system = machine.distribution().lower().replace(" ", ":")
    values = {
        "system": system if re.fullmatch(r"(debian|ubuntu):[\d.]+", system) else "debian:12",
        "architecture": "arm64" if platform.machine() == "aarch64" else "amd64",
    }
    return {
        f".devcontainer/{name}": (pages.render(f"devcontainer/{name}", **values) + "\n").encode()
        for name in ("devcontainer.json", "Dockerfile", "install.sh")
    }


def _in_every_kit() -> dict[str, bytes]:
    """These do not depend on the labs, so a later lab's kit can be unpacked over an earlier one."""
    gallery = sorted((paths.SHARE / "tracer/gallery").glob("[a-z]*.*"))
    files = {f"gallery/{file.name}": file for file in gallery}
    files["gallery/README.md"] = paths.SHARE / "tracer/gallery/README.md"
    files["CALLS.md"] = paths.SHARE / "docs/calls.md"
    for kind in ("images", "networks", "texts"):
        files |= {f"data/{kind}/{file.name}": file for file in (paths.DATA / kind).iterdir()}
    mark = f"# This tells mpilab grade that the folder is a starter kit.\nformat = {KIT_FORMAT}\n"
    contents = {name: file.read_bytes() for name, file in files.items()}
    return markdown.standing_alone(contents) | dev_container() | {KIT_FILE: mark.encode()}


def kit_files(labs: Collection[LabFolder], *, solved: bool) -> dict[str, bytes]:
    shares = [share for share in _shares() if share.lab in labs]
    advice = [share.lab.settings.kit for share in shares if not share.folder]
    files = _in_every_kit()
    files["README.md"] = pages.render(
        "kit.md", shares=shares, advice=advice, system=machine.distribution()
    ).encode()
    for share in shares:
        files |= sheet_files(share.lab)
        for name, source in share.sources.items():
            files[share.folder + name] = skeletons.skeleton(source, solved=solved).encode()
    parts = ((s.folder, part, part.cases(seed=0)) for s in shares for part in s.parts)
    return files | cases_page(parts)
