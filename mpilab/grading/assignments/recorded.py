"""What the reference did, stored so that students can grade themselves without it."""

import base64
import json
import zlib
from dataclasses import asdict, replace

from mpilab.grading.assignments.baseline import Baseline, Known, cases_of
from mpilab.grading.assignments.figures import Figures
from mpilab.grading.assignments.model import Task

FORMAT = 1


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _unpacked(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))


def stored(baseline: Baseline) -> bytes:
    """Equal files, as those of one input on several numbers of ranks, are stored once."""
    files: dict[bytes, int] = {}

    def number(data: bytes) -> int:
        return files.setdefault(data, len(files))

    def row(known: Known) -> dict[str, object]:
        figures = known.figures and asdict(replace(known.figures, most_work=(), most_memory=()))
        return {
            "generated": {name: number(data) for name, data in known.generated.items()},
            "answer": None if known.answer is None else number(known.answer),
            "waited": round(known.waited, 1),
            "figures": figures,
            "seconds": known.seconds,
        }

    cases = {name: row(known) for name, known in baseline.items()}
    return json.dumps(
        {"format": FORMAT, "cases": cases, "files": list(map(_packed, files))}
    ).encode()


def read(task: Task, seed: int) -> Baseline:
    table = task.table
    if seed:
        table.fail("recorded", "it holds only the public cases, so leave out --seed")
    try:
        whole = json.loads(table.path("recorded").read_bytes())
        if whole["format"] != FORMAT:
            table.fail("recorded", f"this mpilab reads format {FORMAT}, not {whole['format']!r}")
        files, baseline = list(map(_unpacked, whole["files"])), {}
        # A kit that was made without a simulator has none of a speed-up's cases.
        lacking = [f for f in task.timed.values() if f.case_name(1) not in whole["cases"]]
        kept = ((family, counts) for family, counts in cases_of(task) if family not in lacking)
        for name in (family.case_name(n) for family, counts in kept for n in counts):
            row = whole["cases"][name]
            baseline[name] = Known(
                {file: files[number] for file, number in row["generated"].items()},
                None if row["answer"] is None else files[row["answer"]],
                row["waited"],
                row["figures"] and Figures(**row["figures"]),
                row["seconds"],
            )
    except (ValueError, LookupError, TypeError, zlib.error):
        table.fail("recorded", "it is damaged, or the cases have changed; take both from the kit")
    return baseline
