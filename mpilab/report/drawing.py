"""Makes the report's files from the results and, for a student, their answers."""

import io
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from mpilab.basics import files, plotting
from mpilab.basics.errors import InputError
from mpilab.measuring.results import Results
from mpilab.report.answers import FILE_NAME, Answers
from mpilab.report.content import Page
from mpilab.report.document import HandIn, Picture, Reply, picture_of, report_html
from mpilab.report.pdf import printed, without_a_font
from mpilab.report.prose import Prose
from mpilab.report.sections import Section, find_sections

_ELSEWHERE = Page("other-questions", "Questions whose sections were not run")


def _as_credited(page: Page, section: Section, results: Results) -> Page:
    """A student explains the figures, and must know which are not of their own program."""
    if not (program := results.run.program):
        return page
    note = f" This shows the suite's own programs, and not {program}."
    caption = page.caption + note * (not section.ran_the_students(results))
    return replace(page, caption=caption, claims=(), reasoning="")


def _with_warning(page: Page, section: Section, results: Results) -> Page:
    busy = results.run.busy
    said = [busy[each.name] for each in section.experiments() if each.name in busy] if busy else []
    if not (said and page.draw):
        return page
    draw = page.draw

    def draw_and_warn(figure: Figure) -> None:
        draw(figure)
        if any(axes.get_title("left").startswith("Measured") for axes in figure.axes):
            plotting.warn(figure, said[0])

    return replace(page, draw=draw_and_warn)


def _pages(results: Results, folder: Path) -> Iterator[tuple[Section, Page, Picture | None]]:
    for name in results.run.sections:
        if not find_sections([name]):
            print(f"warning: no lab has the section {name}, so it is left out", file=sys.stderr)
    for section in find_sections(results.run.sections):
        try:
            for page in section.pages(results, explained=not results.run.program):
                if page.draw or page.table or page.gaps:
                    page = _with_warning(_as_credited(page, section, results), section, results)
                    yield section, page, picture_of(page) if page.draw else None
        except (LookupError, ValueError, TypeError, ArithmeticError) as error:
            raise InputError(
                f"{folder / 'results.csv'}: the section {section.name} lacks rows that it needs, "
                f"or cannot use them ({type(error).__name__}: {error})"
            ) from error


def _hand_in(answers: Answers, places: dict[str, str], folder: Path) -> HandIn:
    """`places` has the name of each section's first page."""
    prose, replies = Prose(folder), defaultdict(list)
    for question in answers.questions:
        own = answers.reworded.get(question)
        reply = Reply(question.heading, own or "", prose.html(answers.texts.get(question, "")))
        replies[places.get(question.section, _ELSEWHERE.name)].append(reply)
    hand_in = HandIn(answers.name, prose.html(answers.preface), replies)
    doubts = [*answers.doubts, *prose.doubts]
    if lacking := without_a_font("".join([answers.name, answers.preface, *answers.texts.values()])):
        doubts.append(
            f"no font on this machine has {' '.join(lacking[:8])}, so the PDF cannot show it; "
            "install one and redraw, or print index.html from a browser"
        )
    for doubt in dict.fromkeys(doubts):
        print(f"warning: {folder / FILE_NAME}: {doubt}", file=sys.stderr)
    return hand_in


def _png(picture: Picture) -> bytes:
    picture.figure.savefig(png := io.BytesIO(), format="png", dpi=160)
    return png.getvalue()


def _outputs(results: Results, folder: Path, answers: Answers | None) -> dict[str, bytes]:
    run = results.run
    is_credited = any(each.ran_the_students(results) for each in find_sections(run.sections))
    title = f"Timing report: {run.program}" if is_credited else "Timing report"
    drawn = list(_pages(results, folder))
    pictures = {page.name: picture for _, page, picture in drawn if picture}
    pages = [page for _, page, _ in drawn]
    places = {section.name: page.name for section, page, _ in reversed(drawn)}
    hand_in = _hand_in(answers, places, folder) if answers else None
    if hand_in and _ELSEWHERE.name in hand_in.replies:
        pages.append(_ELSEWHERE)
    html = report_html(title, run, pages, pictures, hand_in)
    return {
        "Timing.pdf": printed(html),
        "index.html": html.encode(),
        **{f"figures/{name}.png": _png(each) for name, each in pictures.items()},
    }


def write_report(results: Results, folder: Path, answers: Answers | None = None) -> None:
    """No file is replaced until all are written."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name may have letters that the font lacks
        outputs = _outputs(results, folder, answers)
    with ExitStack() as drafts:
        for name, content in outputs.items():
            drafts.enter_context(files.replacing(folder / name)).write_bytes(content)
