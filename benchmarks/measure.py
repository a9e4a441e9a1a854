"""What every benchmark needs: time, memory, percentiles and a table to print them in."""

import subprocess
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def tree_memory_mb(pid: int) -> float:
    """Resident memory of a process and all its descendants, in MB of 10**6 bytes.

    Pages that two of them share count twice, so the figure errs on the high side.
    """
    total = 0
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total / 1e6


def run_measured(command: Sequence[str | Path], log: Path) -> Cost:
    """Run a command to its end, with its output in `log`. Exit if it fails."""
    start = time.perf_counter()
    peak_mb = 0.0
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as child:
        while child.poll() is None:
            peak_mb = max(peak_mb, tree_memory_mb(child.pid))
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_SECONDS)
    if child.returncode:
        raise SystemExit(f"{command[0]} failed with status {child.returncode}: see {log}")
    return Cost(time.perf_counter() - start, peak_mb)


def percentiles(values: Sequence[float], *ranks: float) -> list[float]:
    """`percentiles(times, 50, 95)` gives the median and the 95th percentile."""
    return [float(value) for value in np.percentile(values, ranks)]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table. Floats keep three significant digits, or all their whole ones."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
