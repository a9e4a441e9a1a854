"""The stages of a build, in order."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from predictor import tables
from predictor.arrays import Ints
from predictor.build import counting, smoothing
from predictor.build.corpus import read_corpus
from predictor.build.download import fetch_corpus
from predictor.build.grouping import tally
from predictor.build.options import Budget, Options
from predictor.build.pruning import BYTES_A_GRAM, Candidates
from predictor.build.sources import find_sources
from predictor.build.statistics import gather_statistics
from predictor.build.words import Words, rank_words
from predictor.build.workshop import Workshop
from predictor.errors import NextwordError
from predictor.languages import load_language
from predictor.tables import Json

DEFAULT_MEMORY_MB = 2000
_MANIFEST_BYTES = 2000
_EVALUATION_SHARE = 0.002  # of the size budget, left free for stored results


def build(
    sources: Iterable[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    options: Options | None = None,
    *,
    memory_mb: float = DEFAULT_MEMORY_MB,
    progress: bool = False,
) -> Json:
    """Build a model in `out` and return its manifest. With no sources, use the SwiftKey corpus."""
    options = options or Options()
    out = Path(out)
    budget = Budget.within(memory_mb)
    tables.check_replaceable(out)
    files = find_sources(list(map(Path, sources)) or [fetch_corpus(progress)], options.locale)
    # Not the temporary folder, which is often held in memory.
    scratch = next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())

    with Workshop(budget, scratch, progress) as workshop:
        words = rank_words(read_corpus(files, options, workshop))
        if not words.is_word.any():
            raise NextwordError("No words to count: check the sources, --sample and --holdout.")
        vocabulary = words.vocabulary(options.vocabulary_size, options.language)
        statistics = gather_statistics(words, load_language(options.language), workshop)
        contents = tables.encode_vocabulary(vocabulary) | tables.encode_statistics(statistics)

        unigrams = counting.within_vocabulary(
            words.counts * counting.predicted(words), len(vocabulary.words)
        )
        candidates, discounts = _count(words, unigrams, options, workshop)
        description = {
            "language": options.language,
            "options": asdict(options) | {"vocabulary": options.vocabulary_size},
            "sources": [asdict(size) for size in words.corpus.sizes],
            "tokens": int(unigrams.sum()),
            "discounts": discounts,
        }
        del words
        taken = sum(map(len, contents.values())) + len(json.dumps(description, indent=1))
        room = options.max_mb * 1e6 * (1 - _EVALUATION_SHARE) - taken - _MANIFEST_BYTES
        pruned = candidates.fit(int(room))
    return tables.write_model(out, description | {"ngrams": pruned.ngrams}, contents | pruned.files)


def _count(
    words: Words, unigrams: Ints, options: Options, workshop: Workshop
) -> tuple[Candidates, list[list[float]]]:
    """Every n-gram that might be kept, and each order's discounts."""
    candidates = Candidates(unigrams, workshop)
    if options.order == 1:
        return candidates, [smoothing.discounts(smoothing.counts_of_counts(unigrams))]
    shards = counting.Shards(words, len(unigrams), options.order, workshop)
    for _ in workshop.run("Sorting", shards.deal, words.corpus.passages):
        pass
    words.corpus.spill.close()
    # With more text than this, n-grams that recur can about fill the budget on their own.
    keep_singletons = unigrams.sum() < 2 * options.max_mb * 1e6 / BYTES_A_GRAM

    def count_shard(shard: range) -> tuple[Any, Ints, Ints]:
        counted = shards.count(shard, keep_singletons)
        words_before = tally(counted.levels[0].suffix, len(unigrams))
        stored = candidates.store(counted.levels)
        return stored, smoothing.shard_counts_of_counts(counted), words_before

    counts_of_counts = np.zeros((options.order, 4), np.int64)
    continuations = np.zeros(len(unigrams), np.int64)
    for stored, table, words_before in workshop.run("Counting n-grams", count_shard, shards.shards):
        candidates.add(*stored)
        counts_of_counts[1:] += table
        continuations += words_before
    shards.bins.close()
    counts_of_counts[0] = smoothing.counts_of_counts(continuations)
    return candidates, [smoothing.discounts(row) for row in counts_of_counts]
