"""A suite of its own for a test that adds, breaks or deletes a lab."""

import shutil

from abilities import skip_if_refused

from mpilab.basics import paths
from mpilab.basics.process import Limits, run_process


def copy_lab(name, to):
    return shutil.copytree(paths.SHARE / name, to, ignore=shutil.ignore_patterns("__pycache__"))


def rewrite(file, old, new):
    text = file.read_text()
    assert old in text, old
    file.write_text(text.replace(old, new))


class Suite:
    """Links to the built suite's files, wherever `prefix` has none of its own."""

    def __init__(self, prefix):
        self.prefix, self.share = prefix, prefix / "share/mpilab"
        (prefix / "bin").mkdir(parents=True, exist_ok=True)
        shutil.copy(paths.BIN / "mpilab", prefix / "bin")
        for folder in (paths.BIN, paths.PRIVATE, paths.SHARE):
            (own := prefix / folder.relative_to(paths.PREFIX)).mkdir(parents=True, exist_ok=True)
            for entry in folder.iterdir():
                if not (own / entry.name).exists():
                    (own / entry.name).symlink_to(entry)

    def editable(self, name):
        (self.share / name).unlink()
        return shutil.copytree(paths.SHARE / name, self.share / name)

    def run(self, *args):
        command = [self.prefix / "bin/mpilab", *map(str, args)]
        skip_if_refused(result := run_process(command, Limits(300), cwd=self.prefix))
        return result
