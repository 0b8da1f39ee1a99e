"""Seeded inputs. The same arguments give the same bytes on every machine."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np

from data.network import Network

IMAGE_PATTERNS = ("waves", "noise", "gradient", "flat", "dark", "pale")
NETWORK_SHAPES = ("ring", "path", "star", "grid", "complete", "random")

_STORY = Path(__file__).parent / "texts" / "lighthouses.txt"
_RARE_SENTENCE = "It was unaccountable."
_PIECE = 1 << 20  # large outputs come in pieces of about this many items


def _frozen_random(seed: int) -> np.random.RandomState:
    """Unlike NumPy's newer generators, this one promises the same stream in every release."""
    return np.random.RandomState(divmod(seed, 2**32))


def _pixels(pattern: str, rows: range, width: int, draw: np.random.RandomState) -> np.ndarray:
    shape = (len(rows), width)
    y = np.arange(rows.start, rows.stop, dtype=np.int32)[:, None]
    x = np.arange(width, dtype=np.int32)[None, :]
    if pattern == "flat":
        return np.full(shape, 128)
    if pattern == "gradient":
        return (x + y) % 256
    noise = np.frombuffer(draw.bytes(len(rows) * width), np.uint8).reshape(shape)
    if pattern == "noise":
        return noise
    if pattern == "dark":
        return noise % 200
    if pattern == "pale":
        return np.where((x + y) % 2, 255, noise)
    # Smooth slopes under a fine grain, like a photograph.
    return abs(x % 192 - 96) + abs(y % 288 - 144) + noise % 16


def image(pattern: str, width: int, height: int, seed: int, plain: bool) -> Iterator[bytes]:
    """A PGM file. A plain one has a line for each row, as the course's readers expect."""
    yield f"P{2 if plain else 5}\n{width} {height}\n255\n".encode()
    draw = _frozen_random(seed)
    numerals = np.array([f"{value} ".encode().rjust(4, b"\0") for value in range(256)])
    step = max(1, _PIECE // width)
    for top in range(0, height, step):
        pixels = _pixels(pattern, range(top, min(top + step, height)), width, draw)
        if plain:
            text = numerals[pixels].view(np.uint8)
            text[:, -1] = ord("\n")
            yield text[text != 0].tobytes()
        else:
            yield pixels.astype(np.uint8).tobytes()


def _paragraphs(draw: random.Random) -> Iterator[str]:
    """Each word follows one that it follows somewhere in the story."""
    story = _STORY.read_text(encoding="utf-8").split("\n", 1)[1].split()
    followers = defaultdict(list)
    for word, follower in pairwise([*story, story[0]]):
        followers[word].append(follower)
    word = story[-1]
    while True:
        words: list[str] = []
        while len(words) < 60 or not word.endswith("."):
            word = draw.choice(followers[word])
            words.append(word)
        if draw.random() < 0.001:
            words.append(_RARE_SENTENCE)
        yield "".join(" ".join(words[i : i + 14]) + "\n" for i in range(0, len(words), 14)) + "\n"


def text(size: int, seed: int) -> Iterator[bytes]:
    """Exactly `size` bytes of UTF-8 with the words, punctuation and rhythm of English prose."""
    draw = random.Random(seed)
    fresh = _paragraphs(draw)
    pool: list[bytes] = []
    while size > 0:
        if len(pool) < 10_000:
            pool.append(paragraph := next(fresh).encode())
        else:
            paragraph = draw.choice(pool)
        if len(paragraph) > size:
            paragraph = paragraph[: paragraph.rfind(b" ", 0, size) + 1].ljust(size, b"\n")
        size -= len(paragraph)
        yield paragraph


def numbers(count: int, seed: int) -> Iterator[bytes]:
    """Random integers from the whole 32-bit range, one a line."""
    draw = _frozen_random(seed)
    for start in range(0, count, _PIECE):
        values = np.frombuffer(draw.bytes(4 * min(_PIECE, count - start)), "<i4")
        yield ("\n".join(map(str, values.tolist())) + "\n").encode()


def _links(shape: str, nodes: int, draw: random.Random) -> list[tuple[int, int]]:
    if shape == "path":
        return list(pairwise(range(nodes)))
    if shape == "ring":
        return list(pairwise([*range(nodes), 0]))
    if shape == "star":
        return [(0, leaf) for leaf in range(nodes)]
    if shape == "complete":
        return list(combinations(range(nodes), 2))
    if shape == "grid":  # as square as possible, so the last row may be short
        width = math.ceil(math.sqrt(nodes))
        across = [(node - 1, node) for node in range(nodes) if node % width]
        return across + [(node - width, node) for node in range(width, nodes)]
    # A random tree keeps the network connected, and the extra links give it cycles.
    order = draw.sample(range(nodes), nodes)
    tree = [(order[i], order[draw.randrange(i)]) for i in range(1, nodes)]
    return tree + [(draw.randrange(nodes), draw.randrange(nodes)) for _ in range(nodes)]


def network(shape: str, nodes: int, seed: int = 0) -> Network:
    neighbours: list[set[int]] = [set() for _ in range(nodes)]
    for a, b in _links(shape, nodes, random.Random(seed)):
        neighbours[a].add(b)
        neighbours[b].add(a)
    return [frozenset(others - {node}) for node, others in enumerate(neighbours)]
