"""Which argument MPI refused, or crashed on. Only the class of its error says where to look."""

import re
from collections.abc import Callable, Iterator

from mpilab.trace.model import Rank, Trace

_PEERS = {"dest": "sent to", "source": "asked for a message from", "target_rank": "accessed"}
_NO_STATUS = (
    "To do without a status, pass MPI_STATUS_IGNORE, or MPI_STATUSES_IGNORE in place of an array."
)
_Said = Iterator[tuple[str, str]]  # a cause and its mend


class _Arguments:
    """The letters are those of tracer/wrappers/generate.py."""

    def __init__(self, rank: Rank, ranks: int) -> None:
        self.rank, self.ranks, self.failure = rank, ranks, rank.failure
        self.size = next(iter(self.numbers("C", "").values() or self.numbers("W", "").values()), 0)

    def of(self, letter: str, *values: str) -> dict[str, str]:
        found = {key[1:]: value for key, value in self.failure.items() if key[:1] == letter}
        if self.failure.get("psendbuf") == "MPI_IN_PLACE":  # which makes MPI ignore these
            found = {name: value for name, value in found.items() if not name.startswith("send")}
        return {name: value for name, value in found.items() if value in values or not values}

    def numbers(self, letter: str, name: str) -> dict[str, int]:
        return {
            key: int(value)
            for key, value in self.of(letter).items()
            if re.search(name, key) and re.fullmatch("-?[0-9]{1,20}", value)
        }


def _rank(given: _Arguments) -> _Said:
    size = given.size
    ranks = given.numbers("n", "dest|source|rank|root|local_leader")
    # -1 and -2 may be MPI_PROC_NULL or MPI_ANY_SOURCE, so any other is blamed first.
    for name, value in sorted(ranks.items(), key=lambda pair: pair[1] in (-1, -2)):
        if size and not 0 <= value < size:
            deed = f"{_PEERS[name]} rank {value}" if name in _PEERS else f"gave {value} as {name}"
            exist = f"the ranks are 0 to {size - 1}" if size > 1 else "the only rank is 0"
            is_part = size != given.ranks
            exist = f"in that communicator {exist}" if is_part else exist
            advice = "Check how the rank is worked out, and how many ranks the program needs."
            if is_part:
                advice = "Each communicator numbers its ranks from 0. Ask MPI_Comm_rank about it."
            elif name in _PEERS and value == size:
                advice += " To wrap round, use (rank + 1) % size."
            yield f"rank {given.rank.number} {deed}, but {exist}", advice


def _tag(given: _Arguments) -> _Said:
    tags = sorted(given.numbers("n", "tag").items(), key=lambda pair: pair[1] == -1)
    advice = "A tag from 0 to 32767 works under every MPI. Only a receive may use MPI_ANY_TAG."
    for name, value in tags:
        if not 0 <= value < 32768:
            yield f"its {name} is {value}{', which is MPI_ANY_TAG' * (value == -1)}", advice


def _count(given: _Arguments) -> _Said:
    for name, value in given.numbers("n", "count|length|size").items():
        if value < 0:
            advice = (
                "A count cannot be negative. Check that it is set, and that it did not overflow."
            )
            yield f"its {name} is {value}", advice


def _handle(letter: str, null: str, how: str) -> Callable[[_Arguments], _Said]:
    def explain(given: _Arguments) -> _Said:
        for name in given.of(letter, "uncommitted"):
            yield f"its {name} was never committed", "Call MPI_Type_commit before you use it."
        for name in given.of(letter, "NULL"):
            yield f"its {name} is {null}", how
        for name in given.of(letter, "unknown"):
            advice = "Check that it was made, and that it has not been freed since."
            yield f"its {name} is not one that exists", advice

    return explain


def _operator(given: _Arguments) -> _Said:
    op, datatype = given.failure.get("Oop", ""), given.failure.get("Tdatatype", "")
    if op == "NULL":
        yield "its operator is MPI_OP_NULL", "Give one such as MPI_SUM."
    elif op in ("MPI_REPLACE", "MPI_NO_OP"):
        yield (
            f"its operator is {op}",
            "That one is only for one-sided calls such as MPI_Accumulate.",
        )
    elif op.startswith("MPI_") and datatype:
        advice = (
            "MPI's own operators work only on the basic datatypes that suit them, and MPI_MAXLOC "
            "only on pairs such as MPI_DOUBLE_INT. For anything else, use MPI_Op_create."
        )
        yield f"{op} does not work on {datatype.replace('derived', 'a derived datatype')}", advice


def _null(given: _Arguments) -> _Said:
    """Of several null pointers some may be meant, so then MPI's own words must choose."""
    nulls, said = given.of("p", "NULL"), given.failure.get("said", "")
    if "root" in given.of("n") and len(nulls) > 1:
        nulls = {name: value for name, value in nulls.items() if name in said}
    for name in nulls:
        if "status" in name and ("status" in said or "statuses" in said):
            yield "its status is NULL", _NO_STATUS
        elif "status" not in name:
            yield f"its {name} is a null pointer", "Pass the address of memory that this rank has."


def _buffer(given: _Arguments) -> _Said:
    if given.rank.call in ("MPI_Bsend", "MPI_Ibsend") and not given.of("p", "NULL"):
        advice = "Attach one with MPI_Buffer_attach, with MPI_BSEND_OVERHEAD for each message."
        yield "there is no attached buffer with room for the message", advice
    yield from _null(given)


_FREED = "A handle becomes that when it is freed."
_BY_CLASS: dict[str, Callable[[_Arguments], _Said]] = {
    "rank": _rank,
    "root": _rank,
    "tag": _tag,
    "count": _count,
    "type": _handle("T", "MPI_DATATYPE_NULL", _FREED),
    "comm": _handle(
        "C",
        "MPI_COMM_NULL",
        "A rank gets that when it frees a communicator, or is left out of a new one. Test for it.",
    ),
    "win": _handle("W", "MPI_WIN_NULL", _FREED),
    "group": _handle("G", "MPI_GROUP_NULL", _FREED),
    "op": _operator,
    "buffer": _buffer,
    "request": _null,
    "argument": lambda given: iter([*_null(given), *_count(given)]),
}


def explain_failure(rank: Rank, trace: Trace) -> tuple[list[str], str]:
    """Lines that give the cause, and the usual mend."""
    given = _Arguments(rank, len(trace.ranks))
    has_null_buffer = any(each.kind == "null-buffer" for each in trace.observations)  # said apart
    explain = _BY_CLASS.get(rank.failure.get("class", ""), lambda _: iter(()))
    if rank.ending == "crashed" and not has_null_buffer and "root" not in given.of("n"):
        explain = _null
    cause, advice = next(explain(given), ("", ""))
    said = rank.failure.get("said", "")
    said = said * (said.strip() != rank.error)
    return list(filter(None, [cause, said and f"MPI says: {said.strip()}"])), advice
