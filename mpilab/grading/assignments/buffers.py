"""Whether each buffer fits its count and its datatype. The answer can be right although not."""

from mpilab.grading.model import MISFIT, Fault, Run, Verdict

_KINDS = ("addresses-sent", "buffer-overflow", "wrong-c-type", "type-mismatch")


def check(run: Run) -> Verdict:
    found = [each for each in run.findings if each.kind in _KINDS and each.severity == "error"]
    if not found:
        return None
    # A wrong datatype is the cause of the overflow that comes with it.
    found.sort(key=lambda each: each.kind == "buffer-overflow")
    return Fault(MISFIT, "\n".join(each.summary for each in found[:2]), found[0].advice)
