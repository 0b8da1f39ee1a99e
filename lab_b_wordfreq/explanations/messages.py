"""The answer to question 4."""

from dataclasses import replace

from mpilab.measuring.results import Results
from mpilab.report.content import Claim, Page, listed

from ..sections.messages import lines_and_steps, source_of

_REASONING = (
    "Every rank but the master must get its part and pass on its count, so each step needs at "
    "least p − 1 messages. A closed ring takes p. What matters more is how many travel at once."
)


def _spelt(counts: dict[int, int]) -> str:
    """With the formula in p that gives all of them, if there is a simple one."""
    formulas = {"p": list(counts), "p − 1": [n - 1 for n in counts]}
    formulas |= {f"{k} (p − 1)": [k * (n - 1) for n in counts] for k in range(2, 10)}
    fitting = (name for name, values in formulas.items() if values == list(counts.values()))
    formula = next(fitting, None) if len(counts) > 1 else None
    return listed(list(counts.values())) + (f", which is {formula}" if formula else "")


def _sentence(purpose: str, totals: dict[str, dict[int, int]]) -> str:
    senders: dict[str, list[str]] = {}
    for series, counts in totals.items():
        senders.setdefault(_spelt(counts), []).append(series)
    parts = (
        f"{listed(who)} {'each send' if len(who) > 1 else 'sends'} {counts}"
        for counts, who in senders.items()
    )
    return f"To {purpose}, {'; '.join(parts)}."


def explain(page: Page, results: Results) -> Page:
    if not (data := results.of("messages")):
        return page
    lines, steps = lines_and_steps(data)
    claims = [Claim(source_of(lines, step), _sentence(step, steps[step])) for step in steps]
    return replace(page, claims=claims, reasoning=_REASONING)
