"""The names that mpilab 0.1.0 gave to the labs' serial code. Each lab has its own reference.py."""

from importlib import import_module
from typing import Any

_LABS = dict.fromkeys(["histogram", "image_width", "bfs_parents"], "lab_a_histogram")
_LABS |= {"word_counts": "lab_b_wordfreq", "classic_values": "lab_mergesort"}


def __getattr__(name: str) -> Any:
    if name not in _LABS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{_LABS[name]}.reference"), name)
