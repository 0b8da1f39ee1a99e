"""The replay of a run that shows a fault, and the step at which its feedback opens it."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from mpilab.grading.model import Fault, Run
from mpilab.trace import player
from mpilab.trace.faults.kinds import FAILURES
from mpilab.trace.replay import Moment, Replay
from mpilab.trace.wording import as_sentence

_MOST_MESSAGES = 30_000


class Replayed(NamedTuple):
    page: str
    step: int  # 0 if no one step is at fault

    @property
    def file(self) -> str:
        """It lies among the cases, and so goes wherever they go."""
        return f"cases/replay-{hashlib.sha256(self.page.encode()).hexdigest()[:8]}.html"


def _faulty_moment(replay: Replay, run: Run, fault: Fault) -> Moment:
    failure = next((each for each in run.findings if each.kind in FAILURES), None)
    if marked := replay.first_marked():
        return marked
    if failure:
        return replay.moment_of(failure)
    return replay.moment_named_in(fault.seen) or Moment(0)


def replayed(run: Run, fault: Fault, files: Mapping[str, bytes]) -> Replayed:
    replay = Replay(run.trace, fault.marked, run.case.network, _MOST_MESSAGES)
    shown = player.player_for(replay, run.findings, player.from_files(files))
    about = as_sentence(f"{fault.kind}: {fault.seen.splitlines()[0] if fault.seen else ''}")
    title = f"case {run.case.name}, {run.case.on_ranks}"
    return Replayed(
        player.replay_page(title, about, shown), _faulty_moment(replay, run, fault).step
    )
