"""Time whole processes, read their peak memory, and print the figures against their targets."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
RECON = str(Path(sys.executable).with_name("recon"))

# A child's peak memory starts from its parent's, so a tiny process in between does the measuring.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - start
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(sys.argv[1], "w") as out:
    print(seconds, peak, os.waitstatus_to_exitcode(status), file=out)
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int
    stdout: str = ""

    @property
    def answer(self) -> Any:
        return json.loads(self.stdout)

    def __add__(self, later: "Measured") -> "Measured":
        """One process after another: the times add up, and the last one gives the answer."""
        peak = max(self.peak_bytes, later.peak_bytes)
        return Measured(self.seconds + later.seconds, peak, later.stdout)

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.peak_bytes / 1e9:6.2f} GB"


def measure(
    *command: object, env: Mapping[str, str] | None = None, ok: Sequence[int] = (0, 3)
) -> Measured:
    """Run one process to its end. An exit status outside ``ok`` stops the benchmark."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _STOPWATCH, figures.name, *words],
            env=os.environ | dict(env or {}),
            capture_output=True,
            text=True,
        )
        seconds, peak, status = figures.read().split() or (0, 0, -1)
    if int(status) not in ok:
        sys.exit(f"{' '.join(words)} exited {status}:\n{done.stderr}")
    return Measured(float(seconds), int(peak), done.stdout)


def in_turn(
    contestants: Mapping[str, Callable[[], Measured]], runs: int = 3
) -> dict[str, Measured]:
    """Each one's median time and highest peak. Taking turns spreads the machine's moods evenly."""
    rounds = [{name: run() for name, run in contestants.items()} for _ in range(runs)]
    return {
        name: Measured(
            statistics.median(results[name].seconds for results in rounds),
            max(results[name].peak_bytes for results in rounds),
            rounds[-1][name].stdout,
        )
        for name in contestants
    }


def check(what: str, got: object, expected: object) -> None:
    """A wrong answer has no speed."""
    if got != expected:
        sys.exit(f"Wrong answer from {what}:\n  got      {got}\n  expected {expected}")


def title(text: str) -> None:
    print(f"\n{text}", flush=True)


def show(results: Mapping[str, object]) -> None:
    for name, result in results.items():
        print(f"  {name:<58}{result}", flush=True)


def target(
    what: str,
    value: float,
    unit: str = "x",
    *,
    at_most: float | None = None,
    at_least: float | None = None,
) -> None:
    """Print a figure beside its target. A miss is reported and stops nothing."""
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    goal = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
    show({what: f"{value:7.2f} {unit}   {'met' if met else 'MISSED'} ({goal} {unit})"})


@contextmanager
def workspace() -> Iterator[Path]:
    """A folder that is deleted afterwards. TMPDIR chooses its disk."""
    with tempfile.TemporaryDirectory(prefix="recon-bench-") as folder:
        yield Path(folder)
