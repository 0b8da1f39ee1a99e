"""What mpilab demo shows after this lab has run."""

from pathlib import Path


def show(out: Path) -> None:
    pixels = sum(map(int, (out / "histogram.txt").read_bytes().split()))
    print(f"{pixels} pixels were counted, over this tree:")
    print((out / "tree.dot").read_text(encoding="utf-8"), end="")
