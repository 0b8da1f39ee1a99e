"""The slips that part A may have. mpilab/grading/probing.py finds out whether it has them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from operator import sub

from data.network import Network
from mpilab.grading.model import Attempt, Case, Fault, Inquiry, Remainder, Run, Slip
from mpilab.grading.shares import splits
from mpilab.grading.suspects import (
    ended_on_several_sizes,
    right_but_for_its_form,
    went_so_throughout,
)
from mpilab.trace.wording import counted, name_ranks

from . import reference
from .answers import IMAGE, MATRIX, counts_in, with_image
from .rules import tree_of

_SHARE_THE_REST = (
    "Share out the remainder too: use MPI_Scatterv, or pad with a value that you skip."
)
_COMMENT = re.compile(rb"#[^\n]*\n")
_FROM_ONE = re.compile(
    r"(?:argv\s*\[\s*3\s*\][\s)]*|\b(?:init|root|start)\w*\s*)(?:-=?\s*1\b|--)", re.IGNORECASE
)
# What the source has if it reads such a matrix; a row's start, gap and end; and how to say so.
_LAYOUTS = (
    (r"\\t", "", "\t", "", "has tabs between its numbers"),
    (r"""','|"[^"\n]{0,3},[^"\n]{0,3}\"""", "", ",", "", "has commas between its numbers"),
    (
        r"""'\|'|"[^"\n]{0,3}\|[^"\n]{0,3}\"""",
        "| ",
        " | ",
        " |",
        "is drawn with bars, as in | 0 | 1 |",
    ),
    (r"'\\n'", "", " ", "", "has a newline after its last row"),
)


def _cropped(case: Case) -> Case:
    """Both sides divide by the rank count, and they still differ."""
    pgm, ranks = case.files[IMAGE], case.ranks
    width = reference.image_width(pgm)
    height = case.items // width
    if width % ranks == height % ranks == 0 or min(width, height) < 2 * ranks:
        return case
    across, down = width - width % ranks, height - height % ranks
    down -= ranks * (across == down)
    pixels = reference.pixels(pgm)
    rows = [pixels[row * width : row * width + across] for row in range(down)]
    if pgm.startswith(b"P2"):
        rows = [" ".join(map(str, row)).encode() + b"\n" for row in rows]
    header = [pgm[:2], b"\n", *_COMMENT.findall(pgm[:200])[:1], b"%d %d\n255\n" % (across, down)]
    return with_image(case, b"".join([*header, *rows]))


def _found_counts(attempt: Attempt) -> list[int] | None:
    found = counts_in(attempt.run.output) if attempt.run and not attempt.ending else None
    return found if isinstance(found, list) else None


def _remainder(attempt: Attempt) -> Fault:
    pixels, ranks = attempt.case.items, attempt.case.ranks
    width = reference.image_width(attempt.case.files[IMAGE])
    found = _found_counts(attempt)
    missing, rows = pixels - sum(found) if found else 0, pixels // width
    proof = f"it is right for an image whose sides divide by {ranks}"
    if missing and missing == pixels % ranks:
        seen = f"{counted(missing, 'pixel')} {'is' if missing == 1 else 'are'} missing"
        seen += f", and {pixels} mod {ranks} = {missing}\n{proof}"
        return Fault("remainder dropped", seen, _SHARE_THE_REST)
    if missing and missing == rows % ranks * width:
        seen = f"{missing} pixels are missing: rows of {width}, and {rows} mod {ranks}"
        return Fault("remainder dropped", f"{seen} = {rows % ranks}\n{proof}", _SHARE_THE_REST)
    if missing and -missing in (-pixels % ranks, -rows % ranks * width):
        seen = f"the counts add up to {-missing} too many, which is what pads {pixels} pixels"
        advice = "Count only the pixels that exist: the last chunk is shorter."
        return Fault("padding counted", f"{seen} out to {ranks} equal chunks\n{proof}", advice)
    advice = (
        "Work out how many pixels each rank gets, and where they begin, when some are left over."
    )
    return Fault("remainder mishandled", f"{proof}, but not for {width} x {rows} pixels", advice)


def _laid_out(network: Network, start: str, gap: str, end: str) -> bytes:
    rows = (gap.join(str(int(to in links)) for to in range(len(network))) for links in network)
    return "".join(f"{start}{row}{end}\n" for row in rows).encode()


