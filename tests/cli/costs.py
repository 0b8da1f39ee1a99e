"""Reads what the labs on collectives print."""

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process


def printed_fields(result):
    assert result.ok, result
    return dict(line.split(": ") for line in result.stdout.splitlines())


def printed_schedule(name, header, *args):
    """The rows of the CSV that the lab prints when it is run with no mpirun."""
    result = run_process([paths.BIN / name, *map(str, args)], Limits(60))
    assert result.ok, result
    first, *rows = result.stdout.splitlines()
    assert first == header
    return [tuple(map(int, row.split(","))) for row in rows]
