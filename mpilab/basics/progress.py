"""Shows progress on standard error: a bar in a terminal, and a few lines in a log."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Step = TypeVar("Step")


def _roughly(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def with_progress(
    steps: Sequence[Step], description: str, time_left: bool = False
) -> Iterator[Step]:
    """The bar shows the time remaining. A log does if `time_left`, at least once a minute."""
    if not steps:
        return
    if sys.stderr.isatty():
        from rich.console import Console  # slow to import, and a log has no use for it
        from rich.markup import escape
        from rich.progress import Progress

        # Redrawing only between steps keeps the bar off the cores while a job is timed.
        # By default, rich would forget its estimate during a step of more than 30 s.
        console = Console(stderr=True)
        with Progress(console=console, auto_refresh=False, speed_estimate_period=3600) as bar:
            task = bar.add_task(escape(description), total=len(steps))
            for step in steps:
                yield step
                bar.update(task, advance=1, refresh=True)
        return
    start = shown = time.monotonic()
    for done, step in enumerate(steps, 1):
        yield step
        now, line = time.monotonic(), f"{description}: {done} of {len(steps)}"
        if time_left and done < len(steps):
            line += f", about {_roughly((now - start) / done * (len(steps) - done))} left"
        is_tenth = done * 10 // len(steps) > (done - 1) * 10 // len(steps)
        if is_tenth or (time_left and now - shown > 60):
            print(line, file=sys.stderr, flush=True)
            shown = now
