"""Composes a correct MPI program from a seed, and can plant one fault in it.

What a fault must be called comes from the MPI standard and the meanings of the kinds, and never
from what the tracer says. To see a program: python3 generated.py SEED [FAULT]
"""

import random
import sys
from typing import NamedTuple

from generated_code import BLAME, Step
from generated_steps import (
    among_all,
    barrier,
    broadcast,
    file,
    handles,
    message,
    neighbours,
    packed,
    race,
    reduction,
    ring,
    rooted,
    window,
)

HEAD = """\
#include <mpi.h>
#include <stdlib.h>

struct pair { double value; int index; };
static int rank, flag, which;
static MPI_Status status[2];
static volatile double sink;
static volatile int first;  // an index that the compiler cannot know
static char attached[1 << 16];
static void keep(void* in, void* inout, int* length, MPI_Datatype* type) {}
"""
MAIN = """\
int main(int argc, char** argv) {{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Buffer_attach(attached, sizeof(attached));
{calls}
  void* detached;
  MPI_Buffer_detach(&detached, &which);
  MPI_Finalize();
}}
"""


WITHIN = ("world", "dup", "split", "cart")
ANYWHERE = (*WITHIN, "inter")
# The communicators that each step can use.
STEPS = {
    message: ANYWHERE,
    ring: WITHIN,
    race: ANYWHERE,
    packed: ANYWHERE,
    broadcast: ANYWHERE,
    rooted: ANYWHERE,
    among_all: ANYWHERE,
    reduction: ANYWHERE,
    barrier: ANYWHERE,
    neighbours: ("cart",),
    window: WITHIN,
    file: WITHIN,
    handles: WITHIN,
}
# A long program has every step once, and some of these again.
COMMON = [message] * 4 + [rooted, among_all, reduction]


class Fault(NamedTuple):
    kind: str  # of the finding that must name it
    step: object
    how: str  # what the step is told
    communicators: tuple = WITHIN


FAULTS = {
    "message-type": Fault("type-mismatch", message, "type", ANYWHERE),
    "persistent-type": Fault("type-mismatch", message, "persistent type", ANYWHERE),
    "message-too-long": Fault("truncation", message, "truncation", ANYWHERE),
    "matched-too-long": Fault("truncation", message, "matched truncation", ANYWHERE),
    "other-tag": Fault("wrong-tag", message, "tag", ANYWHERE),
    "other-communicator": Fault("wrong-communicator", message, "communicator", WITHIN[1:]),
    "no-send": Fault("deadlock", message, "no send", ANYWHERE),
    "no-receive": Fault("deadlock", message, "no receive", ANYWHERE),
    # MPI may give the next communicator the messages that were left on a freed one.
    "lost-message": Fault("unreceived-message", message, "lost", ("world",)),
    "pending-changed": Fault("buffer-changed", message, "changed", ANYWHERE),
    "pending-read": Fault("buffer-read", message, "read", ANYWHERE),
    "pending-incremented": Fault("buffer-changed", message, "incremented", ANYWHERE),
    "pending-global-read": Fault("buffer-read", message, "global read", ANYWHERE),
    "pending-shared": Fault("buffer-shared", message, "shared", ANYWHERE),
    "pending-freed": Fault("buffer-freed", message, "freed", ANYWHERE),
    "overflow": Fault("buffer-overflow", message, "overflow", ANYWHERE),
    "c-type": Fault("wrong-c-type", message, "C type", ANYWHERE),
    "never-started": Fault("request-not-started", message, "unstarted", ANYWHERE),
    "started-twice": Fault("request-restarted", message, "restarted", ANYWHERE),
    "request-freed": Fault("request-freed", message, "request freed", ANYWHERE),
    "no-wait": Fault("unwaited-request", message, "unwaited", ANYWHERE),
    "exchange-aliased": Fault("aliased-buffers", ring, "aliased"),
    "broadcast-root": Fault("collective-mismatch", broadcast, "root"),
    "broadcast-type": Fault("type-mismatch", broadcast, "type"),
    "rooted-size": Fault("size-mismatch", rooted, "size", ANYWHERE),
    "all-size": Fault("size-mismatch", among_all, "size"),
    "reduction-operator": Fault("operator-mismatch", reduction, "operator"),
    "reduction-aliased": Fault("aliased-buffers", reduction, "aliased"),
    "in-place-off-root": Fault("in-place", reduction, "in place"),
    "other-collective": Fault("collective-mismatch", barrier, "other call"),
    # On MPI_COMM_WORLD, the absent rank's next collective would take this one's place.
    "no-collective": Fault("deadlock", barrier, "absent", WITHIN[1:]),
    "no-epoch": Fault("epoch", window, "no epoch"),
    "past-the-window": Fault("window-range", window, "range"),
    "two-puts": Fault("window-conflict", window, "conflict"),
    "leak": Fault("handle-leak", handles, "leak"),
}


class Program(NamedTuple):
    ranks: int
    source: str
    kind: str | None  # of the finding that is due
    blamed: set  # the lines that it must name
    first_faulty_line: int  # the steps before it are correct, and run to their end


def generate(seed, fault=None, steps=None):
    """`fault` is a key of FAULTS."""
    rng, planted = random.Random(f"{seed} {fault}"), FAULTS[fault] if fault else None
    size, steps = rng.randint(2, 4), steps or rng.randint(len(STEPS), 18)
    faulty = rng.randrange(steps) if planted else steps
    texts, calls = [HEAD], []
    writers = rng.sample([*STEPS, *rng.sample(COMMON, max(0, steps - len(STEPS)))], steps)
    for number, write in enumerate(writers):
        step = Step(rng, number, size, number > faulty)
        how, communicators = None, STEPS[write]
        if number == faulty:
            _, write, how, communicators = planted
        first, *others = step.connect(rng.choice(communicators))
        write(step, first, how)
        # Two groups would share the name of a file, or that of a window's shared memory.
        for group in others if write not in (window, file) else ():
            write(step, group, None)
        texts.append(f"// {write.__name__}\n{step.text()}")
        calls.append(f"  {step.name}();")
    source = "\n".join([*texts, MAIN.format(calls="\n".join(calls))])
    blamed = {at for at, line in enumerate(source.splitlines(), 1) if line.endswith(BLAME)}
    before = "\n".join(texts[: faulty + 1]).count("\n")
    return Program(size, source, planted and planted.kind, blamed, before + 1)


if __name__ == "__main__":
    program = generate(int(sys.argv[1]), *sys.argv[2:3])
    print(f"{program.source}// For {program.ranks} ranks.")
