"""The input that this lab is timed on, and the check of its answer."""

from mpilab.launch.simulator.clusters import Cluster
from mpilab.measuring.workloads import Request, Workload, size_and_costs, unverified

BROADCAST_BYTES = 1 << 20


def broadcast(cluster: Cluster | None, size: int = BROADCAST_BYTES) -> Workload:
    values = size_and_costs(size, cluster)
    return Workload(f"{size:,} bytes", lambda _: values, unverified)


def workload(request: Request) -> Workload:
    return broadcast(request.cluster, request.size or BROADCAST_BYTES)
