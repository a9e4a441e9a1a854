"""Aggregate a log of attempts into measures with 95% confidence intervals.

Every measure is a mean over some of the words. Words of one line are not independent, so the
intervals come from resampling whole lines. Over several sources, each weighs the same.
"""

import math
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from predictor.evaluate.replay import Attempt

RESAMPLES = 1000
# Bands of stated probability, centred on 10%, 20% and so on.
BAND_EDGES = [0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95]

Log = Sequence[Sequence[Attempt]]  # one source's attempts, line by line
Floats = NDArray[np.float64]


class Estimate(TypedDict):
    value: float
    low: float | None  # None when there is only one line to resample
    high: float | None


class Scores(TypedDict):
    method: str
    source: str
    words: int
    measures: dict[str, Estimate | None]  # by the keys of MEASURES; None where it is undefined
    median_ms: float
    p99_ms: float
    memory_mb: float


class Band(TypedDict):
    """The suggestions stated at about one probability, and how often they were right."""

    suggestions: int
    stated: float
    right: Estimate


@dataclass(frozen=True)
class Measure:
    label: str
    part: Callable[[Attempt], float]  # summed over the words, then divided by the sum of `whole`
    whole: Callable[[Attempt], float] = lambda _: 1
    finish: Callable[[Floats], Floats] = lambda mean: 100 * mean
    unit: str = "%"

    def sums(self, words: Sequence[Attempt]) -> tuple[float, float]:
        return sum(map(self.part, words)), sum(map(self.whole, words))

    def over(self, words: Sequence[Attempt]) -> float:
        """Its bare value, with no interval."""
        return float(self.finish(np.divide(*self.sums(words))))


MEASURES = {
    "top1": Measure("Top-1", lambda word: word.rank == 0),
    "top3": Measure("Top-3", lambda word: word.rank is not None),
    "keys_saved": Measure(
        "Keys saved", lambda word: word.keys_unaided - word.keys, lambda word: word.keys_unaided
    ),
    "right_casing": Measure(
        "Right casing", lambda word: word.right_casing, lambda word: word.letters is not None
    ),
    "perplexity": Measure(
        "Perplexity",
        lambda word: 0 if word.probability is None else -math.log(word.probability),
        lambda word: word.probability is not None,
        finish=np.exp,
        unit="",
    ),
    "unknown": Measure("Unknown words", lambda word: not word.known),
}


def score(logs: Sequence[Log], method: str, source: str, memory_mb: float) -> Scores:
    """Every measure over one source's log, or over several."""
    milliseconds = [1000 * word.seconds for log in logs for line in log for word in line]
    median, p99 = np.percentile(milliseconds, [50, 99])
    return {
        "method": method,
        "source": source,
        "words": len(milliseconds),
        "measures": {name: estimate(measure, logs) for name, measure in MEASURES.items()},
        "median_ms": float(median),
        "p99_ms": float(p99),
        "memory_mb": memory_mb,
    }


def estimate(measure: Measure, logs: Sequence[Log]) -> Estimate | None:
    """None if no word counts toward the measure."""
    random = np.random.default_rng(0)
    sums = [np.array([measure.sums(line) for line in log]) for log in logs]
    # Lines that add nothing to the divisor are left out, so that no resample divides by zero.
    sums = [counted for lines in sums if len(counted := lines[lines[:, 1] > 0])]
    if not sums:
        return None
    means = measure.finish(np.mean([_ratios(lines, random) for lines in sums], axis=0))
    if all(len(lines) == 1 for lines in sums):
        return {"value": float(means[0]), "low": None, "high": None}
    low, high = np.percentile(means[1:], [2.5, 97.5])
    return {"value": float(means[0]), "low": float(low), "high": float(high)}


def _ratios(lines: Floats, random: np.random.Generator) -> Floats:
    """Part over whole for the lines as they are, then for each resample of them."""
    count = len(lines)
    draws = (np.bincount(random.integers(count, size=count), None, count) for _ in range(RESAMPLES))
    part, whole = np.array([lines.sum(axis=0), *(draw @ lines for draw in draws)], dtype=float).T
    return np.asarray(part / whole)


def calibrate(logs: Sequence[Log]) -> list[Band]:
    """Stated probability against hit rate, over all offers made before a word's first letter."""
    pooled = [line for log in logs for line in log]
    bands = (_band(pooled, index) for index in range(len(BAND_EDGES) + 1))
    return [band for band in bands if band]


def _band(log: Log, index: int) -> Band | None:
    def offers(word: Attempt) -> dict[int, float]:
        return {rank: p for rank, p in enumerate(word.stated) if bisect(BAND_EDGES, p) == index}

    hit_rate = Measure("Right", lambda word: word.rank in offers(word), lambda w: len(offers(w)))
    right = estimate(hit_rate, [log])
    if right is None:
        return None
    stated = [p for line in log for word in line for p in offers(word).values()]
    return {"suggestions": len(stated), "stated": 100 * float(np.mean(stated)), "right": right}
