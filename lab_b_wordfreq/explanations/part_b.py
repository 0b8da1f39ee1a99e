"""What the handout's graph shows."""

from collections.abc import Iterator
from dataclasses import replace

from mpilab.measuring.results import Results, medians
from mpilab.report.content import Claim, Page, listed, ratio
from mpilab.trace.wording import counted, duration

from ..sections.part_b import phases_of

_REASONING = (
    "The two versions scatter and count alike, and differ only in how they combine. A phase ends "
    "when the last rank has ended it. With a computer for each rank, the ring's time grows in a "
    "line, and that of MPI_Reduce hardly at all."
)


def _claims(data: Results, ranks: list[int]) -> Iterator[str]:
    curves = data.curves()
    b1, b2 = curves["b1"], curves["b2"]
    verdicts = {
        "every run of b1 beat every run of b2": [n for n in ranks if max(b1[n]) < min(b2[n])],
        "every run of b2 beat every run of b1": [n for n in ranks if max(b2[n]) < min(b1[n])],
    }
    clear = [n for counts in verdicts.values() for n in counts]
    unclear = [n for n in ranks if n not in clear]
    verdicts["the runs of b1 and b2 overlap, so neither is clearly faster"] = unclear
    sentences = [f"At {listed(ns)} ranks {text}." for text, ns in verdicts.items() if ns]
    slowdown = ratio(medians(b2)[ranks[-1]], medians(b1)[ranks[-1]])
    yield " ".join([*sentences, f"At {ranks[-1]}, the median of b2 is {slowdown} that of b1."])

    if phases := phases_of(data):
        splits = []
        for series in curves:
            runs = data.where(series=series, ranks=ranks[-1])
            times = [duration(runs.median(quantity=f"{name}_seconds")) for name in phases]
            splits.append(f"{listed(times)} in {series}")
        yield f"At {ranks[-1]} ranks, {listed(phases)} take {'; '.join(splits)}."
    if (cores := data.run.cores) and (crowded := [n for n in ranks if n > cores]):
        yield (
            f"This machine has {counted(cores, 'core')}, so the times at {listed(crowded)} ranks "
            "include waiting for one."
        )


def explain(page: Page, results: Results) -> Page:
    data = results.of("part_b")
    texts = _claims(data, sorted(data.distinct("ranks")))
    return replace(page, claims=[Claim(data.source, text) for text in texts], reasoning=_REASONING)
