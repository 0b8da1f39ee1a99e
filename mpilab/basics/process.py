"""Runs a command under limits, and leaves none of its processes behind."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

Stop = Literal["time", "output", "watch"]
POLL_SECONDS = 0.01
_KILL_JOB = f"""import sys
sys.path[:] = sys.argv[2:]
from {__name__} import _kill_job
_kill_job(int(sys.argv[1]), leader_runs=True)"""


@dataclass(frozen=True)
class Limits:
    seconds: float | None = 60
    output_bytes: int = 16 << 20  # for each stream; past it, an echoed job goes on unrecorded


@dataclass(frozen=True)
class Result:
    status: int  # negative for a signal
    stdout: str
    stderr: str
    seconds: float
    stopped: Stop | None  # why it was ended early, if it was

    @property
    def ok(self) -> bool:
        return self.status == 0 and self.stopped is None


def _kill_job(leader: int, leader_runs: bool) -> None:
    """Kills the descendants, which may have left the session, and orphans, which are still in."""
    members = []
    if leader_runs:
        with suppress(psutil.Error):
            members = [child.pid for child in psutil.Process(leader).children(recursive=True)]
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader:
                members.append(pid)
    for pid in members:
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)


@contextmanager
def _guarded(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Kills the job when the block ends, even if that is because this process got SIGKILL.

    A shell waits for a pipe to close, and starts Python only then. PR_SET_PDEATHSIG would reach
    the launcher alone, and a change of user clears it.
    """
    kill = [sys.executable, "-I", "-c", _KILL_JOB, str(process.pid), *map(str, sys.path)]
    guard = None
    try:
        guard = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _; exec "$@"', "sh", *kill],
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        yield
    finally:
        _kill_job(process.pid, leader_runs=process.poll() is None)
        if guard:
            guard.kill()
            guard.communicate()
        process.wait()


def run_process(
    command: Sequence[str | Path],
    limits: Limits,
    *,
    cwd: Path | None = None,
    echo: bool = False,
    stdin: bool = False,
    watch: Callable[[], bool] | None = None,
) -> Result:
    start = time.monotonic()
    stdout, stderr = bytearray(), bytearray()
    stopped: Stop | None = None
    with (
        selectors.DefaultSelector() as selector,
        subprocess.Popen(
            command,
            cwd=cwd,
            stdin=None if stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout and process.stderr
        selector.register(process.stdout, selectors.EVENT_READ, (stdout, sys.stdout))
        selector.register(process.stderr, selectors.EVENT_READ, (stderr, sys.stderr))

        def read_output(timeout: float) -> bool:
            ready = selector.select(timeout)
            for key, _ in ready:
                kept, terminal = key.data
                chunk = os.read(key.fd, 1 << 16)
                if not chunk:
                    selector.unregister(key.fileobj)
                if len(kept) <= limits.output_bytes:
                    kept += chunk
                if echo:
                    terminal.flush()
                    terminal.buffer.write(chunk)
                    terminal.buffer.flush()
            return bool(ready)

        def reason_to_stop() -> Stop | None:
            if limits.seconds is not None and time.monotonic() - start > limits.seconds:
                return "time"
            if not echo and max(len(stdout), len(stderr)) > limits.output_bytes:
                return "output"
            return "watch" if watch and watch() else None

        with _guarded(process):
            while not stopped and process.poll() is None:
                read_output(POLL_SECONDS if selector.get_map() else POLL_SECONDS / 10)
                stopped = reason_to_stop()
            seconds = time.monotonic() - start
        for _ in range(32):  # enough to empty a pipe, but not to follow a writer that escaped
            if not read_output(0):
                break

    def text(kept: bytearray) -> str:
        return kept[: limits.output_bytes].decode(errors="replace")

    return Result(process.returncode, text(stdout), text(stderr), seconds, stopped)
