"""Stage 3: count n-grams of every order.

An n-gram, its context and all that they back off to share one word: the last of the context.
So the corpus is cut into shards by that word, and each shard is counted on its own.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from predictor import text
from predictor.arrays import Ints, Mask, narrow
from predictor.build.corpus import Passage
from predictor.build.grouping import Bins, Groups, group, tally
from predictor.build.words import Words
from predictor.build.workshop import Workshop
from predictor.text import LINE_ID, UNKNOWN_ID


@dataclass(frozen=True)
class Level:
    """A shard's n-grams of one order, sorted by context and word. A shard's first is its bigrams.

    `context_parent` and `suffix` are rows of the level below: the same, less the first word. For
    bigrams they are 0 and the word's id.
    """

    context_parent: Ints
    context_word: Ints
    context_total: Ints
    context: Ints
    suffix: Ints
    count: Ints


class Counted(NamedTuple):
    levels: list[Level]
    continuations: list[Ints]
    """For each n-gram, the distinct words seen before it; its count in the highest order."""
    singletons: Ints
    """For each level, how many n-grams were left out for occurring once."""


class Shards:
    """The corpus as rows of `order` ids, dealt into bins by the last word of their context.

    A shard is one bin of many rare words, or several bins of a single frequent one.
    """

    def __init__(self, words: Words, vocabulary_size: int, order: int, workshop: Workshop) -> None:
        self._words = words
        self._most_rows = workshop.budget.most_rows
        self._order = order
        self._is_predicted = predicted(words)
        self._size = vocabulary_size
        rows = within_vocabulary(words.counts, vocabulary_size)
        self._first_bin, self._bins_of_word = _plan(rows, workshop.budget.bin_rows)
        firsts = np.unique(self._first_bin).tolist()
        end = int(self._first_bin[-1] + self._bins_of_word[-1])
        self.shards = [range(*bounds) for bounds in itertools.pairwise([*firsts, end])]
        self.bins = Bins(workshop.spill(), end, order)

    def deal(self, passage: Passage) -> None:
        ids = self._words.ids(passage)
        targets = np.flatnonzero(self._is_predicted.take(ids))
        ids[ids >= self._size] = UNKNOWN_ID
        last, before = ids.take(targets - 1), ids.take(targets - 2)
        bins = self._first_bin.take(last) + before % self._bins_of_word.take(last)
        padded = np.pad(ids, (self._order - 1, 0), constant_values=LINE_ID)
        self.bins.add(sliding_window_view(padded, self._order), targets, bins)

    def count(self, shard: range, keep_singletons: bool) -> Counted:
        counted = []
        for number in shard:
            # Bins cannot part the rows of one pair of words, such as a full stop and `START`.
            parts = self.bins.size(number) // (2 * self._most_rows) + 1
            for part in range(parts):
                rows = self.bins.read(number, self._most_rows, part, parts)
                counted.append(_count(*rows, keep_singletons, all_contexts=parts > 1))
        return counted[0] if len(counted) == 1 else _merge(counted)


def predicted(words: Words) -> Mask:
    is_predicted = words.is_word.copy()
    is_predicted[: len(text.RESERVED)] = list(map(text.is_predicted, text.RESERVED))
    return is_predicted


def within_vocabulary(counts: Ints, size: int) -> Ints:
    """Counts of all tokens, with those past the vocabulary added to the unknown word's."""
    inside = counts[:size].copy()
    inside[UNKNOWN_ID] += counts[size:].sum()
    return inside


