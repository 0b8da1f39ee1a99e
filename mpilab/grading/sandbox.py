"""Confines a command with bubblewrap, and keeps it from running as root."""

import os
import random
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mpilab.basics import machine, paths
from mpilab.basics.errors import InputError
from mpilab.basics.labs import all_labs
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, run_process
from mpilab.build.tool_access import discover_tool_access
from mpilab.build.wrappers import USAGE_LIBRARY
from mpilab.launch.simulator import LIBRARY, WORK_CLOCK

IN_MEMORY = ("/tmp", "/dev/shm")  # each confined command has its own
_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/sys"]
_SYSTEM += ["/etc/alternatives", "/etc/ld.so.cache", "/etc/openmpi"]
_LIBRARIES = [paths.PRIVATE / "libmpilab_tracer.so", paths.PRIVATE / "libmpilab_share_cores.so"]
_OPTIONAL_LIBRARIES = [USAGE_LIBRARY, LIBRARY, WORK_CLOCK, paths.PRIVATE / "libstdc++.so.6"]
_TMPFS_BYTES = 512 << 20
_SPARE_USERS = range(61184, 65520)  # systemd keeps these free of accounts


@cache
def _knows_size(bwrap: str) -> bool:
    return "--size" in run_process([bwrap, "--help"], Limits()).stdout


def _tmpfs(folder: str, size: int) -> list[str]:
    """Before release 0.7, bubblewrap cannot limit the size. The watchdog counts it as memory."""
    sized = _knows_size(shutil.which("bwrap") or "bwrap")
    return [*["--size", str(size)] * sized, "--tmpfs", folder]


@cache
def _within_quota() -> list[str]:
    """Spread over more cores than a quota pays for, waiting ranks would use it up between them."""
    allowed = sorted(os.sched_getaffinity(0))
    if machine.cores() == len(allowed):
        return []
    # At random, because other containers on this host choose too.
    chosen = random.SystemRandom().sample(allowed, machine.cores())
    return ["taskset", "--cpu-list", ",".join(map(str, chosen))]


@cache
def _list_links(path: Path) -> frozenset[Path]:
    """Returns the location of each symbolic link that resolving `path` follows."""
    if path.parent == path:
        return frozenset()
    links = _list_links(path.parent)
    if path.is_symlink():
        link = path.parent.resolve() / path.name
        links |= {link} | _list_links(link.parent / os.readlink(link))
    return links


def _list_secrets() -> list[Path]:
    """In a build tree, data/ is a link into the sources."""
    solutions = [paths.SHARE, paths.DATA.resolve().parent, paths.PRIVATE, *paths.BIN.glob("lab_*")]
    return [*solutions, *(lab.path for lab in all_labs()), Path("/usr/src")]


def _create_mounts(secrets: Iterable[Path]) -> list[str]:
    """Shows the system and the tools, and hides `secrets` inside those. The deepest rule wins."""
    words = ["--proc", "/proc", "--dev", "/dev"]
    for folder in IN_MEMORY:
        words += ["--perms", "1777", *_tmpfs(folder, _TMPFS_BYTES)]
    libraries = [*_LIBRARIES, *_OPTIONAL_LIBRARIES]
    required = filter(Path.exists, [*map(Path, _SYSTEM), *libraries, *discover_tool_access().paths])
    is_visible = {Path("/"): False}
    for path in required:
        is_visible |= dict.fromkeys([*_list_links(path), path.resolve()], True)
    hidden = (path.resolve() for path in (Path("/"), *secrets, *_list_secrets()) if path.exists())
    is_visible |= dict.fromkeys(hidden, False)
    for path in sorted(is_visible)[1:]:
        parent = next(parent for parent in path.parents if parent in is_visible)
        if is_visible[path] == is_visible[parent]:
            continue
        if path.is_symlink():
            words += ["--dir", str(path.parent), "--symlink", os.readlink(path), str(path)]
        elif is_visible[path]:
            words += _bind("--ro-bind", path)
        else:
            words += (
                _tmpfs(str(path), 4096) if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
            )
    return words


def _bind(how: str, path: Path) -> list[str]:
    """Left to itself, bubblewrap makes parent folders that only their owner may enter."""
    return ["--dir", str(path.parent), how, str(path), str(path)]


