"""Time the engine through Python and the command line."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from benchmarks.measure import percentiles, print_table
from benchmarks.samples import dev_lines, targets
from predictor import Predictor


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def row(name: str, times: Iterable[float]) -> list[object]:
    return [name, *percentiles(list(times), 50, 99)]


def typing(
    name: str, predictor: Predictor, lines: list[str], draft: str = ""
) -> list[list[object]]:
    """Type every letter of every word, so that the search for slips is timed too."""
    words: list[float] = []
    letters: list[float] = []
    for before, word in targets(lines):
        for typed in range(len(word) + 1):
            took = milliseconds(partial(predictor.suggest, draft + before + word[:typed]))
            (letters if typed else words).append(took)
    return [row(f"{name}: new word", words), row(f"{name}: further letter", letters)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder of text that the model has not seen")
    dev = parser.parse_args().dev
    lines = dev_lines(dev, 1500)
    other = " ".join(dev_lines(dev, 10**6)).split()[::-1][:100_000][::-1]
    command = [sys.executable, "-m", "predictor", "suggest", "thanks for the "]
    start = partial(subprocess.run, command, check=True, capture_output=True)

    rows = [row("nextword suggest", (milliseconds(start) for _ in range(9)))]
    rows.append(row("load", (milliseconds(Predictor.load) for _ in range(5))))
    tables = Predictor.load()
    rows += typing("tables", tables, lines)
    rows += typing("after 50,000 words", tables, lines, " ".join(other[:50_000]) + " ")
    taught = tables.new_user()
    rows.append(row("learn 100,000 words", [milliseconds(partial(taught.learn, " ".join(other)))]))
    rows += typing("100,000 words learned", taught, lines)
    rows.append(row("learn a line more", (milliseconds(partial(taught.learn, s)) for s in lines)))
    neural = Predictor.load(neural=True)
    rows += typing("neural", neural, lines)
    rows += typing("neural, one long paragraph", neural, [" ".join(other[:1000])])
    texts = (" ".join(other[at : at + 100]) + " " for at in range(1000, 5000, 100))
    rows.append(row("neural: a jump", (milliseconds(partial(neural.suggest, t)) for t in texts)))
    print_table(["", "median ms", "p99 ms"], rows)


if __name__ == "__main__":
    main()
