"""Says whose each folder is in Gradescope's export, from its submission_metadata.yml."""

from functools import partial
from typing import Any

import yaml

from mpilab.grading.archives import Refused
from mpilab.grading.course.download import Tree, read_entry
from mpilab.grading.course.student import GRADESCOPE, Student

METADATA = "submission_metadata.yml"
_MOST_BYTES = 1 << 30  # it holds the autograder's output for every attempt


def _field(record: Any, key: str) -> Any:
    """Ruby writes its keys as `:name:`."""
    return record.get(f":{key}") or record.get(key) or ""


def _metadata(tree: Tree) -> Any:
    read = tree[METADATA]
    # This loader builds only text, lists and tables, so an id keeps its zeros.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return yaml.load(read(_MOST_BYTES) if callable(read) else b"", loader)
    except yaml.YAMLError as error:
        raise Refused(f"{METADATA} is not YAML: {' '.join(str(error).split())}") from error


def exported_students(tree: Tree) -> tuple[list[Student], set[str]]:
    """One for each member of a group, and the entries that are accounted for."""
    students: dict[tuple[str, ...], Student] = {}
    taken = {METADATA}
    try:
        records = _metadata(tree).items()
        for entry, record in sorted(records, key=lambda pair: _field(pair[1], "created_at")):
            read = partial(read_entry, tree.get(entry, {}), entry)
            for person in _field(record, "submitters"):
                name, sid, email = (_field(person, key).strip() for key in ("name", "sid", "email"))
                students[name, sid, email or ("" if sid else entry)] = Student(
                    name or email or entry,
                    read,
                    platform=GRADESCOPE,
                    other_id=sid or email,
                    entry=entry,
                )
                taken.add(entry)
            taken |= {f"submission_{_field(old, 'id')}" for old in _field(record, "history")} - {
                entry
            }
    except (AttributeError, TypeError) as error:
        raise Refused(f"{METADATA} does not list the submissions with their submitters") from error
    return list(students.values()), taken
