"""The report as one web page, which is also what the PDF is printed from."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from mpilab.basics.pages import render
from mpilab.measuring.results import Circumstances
from mpilab.report.content import CHART_WIDTH, KEY, Page


class Picture(NamedTuple):
    figure: Figure
    svg: str


class Reply(NamedTuple):
    question: str
    reworded: str  # the student's own heading, if they changed ours
    answer: Markup


class HandIn(NamedTuple):
    """What a student has written."""

    name: str
    preface: Markup
    replies: Mapping[str, Sequence[Reply]]  # by page


def picture_of(page: Page) -> Picture:
    assert page.draw
    figure, svg = Figure(figsize=(CHART_WIDTH, page.height), layout="constrained"), io.StringIO()
    page.draw(figure)
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # text that can be searched and copied
        figure.savefig(svg, format="svg", metadata={"Date": None})
    figure.set_layout_engine("none")  # it is laid out already
    # WeasyPrint does not read the shorthand in which matplotlib writes a font before 3.10.
    shorthand = r"""(?<=[" ])font: (?:(\d+) )?([\d.]+px) ('[^']*')"""
    longhand = "font-weight: {}; font-size: {}; font-family: {}, sans-serif"
    text = re.sub(shorthand, lambda font: longhand.format(*font.groups("400")), svg.getvalue())
    return Picture(figure, text)


def report_html(
    title: str,
    run: Circumstances,
    pages: Sequence[Page],
    pictures: Mapping[str, Picture],
    hand_in: HandIn | None = None,
) -> str:
    svgs = {name: each.svg.encode(errors="replace") for name, each in pictures.items()}
    images = {name: base64.b64encode(svg).decode() for name, svg in svgs.items()}
    hand_in = hand_in or HandIn("", Markup(), {})
    values = {"title": title, "run": run, "key": KEY, "pages": pages, "hand_in": hand_in}
    return render("report.html", images=images, **values).encode(errors="replace").decode()
