"""The large inputs that several benchmarks share."""

import re
import zlib
from collections import Counter
from itertools import repeat
from pathlib import Path

from data import generators
from data.network import matrix_text
from mpilab.basics.errors import InputError
from mpilab.measuring.benchmarking import Bench

VALUES = 20_000_000


def image(bench: Bench, pattern: str, *, plain: bool) -> Path:
    side = 8192 if plain else 16384
    height = bench.scaled(side)
    name = f"{pattern}-{side}x{height}-P{2 if plain else 5}.pgm"
    return bench.input(name, generators.image(pattern, side, height, 1, plain))


def pair_network(bench: Bench) -> Path:
    return bench.input("pair.txt", [matrix_text(generators.network("path", 2)).encode()])


def prose(bench: Bench) -> Path:
    size = bench.scaled(500_000_000)
    if not bench.text:
        return bench.input(f"prose-{size}.txt", generators.text(size, 1))
    book = bench.text.read_bytes() + b"\n"
    copies = max(1, round(size / len(book)))
    return bench.input(f"prose-{zlib.crc32(book):x}-{copies}.txt", repeat(book, copies))


def rare_word(text: Path) -> str:
    """The longest of the rarest words near the start."""
    with text.open("rb") as file:
        counts = Counter(re.findall(rb"(?<= )[a-z]+(?=[ .])", file.read(5_000_000)))
    if not counts:
        raise InputError(f"{text}: it holds no English words")
    return min(counts, key=lambda word: (counts[word], -len(word))).decode()


def numbers(bench: Bench) -> Path:
    count = bench.scaled(VALUES)
    return bench.input(f"numbers-{count}.txt", generators.numbers(count, 1))
