"""mpilab generate: seeded images, texts, numbers and networks."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from data import generators
from data.network import matrix_text
from mpilab.basics import arguments
from mpilab.basics.files import write_bytes
from mpilab.basics.labs import all_labs
from mpilab.grading import samples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", metavar="KIND", required=True)

    def add_kind(name: str, summary: str) -> argparse.ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=summary)
        kind.add_argument("--seed", type=arguments.seed, default=1, help="(default: 1)")
        kind.add_argument("--out", type=Path, metavar="FILE", help="(default: standard output)")
        return kind

    image = add_kind("image", "a grey PGM image")
    side = arguments.whole_number(1, 1 << 20)
    image.add_argument("--width", type=side, default=640, help="(default: 640)")
    image.add_argument("--height", type=side, default=480, help="(default: 480)")
    image.add_argument("--pattern", choices=generators.IMAGE_PATTERNS, default="waves")
    image.add_argument("--binary", action="store_true", help="write P5, not plain P2")

    size = arguments.whole_number(0, 1 << 40)
    text = add_kind("text", "English-like prose in UTF-8")
    text.add_argument("--bytes", type=size, default=100_000, help="(default: 100000)")
    numbers = add_kind("numbers", "random 32-bit integers, one a line")
    numbers.add_argument("--count", type=size, default=1000, help="(default: 1000)")

    graph = add_kind("graph", "the adjacency matrix of a connected network")
    graph.add_argument("--shape", choices=generators.NETWORK_SHAPES, default="ring")
    graph.add_argument("--nodes", type=arguments.rank_count, default=4, help="(default: 4)")

    summary = "the generated files of data/, and the labs' reference outputs"
    everything = kinds.add_parser("samples", help=summary, description=summary)
    everything.add_argument("--out", type=Path, metavar="DIR", required=True)
    labs = [lab.name for lab in all_labs()]
    everything.add_argument("--lab", choices=labs, help="only this lab's expected/")


def _pieces(args: argparse.Namespace) -> Iterable[bytes]:
    if args.kind == "image":
        return generators.image(args.pattern, args.width, args.height, args.seed, not args.binary)
    if args.kind == "text":
        return generators.text(args.bytes, args.seed)
    if args.kind == "numbers":
        return generators.numbers(args.count, args.seed)
    return [matrix_text(generators.network(args.shape, args.nodes, args.seed)).encode()]


def run(args: argparse.Namespace) -> int:
    if args.kind == "samples":
        lab = next((lab for lab in all_labs() if lab.name == args.lab), None)
        files = samples.expected_files(lab) if lab else samples.generated_files()
        for name, contents in files.items():
            write_bytes(args.out / name, [contents])
    elif args.out:
        write_bytes(args.out, _pieces(args))
    else:
        sys.stdout.buffer.writelines(_pieces(args))
        sys.stdout.buffer.flush()
    return 0
