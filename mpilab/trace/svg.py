"""Small SVG elements. They need no style sheet, script or id, so any page can embed them."""

import math
from collections.abc import Iterable

from markupsafe import Markup, escape

INK = "#1d2733"
GREY = "#66717e"
FAINT = "#d5dae0"
BLUE = "#1f62b0"
RED = "#cf1d1d"
AMBER = "#e9a23b"
GREEN = "#cfe8dc"
DARK_GREEN = "#1c6b48"
SERIES = (BLUE, "#b8730a", "#7b3fa0", "#0f8b8d", INK, "#6b8e23")

Point = tuple[float, float]


def element(name: str, *children: str, tip: str = "", **attributes: str | float) -> Markup:
    """Text is escaped. `stroke_width` is written stroke-width, and `tip` shows on hovering."""
    written = "".join(
        f' {key.replace("_", "-")}="{round(v, 2) if isinstance(v, float) else escape(v)}"'
        for key, v in attributes.items()
    )
    title = f"<title>{escape(tip)}</title>" if tip else ""
    return Markup(f"<{name}{written}>{title}{''.join(map(escape, children))}</{name}>")


def picture(width: float, height: float, label: str, parts: Iterable[Markup]) -> Markup:
    return element(
        "svg",
        element("rect", width=width, height=height, fill="white"),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        role="img",
        aria_label=label,
        font_family="system-ui, sans-serif",
        font_size=12,
    )


def _points(*corners: Point) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)


def text(at: Point, words: str, anchor: str = "middle", fill: str = INK, size: int = 12) -> Markup:
    x, y = at[0], at[1] + size * 0.35
    return element("text", words, x=x, y=y, text_anchor=anchor, fill=fill, font_size=size)


def line(start: Point, end: Point, colour: str, width: float = 1) -> Markup:
    (x1, y1), (x2, y2) = start, end
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=width)


def polyline(corners: Iterable[Point], colour: str, width: float, tip: str) -> Markup:
    points = _points(*corners)
    return element(
        "polyline", points=points, fill="none", stroke=colour, stroke_width=width, tip=tip
    )


def box(corner: Point, width: float, height: float, fill: str, tip: str = "") -> Markup:
    return element("rect", x=corner[0], y=corner[1], width=width, height=height, fill=fill, tip=tip)


def _towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _control_point(start: Point, end: Point, bend: float) -> Point:
    share = bend / math.dist(start, end)
    (x1, y1), (x2, y2) = start, end
    return (x1 + x2) / 2 + (y2 - y1) * share, (y1 + y2) / 2 + (x1 - x2) * share


def points_along(start: Point, end: Point, bend: float) -> list[Point]:
    """Some points that arrow() passes through."""
    (x1, y1), (x2, y2), (x3, y3) = start, _control_point(start, end, bend), end
    weights = [((1 - t) ** 2, 2 * t * (1 - t), t**2) for t in (n / 12 for n in range(1, 12))]
    return [(a * x1 + b * x2 + c * x3, a * y1 + b * y2 + c * y3) for a, b, c in weights]


def arrow(
    start: Point,
    end: Point,
    colour: str,
    *,
    tip: str = "",
    width: float = 1.2,
    head: float = 7,
    bend: float = 0,
    gap: float = 0,
    dashed: bool = False,
) -> Markup:
    """Bows sideways by `bend`, and stops `gap` short of both points."""
    if math.dist(start, end) < 1:  # to itself
        start, end = (start[0] - 6, start[1]), (end[0] + 6, end[1])
        bend = 30 + 2 * gap
    via = _control_point(start, end, bend)
    start, end = _towards(start, via, gap), _towards(end, via, gap)
    neck = _towards(end, via, head)
    dx, dy = (end[1] - neck[1]) * 0.4, (neck[0] - end[0]) * 0.4

    shaft = element(
        "path",
        d=f"M{_points(start)}Q{_points(via, neck)}",
        fill="none",
        stroke=colour,
        stroke_width=width,
        stroke_dasharray="4 3" if dashed else "none",
    )
    barbs = _points(end, (neck[0] + dx, neck[1] + dy), (neck[0] - dx, neck[1] - dy))
    return element("g", shaft, element("polygon", points=barbs, fill=colour), tip=tip)
