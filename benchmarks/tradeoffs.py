"""Regenerate what the Model page shows: the methods side by side, and the trade-offs.

    python -m benchmarks.tradeoffs CORPUS DEV

It scores the model, builds and scores another for each point of the sweeps, and saves all that as
evaluation.json in the model's folder.
"""

import argparse
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.building import folder_mb
from benchmarks.measure import print_table
from predictor import tables
from predictor.build import Options, build
from predictor.evaluate import Report, evaluate, format_table, save_report
from predictor.evaluate.stored import Point, Sweep
from predictor.text import is_word

SIZES_MB, SIZE_SAMPLE = (1, 3, 10, 30), 0.3
ORDERS, ORDER_SAMPLE = (2, 3, 4, 5), 0.1
SAMPLES = (0.01, 0.03, 0.1, 0.3, 1.0)
PERPLEXITY_WORDS = 10_000


def evaluate_apart(*arguments: Any, **options: Any) -> Report:
    """In a new process, so that the memory reported is one model's alone."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(evaluate, *arguments, **options).result()


def run_sweeps(corpus: Path, model: Path, score: Callable[..., Report]) -> dict[str, Sweep]:
    """Each sweep changes one of the options that `model` was built with."""
    manifest = tables.read_manifest(model)
    base = Options(**manifest["options"])
    # A small model knows fewer of the hard words, and would look good for skipping them.
    by_frequency = filter(is_word, tables.read_vocabulary(model, manifest).words)
    common = frozenset(islice(by_frequency, PERPLEXITY_WORDS))

    @cache
    def point(options: Options) -> Point:
        print(f"Order {options.order}, {options.sample:.0%}, {options.max_mb:g} MB", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            folder = model if options == base else Path(scratch, "model")
            if options != base:
                build([corpus], folder, options, progress=False)
            scores = score(folder, methods=["kneser-ney"], perplexity_words=common)["scores"][-1]
            return {"setting": 0, "size_mb": folder_mb(folder), "scores": scores}

    def within(max_mb: float) -> Options:
        vocabulary = min(base.vocabulary_size, Options(max_mb=max_mb).vocabulary_size)
        return replace(base, sample=SIZE_SAMPLE, max_mb=max_mb, vocabulary=vocabulary)

    def sweep(held_fixed: str, points: dict[float, Point]) -> Sweep:
        placed: list[Point] = [found | {"setting": setting} for setting, found in points.items()]
        return {"held_fixed": held_fixed, "perplexity_words": len(common), "points": placed}

    by_size = [point(within(max_mb)) for max_mb in SIZES_MB]
    return {
        "size": sweep(
            f"order {base.order}, {SIZE_SAMPLE:.0%} of the corpus",
            {round(found["size_mb"], 2): found for found in by_size},
        ),
        "order": sweep(
            f"up to {base.max_mb:g} MB, {ORDER_SAMPLE:.0%} of the corpus",
            {order: point(replace(base, sample=ORDER_SAMPLE, order=order)) for order in ORDERS},
        ),
        "sample": sweep(
            f"order {base.order}, up to {base.max_mb:g} MB",
            {100 * share: point(replace(base, sample=share)) for share in SAMPLES},
        ),
    }


def print_sweeps(sweeps: dict[str, Sweep]) -> None:
    measures = ["top1", "top3", "keys_saved", "perplexity"]
    rows = []
    for kind, sweep in sweeps.items():
        for point in sweep["points"]:
            scores = point["scores"]
            values = [found and found["value"] for found in map(scores["measures"].get, measures)]
            rows.append([kind, point["setting"], point["size_mb"], *values, scores["median_ms"]])
    print_table(["Sweep", "Setting", "MB", *measures, "Median ms"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="the text that the model was built from")
    parser.add_argument("dev", type=Path, help="held-out text to score on")
    parser.add_argument("--model", default="en")
    parser.add_argument("--words", type=int, default=3000, help="to score of each source")
    parser.add_argument("--holdout", action="store_true", help="as for nextword evaluate")
    parser.add_argument("--no-neural", action="store_true", help="leave the neural method out")
    args = parser.parse_args()

    model = tables.locate(args.model)
    score = partial(evaluate_apart, [args.dev], words=args.words, holdout=args.holdout)
    report = score(model, neural=not args.no_neural)
    print(format_table(report), end="\n\n", flush=True)
    sweeps = run_sweeps(args.corpus, model, score)
    print_sweeps(sweeps)
    print(f"Saved {save_report(report, model, sweeps)}")


if __name__ == "__main__":
    main()
