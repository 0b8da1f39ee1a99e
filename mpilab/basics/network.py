"""Reads a network's adjacency matrix."""

import subprocess
from pathlib import Path

from data.network import Network
from mpilab.basics import paths
from mpilab.basics.errors import InputError


def read_network(path: Path) -> Network:
    """Uses the labs' own reader, so that both accept the same files and give the same errors."""
    reader = subprocess.run(
        [paths.PRIVATE / "print_network", path], capture_output=True, errors="replace", check=False
    )
    if reader.returncode != 0:
        raise InputError(reader.stderr)
    return [frozenset(map(int, line.split())) for line in reader.stdout.splitlines()]
