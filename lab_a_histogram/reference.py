"""The right answers, from serial code that shares nothing with the lab's programs."""

import re
from collections import Counter

from data.network import Network

_GAP = rb"(?:\s|#[^\r\n]*)+"
_PGM_HEADER = re.compile(rb"P([25])" + (_GAP + rb"(\d+)") * 3 + rb"(?:#[^\r\n]*)?\s")


def pixels(pgm: bytes) -> bytes:
    """Raises ValueError unless `pgm` is a whole 8-bit PGM image."""
    header = _PGM_HEADER.match(pgm)
    if not header or int(header[4]) > 255:
        raise ValueError("this is not an 8-bit PGM image")
    size = int(header[2]) * int(header[3])
    raster = pgm[header.end() :]
    if header[1] == b"2":
        raster = bytes(map(int, re.sub(rb"#[^\r\n]*", b"", raster).split()[:size]))
    if len(raster) < size:
        raise ValueError("the image is truncated")
    return raster[:size]


def histogram(pgm: bytes) -> list[int]:
    counts = Counter(pixels(pgm))
    return [counts[level] for level in range(256)]


def image_width(pgm: bytes) -> int:
    header = _PGM_HEADER.match(pgm)
    return int(header[2]) if header else 0


def bfs_parents(network: Network, initiator: int) -> dict[int, int]:
    """Each other node's parent: its lowest neighbour among those one step nearer."""
    parents: dict[int, int] = {}
    level = {initiator}
    while level:
        level, nearer = {n for node in level for n in network[node]}, level
        level -= parents.keys() | {initiator}
        parents |= {node: min(network[node] & nearer) for node in level}
    return parents
