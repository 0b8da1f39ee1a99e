"""A cluster as SimGrid reads it: a platform file, and the host of each rank."""

import math
import re
from itertools import product
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from mpilab.basics.errors import InputError
from mpilab.launch.simulator.clusters import Cluster

HOST_SPEED = "1Gf"
_SWITCH_PORTS = 8  # downwards, in a fat tree
_MOST_HOSTS = 1 << 20
_MOST_BYTES = 1 << 28

# SimGrid insists on this, and fetches nothing.
_PROLOG = '<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">'
_PLATFORM = """
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{last}" speed="{speed}"
           lat="{latency!r}s" bw="{bandwidth!r}Bps" loopback_lat="0s" loopback_bw="1PBps"
           {topology}/>
</platform>
"""


class _Layout(NamedTuple):
    nodes: int
    topology: str  # attributes of the <cluster>
    used: list[int]  # in the order of the ranks


def _torus(sides: list[int], used: list[int]) -> _Layout:
    parameters = ",".join(str(side) for side in sides if side > 1)
    return _Layout(math.prod(sides), f'topology="TORUS" topo_parameters="{parameters}"', used)


def _mesh(sides: tuple[int, ...]) -> _Layout:
    """SimGrid has no mesh. In a corner of a torus twice as wide, no route wraps around."""
    wide = [2 * side - 1 for side in sides]
    strides = [math.prod(wide[:axis]) for axis in range(len(wide))]
    offsets = [range(0, side * stride, stride) for side, stride in zip(sides, strides, strict=True)]
    return _torus(wide, sorted(map(sum, product(*offsets))))


def _fat_tree(ranks: int) -> _Layout:
    """Every switch has as many links up as down, so the bisection is full."""
    down = [min(ranks, _SWITCH_PORTS)]
    while math.prod(down) < ranks:
        down.append(min(_SWITCH_PORTS, math.ceil(ranks / math.prod(down))))
    lists = [[len(down)], down, [1, *down[:-1]], [1] * len(down)]
    parameters = ";".join(",".join(map(str, numbers)) for numbers in lists)
    topology = f'topology="FAT_TREE" topo_parameters="{parameters}"'
    return _Layout(math.prod(down), topology, list(range(ranks)))


def _layout(cluster: Cluster, ranks: int) -> _Layout:
    if cluster.shape == "flat" or ranks == 1:
        return _Layout(ranks, "", list(range(ranks)))
    if cluster.shape == "fat-tree":
        return _fat_tree(ranks)
    sides = cluster.sides_for(ranks)
    return _mesh(sides) if cluster.shape == "mesh" else _torus(list(sides), list(range(ranks)))


def _in_a_zone(text: str) -> str:
    """SimGrid 4.0 crashes on a torus or a fat tree that is the whole platform."""

    def wrapped(found: re.Match[str]) -> str:
        return f'<zone id="mpilab" routing="Full">{found[1]}</zone>' if found[1] else found[0]

    return re.sub(r"(?s)<!--.*?-->|(<cluster\b(?:[^>]*/>|.*?</cluster>))", wrapped, text)


def built_in(cluster: Cluster, ranks: int) -> tuple[str, list[str]]:
    """The platform file's text, and the hosts."""
    nodes, topology, used = _layout(cluster, ranks)
    text = _PROLOG + _PLATFORM.format(
        last=nodes - 1,
        speed=HOST_SPEED,
        latency=cluster.latency,
        bandwidth=cluster.bandwidth,
        topology=topology,
    )
    return _in_a_zone(text), [f"node{node}" for node in used]


def _radicals(text: str, platform: Path) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,9})(?:-(\d{1,9}))?\s*", part)
        if not found:
            raise InputError(f"{platform}: the radical {text!r} is not like 0-15 or 0,2,4-7")
        span = range(int(found[1]), int(found[2] or found[1]) + 1)
        if len(numbers) + len(span) > _MOST_HOSTS:
            raise InputError(f"{platform}: the limit is {_MOST_HOSTS} hosts in a cluster")
        numbers += span
    return numbers


def from_file(platform: Path) -> tuple[str, list[str]]:
    """The text, and the hosts in its order. SimGrid's order is by name: node10 before node2."""
    if platform.stat().st_size > _MOST_BYTES:
        raise InputError(f"{platform}: the limit for a platform file is {_MOST_BYTES} bytes")
    try:
        body = re.sub(r"<\?xml[^>]*>|<!DOCTYPE[^>]*>", "", platform.read_text(encoding="utf-8-sig"))
        top = ElementTree.fromstring(body)
    except UnicodeDecodeError as error:
        raise InputError(
            f"{platform}: byte {error.start} is not UTF-8; save it as UTF-8"
        ) from error
    except ElementTree.ParseError as error:
        raise InputError(f"{platform}: this is not a SimGrid platform file: {error}") from error
    hosts = []
    for element in top.iter():
        if element.tag in ("host", "peer"):
            hosts.append(element.get("id", ""))
        elif element.tag in ("cluster", "cabinet"):
            prefix, suffix = element.get("prefix", ""), element.get("suffix", "")
            numbers = _radicals(element.get("radical", ""), platform)
            hosts += [f"{prefix}{number}{suffix}" for number in numbers]
    if not hosts:
        raise InputError(f"{platform}: this platform file has no <host> or <cluster>")
    is_one_cluster = [each.tag for each in top if each.tag != "config"] == ["cluster"]
    return _PROLOG + (_in_a_zone(body) if is_one_cluster else body), hosts


def hosts_chosen(hostfile: Path, known: list[str]) -> list[str]:
    """From lines `NAME` or `NAME:RANKS`."""
    hosts, names = [], set(known)
    lines = hostfile.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        found = re.fullmatch(r"(.+?)(?::([1-9][0-9]{0,3}))?", line.partition("#")[0].strip())
        if not found:
            continue
        if found[1] not in names:
            raise InputError(f"{hostfile}: line {number}: the platform has no host {found[1]!r}")
        hosts += [found[1]] * int(found[2] or 1)
    if not hosts:
        raise InputError(f"{hostfile}: it names no host")
    return hosts
