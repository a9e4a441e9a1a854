"""Stage 5: keep the n-grams that help most, as many as fit the size budget."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from predictor import tables
from predictor.arrays import Ints, narrow, offsets
from predictor.build import smoothing
from predictor.build.counting import Level, select
from predictor.build.grouping import tally
from predictor.build.workshop import Spilled, Workshop
from predictor.errors import NextwordError
from predictor.tables import Contexts, Grams, Order

BYTES_A_GRAM = 2.06
"""A first guess. The real size is measured."""
_GRADES = 1 << 14
_FULL_ENOUGH = 0.985
_SEEN_BY_CHANCE = 0.9
_SHARE_TO_BE_OFFERED = 0.001


class Pruned(NamedTuple):
    files: dict[str, bytes]
    ngrams: list[int]


def grade(levels: list[Level], unigram_counts: Ints) -> list[Ints]:
    """What each n-gram is worth, on a log scale from 0 to below `_GRADES`.

    Worth is its effect on the first few suggestions, not on likelihood: how often it will recur,
    less if the shorter context predicts it anyway, and less if it is too rare in its context to
    be offered. Common contexts count a little extra. The exponents are tuned.
    """
    grades = []
    shorter = (unigram_counts / unigram_counts.sum()).astype(np.float32)
    for level in levels:
        count = level.count.astype(np.float32)
        total = level.context_total.astype(np.float32).take(level.context)
        share = count / total
        surprise = np.log1p(share / shorter.take(level.suffix)) ** 0.6
        in_reach = share / (share + _SHARE_TO_BE_OFFERED)
        worth = (count - _SEEN_BY_CHANCE) * surprise * in_reach * total**0.1
        grades.append(np.clip((np.log2(worth) + 24) * 256, 0, _GRADES - 1).astype(np.int16))
        shorter = share
    # Whatever is kept needs its context's most frequent word, and its own suffix.
    for depth, level in reversed(list(enumerate(levels))):
        starts = np.flatnonzero(np.diff(level.context, prepend=-1))
        is_top = level.count == np.maximum.reduceat(level.count, starts).take(level.context)
        best = np.maximum.reduceat(grades[depth], starts).take(level.context)
        np.copyto(grades[depth], best, where=is_top)
        if depth:
            np.maximum.at(grades[depth - 1], level.suffix, grades[depth])
    return grades


class Candidates:
    """Graded n-grams on disk, a shard at a time."""

    def __init__(self, unigram_counts: Ints, workshop: Workshop) -> None:
        self._unigram_counts = unigram_counts
        self._workshop = workshop
        self._spill = workshop.spill()
        self._shards: list[list[list[Spilled]]] = []
        self._histogram = np.zeros(_GRADES, np.int64)

    def store(self, levels: list[Level]) -> tuple[list[list[Spilled]], Ints]:
        """Grade and write a shard, on any thread. Pass the results to `add`, in shard order."""
        grades = grade(levels, self._unigram_counts)
        spilled = [
            [self._spill.put(narrow(column)) for column in (*vars(level).values(), worth)]
            for level, worth in zip(levels, grades, strict=True)
        ]
        return spilled, tally(np.concatenate(grades), _GRADES)

    def add(self, spilled: list[list[Spilled]], histogram: Ints) -> None:
        self._shards.append(spilled)
        self._histogram += histogram

    def fit(self, most_bytes: int) -> Pruned:
        """Search for the lowest grade to keep. Size grows almost in step with the rows kept."""
        rows_from = np.append(np.cumsum(self._histogram[::-1])[::-1], 0)
        best = None
        too_low, fits = -1, _GRADES + 1
        rows = most_bytes / BYTES_A_GRAM
        while too_low + 1 < fits:
            lowest = int(np.clip(np.count_nonzero(rows_from > rows), too_low + 1, fits - 1))
            pruned = self._prune(lowest)
            size = sum(map(len, pruned.files.values()))
            if size > most_bytes:
                too_low = int(np.count_nonzero(rows_from >= rows_from[lowest])) - 1
            elif size >= most_bytes * _FULL_ENOUGH or rows_from[lowest] == rows_from[0]:
                return pruned
            else:
                best, fits = pruned, int(np.count_nonzero(rows_from > rows_from[lowest]))
            rows = rows_from[lowest] * most_bytes * (1 + _FULL_ENOUGH) / 2 / size
        if best is None:
            raise NextwordError(
                "The vocabulary and statistics alone exceed --max-mb: raise it, or lower "
                "--vocabulary."
            )
        return best

    def _prune(self, lowest: int) -> Pruned:
        size = len(self._unigram_counts)

        def prune_shard(spilled: list[list[Spilled]]) -> tuple[list[Order], Ints]:
            stored = [list(map(self._spill.get, level)) for level in spilled]
            kept = [np.flatnonzero(columns[-1] >= lowest) for columns in stored]
            levels = select([Level(*columns[:-1]) for columns in stored], kept)
            return _lay_out(levels), smoothing.claimed(levels[0], size)

        shards, claimed = [], np.zeros(size, np.int64)
        for orders, claims in self._workshop.run("Pruning", prune_shard, self._shards):
            shards.append(orders)
            claimed += claims
        pieces = list(zip(*shards, strict=True))
        last_words = sum(len(orders[0][0].word) for orders in shards)
        everything = Contexts(*np.array([[0], [size], [last_words], [0]]))
        unigrams = Grams(np.minimum(np.arange(size), 1), self._unigram_counts, claimed)
        pieces.insert(0, ((everything, unigrams),))

        def encode(job: tuple[int, int]) -> dict[str, bytes]:
            depth, kind = job
            return tables.encode_table(depth + 1, _join([order[kind] for order in pieces[depth]]))

        jobs = itertools.product(range(len(pieces)), (0, 1))
        files = {k: v for file in self._workshop.stream(encode, jobs) for k, v in file.items()}
        ngrams = [sum(np.count_nonzero(grams.count) for _, grams in order) for order in pieces]
        return Pruned(files, list(map(int, ngrams)))


def _lay_out(levels: list[Level]) -> list[Order]:
    """A shard in the form that is stored."""
    orders = []
    shorter_starts: Ints = np.zeros(1, np.int32)
    for level, longer in itertools.zip_longest(levels, levels[1:]):
        contexts, grams = len(level.context_word), len(level.count)
        sizes = tally(level.context, contexts)
        starts = offsets(sizes)
        suffix: Ints = level.suffix.astype(np.int32)
        gap = np.diff(suffix, prepend=0)
        gap[starts[:-1]] = level.suffix[starts[:-1]] - shorter_starts[level.context_parent]
        kept = tally(level.context, contexts, level.count)
        pruned: Ints = np.subtract(level.context_total, kept, dtype=np.int64)
        children: Ints = (
            tally(longer.context_parent, contexts) if longer else np.zeros(contexts, int)
        )
        claimed = smoothing.claimed(longer, grams) if longer else np.zeros(grams, int)
        orders.append(
            (
                Contexts(
                    narrow(level.context_word), narrow(sizes), narrow(children), narrow(pruned)
                ),
                Grams(narrow(gap), narrow(level.count), narrow(claimed)),
            )
        )
        shorter_starts = starts
    return orders


def _join(pieces: list[Any]) -> Contexts | Grams:
    columns = zip(*(vars(piece).values() for piece in pieces), strict=True)
    joined: Contexts | Grams = type(pieces[0])(*map(np.concatenate, columns))
    return joined
