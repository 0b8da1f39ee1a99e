"""The input that this lab is timed on, and the check of its answer."""

from pathlib import Path

from data import generators
from data.network import matrix_text
from mpilab.basics.files import write_bytes, write_text
from mpilab.measuring.workloads import Request, Unsuitable, Workload, output_checker

from . import reference

IMAGE_SIDES = (2001, 1999)


def histogram(scratch: Path, sides: tuple[int, int] = IMAGE_SIDES, shape: str = "grid") -> Workload:
    image, output = scratch / "image.pgm", scratch / "histogram.txt"
    write_bytes(image, generators.image("waves", *sides, seed=1, plain=False))

    def values(ranks: int) -> dict[str, object]:
        matrix = scratch / f"{shape}{ranks}.txt"
        write_text(matrix, matrix_text(generators.network(shape, ranks)))
        return {"image": image, "matrix": matrix, "output": output}

    description = f"{sides[0]} × {sides[1]} pixels, on a {shape} network"
    return Workload(
        description, values, output_checker(output, reference.histogram(image.read_bytes()))
    )


def workload(request: Request) -> Workload:
    """An experiment's cases are the network's shapes, and its size is the image's side."""
    if request.case is None:
        return histogram(request.scratch)
    side, shapes = request.size or IMAGE_SIDES[0], generators.NETWORK_SHAPES
    if request.case not in shapes or side > 10_000:
        raise Unsuitable(f"cases among {', '.join(shapes)}, and a size up to 10000")
    return histogram(request.scratch, (side, side), str(request.case))
