"""Runs the suite's programs as a user would."""

import gc
import importlib
import multiprocessing
import os
import re
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import jsonschema  # noqa: F401 (so that each fork has it already)
import psutil
from abilities import skip_if_refused

from mpilab import cli, launch
from mpilab.basics import paths
from mpilab.basics.process import Limits, Result, run_process

SOURCE = Path(__file__).resolve().parents[2]
OPEN_MPI = "Open MPI" in run_process([paths.MPIEXEC, "--version"], Limits()).stdout


def lab(name, ranks, *args, **job):
    return launch.run(launch.Job(ranks, [paths.BIN / name, *map(str, args)], **job))


def _main(args, cwd, files):
    gc.freeze()  # or a collection would copy every page that the fork shares
    os.chdir(cwd or ".")
    for descriptor, file in enumerate(files):
        os.dup2(file.fileno(), descriptor)
    sys.stdout, sys.stderr = (os.fdopen(n, "w", 1, "utf-8", "surrogateescape") for n in (1, 2))
    sys.argv, tempfile.tempdir = ["mpilab", *args], None
    sys.exit(cli.main(args))


def mpilab(*args, cwd=None, seconds=600):
    """Runs in a fork of this process, because Python's imports outlast most commands.

    The manual's commands, and the tests of signals, start bin/mpilab itself.
    """
    args = list(map(str, args))
    if args and args[0] in cli.COMMANDS:
        importlib.import_module(f"mpilab.commands.{args[0]}")
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)]
        process = multiprocessing.get_context("fork").Process(target=_main, args=(args, cwd, files))
        process.start()
        process.join(seconds)
        stopped = "time" if process.is_alive() else None
        process.terminate()
        process.join()
        _, stdout, stderr = (
            os.pread(f.fileno(), 1 << 26, 0).decode(errors="replace") for f in files
        )
    skip_if_refused(result := Result(process.exitcode, stdout, stderr, 0, stopped))
    return result


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return value


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_refused(result, status, *words):
    """The program ended by itself with `status` and one line of error that holds `words`."""
    assert (result.status, result.stopped) == (status, None), result
    # Open MPI adds notices of its own: after a rule, or after "[host:pid]".
    lines = re.sub(r"(?m)^\[.+:\d+\] .*\n", "", result.stderr).split("-" * 40)[0].splitlines()
    assert len(lines) == 1 and lines[0].startswith("error: "), result.stderr
    assert result.stdout == ""
    for word in words:
        assert str(word) in lines[0]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path
