"""The player's frames a second on long runs, beside those of the same page at rest."""

import statistics
import time
from pathlib import Path
from typing import Any

from mpilab.basics import paths
from mpilab.launch import simulator
from mpilab.measuring.benchmarking import Bench, run_command
from timing.benchmarks import browser

_PROGRAM = Path(__file__).with_name("crowd.c")
# The kind, the ranks and the rounds. Each makes about 100,000 messages.
_RUNS = (("ring", 4, 25_000), ("ring", 64, 1563), ("torus", 1024, 25), ("burst", 128, 6))
# Does something before each frame for 1.5 s, and gives the frames a second and the longest in ms.
_FRAMES = """const [done] = arguments, act = (%s), times = [];
const frame = () => {
  times.push(performance.now());
  const took = times.at(-1) - times[0], gaps = times.slice(1).map((t, n) => t - times[n]);
  if (took > 1500) return done([(1000 * gaps.length) / took, Math.max(...gaps)]);
  act(times.length);
  requestAnimationFrame(frame);
};
requestAnimationFrame(frame);"""
_ACTIONS = {
    "at rest": "() => {}",
    "playing": """() => {
        const play = document.getElementById("replay-play");
        if (play.textContent === "Play") play.click();
    }""",
    "dragging the slider": """(nth) => {
        const slider = document.getElementById("replay-slider");
        slider.value = 1 + ((nth * 7919) % (slider.max - 1));
        slider.dispatchEvent(new Event("input"));
    }""",
}


def _frames(chromium: Any, action: str, repeats: int) -> tuple[float, float]:
    runs = [chromium.execute_async_script(_FRAMES % action) for _ in range(repeats)]
    rates, longest = zip(*runs, strict=True)
    return statistics.median(rates), statistics.median(longest)


def _measure(bench: Bench, chromium: Any, kind: str, ranks: int, rounds: int) -> None:
    out = bench.folder / f"replay-{kind}-{ranks}"
    flags = ["-n", str(ranks), "--cluster", "flat", "--out", str(out), "--"]
    command = [str(paths.BIN / "mpilab"), "trace", *flags, str(_PROGRAM), kind]
    traced = run_command(*command, str(bench.scaled(rounds)))
    start = time.perf_counter()
    chromium.get(f"{(out / 'index.html').resolve().as_uri()}#step=1")
    opened, size = time.perf_counter() - start, (out / "index.html").stat().st_size / 1e6
    print(f"{kind}, {traced.stdout.strip().splitlines()[0]}")
    print(f"  traced in {traced.seconds:.1f} s; its page of {size:.1f} MB opens in {opened:.1f} s")
    rates = {name: _frames(chromium, action, bench.repeats) for name, action in _ACTIONS.items()}
    at_rest, _ = rates.pop("at rest")
    for name, (rate, longest) in rates.items():
        print(
            f"  {name:<20} {rate:3.0f} frames a second, {rate / at_rest:.2f}x the page at rest;"
            f" the longest took {longest:.0f} ms",
            flush=True,
        )


def run(bench: Bench) -> None:
    if reason := browser.why_unavailable() or simulator.why_unavailable():
        print(f"not run: {reason}")
        return
    with browser.chromium(bench.folder) as chromium:
        for each in _RUNS:
            _measure(bench, chromium, *each)
