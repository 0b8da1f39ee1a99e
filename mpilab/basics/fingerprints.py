"""Tells a skeleton that nobody has worked on, even where the labs' sources are not installed."""

import codecs
import hashlib
import json
from functools import cache
from pathlib import Path

from mpilab.basics import skeletons

FILE = "skeletons.json"  # stands in for the sources, in a lab's folder
_FORMAT = 1


def fingerprint(code: bytes) -> str:
    """An editor may have changed the spacing, or the ends of the lines."""
    return hashlib.sha256(b"".join(code.removeprefix(codecs.BOM_UTF8).split())).hexdigest()


@cache
def of_skeletons(lab: Path) -> dict[str, str]:
    if (lab / FILE).exists():
        return json.loads((lab / FILE).read_bytes())["skeletons"]
    return {
        name: fingerprint(skeletons.skeleton(source, solved=False).encode())
        for name, source in skeletons.sources(lab).items()
    }


def stored(lab: Path) -> bytes:
    return json.dumps({"format": _FORMAT, "skeletons": of_skeletons(lab)}).encode()
