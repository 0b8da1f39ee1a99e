"""Where each sort does best, and what holds it back."""

from collections.abc import Iterator
from dataclasses import replace

from mpilab.measuring.results import Curve, Results, medians
from mpilab.report.content import Claim, Page
from mpilab.trace.wording import counted

from ..sections.sorts import speed_ups_of

_REASONINGS = {
    "sorts_measured": "Speed-up is the time on one rank divided by the time on p, and efficiency "
    "is the speed-up divided by p. Ranks beyond the number of cores add messages but no computing.",
    "sorts_simulated": "The tree's last merge is done by the master alone, while sample sort "
    "shares its merging but sends more messages. Both scatter from the master and end there, and "
    "that part does not shrink as ranks are added.",
}


def _claims(speed_ups: dict[str, Curve]) -> Iterator[str]:
    for series, curve in speed_ups.items():
        typical = medians(curve)
        best, most = max(typical, key=lambda ranks: typical[ranks]), max(typical)
        text = (
            f"The {series} does best at {counted(best, 'rank')}, with a speed-up of "
            f"{typical[best]:.1f} and an efficiency of {typical[best] / best:.0%}."
        )
        if best != most:
            text += f" At {most} its speed-up is {typical[most]:.1f}."
        yield text


def explain(page: Page, results: Results) -> Page:
    name = page.name.replace("-", "_")
    if not (data := results.of(name)):
        return page
    claims = [Claim(data.source, text) for text in _claims(speed_ups_of(data))]
    return replace(page, claims=claims, reasoning=_REASONINGS[name])
