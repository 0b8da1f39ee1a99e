"""How near all-to-all comes to its bound, and what the bound assumes."""

from dataclasses import replace

from mpilab.measuring.results import Results
from mpilab.report.content import Claim, Page, against, relative
from mpilab.trace.wording import duration

from ..sections.collectives import by_network, times_and_bound

_REASONING = (
    "The bound is for messages between neighbours: α for each hop of the diameter, plus the bytes "
    "that must cross the middle of the network. At-once is not held to it, for it sends straight "
    "to each destination, and the simulator shares a link fairly among any number of messages "
    "where a real network would block."
)


def _claim(network: str, data: Results) -> Claim:
    times, bound = times_and_bound(data)
    best = next(iter(times))
    text = (
        f"On the {network}, {best} takes {duration(times[best])}, which is "
        f"{against(times[best], bound)} the formula's bound."
    )
    if len(times) > 1:
        text += f" There, {relative(best, times)}"
    return Claim(data.where(quantity="seconds").source, text)


def explain(page: Page, results: Results) -> Page:
    claims = [_claim(*part) for part in by_network(results).items()]
    return replace(page, claims=claims, reasoning=_REASONING) if claims else page
