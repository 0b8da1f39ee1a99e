"""What Gradescope's run_autograder runs: `mpilab grade`, and a backstop in case that is stuck.

At Gradescope's own time limit the score is zero, whatever has been written.
"""

import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from mpilab.basics import machine, paths
from mpilab.basics.errors import InputError
from mpilab.basics.process import Limits, run_process
from mpilab.grading.feedback import write_json
from mpilab.grading.sandbox import open_sandbox, why_unavailable

SETTINGS_FILE = "autograder.json"  # in share/, which a submission cannot read
_MOST_MARGIN_SECONDS = 30
# Any user can read a command line, so the seed is not on one.
_GRADE = """import json, sys
share, settings, *words = sys.argv[1:]
sys.path.insert(0, share)
from mpilab.cli import main
sys.exit(main([*words, "--hide-seed", f"--seed={json.load(open(settings))['seed']}"]))"""


@dataclass(frozen=True)
class AutograderSettings:
    rubric: str
    seed: int
    seconds: float  # this and the memory are Gradescope's limits
    memory_mib: int
    format: int = 1

    @property
    def margin(self) -> float:
        """Grading ends two of these before the limit, and the backstop comes one before it."""
        return min(_MOST_MARGIN_SECONDS, self.seconds / 8)


def _confinement() -> list[str]:
    """A container often refuses bubblewrap, but it holds nobody else's work."""
    if not (problem := why_unavailable()):
        return []
    if not open_sandbox(False, []).leaves_root:
        raise InputError(
            f"a submission could read the grader: it has no user of its own; {problem}"
        )
    return ["--no-sandbox"]


def _add_sentence(results: Path, sentence: str) -> None:
    so_far = json.loads(results.read_bytes())
    if "tests" in so_far:
        kept = "You keep the points of the parts that were graded by then."
        sentence = f"{sentence} {kept}\n{so_far['output']}"
    write_json(results, so_far | {"output": sentence})


def _was_refused(results: Path) -> bool:
    return bool(json.loads(results.read_bytes()).get("extra_data", {}).get("refusal"))


def autograde(root: Path, seconds_spent: float) -> None:
    """`root` holds submission/ and results/."""
    start = time.monotonic() - seconds_spent
    file, results = paths.SHARE / SETTINGS_FILE, root / "results" / "results.json"
    settings = AutograderSettings(**json.loads(file.read_bytes()))
    os.environ[machine.MEMORY_VARIABLE] = str(settings.memory_mib)
    try:
        words = ["grade", ".", f"--rubric={settings.rubric}", *_confinement()]
    except InputError as error:
        _add_sentence(results, f"The autograder cannot run here. Tell your instructor: {error}.")
        return
    left = settings.seconds - settings.margin - (time.monotonic() - start)
    words += [f"--time-limit={max(left - settings.margin, 0.01)}", "--early-json"]
    page = results.parent / "feedback" / "index.html"
    page.unlink(missing_ok=True)
    words += [f"--json={results}", f"--out={page.parent}"]
    command = [sys.executable, "-I", "-X", "utf8", "-c", _GRADE, str(paths.SHARE), str(file)]
    ended = run_process([*command, *words], Limits(left), cwd=root / "submission", echo=True)
    if ended.stopped:
        why = f"Grading was stopped because it may take only {settings.seconds / 60:g} minutes."
    elif not page.exists() and not _was_refused(results):  # the page is written last
        why = "The autograder failed before it had finished. Tell your instructor."
    else:
        return
    _add_sentence(results, why)
