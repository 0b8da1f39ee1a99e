"""Times, and the timing.csv that keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mpilab.basics.files import write_csv
from mpilab.launch.simulator.clusters import Cluster

VERSION = 1


@dataclass(frozen=True)
class Sample:
    lab: str
    variant: str
    ranks: int
    seconds: float
    repeat: int
    phases: dict[str, float]


def write_samples(path: Path, samples: Sequence[Sample], cluster: Cluster | None) -> None:
    origin = ["simulated", str(cluster)] if cluster else ["measured", ""]
    phases = list(dict.fromkeys(phase for sample in samples for phase in sample.phases))
    header = ["lab", "variant", "ranks", "seconds", "repeat", "version", "source", "cluster"]
    rows = (
        [s.lab, s.variant, s.ranks, s.seconds, s.repeat, VERSION, *origin]
        + [s.phases.get(phase) for phase in phases]
        for s in samples
    )
    write_csv(path, header + [f"{phase}_seconds" for phase in phases], rows)
