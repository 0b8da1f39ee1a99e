"""A long trace is read by columns, and gives what a short one's lists would."""

import csv
import json
import resource
import subprocess
from dataclasses import replace

import pytest
from running import mpilab
from tracing import PROGRAMS, traced

from mpilab.basics import paths
from mpilab.commands import trace as command
from mpilab.trace import export, samples, tables
from mpilab.trace.columns import LazyRows, column
from mpilab.trace.model import Event, Message
from mpilab.trace.page import trace_page
from mpilab.trace.patterns import find_patterns
from mpilab.trace.running import default_log_bytes

REPEAT = paths.PRIVATE / "repeat_calls"


def as_lists(trace):
    ranks = [replace(rank, events=list(rank.events)) for rank in trace.ranks]
    return replace(trace, ranks=ranks, messages=list(trace.messages))


def outputs(trace, folder):
    export.write_messages_csv(folder / "messages.csv", trace)
    export.write_perfetto(folder / "trace.json", trace)
    page = trace_page("title", trace, [], find_patterns(trace))
    return page, (folder / "messages.csv").read_bytes(), (folder / "trace.json").read_bytes()


@pytest.mark.parametrize(
    ("program", "scenario"),
    [("calls", "point_to_point"), ("calls", "collectives"), ("patterns", "one lost")],
)
def test_columns_and_lists_agree(program, scenario, monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "MOST_LISTED_EVENTS", 0)
    lazy = traced(2, program, scenario).trace
    listed = as_lists(lazy)
    assert isinstance(lazy.messages, LazyRows)
    fields = [f"{event}.{field}" for event in Message._fields[-3:] for field in Event._fields]
    for name in (*Message._fields, *fields):
        for part in (slice(None), slice(1, None), slice(None, None, -2)):
            assert list(column(lazy.messages[part], name)) == list(
                column(listed.messages[part], name)
            )
    assert list(lazy.unreceived) == [each for each in listed.messages if each.posted is None]
    assert len(lazy.collective_index.starts) == len(listed.collectives())
    assert outputs(lazy, tmp_path) == outputs(listed, tmp_path)


def test_a_lost_message_has_empty_cells(tmp_path):
    trace = traced(2, "patterns", "one lost").trace
    assert [each.tag for each in trace.unreceived] == [1]
    rows = list(csv.reader(outputs(trace, tmp_path)[1].decode().splitlines()))
    assert [[row[6], *row[9:]] == ["", "", ""] for row in rows[1:]] == [False, True, False]


@pytest.mark.parametrize("kind", ["blocking", "tags"])
def test_a_few_samples_stand_for_all_messages(kind, monkeypatch):
    trace = traced(2, REPEAT, kind, 500).trace
    whole = find_patterns(trace)
    monkeypatch.setattr(samples, "MOST_UNTHINNED", 0)
    assert len(samples.sampled(trace.messages)) <= 32
    assert find_patterns(trace) == whole


def test_trace_json_is_cut_unless_asked_for_whole(monkeypatch, tmp_path):
    monkeypatch.setattr(command, "_MOST_JSON_CALLS", 100)

    def written(*flags):
        result = mpilab("trace", "-n", 2, "--out", tmp_path, *flags, REPEAT, "blocking", 100)
        assert len((tmp_path / "messages.csv").read_text().splitlines()) == 201
        content = json.loads((tmp_path / "trace.json").read_text())
        phases = [each["ph"] for each in content["traceEvents"] if each["name"] != "arrival"]
        return result.stdout, content["otherData"], *map(phases.count, "Xsf")

    said, about, calls, tails, heads = written("--whole-json")
    assert "--whole-json" not in said and about == {"mpilab_trace_format": 1}
    assert tails == heads == 200
    said, about, kept, tails, heads = written()
    assert f"the first 100 of {calls} calls; --whole-json" in said
    assert about == {"mpilab_trace_format": 1, "first_calls": 100, "calls_in_run": calls}
    assert kept == 100 and 40 < tails == heads < 50


def test_few_ranks_may_each_log_more():
    assert [default_log_bytes(ranks) >> 20 for ranks in (2, 4, 8, 64)] == [1024, 512, 288, 288]


def test_python_out_of_memory_is_one_line(monkeypatch, tmp_path):
    monkeypatch.setattr(export, "write_messages_csv", lambda *_: bytes(1 << 60))
    result = mpilab("trace", "-n", 2, "--out", tmp_path, PROGRAMS / "patterns", "ring")
    assert (result.status, result.stderr) == (1, "error: out of memory\n")


def test_the_analyser_out_of_memory_is_one_line(monkeypatch, tmp_path):
    start = subprocess.Popen

    def start_with_a_cap(words, **options):
        process = start(words, **options)
        if str(words[0]).endswith("analyse_trace"):
            resource.prlimit(process.pid, resource.RLIMIT_DATA, (4 << 20, 4 << 20))
        return process

    if b"libasan" in (paths.PRIVATE / "analyse_trace").read_bytes():
        pytest.skip("AddressSanitizer cannot run under a cap")
    monkeypatch.setattr(subprocess, "Popen", start_with_a_cap)
    result = mpilab("trace", "-n", 2, "--out", tmp_path, REPEAT, "blocking", 30_000)
    assert (result.status, result.stderr) == (1, "error: out of memory\n")