@dataclass(frozen=True)
class Sandbox:
    mounts: Sequence[str]  # empty under --no-sandbox
    leaves_root: bool

    @staticmethod
    def _user() -> int:
        """Each thread has its own, because Linux counts processes by user."""
        return _SPARE_USERS[threading.get_native_id() % len(_SPARE_USERS)]

    def give(self, path: Path) -> None:
        """Lets the confined command write to `path`."""
        if self.leaves_root:
            os.chown(path, self._user(), self._user())

    def _bubblewrap(self, writable: Path, readable: Sequence[Path], cwd: Path) -> list[str]:
        words = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--new-session"]
        words += ["--cap-drop", "ALL"]
        if self.leaves_root:
            words += ["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts"]
            words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        else:
            words += ["--unshare-all"]
        words += ["--setenv", "HYDRA_IFACE", "lo"]  # or MPICH may look up this host's name, in vain
        words += [*self.mounts, *_bind("--bind", writable)]
        words += [word for path in readable for word in _bind("--ro-bind", path)]
        return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(cwd)]

    def prefix(
        self, writable: Path, readable: Sequence[Path], cwd: Path, processes: int
    ) -> list[str]:
        """The words that go before a command. Paths are the same inside as outside."""
        settings = (f"{name}={value}" for name, value in discover_tool_access().environment.items())
        words = ["env", "-i", *settings, f"HOME={cwd}", "LC_ALL=C", "OMP_WAIT_POLICY=passive"]
        # Open MPI would move the ranks of every job to the first cores.
        words.append("OMPI_MCA_hwloc_base_binding_policy=none")
        words.append("PRTE_MCA_hwloc_default_binding_policy=none")
        words += [] if self.mounts else [f"TMPDIR={writable}"]
        # If memory runs out between two looks of the watchdog, Linux ends this and not the grader.
        words += ["choom", "-n", "1000", "--", *_within_quota()]
        if self.mounts:
            words += self._bubblewrap(writable, readable, cwd)
        if self.leaves_root:
            user = self._user()
            words += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
            words += ["--inh-caps=-all", "--no-new-privs"]
        # Otherwise the limit would count all that the grading user runs.
        counted_apart = self.mounts or self.leaves_root
        return [*words, "prlimit", "--core=0", *([f"--nproc={processes}"] if counted_apart else [])]


def remove_directory(directory: Path) -> None:
    """Removes `directory`, whatever permissions a program has set inside it."""
    script = 'rm -rf "$0" 2>/dev/null || { chmod -R u+rwx "$0"; rm -rf "$0"; }'
    subprocess.run(["sh", "-c", script, directory], check=False, start_new_session=True)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A folder that another user can pass through, removed whatever a program made of it."""
    folder = Path(tempfile.mkdtemp(prefix="mpilab-grade-", dir=parent)).resolve()
    try:
        folder.chmod(0o711)
        yield folder
    finally:
        remove_directory(folder)


def _problem(sandbox: Sandbox) -> str | None:
    with scratch_folder() as folder:
        sandbox.give(folder)
        # An unused user may have no access to tools in root's home directory.
        script = 'for file do test -r "$file" || { echo "cannot read $file" >&2; exit 1; }; done'
        files = [*_LIBRARIES, *discover_tool_access().programs]
        probe = ["sh", "-c", f'{script}; : >"$0"', f"{folder}/file", *map(str, files)]
        result = run_process(sandbox.prefix(folder, [], folder, 256) + probe, Limits(), cwd=folder)
    return None if result.ok else failure_of(result)


def _first_that_works(mounts: Sequence[str]) -> Sandbox | str:
    problem = None
    for leaves_root in (True, False) if os.geteuid() == 0 else (False,):
        sandbox = Sandbox(mounts, leaves_root)
        if not (problem := _problem(sandbox)):
            return sandbox
    return f"{'bubblewrap' if mounts else 'a test command'} cannot run here: {problem}"


def _confined(secrets: Iterable[Path]) -> Sandbox | str:
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed (on Debian: apt-get install bubblewrap)"
    return _first_that_works(_create_mounts(secrets))


def why_unavailable() -> str | None:
    """Why submissions cannot be confined on this machine, if they cannot."""
    found = _confined([])
    return found if isinstance(found, str) else None


def open_sandbox(confine: bool, secrets: Iterable[Path]) -> Sandbox:
    found = _confined(secrets) if confine else _first_that_works([])
    if isinstance(found, Sandbox):
        return found
    advice = "; --no-sandbox runs submissions unconfined, so give it only for code that you trust"
    raise InputError(found + advice * confine)
