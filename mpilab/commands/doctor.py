"""mpilab doctor: is this machine ready for the labs?"""

import argparse
import textwrap

from mpilab import launch
from mpilab.commands import checkup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    launch.add_launcher_arguments(parser)


def run(args: argparse.Namespace) -> int:
    status = 0
    for check in checkup.checks(launch.launcher_from(args)):
        print(f"{check.state:<9}{check.name + ':':<10}{check.found}", flush=True)
        for label, text in (("you lose:", check.lost), ("to mend:", check.remedy)):
            if text:
                print(textwrap.indent(f"{label:<10}{text}", " " * 9))
        if check.state == "problem":
            status = 1
    return status
