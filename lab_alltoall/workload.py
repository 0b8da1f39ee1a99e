"""The input that this lab is timed on, and the check of its answer."""

import math

from mpilab.launch.simulator.clusters import Cluster
from mpilab.measuring.workloads import (
    Request,
    Workload,
    size_and_costs,
    unverified,
)

BLOCK_BYTES = 4096


def _topology(cluster: Cluster | None, ranks: int) -> str:
    """The cluster's own shape, where the lab has a schedule for it, and otherwise a ring."""
    if cluster and cluster.shape in ("torus", "mesh"):
        sides = cluster.sides_for(ranks)
        is_square = sides == (sides[0], sides[0])
        if math.prod(sides) == ranks and (cluster.shape == "mesh" or is_square):
            return f"{cluster.shape}:{'x'.join(map(str, sides))}"
    return f"ring:{ranks}"


def alltoall(cluster: Cluster | None, size: int = BLOCK_BYTES) -> Workload:
    values = size_and_costs(size, cluster)
    return Workload(
        f"blocks of {size:,} bytes",
        lambda ranks: {"topology": _topology(cluster, ranks), **values},
        unverified,
    )


def workload(request: Request) -> Workload:
    return alltoall(request.cluster, request.size or BLOCK_BYTES)
