"""How the three traversals compare, and why."""

from collections.abc import Iterator
from dataclasses import replace

from mpilab.measuring.results import Results
from mpilab.report.content import Claim, Page, listed
from mpilab.trace.wording import duration

from ..sections.traversals import Values, values_of

_REASONING = (
    "BFS goes back to the initiator after every level, which costs time but guarantees shortest "
    "paths. Echo floods without waiting, so its tree is as short only while all links are equally "
    "quick. Tarry's one token crosses each link twice, one message at a time."
)


def _leaders(values: Values, verb: str) -> str:
    """Such as `echo is fastest on ring and grid`. Values within 1% are a tie."""
    networks: dict[str, list[str]] = {}
    for network, by_series in values.items():
        best = [
            name for name, value in by_series.items() if value <= 1.01 * min(by_series.values())
        ]
        networks.setdefault(listed(best), []).append(network)
    if len(networks) == 1:
        return f"{verb}: {next(iter(networks))}, on every network."
    return f"{verb}: " + "; ".join(f"{who} on {listed(on)}" for who, on in networks.items()) + "."


def _claims(values: dict[str, Values]) -> Iterator[str]:
    times = values["search_seconds"]
    widest = max(times.items(), key=lambda pair: max(pair[1].values()) / min(pair[1].values()))
    spread = listed([f"{duration(time)} for {name}" for name, time in widest[1].items()])
    yield f"{_leaders(times, 'Fastest')} The gap is widest on the {widest[0]} network: {spread}."
    yield _leaders(values["messages"], "Fewest messages")
    depths = values["depth"]
    network = max(depths, key=lambda name: max(depths[name].values()) - min(depths[name].values()))
    spread = listed([f"{depth:.0f} for {name}" for name, depth in depths[network].items()])
    yield f"The trees differ most on the {network} network, where the depth is {spread}."


def explain(page: Page, results: Results) -> Page:
    if not (data := results.of("traversals")):
        return page
    claims = [Claim(data.source, text) for text in _claims(values_of(data))]
    return replace(page, claims=claims, reasoning=_REASONING)