def _with_matrix(start: str, gap: str, end: str, case: Case) -> Case:
    return replace(case, files={**case.files, MATRIX: _laid_out(case.network, start, gap, end)})


def _matrix_layout(inquiry: Inquiry) -> Iterator[Slip]:
    advice = (
        "The file has one row on each line, with spaces between the numbers, and the last line may "
        "lack its newline. Reading each number with >> or fscanf works for any spacing."
    )
    for sign, start, gap, end, layout in _LAYOUTS:
        if inquiry.failing.fault and re.search(sign, inquiry.code):
            fault = Fault("matrix misread", f"it is right only if the matrix {layout}", advice)
            yield Slip(fault, case=partial(_with_matrix, start, gap, end))


def _with_comment(comment: bytes, case: Case) -> Case:
    pgm = case.files[IMAGE]
    if not pgm.startswith(b"P2\n"):
        return case
    return replace(
        case, files={**case.files, IMAGE: b"P2\n" + comment + _COMMENT.sub(b"", pgm[3:])}
    )


def _image_comment(inquiry: Inquiry) -> Iterator[Slip]:
    def has_one(attempt: Attempt) -> bool:
        return b"#" in attempt.case.files[IMAGE][:200]

    failing = inquiry.failing
    alike = [each for each in inquiry.attempts if has_one(each) == has_one(failing)]
    if failing.fault and all(each.fault for each in alike):
        seen = f"it is right only if the image has {'no' if has_one(failing) else 'a'} comment line"
        advice = (
            "After P2 there may or may not be a line that starts with #. Skip it if it is there."
        )
        comment = b"" if has_one(failing) else b"# a comment\n"
        yield Slip(Fault("image misread", seen, advice), case=partial(_with_comment, comment))


def _counted_from_one(case: Case) -> Case:
    return replace(case, args=[*case.args[:2], str(case.roots[0] + 1), *case.args[3:]])


def _initiator_from_one(inquiry: Inquiry) -> Iterator[Slip]:
    if len(inquiry.failing.case.args) == 4 and (found := _FROM_ONE.search(inquiry.code)):
        seen = f"it takes 1 from the initiator's number at {inquiry.place_of(found.start())}"
        advice = "The argument is a rank, and ranks are counted from 0. Use it as it is."
        fault = Fault("initiator counted from 1", seen, advice)
        yield Slip(fault, case=_counted_from_one, evident=True)


def _holds_the_counts(case: Case, text: str) -> bool:
    """They may have labels, or share a line, and the last may be missing."""
    lines = [re.findall(r"\d+", line) for line in text.splitlines()]
    expected = " ".join(map(str, reference.histogram(case.files[IMAGE])[:255]))
    readings = ([each for line in lines for each in line], [line[-1] for line in lines if line])
    return any(f" {expected} " in f" {' '.join(numbers)} " for numbers in readings)


def _adds_only(chosen: Callable[[Run], Collection[int]], attempt: Attempt) -> bool:
    """Whether the histograms went up a whole tree, and the result has these ranks' pixels alone.

    A rank counts as often as it is listed. The leftover pixels may have gone to any rank.
    """
    run, case, found = attempt.run, attempt.case, _found_counts(attempt)
    if not (run and found and len(tree_of(run)) == case.ranks - 1):
        return False
    pixels, width = reference.pixels(case.files[IMAGE]), reference.image_width(case.files[IMAGE])
    added = list(chosen(run))
    leftover = case.ranks * max(Counter(added).values(), default=1)
    for shares in (*splits(case.items, case.ranks), *splits(case.items, case.ranks, width)):
        due = Counter(b"".join(pixels[shares[rank]] for rank in added))
        if sum(abs(count - due[level]) for level, count in enumerate(found)) < leftover:
            return True
    return False


def _top(run: Run) -> set[int]:
    return set(range(run.case.ranks)) - tree_of(run).keys()


def _top_and_children(run: Run) -> set[int]:
    top = _top(run)
    return top | {rank for rank, parent in tree_of(run).items() if parent in top}


def _under_rank_0(run: Run) -> set[int]:
    ranks, parents = {0}, tree_of(run)
    for _ in parents:
        ranks |= {rank for rank, parent in parents.items() if parent in ranks}
    return ranks


