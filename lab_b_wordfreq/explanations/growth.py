"""The answer to question 2, with α and β fitted to the times."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mpilab.measuring.results import FORMULA, Results, medians
from mpilab.report.content import Claim, Grid, Page, listed, ratio, size
from mpilab.trace.wording import duration

from ..sections.growth import draw_growth, shortest, whole_parts

_FORMULAS = {"tree": "⌈log₂ p⌉ (α + βm)", "ring": "p (α + βm)"}
_REASONING = (
    "A message of m bytes takes α + βm. Each of the ring's p messages waits for the one before, "
    "while a tree sends the messages of a round at the same time."
)
_WHOLE_REASONING = (
    "Combining is one part of the run. The scatter pushes the text through the master's one link "
    "in both versions, so the ring shows only once p α is no longer small beside that."
)


class Fit(NamedTuple):
    alpha: float
    beta: float
    worst_error: float  # relative

    def seconds(self, series: str, ranks: int, length: int) -> float:
        return _rounds(series, ranks) * (self.alpha + self.beta * length)


def _rounds(series: str, ranks: int) -> int:
    return ranks if series == "ring" else (ranks - 1).bit_length()


def fit(data: Results, series: str) -> Fit:
    """Least squares on the relative error, so that the longest runs do not decide alone."""
    rows = [row for row in data.where(series=series, quantity="seconds").rows if row.ranks > 1]
    terms = np.array([[1, int(row.case)] for row in rows], dtype=float)
    terms *= np.array([[_rounds(series, row.ranks) / row.value] for row in rows])
    solution = np.linalg.lstsq(terms, np.ones(len(rows)), rcond=None)[0]
    return Fit(float(solution[0]), float(solution[1]), float(max(abs(terms @ solution - 1))))


def _comparison(data: Results, tree: str, ring: str) -> str:
    curves = data.curves()
    first, second = medians(curves[tree]), medians(curves[ring])
    both = [ranks for ranks in first if ranks in second]
    few, many = both[0], both[-1]
    return (
        f"From {few} to {many:,} ranks, {tree} goes from {duration(first[few])} to "
        f"{duration(first[many])}, and {ring} from {duration(second[few])} to "
        f"{duration(second[many])}. There {ring} takes {ratio(second[many], first[many])} as long "
        f"as {tree}."
    )


def _with_fit(page: Page, data: Results) -> Page:
    lengths, shown = sorted(map(int, data.distinct("case"))), shortest(data)
    fits = {series: fit(data, series) for series in _FORMULAS}
    formulas = {
        f"{FORMULA}: {_FORMULAS[series]}": partial(fitted.seconds, series, length=lengths[0])
        for series, fitted in fits.items()
    }
    rows = [
        [series, f"{FORMULA}: {_FORMULAS[series]}", f"{fitted.alpha * 1e6:.4g} µs"]
        + [f"{fitted.beta * 1e9:#.4g} ns a byte" if len(lengths) > 1 else "needs two sizes"]
        + [f"{fitted.worst_error:.2%}"]
        for series, fitted in fits.items()
    ]
    sizes = listed(list(map(size, lengths)))
    return replace(
        page,
        draw=partial(draw_growth, shown, formulas),
        caption=f"{page.caption} α and β are fitted to the simulated times for {sizes}.",
        table=Grid(["method", "source", "fitted α", "fitted β", "largest error"], rows, labels=2),
        claims=[Claim(data.source, _comparison(shown, "tree", "ring"))],
        reasoning=_REASONING,
    )


def explain(page: Page, results: Results) -> Page:
    if page.name == "growth":
        return _with_fit(page, results.of("growth_simulated")) if page.draw else page
    parts = whole_parts(results).values()
    claims = [Claim(data.source, _comparison(data, *data.curves())) for data in parts]
    return replace(page, claims=claims, reasoning=_WHOLE_REASONING)
