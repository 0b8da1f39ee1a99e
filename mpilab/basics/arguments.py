"""Argument types that several subcommands share."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a number from {least} to {most}")
        return int(text)

    return parse


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return value


rank_count = whole_number(1, 4096)
seconds = positive
seed = whole_number(0, 2**64 - 1)


def rank_counts(text: str) -> list[int]:
    return sorted({rank_count(word) for word in text.replace(",", " ").split() or [text]})


def add_workload_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--text", type=Path, metavar="FILE", help="UTF-8 text to search (default: generated prose)")
    add("--word", help="the word to count in it (default: the)")
