"""What the tests of simulated clusters share."""

from abilities import needs

from mpilab import launch
from mpilab.basics.process import Limits
from mpilab.launch.simulator.clusters import Cluster
from mpilab.launch.simulator.job import lab_module

needs_simulator = needs("simulator")


def simulated(name, ranks, *args, shape="flat", **cluster):
    launcher = launch.Launcher(cluster=Cluster(shape, **cluster))
    command = [lab_module(name), *map(str, args)]
    return launch.run(launch.Job(ranks, command, launcher=launcher, limits=Limits(300)))
