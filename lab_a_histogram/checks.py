"""Part A's cases."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from data import generators
from data.network import Network, matrix_text
from mpilab.basics.network import read_network
from mpilab.basics.table import MOST_RANKS, Table
from mpilab.grading.model import OUTPUT_FILE, Case, Lab, Option, Options
from mpilab.grading.rules import SCATTER_OPTIONS

from . import causes, reference
from .answers import IMAGE, MATRIX, with_image
from .rules import RULES

# No rank count up to 16 divides these. The large ones stay within the course's own images.
_SMALL_SIDES = (37, 41, 43, 47, 53, 59, 61, 67)
_LARGE_SIDES = (401, 409, 419, 421, 431, 433)
_TAILED_TRIANGLE = [frozenset(row) for row in ({1, 2}, {0, 2}, {0, 1, 3}, {2})]


def _case(
    name: str, about: str, pgm: bytes, network: Network, initiator: int, options: Options
) -> Case:
    fixed = options["initiators"]
    args = [IMAGE, MATRIX, *([] if fixed else [str(initiator)]), OUTPUT_FILE]
    # The course's matrix has no final newline, and some readers depend on that.
    files = {IMAGE: pgm, MATRIX: matrix_text(network).rstrip().encode()}
    bare = Case(
        name, "", len(network), args, files, lambda _: None, 0, network, fixed or [initiator]
    )
    case, width = with_image(bare, pgm), reference.image_width(pgm)
    start = "" if fixed else f", initiator {initiator}"
    return replace(case, about=f"{about}{start}, {width} x {case.items // width} pixels")


def _image(
    draw: random.Random, sides: Sequence[int], comment: bool = False, pattern: str = "noise"
) -> bytes:
    width, height = draw.sample(sides, 2)
    pgm = b"".join(generators.image(pattern, width, height, draw.getrandbits(32), plain=True))
    return pgm.replace(b"P2\n", b"P2\n# noise.pgm\n") if comment else pgm


def _cases(draw: random.Random, options: Options) -> list[Case]:
    def shape(name: str, nodes: int) -> Network:
        return generators.network(name, nodes, draw.getrandbits(32))

    small = partial(_image, draw, _SMALL_SIDES)
    large = partial(_image, draw, _LARGE_SIDES, True, "pale")  # its white overflows 16 bits
    plans = [
        ("pair", "two linked ranks", small(), shape("path", 2), 1),
        ("triangle", "a triangle", small(comment=True), shape("complete", 3), draw.randrange(3)),
        ("ring", "a ring of 4", _image(draw, (32, 36)), shape("ring", 4), 0),
        ("tail", "a triangle with a tail", small(pattern="dark"), _TAILED_TRIANGLE, 3),
        ("path", "a path of 5", small(), shape("path", 5), draw.choice([0, 4])),
        ("star", "a star of 6 round rank 0", small(), shape("star", 6), draw.randrange(2, 5)),
        ("irregular", "an irregular network", small(), shape("random", 7), draw.randrange(1, 7)),
        ("large", "a grid of 8", large(), shape("grid", 8), 6),
    ]
    if options["one_rank"]:
        plans.append(("alone", "one rank", small(), shape("path", 1), 0))
    fewest = max(options["initiators"], default=0) + 1
    return [_case(*plan, options) for plan in plans if len(plan[3]) >= fewest]


def _own_case(name: str, table: Table, options: Options) -> Case:
    table.allow("image", "matrix", "initiator")
    image, matrix = table.path("image"), table.path("matrix")
    network = read_network(matrix)
    if not max(options["initiators"], default=0) < len(network) <= MOST_RANKS:
        table.fail("matrix", f"it needs the initiator among its nodes, and at most {MOST_RANKS}")
    initiator = table.whole("initiator", 0, len(network) - 1, 0)
    try:
        about = f"{image.name} on {matrix.name}"
        return _case(name, about, image.read_bytes(), network, initiator, options)
    except (ValueError, ZeroDivisionError) as error:
        table.fail("image", f"{image} is not a whole 8-bit PGM image: {error}")


LAB = Lab(
    _cases,
    _own_case,
    RULES,
    SCATTER_OPTIONS | {"initiators": Option([]), "one_rank": Option(False)},
    dirty_memory=True,
    suspects=causes.SUSPECTS,
    remainder=causes.REMAINDER,
)
