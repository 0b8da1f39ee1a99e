"""What a simulated cluster is, and the flags that choose one."""

import argparse
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mpilab.basics.errors import InputError, UsageError
from mpilab.launch import simulator

SHAPES = ("flat", "ring", "torus", "mesh", "fat-tree")
_SIDE = "[1-9][0-9]{0,3}"
_WITH_SIDES = re.compile(rf"(ring):({_SIDE})|(torus|mesh):({_SIDE}(?:x{_SIDE}){{0,2}})")

_SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9}
_MULTIPLES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_MULTIPLES |= {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30}
_RATES = {"B/s": 1, "Bps": 1, "bit/s": 1 / 8, "b/s": 1 / 8, "bps": 1 / 8}
_BYTES_A_SECOND = {m + r: a * b for m, a in _MULTIPLES.items() for r, b in _RATES.items()}


@dataclass(frozen=True)
class Cluster:
    shape: str | Path = "flat"  # one of SHAPES, or a platform file
    sides: tuple[int, ...] = ()  # of a ring, torus or mesh; by default as square as the ranks allow
    latency: float = 5e-6  # seconds for each link
    bandwidth: float = 1e9  # bytes a second, in each direction
    count_computation: bool = False
    settings: Mapping[str, str] = field(default_factory=dict)  # SimGrid's, in place of mpilab's
    count_work: bool = False  # each basic block of a program that counts them takes a nanosecond

    def sides_for(self, ranks: int) -> tuple[int, ...]:
        if self.sides:
            if ranks > math.prod(self.sides):
                nodes = math.prod(self.sides)
                raise UsageError(f"--cluster {self.name} has {nodes} nodes, too few for {ranks}")
            return self.sides
        return (ranks,) if self.shape == "ring" else squarest_sides(ranks)

    @property
    def alpha(self) -> float:
        """The latency between the nearest nodes, which on a switch are two links apart."""
        return self.latency * (1 if self.shape in ("ring", "torus", "mesh") else 2)

    @property
    def name(self) -> str:
        if isinstance(self.shape, Path):
            return self.shape.name
        return f"{self.shape}:{'x'.join(map(str, self.sides))}" if self.sides else self.shape

    def __str__(self) -> str:
        computation = "computation " + ("counted" if self.count_computation else "not counted")
        computation = "work counted" if self.count_work else computation
        if isinstance(self.shape, Path):
            return f"{self.name}, {computation}"
        links = f"links of {self.latency * 1e6:g} µs and {self.bandwidth / 1e9:g} GB/s"
        return f"{self.name}, {links}, {computation}"


def squarest_sides(nodes: int) -> tuple[int, int]:
    short = max(side for side in range(1, math.isqrt(nodes) + 1) if nodes % side == 0)
    return nodes // short, short


def _quantity(
    units: Mapping[str, float], least: float, most: float, expected: str
) -> Callable[[str], float]:
    def parse(text: str) -> float:
        found = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(\S*)", text.strip())
        if found and (not found[2] or found[2] in units):
            value = float(found[1]) * units.get(found[2], 1)
            if least <= value <= most:
                return value
        raise argparse.ArgumentTypeError(f"{text!r} is not {expected}")

    return parse


latency = _quantity(_SECONDS, 0, 0.5, "a time of up to 0.5 s, such as 5us, 1ms or 5e-6")
bandwidth = _quantity(
    _BYTES_A_SECOND, 1e3, 1e15, "a rate of 1 kB/s or more, such as 1GB/s, 100Mbps or 1e9"
)


def add_link_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--latency", type=latency, metavar="TIME", help="of a simulated link (default: 5us)")
    add("--bandwidth", type=bandwidth, metavar="RATE", help="of a simulated link (default: 1GB/s)")


def links_from(args: argparse.Namespace) -> dict[str, Any]:
    """Those of Cluster's fields that the flags give."""
    given = {"latency": args.latency, "bandwidth": args.bandwidth}
    return {name: value for name, value in given.items() if value is not None}


def add_cluster_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cluster",
        metavar="C",
        help=f"simulate: {', '.join(SHAPES)}, a size such as mesh:8x4, or a SimGrid platform file",
    )
    add_link_arguments(parser)
    parser.add_argument(
        "--count-computation",
        action="store_true",
        help="add this machine's computing time to the simulated time, which then varies",
    )
    parser.add_argument(
        "--count-work",
        action="store_true",
        help="add the work of your own program, counted so that every run takes the same time",
    )


def _shape_and_sides(name: str) -> tuple[str | Path, tuple[int, ...]]:
    if name in SHAPES:
        return name, ()
    if found := _WITH_SIDES.fullmatch(name):
        sides = tuple(map(int, (found[2] or found[4]).split("x")))
        if math.prod(sides) > 4096:
            raise UsageError(f"--cluster {name}: the limit is 4096 nodes")
        return found[1] or found[3], sides
    if Path(name).is_file():
        return Path(name).absolute(), ()
    if Path(name).suffix or "/" in name:
        raise InputError(f"{name}: there is no such platform file")
    raise UsageError(f"--cluster must be {', '.join(SHAPES)} or a platform file, not {name!r}")


def cluster_from(args: argparse.Namespace) -> Cluster | None:
    links, count_work = links_from(args), getattr(args, "count_work", False)
    if args.cluster is None:
        if links or args.count_computation:
            raise UsageError("--latency, --bandwidth and --count-computation need --cluster")
        if count_work:
            raise UsageError("--count-work needs --cluster")
        return None
    if count_work and args.count_computation:
        raise UsageError("--count-work does not go with --count-computation")
    shape, sides = _shape_and_sides(args.cluster)
    if links and isinstance(shape, Path):
        raise UsageError("a platform file has its own links; leave out --latency and --bandwidth")
    simulator.require()
    counting = {"count_computation": args.count_computation, "count_work": count_work}
    return Cluster(shape, sides, **counting, **links)
