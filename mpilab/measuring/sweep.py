"""What `mpilab time` runs: the variants in a lab.toml, as an experiment."""

from pathlib import Path

from mpilab.basics.claims import Claims
from mpilab.basics.errors import InputError
from mpilab.basics.lab_settings import Sweep
from mpilab.basics.labs import LabFolder, all_labs, in_order
from mpilab.measuring.experiments import Experiment


def sweep_of(lab: LabFolder) -> Sweep:
    if not lab.settings.timing:
        raise InputError(f"{lab.file}: it has no [timing]")
    return lab.settings.timing


def takes_program(lab: LabFolder) -> bool:
    return bool(lab.settings.timing and lab.settings.timing.student)


def students_lab() -> LabFolder:
    """The lab whose program --program replaces, unless another is named."""
    claims = Claims(lambda lab: ["program"] * takes_program(lab))
    labs = [lab for lab, _ in claims.pairs]
    if not (labs and labs[0].is_released):
        claims.require()
        if len(labs) != 1:
            raise InputError(f"--program needs one lab with timing.student, not {len(labs)}")
    return labs[0]


def in_timing_order(labs: list[LabFolder]) -> list[LabFolder]:
    """The lab that students time comes first."""
    return sorted(in_order(labs), key=lambda lab: not (lab.is_released and takes_program(lab)))


def read_sweeps() -> dict[str, Sweep]:
    timed = [lab for lab in all_labs() if lab.settings.timing]
    return {lab.name: sweep_of(lab) for lab in in_timing_order(timed)}


def graph_name(lab: LabFolder) -> str:
    claims = Claims(lambda each: [each.settings.timing.graph] if each.settings.timing else [])
    return claims.name_for(lab, sweep_of(lab).graph)


def as_experiment(lab: LabFolder, ranks: list[int], student: Path | None) -> Experiment:
    return Experiment(
        lab.name,
        lab.file,
        ranks,
        program=lab.name,
        series=sweep_of(lab).variants,
        workload=lab,
        student=student,
        place="timing.variants",
    )