_PARTIAL_SUMS: tuple[tuple[Callable[[Run], Collection[int]], str, str], ...] = (
    (
        _top_and_children,
        "which are the initiator and its children",
        "Each rank must add its children's histograms to its own, and send that sum to its parent.",
    ),
    (
        _top,
        "which is the initiator",
        "The other histograms do arrive. The initiator must add them to the one that it writes.",
    ),
    (
        _under_rank_0,
        "which is rank 0's part of the tree",
        "Only the initiator has the whole sum, so it must write the file, and not rank 0.",
    ),
    (tree_of, "which are all but the initiator", "The initiator must add its own histogram too."),
)


def _shares_left_out(inquiry: Inquiry) -> Iterator[Slip]:
    for chosen, who, advice in _PARTIAL_SUMS:
        explains = partial(_adds_only, chosen)
        if (run := inquiry.failing.run) and went_so_throughout(inquiry, explains):
            seen = f"the result counts only the pixels of {name_ranks(set(chosen(run)))}, {who}"
            yield Slip(Fault("ranks' counts lost", seen, advice), explains=explains)


def _once_a_link(run: Run) -> list[int]:
    return [rank for rank, links in enumerate(run.case.network) for _ in links]


_AT_EVERY_VISIT = "each rank's pixels once for each of its links"
_REPEATED_SUMS: tuple[tuple[Callable[[Run], Collection[int]], str], ...] = (
    (lambda run: [*range(run.case.ranks), *_top(run)], "the initiator's pixels twice"),
    (lambda run: [*range(run.case.ranks)] * 2, "every pixel twice"),
    (_once_a_link, _AT_EVERY_VISIT),
    (lambda run: [*_once_a_link(run), *_top(run)], f"{_AT_EVERY_VISIT}, the initiator's once more"),
)


def _shares_repeated(inquiry: Inquiry) -> Iterator[Slip]:
    advice = "Each rank's own histogram must be added once, however many messages reach that rank."
    for chosen, what in _REPEATED_SUMS if ended_on_several_sizes(inquiry) else ():
        if went_so_throughout(inquiry, explains := partial(_adds_only, chosen)):
            seen = f"in every case, the result counts {what}"
            yield Slip(Fault("ranks' counts repeated", seen, advice), explains=explains)


def _errors(attempt: Attempt) -> list[int] | None:
    found = _found_counts(attempt)
    return list(map(sub, found, reference.histogram(attempt.case.files[IMAGE]))) if found else None


def _one_short_on_each_rank(attempt: Attempt) -> bool:
    errors = _errors(attempt)
    return bool(errors and max(errors) == 0 and sum(errors) == -attempt.case.ranks)


def _short_only_at(level: int, attempt: Attempt) -> bool:
    errors = _errors(attempt)
    return bool(errors and errors.pop(level) <= 0 and not any(errors))


def _counts_the_header(attempt: Attempt) -> bool:
    """As many pixels may be missing at the end."""
    errors, width = _errors(attempt), reference.image_width(attempt.case.files[IMAGE])
    header = Counter([width, attempt.case.items // width, 255])
    extra = +Counter(dict(enumerate(errors or ())))
    return bool(errors and extra and extra <= header and sum(errors) >= 0)


def _header_counted(inquiry: Inquiry) -> Iterator[Slip]:
    if ended_on_several_sizes(inquiry) and went_so_throughout(inquiry, _counts_the_header):
        seen = "in every case, a number from the image's header is counted as a pixel"
        advice = "The pixels begin after P2, any comment line, the width, the height and the 255."
        yield Slip(Fault("image misread", seen, advice), explains=_counts_the_header)


def _off_by_one(inquiry: Inquiry) -> Iterator[Slip]:
    if not ended_on_several_sizes(inquiry):
        return
    if went_so_throughout(inquiry, _one_short_on_each_rank):
        seen = "in every case, as many pixels are missing as there are ranks"
        advice = "Check where each rank's share, and the loop over it, begin and end."
        yield Slip(Fault("pixels missed", seen, advice), explains=_one_short_on_each_rank)
    for level in (255, 0):
        if went_so_throughout(inquiry, explains := partial(_short_only_at, level)):
            seen = f"in every case, only the count of intensity {level} is too low"
            advice = "There are 256 intensities, from 0 to 255, and each needs the same treatment."
            yield Slip(Fault("intensity missed", seen, advice), explains=explains)


REMAINDER = Remainder(_cropped, _remainder)
SUSPECTS = (
    right_but_for_its_form(_holds_the_counts),
    _shares_left_out,
    _shares_repeated,
    _off_by_one,
    _header_counted,
    _initiator_from_one,
    _image_comment,
    _matrix_layout,
)
