"""The oracle's inputs and their answers, from the sheets alone. It uses none of the labs' code."""

import ctypes
import random
import re
import string
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import networkx

OUTPUT = "levels.txt"


@dataclass(frozen=True)
class Trial:
    part: str  # of the rubric
    about: str
    ranks: int
    args: list[str]
    answer: list[int]
    files: Mapping[str, str] = field(default_factory=dict)
    network: networkx.Graph | None = None

    def __str__(self) -> str:
        return f"mpirun -n {self.ranks} ./program {' '.join(self.args)}  # {self.about}"


def _histogram(draw: random.Random, ranks: int, extra_links: int, most_side: int) -> Trial:
    order = draw.sample(range(ranks), ranks)
    network = networkx.empty_graph(ranks)
    network.add_edges_from((order[k], draw.choice(order[:k])) for k in range(1, ranks))
    network.add_edges_from(draw.sample(order, 2) for _ in range(extra_links))
    width, height = (draw.randint(most_side // 2 + 1, most_side) for _ in range(2))
    favourite = draw.randrange(256)  # In a large image, its count outgrows a short.
    rows = [
        [draw.choice([draw.randrange(256), favourite]) for _ in range(width)] for _ in range(height)
    ]
    rows[0][0], rows[-1][-1] = 255, 0
    matrix = [[int(network.has_edge(i, j)) for j in range(ranks)] for i in range(ranks)]

    def lines(table: list[list[int]]) -> str:
        return "".join(" ".join(map(str, row)) + "\n" for row in table)

    name, comment = f"{ranks}-{width}x{height}", "# drawn at random\n" * (ranks % 2)
    files = {f"{name}.pgm": f"P2\n{comment}{width} {height}\n255\n{lines(rows)}"}
    files[f"{name}.txt"] = lines(matrix)
    counts = Counter(level for row in rows for level in row)
    about = f"{width * height} pixels and {network.number_of_edges()} links"
    args = [*files, str(draw.randrange(ranks)), OUTPUT]
    return Trial("a", about, ranks, args, [counts[level] for level in range(256)], files, network)


def _count(draw: random.Random, part: str, ranks: int, words: int, letters: int) -> Trial:
    """Much of the text is the word itself, and much of the rest is nearly the word."""
    alphabet = string.ascii_letters + "_"
    word = "".join(draw.choices(alphabet, k=letters))
    near = [word[:-1], word[1:], word.swapcase(), word[::-1]]
    near += [(side + word)[:15] for side in "Aaz"] + [(word + side)[-15:] for side in "AZz"]
    others = ["".join(draw.choices(alphabet, k=draw.randint(1, 9))) for _ in range(40)]
    pools = draw.choices([[word], list(filter(None, near)), others], (6, 2, 2), k=words - 2)
    gaps = draw.choices([" ", "\n", ", ", ".\n\n", "-", "7", "@", "{"], (20, 3, *[1] * 6), k=words)
    text = "".join(map(str.__add__, [word, *map(draw.choice, pools)], gaps)) + word
    text += "\n" * (ranks % 2)
    file, answer = f"{part}-{ranks}-{words}.txt", re.findall("[A-z]+", text).count(word)
    return Trial(part, f"{words} words", ranks, [file, word, part], [answer], {file: text})


def _sort(ranks: int, count: int) -> Trial:
    libc = ctypes.CDLL(None)
    libc.srand(1)  # as if it had never been seeded
    values = [libc.rand() % 99999 + 1 for _ in range(count)]
    about = f"{count} values, with a remainder of {count % ranks}"
    return Trial("sort", about, ranks, [str(count)], sorted(values))


def _histograms(draw: random.Random) -> list[Trial]:
    shapes = [(3, 2, 30), (7, 6, 50), (5, 0, 2), (2, 0, 600), (10, 2, 40), (1, 0, 9)]
    return [_histogram(draw, *shape) for shape in shapes]


def _counts(draw: random.Random) -> list[Trial]:
    shapes = [("b2", 3, 503, 4), ("b1", 5, 1999, 15), ("b2", 2, 99_999, 2), ("b1", 3, 130_000, 3)]
    shapes += [("b2", 6, 4, 1), ("b1", 1, 60, 7)]
    return [_count(draw, *shape) for shape in shapes]


def _sorts(draw: random.Random) -> list[Trial]:
    even = [_sort(ranks, ranks * draw.randint(20, most)) for ranks, most in ((4, 40), (7, 3000))]
    return [*even, _sort(2, 2), _sort(5, 5 * draw.randint(9, 99) + 3), _sort(3, 2), _sort(1, 30)]


TRIALS: dict[str, Callable[[random.Random], list[Trial]]] = {
    "ImplementationA.cpp": _histograms,
    "ImplementationB.cpp": _counts,
    "Sort.cpp": _sorts,
}
