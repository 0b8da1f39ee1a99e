"""Makes the generated files in data/."""

from data import generators
from data.network import matrix_text

_NETWORKS = {"ring": (4, 16), "path": (1, 5), "star": (6,), "grid": (9,), "complete": (3,)}


def inputs() -> dict[str, bytes]:
    """Each file's contents, by its path in data/."""
    networks = [(shape, nodes) for shape, sizes in _NETWORKS.items() for nodes in sizes]
    files = {
        f"networks/{shape}{nodes}.txt": matrix_text(generators.network(shape, nodes, 1)).encode()
        for shape, nodes in [*networks, ("random", 8)]
    }
    # No common rank count divides these images' sizes.
    return files | {
        "images/waves.pgm": b"".join(generators.image("waves", 127, 101, 1, plain=True)),
        "images/noise.pgm": b"".join(generators.image("noise", 67, 59, 1, plain=False)),
        "images/tiny.pgm": b"".join(generators.image("gradient", 3, 1, 1, plain=True)),
        "texts/prose.txt": b"".join(generators.text(40_001, 1)),
        "numbers/random.txt": b"".join(generators.numbers(101, 1)),
    }
