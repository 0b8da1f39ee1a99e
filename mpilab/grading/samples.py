"""Works out the expected outputs of a lab's samples, with its serial reference code."""

from data import samples
from mpilab.basics import paths
from mpilab.basics.labs import LabFolder, all_labs


def expected_files(lab: LabFolder) -> dict[str, bytes]:
    """Each file's contents, by its path in the lab's folder."""
    if not lab.settings.samples:
        return {}
    texts = {f"texts/{path.name}": path.read_bytes() for path in paths.DATA.glob("texts/*")}
    inputs, answer = texts | samples.inputs(), lab.load("samples", "answer")
    return {case.expected: answer(case.args, inputs).encode() for case in lab.settings.samples}


def generated_files() -> dict[str, bytes]:
    """The generated inputs, and every lab's expected outputs."""
    files = samples.inputs()
    for lab in all_labs():
        files |= {lab.qualified(name): contents for name, contents in expected_files(lab).items()}
    return files
