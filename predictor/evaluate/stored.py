"""The results kept in a model's folder, which the Model page shows."""

import json
from pathlib import Path
from typing import TypedDict

from predictor.decoding import decode
from predictor.errors import NextwordError
from predictor.evaluate.measures import Scores
from predictor.evaluate.run import Report
from predictor.saving import write_whole
from predictor.tables import EVALUATION, locate

FORMAT_VERSION = 1


class Point(TypedDict):
    """One model of a sweep."""

    setting: float  # its size in MB, its order, or the percentage of the corpus it was built on
    size_mb: float
    scores: Scores


class Sweep(TypedDict):
    held_fixed: str  # "order 4, on 30% of the corpus"
    perplexity_words: int  # perplexity is over this many frequent words, the same at every point
    points: list[Point]


class Results(TypedDict):
    format_version: int
    report: Report
    sweeps: dict[str, Sweep]  # by "size", "order" and "sample"; empty unless they were run


def read_results(folder: Path) -> Results | None:
    """None if the model has not been scored."""
    path = folder / EVALUATION
    advice = "Score the model again to replace it."
    try:
        stored = json.loads(decode(path.read_bytes(), EVALUATION))
        if stored["format_version"] != FORMAT_VERSION:
            raise NextwordError(f"{EVALUATION} is from another version of Nextword. {advice}")
        return Results(
            format_version=FORMAT_VERSION, report=stored["report"], sweeps=stored["sweeps"]
        )
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise NextwordError(f"{EVALUATION} cannot be read. {advice}") from error


def save_report(report: Report, model: str | Path, sweeps: dict[str, Sweep] | None = None) -> Path:
    """Store a report with its model. Sweeps stored earlier stay, unless new ones are given."""
    folder = locate(model)
    if sweeps is None:
        try:
            earlier = read_results(folder)
        except NextwordError:
            earlier = None
        sweeps = earlier["sweeps"] if earlier else {}
    results = Results(format_version=FORMAT_VERSION, report=report, sweeps=sweeps)
    rounded = json.loads(json.dumps(results), parse_float=lambda digits: round(float(digits), 4))

    path = folder / EVALUATION
    try:
        write_whole(path, json.dumps(rounded, indent=1).encode() + b"\n")
    except OSError as error:
        raise NextwordError(f"Cannot write {path}: {error.strerror}.") from error
    return path
