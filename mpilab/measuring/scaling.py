"""Speed-up, efficiency and the serial fraction, from a program's times at several rank counts."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mpilab.basics.files import write_csv
from mpilab.trace.time_split import PARTS, percent
from mpilab.trace.wording import counted, duration

VERSION = 1
_SHORTEST_REAL_RUN = 0.02
_LEVEL = 0.15


@dataclass(frozen=True)
class Point:
    program: str
    ranks: int
    times: list[float]
    shares: Mapping[str, float] = field(default_factory=dict)  # of time_split.PARTS, if known
    said: Sequence[str] = ()  # who waited for whom
    uncrowded: float | None = None  # a real run's trace gives this time for a core each

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


@dataclass(frozen=True)
class Scaling:
    """One program's points, the fewest ranks first. All is relative to that first one."""

    points: Sequence[Point]
    weak: bool  # the problem grows with the ranks
    cores: int | None  # None where each rank has its own

    @property
    def base(self) -> Point:
        return self.points[0]

    def is_crowded(self, point: Point) -> bool:
        return self.cores is not None and point.ranks > self.cores

    def estimate(self, point: Point) -> float | None:
        """Its time with a core for each rank. Traces are compared with traces, so that neither
        the tracer's cost nor a busy machine passes for a speed-up."""
        if not self.is_crowded(point):
            return point.seconds
        base = self.base
        scale = base.seconds / base.uncrowded if base.uncrowded and not self.is_crowded(base) else 1
        return point.uncrowded and point.uncrowded * scale

    def speed_up(self, ranks: int, seconds: float) -> float:
        """In weak scaling, of the work that is done in a second."""
        return self.base.seconds / seconds * (ranks / self.base.ranks if self.weak else 1)

    def efficiency(self, ranks: int, seconds: float) -> float:
        return self.speed_up(ranks, seconds) * self.base.ranks / ranks

    def _fraction(self, first: float, ranks: int, seconds: float) -> float:
        """Karp and Flatt's from Amdahl's law, or in weak scaling Gustafson's."""
        if self.weak:
            growth = ranks / self.base.ranks
            return growth * (1 - first / seconds) / (growth - 1)
        shared = (first - seconds) / (1 / self.base.ranks - 1 / ranks)
        serial = first - shared / self.base.ranks
        return serial / (serial + shared) if serial + shared > 0 else float("inf")

    def serial_fraction(self, point: Point) -> float | None:
        """Times on shared cores would give the machine's fraction, and not the program's."""
        first, seconds = self.estimate(self.base), self.estimate(point)
        if point is self.base or not (first and seconds):
            return None
        fraction = self._fraction(first, point.ranks, seconds)
        if not (self.weak and point.shares):
            return fraction
        # Times cannot show a serial section that stays the same, but the others' idleness does.
        return max(fraction, (1 - point.shares["work"]) * point.ranks / (point.ranks - 1))

    def _verdict(self, point: Point, fraction: float, before: float | None) -> str:
        """`before` is the fraction at fewer ranks."""
        at = f"at {point.ranks} ranks"
        if self.is_crowded(point):
            at = f"estimated for {point.ranks} ranks with a core for each"
        if fraction > 1:
            return f"{at}, more ranks make it slower, so it has no serial fraction"
        if fraction < 0.005:
            return f"{at}, its serial fraction is too small to measure"
        said = f"{at}, its serial fraction is {fraction:.1%}"
        if self.weak or before is None:
            return said
        if abs(fraction - before) > _LEVEL * fraction:
            return f"{said}; that changes with the ranks, so it sets no limit"
        return f"{said}, which allows a speed-up of at most {1 / fraction:.3g}"

    def verdict(self, is_real: bool) -> str:
        """From the most ranks that have a fraction."""
        if is_real and self.base.seconds < _SHORTEST_REAL_RUN:
            return f"it runs for only {duration(self.base.seconds)}, so give it a larger problem"
        fractions = ((each, self.serial_fraction(each)) for each in self.points)
        if not (known := [(each, value) for each, value in fractions if value is not None]):
            return "a serial fraction needs two rank counts with a core for each rank"
        return self._verdict(*known[-1], known[-2][1] if known[1:] else None)

    def table(self) -> Iterator[str]:
        names = ["ranks", "time", "speed-up", "efficiency", "serial", *PARTS]
        yield "  ".join(f"{name:>8}" for name in names)
        for point in self.points:
            fraction = self.serial_fraction(point)
            serial = "-" if fraction is None or fraction > 1 else f"{max(0, fraction):.1%}"
            cells = [
                f"{point.ranks}{'*' * self.is_crowded(point)}",
                duration(point.seconds),
                f"{self.speed_up(point.ranks, point.seconds):.2f}",
                percent(self.efficiency(point.ranks, point.seconds)),
                serial,
                *(f"{point.shares[part]:.0%}" if point.shares else "-" for part in PARTS),
            ]
            widths = (max(8, len(name)) for name in names)
            yield "  ".join(f"{cell:>{width}}" for cell, width in zip(cells, widths, strict=True))
        if not all(each.shares for each in self.points):
            yield "A run has no shares if it could not be traced whole, or was too short to judge."
        if self.base.ranks > 1:
            yield f"Speed-up and efficiency are against {self.base.ranks} ranks."
        if self.cores and any(map(self.is_crowded, self.points)):
            yield (
                f"* More ranks than the {counted(self.cores, 'core')}. Their serial fraction and "
                "shares leave out waiting for one."
            )


def write_scalings(path: Path, scalings: Sequence[Scaling], source: str) -> None:
    header = ["program", "ranks", "seconds", "speed_up", "efficiency", "serial_fraction"]
    header += ["seconds_with_a_core_each", *(f"{part.replace(' ', '_')}_share" for part in PARTS)]

    def row(scaling: Scaling, point: Point) -> list[object]:
        fraction, place = scaling.serial_fraction(point), (point.ranks, point.seconds)
        return [
            point.program,
            *place,
            scaling.speed_up(*place),
            scaling.efficiency(*place),
            None if fraction is None or fraction > 1 else max(0, fraction),
            scaling.estimate(point) if scaling.is_crowded(point) else None,
            *map(point.shares.get, PARTS),
            "weak" if scaling.weak else "strong",
            source,
            VERSION,
        ]

    rows = (row(scaling, point) for scaling in scalings for point in scaling.points)
    write_csv(path, [*header, "scaling", "source", "version"], rows)
