"""Charges each proven slip once. All else is judged as if the slips had been mended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from mpilab.grading import verdicts
from mpilab.grading.model import Attempt
from mpilab.grading.probing import Proof
from mpilab.grading.results import Check, points
from mpilab.grading.rubric import ANSWERS, Part


@dataclass(frozen=True)
class Charge:
    proof: Proof
    key: str  # the check under which it is explained
    costs: Mapping[str, float]  # from each check


def charges_for(
    part: Part, attempts: Sequence[Attempt], proofs: Sequence[Proof], cases: int
) -> list[Charge]:
    """A slip costs what its mend earned back, up to the rubric's share of the part.

    One that spoils answers is not charged again for the rules that those runs could not show.
    """
    charges, before = [], verdicts.scores(part, attempts, cases)
    for proof in proofs:
        after, costs = verdicts.scores(part, proof.attempts, cases), {}
        keys = [ANSWERS] if after.get(ANSWERS, 0) > before.get(ANSWERS, 0) else list(after)
        left = min(part.slip * part.worth, sum(after.values()) - sum(before.values()))
        for key in keys:
            if (cost := min(left, after[key] - before[key])) > 1e-9:
                costs[key], left = cost, left - cost
        lost = verdicts.losses(part, proof.shown_by)
        charges.append(Charge(proof, next(key for key in (*costs, *after) if key in lost), costs))
        before = after
    return charges


def _remark(charge: Charge) -> str:
    cost = points(sum(charge.costs.values()))
    return f"one slip ({charge.proof.slip.fault.kind}) costs {cost:g} points in all"


def charged(mended: Check, raw: Check, slips: Sequence[tuple[Charge, Check]]) -> Check:
    """Takes the charges from a check that was judged without the slips, and adds their tales."""
    own = [(charge, tale) for charge, tale in slips if mended.key in (charge.key, *charge.costs)]
    if not own:
        return mended
    score = max(0, mended.score - sum(charge.costs.get(mended.key, 0) for charge, _ in own))
    remarks = [raw.note.split(";")[0]] * (raw.status == "failed" and bool(raw.note))
    remarks += [_remark(charge) for charge, _ in own]
    if mended.status != "passed" and mended.note:
        remarks.append(f"once that is mended, {mended.note}")
    tales = [tale for charge, tale in own if charge.key == mended.key]
    first, *further = [*tales, mended]
    further = [each for each in further if each.fault]
    return replace(first, status="failed", score=score, note="; ".join(remarks), further=further)
