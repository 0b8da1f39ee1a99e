"""What the tracer's tests share."""

import csv
import json
import re
import tempfile
from pathlib import Path

from running import SOURCE

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.process import Limits
from mpilab.trace.running import Tracing, run_traced

GALLERY = SOURCE / "tracer" / "gallery"
PROGRAMS = paths.PREFIX / "tests" / "traced"


def traced(ranks, program, *args, seconds=60, **tracing):
    """`program` is a path, or the name of one in tests/traced."""
    job = launch.Job(ranks, [PROGRAMS / program, *map(str, args)], limits=Limits(seconds))
    with tempfile.TemporaryDirectory() as logs:
        return run_traced(job, Tracing(Path(logs), **tracing))


def messages(run):
    """Each rank's, in the order in which it sent them."""
    sent = sorted(run.trace.messages, key=lambda each: each.source)
    return [(each.source, each.dest, each.tag, each.bytes) for each in sent]


def collectives(run):
    return [calls[0].call for calls in run.trace.collectives()]


def kinds(run):
    return [finding.kind for finding in run.findings]


def words(run):
    return "\n".join(map(str, run.findings))


def line_of(source, text):
    """`name.cpp:57`, for the one line of `source` that holds `text`."""
    lines = source.read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return f"{source.name}:{number}"


def read_messages(folder):
    with (folder / "messages.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def replay_in(page, part="data"):
    """What a page gives its player."""
    pattern = f'<script type="application/json" id="replay-{part}">(.*?)</script>'
    return json.loads(re.search(pattern, page.read_text())[1])
