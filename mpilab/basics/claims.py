"""Settles which lab a name means, since a copy of a lab claims all the names of its original.

A released lab keeps its names. Another lab has a name only while no other claims it. The
qualified name, FOLDER/NAME, always works.
"""

from collections.abc import Callable, Iterable

from mpilab.basics.errors import InputError
from mpilab.basics.labs import LabFolder, all_labs


class Claims:
    """The labs' names for one kind of thing. A broken lab matters only where it could be meant."""

    def __init__(self, names_of: Callable[[LabFolder], Iterable[str]]) -> None:
        self.pairs: list[tuple[LabFolder, str]] = []
        self._errors: dict[LabFolder, InputError] = {}
        for lab in all_labs():
            try:
                self.pairs += [(lab, name) for name in names_of(lab)]
            except InputError as error:
                self._errors[lab] = error

    def _claimants(self, name: str) -> list[LabFolder]:
        return [lab for lab, claimed in self.pairs if claimed == name]

    def name_for(self, lab: LabFolder, name: str) -> str:
        """The shortest that means this lab's."""
        return name if self._claimants(name) == [lab] else lab.qualified(name)

    def names(self) -> list[str]:
        return list(dict.fromkeys(self.name_for(*pair) for pair in self.pairs))

    def find(self, name: str) -> list[tuple[LabFolder, str]]:
        """Each lab that is meant, with its own name for the thing. Only released labs share one."""
        folder, _, own = name.rpartition("/")
        claimants = [lab for lab in self._claimants(own) if folder in ("", lab.name)]
        meant = [lab for lab in claimants if lab.is_released or folder]
        if claimants and not meant:
            self.require(lambda lab: lab.is_released)
            if len(claimants) > 1:
                choices = " or ".join(lab.qualified(own) for lab in claimants)
                raise InputError(f"several labs have the name {own!r}; write {choices}")
        return [(lab, own) for lab in meant or claimants]

    def require(self, matters: Callable[[LabFolder], bool] = lambda _: True) -> None:
        """Raises the error of a lab whose names could not be read."""
        for lab, error in self._errors.items():
            if matters(lab):
                raise error
