"""Score a model on files of text, method by method."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypedDict

import psutil

from predictor import Predictor, tables
from predictor.engine.methods import NEURAL
from predictor.errors import NextwordError
from predictor.evaluate.measures import Band, Scores, calibrate, score
from predictor.evaluate.replay import TARGET, Attempt, replay
from predictor.text import clean, fold, is_held_out

WORDS_PER_SOURCE = 10_000
MEAN = "mean"
# The last line is finished, unless it runs this many words over: a book may be a single line.
OVERRUN = 10_000


class Report(TypedDict):
    holdout: bool  # the text was the part of the corpus that the build left out
    scores: list[Scores]  # per method: each source, then their mean if there are several
    calibration: dict[str, list[Band]]  # by method


def evaluate(
    texts: Sequence[str | Path],
    model: str | Path = "en",
    *,
    methods: Sequence[str] = (),
    neural: bool = False,
    words: int = WORDS_PER_SOURCE,
    holdout: bool = False,
    locale: str | None = None,
    perplexity_words: Container[str] | None = None,
) -> Report:
    """Score `methods` (all that the model has, by default) on about `words` words of each source.

    `texts` are read as the builder reads them; `locale`, for a zip, defaults to the model's. With
    `holdout`, only the lines that the model's build left out are scored. To compare models of
    different vocabularies, give the lower-case `perplexity_words` that perplexity is to be over.
    """
    if words < 1:
        raise NextwordError("The number of words to score must be at least 1.")
    predictor = Predictor.load(model, neural=False)
    chosen = _choose_methods(predictor, methods, neural)
    built_with = tables.read_manifest(predictor.folder)["options"]
    if holdout and not built_with["holdout"]:
        raise NextwordError(
            "This model was built on all of its text: build it with --holdout, or score other text."
        )
    split = (built_with["holdout"], built_with["seed"]) if holdout else None
    sources = _read_sources(texts, locale or built_with["locale"], words, split)

    def attempts(line: str, method: str) -> list[Attempt]:
        return [
            found
            if perplexity_words is None or fold(clean(found.word)) in perplexity_words
            else replace(found, probability=None)
            for found in replay(predictor, line, method)
        ]

    report: Report = {"holdout": holdout, "scores": [], "calibration": {}}
    for method in chosen:
        if method == NEURAL:
            # Imported here, so that the other methods never pay for ONNX Runtime.
            from predictor.engine.neural import load_neural

            predictor.use_neural(load_neural())
        logs = [[attempts(line, method) for line in lines] for _, lines in sources]
        memory_mb = psutil.Process().memory_info().rss / 1e6
        for (name, _), log in zip(sources, logs, strict=True):
            report["scores"].append(score([log], method, name, memory_mb))
        if len(logs) > 1:
            report["scores"].append(score(logs, method, MEAN, memory_mb))
        report["calibration"][method] = calibrate(logs)
    return report


def _choose_methods(predictor: Predictor, methods: Sequence[str], neural: bool) -> list[str]:
    """The neural one comes last, so that its memory is not charged to the others."""
    possible = [*predictor.methods, *([NEURAL] if predictor.can_use_neural else [])]
    wanted = [*(methods or predictor.methods), *([NEURAL] if neural else [])]
    for method in wanted:
        if method not in possible:
            raise NextwordError(f"This model has no method {method!r}: use {', '.join(possible)}.")
    return [method for method in possible if method in wanted]


def _read_sources(
    texts: Sequence[str | Path], locale: str, words: int, split: tuple[float, int] | None
) -> list[tuple[str, list[str]]]:
    """The name and the lines to score of every source. `split` is a holdout's share and seed."""
    # Imported here because the server imports this package, and must not load the builder.
    from predictor.build.sources import find_sources

    if not texts:
        raise NextwordError("Name at least one text to score.")
    sources = []
    for source in find_sources([Path(text) for text in texts], locale):
        lines: Iterable[str] = source.lines()
        if split:
            lines = (line for line in lines if is_held_out(line, *split))
        if chosen := first_lines(lines, words):
            sources.append((source.name, chosen))
    if not sources:
        raise NextwordError(f"The text has no {'held-out ' if split else ''}words to score.")
    return sources


def first_lines(lines: Iterable[str], words: int) -> list[str]:
    """Whole lines until `words` words are reached."""
    chosen = []
    count = 0
    for line in lines:
        ends = [target.end() for target in islice(TARGET.finditer(line), words - count + OVERRUN)]
        if ends:
            chosen.append(line[: ends[-1]])
        count += len(ends)
        if count >= words:
            break
    return chosen
