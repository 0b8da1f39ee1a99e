from mpilab.grading.model import Fault, Rule

LARGEST = 16  # bytes: one task and its number


def one_task(run):
    large = [each for each in run.trace.messages if each.source == 0 and each.bytes > LARGEST]
    if not large:
        return None
    first = large[0]
    seen = f"the master sent rank {first.dest} {first.bytes} bytes{first.sent.site.at}"
    return Fault("tasks in batches", seen, "Send one task in each message.", large)


RULES = {"one_task": Rule("The master sends one task at a time", one_task)}
