"""Random correct programs get no finding, and a fault that is planted in one gets its own."""

import json

import pytest
from generated import FAULTS, STEPS, generate
from running import mpilab

from mpilab.trace.findings import SEVERITIES

CORRECT_SEEDS = range(2)
# The tracer falls short on these. Each test fails once it no longer does, and then its entry goes.
MISSED = {
    "pending-global-read": "the compiler does not report the load of a global at a fixed index",
}
NAMED = [fault for fault in FAULTS if fault not in MISSED]


def findings(program, folder, *flags):
    """All but the notes, and what was printed."""
    (folder / "x.c").write_text(program.source)
    flags = ["-n", program.ranks, "--timeout", 20, *flags]
    result = mpilab("trace", *flags, "--", "x.c", cwd=folder, seconds=120)
    said = f"{folder / 'x.c'}\n{result.stdout}{result.stderr}"
    assert (folder / "trace/findings.json").exists(), said
    assert "cannot be checked" not in result.stderr, said
    found = json.loads((folder / "trace/findings.json").read_text())["findings"]
    return [each for each in found if each["severity"] != "note"], said


def lines_of(found):
    return {line["line"] for each in found for line in each["lines"] if line["line"]}


def check_fault(program, folder):
    found, said = findings(program, folder)
    named = lines_of(each for each in found if each["kind"] == program.kind)
    assert program.blamed and program.blamed <= named, f"{program.kind} is due in {said}"
    assert min(lines_of(found)) >= program.first_faulty_line, said


def test_a_seed_always_gives_the_same_program():
    assert generate(1) == generate(1) != generate(2)


def test_a_program_has_every_step():
    source = generate(0).source
    assert [step.__name__ for step in STEPS if f"// {step.__name__}\n" not in source] == []


def test_every_fault_has_a_kind_that_exists():
    assert {fault.kind for fault in FAULTS.values()} <= set(SEVERITIES)


@pytest.mark.parametrize("flags", [[], ["--sync-sends"]], ids=["plain", "sync"])
@pytest.mark.parametrize(
    "seed", [*CORRECT_SEEDS, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1000, 1150))]
)
def test_a_correct_program_has_no_finding(seed, flags, tmp_path):
    found, said = findings(generate(seed), tmp_path, *flags)
    assert found == [], said


def as_missed(fault):
    return pytest.param(fault, marks=pytest.mark.xfail(reason=MISSED[fault], strict=True))


@pytest.mark.parametrize("fault", [*NAMED, *map(as_missed, MISSED)])
def test_a_fault_is_named_in_a_short_program(fault, tmp_path):
    """Compiling takes most of the time, so the long programs are left to the slow test."""
    check_fault(generate(0, fault, steps=2), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("fault", NAMED)
@pytest.mark.parametrize("seed", range(1, 11))
def test_a_fault_is_named_in_a_long_program(seed, fault, tmp_path):
    check_fault(generate(seed, fault), tmp_path)
