"""How near the broadcast comes to its bound, and where the bound comes from."""

from dataclasses import replace

from mpilab.measuring.results import Results
from mpilab.report.content import Claim, Page, against, relative

from ..sections.collectives import times_and_bounds

_REASONING = (
    "The first of N blocks needs ⌈log₂ p⌉ rounds to reach p ranks, and each other one more. "
    "Even with the best N, m bytes therefore take at least (√((⌈log₂ p⌉ − 1) α) + √(βm))²."
)


def explain(page: Page, results: Results) -> Page:
    if not (data := results.of("broadcast", "broadcast_large")):
        return page
    times, bounds = times_and_bounds(data)
    best, *others = times
    worst = max(bounds, key=lambda ranks: times[best][ranks] / bounds[ranks])
    texts = [
        f"At its worst, on {worst:,} ranks, {best} is "
        f"{against(times[best][worst], bounds[worst])} the formula's bound."
    ]
    if others:
        most = max(times[others[0]])
        at_most = {name: curve[most] for name, curve in times.items()}
        texts.append(f"On {most:,} ranks, {relative(best, at_most)}")
    claim = Claim(data.where(quantity="seconds").source, " ".join(texts))
    return replace(page, claims=[claim], reasoning=_REASONING)
