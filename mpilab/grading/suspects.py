"""The slips that a program for any lab may have. probing.py finds out whether it has them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from mpilab.grading.garbage import fresh_memory
from mpilab.grading.model import DEADLOCK, OUTPUT_FILE, Attempt, Case, Fault, Inquiry, Slip, Suspect
from mpilab.grading.verdicts import hung
from mpilab.trace.model import INVALID
from mpilab.trace.wording import listed

_FORM = ("wrong output format", "no output file")
# A 4 that is no part of a name or number, and does not count the arguments.
_FOUR = re.compile(
    r"""argv\s*\[\s*4|argc\s*[<>=!]+\s*4|"(?:\\.|[^"\\\n])*"|(?<![\w.'])(4)\b(?!\.)"""
)


def went_so_throughout(inquiry: Inquiry, predicted: Callable[[Attempt], bool]) -> bool:
    """One case may fit a mistake by chance. Every run that ended must, the right ones too."""
    ended = (each for each in inquiry.attempts if not each.ending)
    return bool(inquiry.failing.fault) and predicted(inquiry.failing) and all(map(predicted, ended))


def ended_on_several_sizes(inquiry: Inquiry) -> bool:
    """A small error fits many mistakes, until it has been seen on three numbers of ranks."""
    return len({each.case.ranks for each in inquiry.attempts if not each.ending}) >= 3


def right_but_for_its_form(holds_answer: Callable[[Case, str], bool]) -> Suspect:
    """For an answer that is printed in other words, or written to another file."""

    def where(attempt: Attempt) -> str | None:
        fault = attempt.run and attempt.case.judge(attempt.run.output)
        if attempt.ending or not (attempt.run and fault and fault.kind in _FORM):
            return None
        output = attempt.run.output
        files = {OUTPUT_FILE: output.written or b"", **output.others}
        texts = {name: data.decode(errors="replace") for name, data in files.items()}
        texts["what it printed"] = output.printed
        return next((name for name in texts if holds_answer(attempt.case, texts[name])), None)

    def suspect(inquiry: Inquiry) -> Iterator[Slip]:
        fault, place = inquiry.failing.fault, where(inquiry.failing)
        if fault and place:
            seen = f"{fault.seen}\nthe numbers in {place} are right, so only the form is wrong"
            yield Slip(replace(fault, seen=seen), explains=lambda attempt: bool(where(attempt)))

    return suspect


def _peer_off_the_end(inquiry: Inquiry) -> Iterator[Slip]:
    if not (run := inquiry.failing.run):
        return
    advice = (
        "A rank's number does not wrap round by itself. The rank on the left is "
        "(rank + size - 1) % size, and the one on the right is (rank + 1) % size."
    )
    faults = [
        Fault("peer -1", found.details[0], advice)
        for found in run.findings
        if found.kind == "peer-minus-one"
    ]
    for rank in run.trace.ranks:
        if rank.events and (last := rank.events[-1]).peer == INVALID:
            seen = f"rank {last.rank} names a rank that does not exist in {last.call}{last.site.at}"
            faults.append(Fault("peer out of range", seen, advice))
    for fault in faults[:1]:
        yield Slip(fault, macro="MPILAB_WRAP_PEERS", evident=fault.kind == "peer -1")


def _tags(inquiry: Inquiry) -> Iterator[Slip]:
    ending = inquiry.failing.ending
    if (
        ending
        and ending.kind == DEADLOCK
        and (seen := re.search(".* asks for tag .*", ending.seen))
    ):
        advice = "A receive takes only a message with its own tag. Give both calls the same one."
        yield Slip(Fault("tags differ", seen[0], advice), macro="MPILAB_ONE_TAG")


def _never_finalizes(inquiry: Inquiry) -> Iterator[Slip]:
    failing = inquiry.failing
    if failing.run and failing.ending and "never called MPI_Finalize" in failing.ending.seen:
        yield Slip(failing.ending, macro="MPILAB_FINALIZE")


def _answered_first(attempt: Attempt) -> bool:
    return bool(attempt.run and attempt.ending and not attempt.case.judge(attempt.run.output))


def _fails_after_the_answer(inquiry: Inquiry) -> Iterator[Slip]:
    if (ending := inquiry.failing.ending) and _answered_first(inquiry.failing):
        seen = f"{ending.seen}\nthe answer had been given by then, and it was right"
        yield Slip(replace(ending, seen=seen), explains=_answered_first)


def _with_the_rank_count(code: str, case: Case) -> str:
    return _FOUR.sub(lambda found: str(case.ranks) if found[1] else found[0], code)


def _four_ranks(inquiry: Inquiry) -> Iterator[Slip]:
    """The course's own files have four nodes, so many programs have never been run on others."""
    fours = [found.start() for found in _FOUR.finditer(inquiry.code) if found[1]]
    on_four = [each for each in inquiry.attempts if each.case.ranks == 4]
    hopeless = on_four and all(hung(each) for each in on_four)
    if fours and inquiry.failing.fault and inquiry.failing.case.ranks != 4 and not hopeless:
        places = list(dict.fromkeys(inquiry.place_of(offset) for offset in fours))
        seen = f"it is right on {inquiry.failing.case.ranks} ranks once the 4 at "
        seen += f"{listed(places[:4] + ['more'] * (len(places) > 4))} is that number"
        advice = "Ask MPI_Comm_size how many ranks there are, and use that in place of the 4."
        yield Slip(Fault("rank count hard-coded", seen, advice), code=_with_the_rank_count)


EVERY_LAB: tuple[Suspect, ...] = (
    _peer_off_the_end,
    _tags,
    _never_finalizes,
    _fails_after_the_answer,
    fresh_memory,
    _four_ranks,
)
