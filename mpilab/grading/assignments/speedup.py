"""Gives points for speed-up, and draws the student's curve beside the reference's.

Every speed-up is against the reference on its fewest ranks, so a slow first run earns nothing.
"""

import math
from collections.abc import Mapping

from markupsafe import Markup

from mpilab.grading.assignments.model import Setting
from mpilab.trace import svg
from mpilab.trace.wording import counted, duration

Times = Mapping[int, float]  # seconds, by the number of ranks
USUAL_FULL = 0.8
_MUCH_SLOWER = 1.5
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 34, 400, 220


def curve_ranks(wanted: list[int]) -> list[int]:
    """A single number stands for the powers of two up to it."""
    powers = [2**power for power in range(wanted[-1].bit_length())] if len(wanted) == 1 else []
    return sorted({*powers, *wanted})


def speedups(times: Times, reference: Times) -> dict[int, float]:
    return {ranks: reference[min(reference)] / seconds for ranks, seconds in times.items()}


def target_of(setting: Setting, reference: Times, ranks: int) -> float:
    """The speed-up that earns every point."""
    full = setting["full"] or USUAL_FULL
    return setting["target"] or full * speedups(reference, reference)[ranks]


def share_earned(speedup: float, target: float) -> float:
    """To be as fast as one rank earns nothing, unless the target itself is hardly more."""
    floor = min(1, target / 2)
    return min(1, max(0, (speedup - floor) / (target - floor)))


def in_words(times: Times, reference: Times, ranks: int, target: float) -> str:
    lines = [
        f"on {ranks} ranks it takes {duration(times[ranks])}, a speed-up of "
        f"{speedups(times, reference)[ranks]:.2f}, and {target:.2f} earns every point",
        f"the speed-up is against the reference on {counted(min(reference), 'rank')}, which takes "
        f"{duration(reference[min(reference)])}",
    ]
    for who, own in (("yours", times), ("the reference's", reference)):
        points = (f"{value:.2f} on {n}" for n, value in sorted(speedups(own, reference).items()))
        lines += [f"{who}: {', '.join(points)}"] * (len(own) > 1)
    return "\n".join(lines)


def advice(times: Times, reference: Times) -> str:
    fewest = min(reference)
    if (slower := times.get(fewest, 0) / reference[fewest]) < _MUCH_SLOWER:
        return "Look for a rank with more work than the others, and for ranks that wait."
    return (
        f"On {counted(fewest, 'rank')} it already takes {slower:.1f} times as long as the "
        "reference, so look first at how much work it does."
    )


def curve(times: Times, reference: Times, target: float, source: str) -> Markup:
    series = {"yours": (svg.BLUE, speedups(times, reference))}
    series["reference"] = (svg.GREY, speedups(reference, reference))
    counts = sorted({*times, *reference})
    highest = max(target, *(value for _, own in series.values() for value in own.values()))
    step = next(s * 10**e for e in range(-2, 9) for s in (1, 2, 5) if highest <= 5 * s * 10**e)
    top, span = step * math.ceil(highest / step), math.log2(counts[-1] / counts[0]) or 1

    def at(ranks: int, value: float) -> svg.Point:
        across = math.log2(ranks / counts[0]) / span
        return _LEFT + 12 + across * (_WIDTH - 24), _TOP + _HEIGHT * (1 - value / top)

    right, bottom = _LEFT + _WIDTH, _TOP + _HEIGHT
    parts = [svg.text((8, 14), f"Speed-up, {source}", "start", size=13)]
    for value in (step * n for n in range(round(top / step) + 1)):
        y = at(counts[0], value)[1]
        parts += [svg.line((_LEFT, y), (right, y), svg.FAINT)]
        parts += [svg.text((_LEFT - 6, y), f"{value:g}", "end")]
    parts += [svg.text((at(n, 0)[0], bottom + 14), str(n)) for n in counts]
    parts.append(svg.text((_LEFT + _WIDTH / 2, bottom + 32), "ranks"))
    x, y = at(counts[-1], target)
    parts.append(svg.line((x - 24, y), (x + 12, y), svg.AMBER, 3))
    for name, (colour, own) in reversed(series.items()):
        points = [at(ranks, value) for ranks, value in sorted(own.items())]
        width = 5 if name == "reference" else 2  # so that equal curves both show
        parts += [svg.line(a, b, colour, width) for a, b in zip(points, points[1:], strict=False)]
        parts += [
            svg.element("circle", cx=x, cy=y, r=2 + width / 2, fill=colour) for x, y in points
        ]
    keys = [*((name, colour) for name, (colour, _) in series.items()), ("every point", svg.AMBER)]
    for row, (name, colour) in enumerate(keys):
        y = _TOP + 8 + 20 * row
        parts += [svg.line((right + 16, y), (right + 36, y), colour, 3)]
        parts += [svg.text((right + 42, y), name, "start")]
    return svg.picture(right + 124, bottom + 44, "Your speed-up beside the reference's", parts)
