"""mpilab replays: trace each lab's plain program, and write the replay that its sheet links to."""

import argparse
from pathlib import Path

from mpilab import launch
from mpilab.basics import files, paths
from mpilab.basics.errors import InputError
from mpilab.basics.lab_settings import Showing, command_words
from mpilab.basics.labs import LabFolder, add_lab_argument, chosen_labs
from mpilab.basics.network import read_network
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits
from mpilab.launch.programs import find_program
from mpilab.trace import player
from mpilab.trace.replay import MOST_MESSAGES, Replay
from mpilab.trace.running import Tracing, run_traced


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_lab_argument(parser)
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="write DIR/LAB/replay.html, and not into the labs")


def _page(lab: LabFolder, showing: Showing, scratch: Path) -> str:
    def filled(template: str) -> list[str]:
        folders = {"data": paths.DATA, "lab": lab.path, "out": scratch}
        return command_words(template, folders, f"{lab.file}: replay")

    program = find_program(f"{lab.name}_plain", launch.Launcher(), scratch)
    job = launch.Job(showing.ranks, [program, *filled(showing.args)], limits=Limits(120))
    run = run_traced(job, Tracing(scratch / "logs", values=MOST_MESSAGES))
    if not run.result.ok:
        raise InputError(f"{lab.file}: the run for its replay failed: {failure_of(run.result)}")
    network = read_network(Path(filled(showing.topology)[0])) if showing.topology else None
    if network and len(network) != showing.ranks:
        raise InputError(
            f"{lab.file}: replay.topology has {len(network)} nodes, not {showing.ranks}"
        )
    shown = player.player_for(Replay(run.trace, (), network), run.findings, player.from_disk)
    return player.replay_page(lab.settings.kit.title or lab.name, showing.about, shown)


def run(args: argparse.Namespace) -> int:
    for lab in chosen_labs(args.lab):
        if not (showing := lab.settings.replay):
            if args.lab:
                raise InputError(f"{lab.file}: it has no [replay]")
            continue
        path = (args.out / lab.name if args.out else lab.path.resolve()) / player.SHEETS_FILE
        with launch.Launcher().scratch_folder(Path.cwd()) as scratch:
            files.write_text(path, _page(lab, showing, scratch))
        print(f"wrote {path}")
    return 0
