"""The mpilab command: launch, trace, grade, time and report on MPI programs."""

import sys

from mpilab import released

sys.meta_path.insert(0, released.Finder())
