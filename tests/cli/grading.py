"""What the grader's tests share."""

import json
import tomllib

from running import SOURCE, mpilab

SUBMISSIONS = SOURCE / "tests" / "submissions"
NAMES = sorted(f"{p.parent.parent.name}/{p.parent.name}" for p in SUBMISSIONS.glob("*/*/*.toml"))


def expectation(name):
    return tomllib.loads((SUBMISSIONS / name / "expected.toml").read_text())


def edited(text, edits):
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def variant(base, folder, *edits):
    """Writes a file of tests/submissions into `folder`, with each (old, new) replaced."""
    source = folder / (SUBMISSIONS / base).name
    folder.mkdir(parents=True, exist_ok=True)
    source.write_text(edited((SUBMISSIONS / base).read_text(), edits))
    return source


def submission(name, folder):
    """The path to grade for a folder of tests/submissions."""
    expected = expectation(name)
    if "base" in expected:
        return variant(expected["base"], folder, *((e["old"], e["new"]) for e in expected["edit"]))
    sources = list((SUBMISSIONS / name).glob("*.cpp"))
    return sources[0] if len(sources) == 1 else SUBMISSIONS / name


class Graded:
    """One run of `mpilab grade PATH`, in `folder`."""

    def __init__(self, path, folder, *flags):
        self.result = mpilab("grade", path, "--json", "results.json", *flags, cwd=folder)
        assert self.result.stderr == "", self.result.stderr
        self.text = self.result.stdout
        self.json = json.loads((folder / "results.json").read_text())
        self.score = self.json["score"]

    def tests(self, part):
        return [test for test in self.json["tests"] if part in test["tags"]]

    def verdict(self, part):
        verdicts = {test["extra_data"]["verdict"] for test in self.tests(part)}
        if any(test["score"] < test["max_score"] for test in self.tests(part)):
            return "fail"
        return "warn" if "warning" in verdicts else "pass"

    def faults(self, part):
        """The kind of each fault, by its check."""
        kinds = {test["tags"][1]: test["extra_data"]["fault"] for test in self.tests(part)}
        return {check: kind for check, kind in kinds.items() if kind}
