"""Medians of repeated runs, and the table that they go in."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

ISOTEST = str(Path(sys.executable).with_name("isotest"))
# A child's peak memory starts at its parent's, so a small process of its own launches it and reports.
_LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - began} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    seconds: float
    answer: Any
    peak: float | None = None  # Bytes, of a whole process.


def process(command: Sequence[object], repeats: int, **environment: str) -> Timing:
    runs = []
    with tempfile.NamedTemporaryFile("r") as usage:
        for _ in range(repeats):
            launch = [sys.executable, "-S", "-c", _LAUNCHER, usage.name, *map(str, command)]
            done = subprocess.run(launch, capture_output=True, text=True, check=True, env=os.environ | environment)
            runs.append([*map(float, Path(usage.name).read_text().split())])
    unit = 1 if sys.platform == "darwin" else 1024
    return Timing(median(run[0] for run in runs), done.stdout, unit * max(run[1] for run in runs))


def call(function: Callable[[], Any], repeats: int) -> Timing:
    """In this process, after one call that warms it up."""
    answer, times = function(), []
    for _ in range(repeats):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return Timing(median(times), answer)


def agree(what: str, ours: Any, theirs: Any) -> None:
    if ours != theirs:
        sys.exit(f"the answers differ on {what}: {str(ours)[:200]} against {str(theirs)[:200]}")


def _time(seconds: float) -> str:
    return (
        f"{seconds:.3g} s"
        if seconds >= 0.1
        else f"{seconds * 1e3:.3g} ms"
        if seconds >= 1e-3
        else f"{seconds * 1e6:.3g} µs"
    )


def print_heading() -> None:
    print("| Job | isotest | Peer | Ratio | Target | Met |\n| --- | ---: | --- | ---: | --- | --- |")


def print_row(
    job: str,
    ours: Timing,
    peer: tuple[str, Timing] | None = None,
    *,
    seconds: float | None = None,
    ratio: float | None = None,
    gigabytes: float | None = None,
) -> None:
    """A row of the table. The keywords are the targets, all of them upper bounds."""
    targets = {}
    if seconds:
        targets[_time(seconds)] = ours.seconds <= seconds
    if ratio and peer:
        targets[f"ratio {ratio:g}"] = ours.seconds <= ratio * peer[1].seconds
    if gigabytes and ours.peak:
        targets[f"{gigabytes:g} GB"] = ours.peak <= gigabytes * 1e9
    cells = [
        job,
        _time(ours.seconds) + (f", {ours.peak / 1e9:.2f} GB" if ours.peak else ""),
        f"{peer[0]}: {_time(peer[1].seconds)}" if peer else "",
        f"{ours.seconds / peer[1].seconds:.2g}" if peer else "",
        ", ".join(targets),
        "" if not targets else "yes" if all(targets.values()) else "**no**",
    ]
    print("|", " | ".join(cells), "|", flush=True)


def each(timing: Timing, count: int) -> Timing:
    return timing._replace(seconds=timing.seconds / count)
