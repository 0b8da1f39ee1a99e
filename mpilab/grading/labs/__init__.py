"""Checks that lie in no lab's folder, as mpilab 0.1.0 had them: NAME.py here, listed in LABS.

A new lab keeps its checks in its own folder, and needs no entry.
"""

from mpilab.grading.model import Lab

LABS: dict[str, Lab] = {}
