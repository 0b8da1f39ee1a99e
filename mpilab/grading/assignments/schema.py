"""The keys of an assignment's part, as a JSON Schema."""

from mpilab.basics.table import MOST_RANKS
from mpilab.basics.toml_file import (
    FLAG,
    NAME,
    NUMBER,
    TABLE,
    TEXT,
    Schema,
    list_of,
    one_of,
    table,
    table_of,
    whole,
)
from mpilab.grading.model import ANSWERS
from mpilab.grading.rules import HYGIENE
from mpilab.launch.simulator.clusters import SHAPES as CLUSTERS

SPEEDUP, BUFFERS = "speedup", "buffers"
SHAPES = ("ring", "line", "grid", "torus", "tree", "hypercube", "star", "matrix")
BINARY_TYPES = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
BINARY_TYPES += ["float32", "float64"]
WEIGHT = {"if": {"type": "string"}, "then": one_of(["warn", "off"]), "else": NUMBER}
SHARE = NUMBER | {"exclusiveMinimum": 0, "maximum": 1}
SHARE["description"] = "a share: above 0, and at most 1"
_MOST_SIMULATED_RANKS = 256
_POSITIVE = NUMBER | {"exclusiveMinimum": 0, "description": "a number above 0"}


def _one_or_more(item: Schema, *, empty: bool = True) -> Schema:
    return {"if": {"type": "array"}, "then": list_of(item, empty=empty), "else": item}


_TEXTS = _one_or_more(TEXT)
_WORD = {"type": ["string", "number"], "description": "text in quotes, or a number"}
_RIGHT_ANSWER = {"expected": TEXT, "pattern": _TEXTS, "checker": TEXT}
_INPUT = {
    "args": {"if": {"type": "string"}, "else": list_of(_WORD)},
    "inputs": {"if": {"type": "object"}, "then": table_of(TEXT), "else": _TEXTS},
    "generate": TEXT,
    "stdin": TEXT,
    "stdin_text": TEXT,
    "output": TEXT,
} | _RIGHT_ANSWER
_CASE = table(
    {"name": NAME, "ranks": _one_or_more(whole(1, MOST_RANKS), empty=False), "hidden": FLAG}
    | _INPUT,
    required=["ranks"],
)
_BOUND = {"at_most": _POSITIVE}
SETTINGS: dict[str, dict[str, Schema]] = {
    ANSWERS: {
        "compare": one_of(["text", "lines", "numbers", "binary"]),
        "tolerance": NUMBER,
        "rounding": FLAG,
        "words": FLAG,
        "ignore": _TEXTS,
        "only": _TEXTS,
        "mask": _TEXTS,
        "type": one_of(BINARY_TYPES),
        "skip": whole(0, 1 << 30),
    }
    | _RIGHT_ANSWER,
    "calls": dict.fromkeys(("require", "allow", "forbid"), _TEXTS)
    | {"at_most": table_of(whole(0, 10**9))},
    "overlap": {"at_least": SHARE},
    "neighbours": {
        "shape": one_of(SHAPES),
        "dimensions": whole(1, 6),
        "diagonals": FLAG,
        "strips": FLAG,
        "every_link": FLAG,
        "matrix": _TEXTS,
        **dict.fromkeys(("root_messages", "other_messages"), whole(0, 10**6)),
    },
    "traffic": _BOUND,
    "messages": _BOUND,
    BUFFERS: {},
    "data": {},
    "work": {},
    SPEEDUP: {
        "ranks": _one_or_more(whole(1, _MOST_SIMULATED_RANKS), empty=False),
        "full": _POSITIVE,
        "target": _POSITIVE,
        "cluster": one_of(CLUSTERS),
        "latency": _WORD,
        "bandwidth": _WORD,
        "timed": FLAG,
        "repeats": whole(1, 25),
    }
    | _INPUT,
    **{key: {} for key in HYGIENE},
}
_NEEDED = {"neighbours": ["shape"], SPEEDUP: ["ranks"]}


def check_schema(rule: str) -> Schema:
    """A check is a weight alone, or a table. A rule of checks.py has no settings of its own."""
    keys = {"weight": WEIGHT, "title": TEXT, "rule": TEXT} | SETTINGS.get(rule, {})
    keys |= {} if rule in (ANSWERS, SPEEDUP) else {"cases": _one_or_more(_WORD, empty=False)}
    as_table = table(keys, required=["weight", *_NEEDED.get(rule, [])])
    return {"if": {"type": "object"}, "then": as_table, "else": WEIGHT}


PART = table(
    {
        "title": TEXT,
        "points": NUMBER,
        "slip": SHARE,
        "build": TEXT,
        "program": TEXT,
        **dict.fromkeys(("sources", "flags", "files", "provided", "handout"), _TEXTS),
        **dict.fromkeys(("reference", "serial", "starter", "recorded"), TEXT),
        "options": TABLE,
        "cases": list_of(_CASE),
        "checks": TABLE | {"properties": {rule: check_schema(rule) for rule in SETTINGS}},
    },
    required=["points", "checks"],
)