def _plan(rows: Ints, bin_rows: int) -> tuple[Ints, Ints]:
    """Each word's first bin, and the number of bins that it is spread over."""
    spread = np.maximum(1, -(-rows // bin_rows))
    opens = (np.diff(np.cumsum(rows) // bin_rows, prepend=-1) > 0) | (spread > 1)
    opens[1:] |= spread[:-1] > 1
    return (np.cumsum(opens * spread) - spread).astype(np.int32), spread.astype(np.int32)


def _count(
    columns: Ints, weights: Ints | None, keep_singletons: bool, all_contexts: bool
) -> Counted:
    """`all_contexts` keeps the totals of contexts whose n-grams may be in other rows than these."""
    *history, word = columns
    for later, earlier in itertools.pairwise(reversed(history)):
        earlier[later == LINE_ID] = LINE_ID  # A context never reaches into the line before.
    levels = []
    parent: Ints = np.zeros(len(word), np.int64)
    suffix = word
    for context_word in reversed(history):
        contexts = group(parent, context_word)
        grams = group(contexts.of_row, suffix)
        levels.append(
            Level(
                context_parent=parent.take(contexts.first_row),
                context_word=context_word.take(contexts.first_row),
                context_total=contexts.total(weights),
                context=contexts.of_row.take(grams.first_row),
                suffix=suffix.take(grams.first_row),
                count=grams.total(weights),
            )
        )
        parent, suffix = contexts.of_row, grams.of_row
    continuations = [tally(up.suffix, len(level.count)) for level, up in itertools.pairwise(levels)]
    continuations.append(levels[-1].count)
    # Bigrams all stay: one that is single in this bin may recur in another of its shard.
    kept = [
        np.flatnonzero(level.count > (0 if keep_singletons or level is levels[0] else 1))
        for level in levels
    ]
    return Counted(
        select(levels, kept, all_contexts),
        [narrow(counts.take(rows)) for counts, rows in zip(continuations, kept, strict=True)],
        np.array([len(level.count) - len(rows) for level, rows in zip(levels, kept, strict=True)]),
    )


def select(levels: list[Level], kept: Sequence[Ints], all_contexts: bool = False) -> list[Level]:
    """Keep these rows of each level, and the contexts that they need. Suffixes must be kept too."""
    selected: list[Level] = []
    new_context = new_gram = None
    for level, rows in zip(levels, kept, strict=True):
        context = level.context.take(rows)
        needed = context.compress(np.diff(context, prepend=-1) > 0)
        contexts: Ints = np.arange(len(level.context_word)) if all_contexts else needed
        parent, suffix = level.context_parent.take(contexts), level.suffix.take(rows)
        if new_context is not None and new_gram is not None:
            parent, suffix = new_context.take(parent), new_gram.take(suffix)
        new_context = _renumber(contexts, len(level.context_word))
        new_gram = _renumber(rows, len(level.count))
        selected.append(
            Level(
                parent,
                level.context_word.take(contexts),
                narrow(level.context_total.take(contexts)),
                new_context.take(context),
                suffix,
                narrow(level.count.take(rows)),
            )
        )
    return selected


def _renumber(kept: Ints, size: int) -> Ints:
    numbers = np.empty(size, np.int32)
    numbers[kept] = np.arange(len(kept), dtype=np.int32)
    return numbers


def _merge(parts: list[Counted]) -> Counted:
    """Add up the bins of a shard, using them up. Memory peaks here, so columns stay narrow."""
    levels, continuations = [], []
    new_contexts: list[Ints] = []
    new_grams: list[Ints] = []
    while parts[0].levels:
        same = [part.levels.pop(0) for part in parts]
        parent = _joined([level.context_parent for level in same], new_contexts)
        word = _joined([level.context_word for level in same])
        contexts = Groups(*map(narrow, group(parent, word)))
        new_contexts = _split(contexts.of_row, [len(level.context_word) for level in same])
        context = _joined([level.context for level in same], new_contexts)
        suffix = _joined([level.suffix for level in same], new_grams)
        grams = Groups(*map(narrow, group(context, suffix)))
        new_grams = _split(grams.of_row, [len(level.count) for level in same])
        levels.append(
            Level(
                parent[contexts.first_row],
                word[contexts.first_row],
                narrow(contexts.total(_joined([level.context_total for level in same]))),
                context[grams.first_row],
                suffix[grams.first_row],
                narrow(grams.total(_joined([level.count for level in same]))),
            )
        )
        seen_before = _joined([part.continuations.pop(0) for part in parts])
        continuations.append(narrow(grams.total(seen_before)))
    levels = select(levels, [np.arange(len(level.count), dtype=np.int32) for level in levels])
    return Counted(levels, continuations, np.sum([part.singletons for part in parts], axis=0))


def _joined(columns: list[Ints], renumberings: list[Ints] | None = None) -> Ints:
    if renumberings:
        columns = [new[old] for new, old in zip(renumberings, columns, strict=True)]
    return np.concatenate(columns)


def _split(column: Ints, sizes: list[int]) -> list[Ints]:
    return np.split(column, np.cumsum(sizes)[:-1])
