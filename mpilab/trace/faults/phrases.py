"""How the explanations name an observation's two calls."""

from mpilab.trace.model import Observation
from mpilab.trace.wording import counted


def call(seen: Observation) -> str:
    """`MPI_Send at ring.c:21`"""
    return f"{seen.text('call')}{seen.site.at}"


def other(seen: Observation) -> str:
    """In a loop, both may be the same line."""
    is_earlier = seen.other_site is seen.site and seen.other_rank == seen.rank
    return f"{'an earlier ' * is_earlier}{seen.text('other')}{seen.other_site.at}"


def where(seen: Observation) -> str:
    """`at ring.c:21, `: the start of a sentence."""
    return f"at {seen.site}, " if seen.site.line else ""


def size(seen: Observation, name: str = "bytes") -> str:
    return counted(seen.number(name), "byte")
