"""The n-gram tables in memory, and the two ways of scoring words with them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from predictor.arrays import Ints, Scores, offsets
from predictor.tables import Contexts, Grams

_SMALL = 1 << 14
_CACHED_BIGRAM_CONTEXTS = 64


class _Counts:
    """Counts at two bytes each: small ones stand for themselves, large ones for a table entry."""

    def __init__(self, counts: Ints) -> None:
        large_rows = np.flatnonzero(counts >= _SMALL)
        large, codes = np.unique(counts[large_rows], return_inverse=True)
        self.values = np.concatenate([np.arange(_SMALL), large]).astype(np.int64)
        self.codes = counts.astype(np.min_scalar_type(len(self.values))) if len(large) else counts
        self.codes[large_rows] = codes + _SMALL

    def __getitem__(self, rows: slice) -> Ints:
        return self.values.take(self.codes[rows])

    def item(self, row: int) -> int:
        return self.values.item(self.codes.item(row))


class Table:
    """One order's n-grams. Memoryviews give Python ints several times faster than arrays do."""

    def __init__(self, contexts: Contexts, grams: Grams, discounts: Sequence[float]) -> None:
        self.context_word = contexts.word.data
        self.pruned = contexts.pruned.data
        self.first_gram = offsets(contexts.grams).data
        self.first_longer = offsets(contexts.longer).data if contexts.longer.any() else None
        self.gap = grams.gap
        self.kneser_ney = _Counts(grams.count - grams.claimed)
        self.count = _Counts(grams.count)
        values = self.kneser_ney.values
        self.discounted = values - np.array([0, *discounts])[np.minimum(values, 3)] + values * 1j
        """By code. The count before its discount rides along, so that one pass sums both."""


@dataclass(slots=True)
class Match:
    """A context that the tables know, and the words that followed it."""

    table: Table
    rows: slice
    words: Ints
    """Ids, ascending."""
    weights: Scores
    """The discounted probability of each word, divided by `leftover`."""
    leftover: float
    """The probability left to shorter contexts: the discounts, and the words pruned."""
    context: int
    _total: int | None = None

    @property
    def total(self) -> int:
        """How often the context was followed by any word. Most matches are never asked."""
        if self._total is None:
            kept = int(np.add.reduce(self.table.count[self.rows]))
            self._total = kept + self.table.pruned[self.context]
        return self._total

    def count(self, word: int) -> int:
        words = self.words.data
        place = bisect_left(words, word)
        if place == len(words) or words[place] != word:
            return 0
        return self.table.count.item(self.rows.start + place)


class NGramModel:
    def __init__(self, tables: list[Table]) -> None:
        self._tables = tables
        self.order = len(tables)
        self.size = len(tables[0].gap)
        self._root = root = _match(tables[0], 0, None)
        self.counts = tables[0].count[:]
        # What the discounts take from unigrams is spread evenly over all that can be predicted.
        uniform = (self.counts > 0) / np.count_nonzero(self.counts)
        self.unigrams: Scores = (root.leftover * (root.weights + uniform)).astype(np.float32)
        self._frequent_bigrams = lru_cache(_CACHED_BIGRAM_CONTEXTS)(self._bigrams)

    def matches(self, history: Sequence[int]) -> list[Match]:
        """The known contexts that `history` ends in, from the empty one to the longest."""
        found = [self._root]
        for table, word in zip(self._tables[1:], reversed(history), strict=False):
            shorter = found[-1]
            starts = shorter.table.first_longer
            if starts is None:
                break
            end = starts[shorter.context + 1]
            context = bisect_left(table.context_word, word, starts[shorter.context], end)
            if context == end or table.context_word[context] != word:
                break
            if shorter is not self._root:
                found.append(_match(table, context, shorter.words))
            elif context < _CACHED_BIGRAM_CONTEXTS:
                found.append(self._frequent_bigrams(context))
            else:
                found.append(self._bigrams(context))
        return found

    def _bigrams(self, context: int) -> Match:
        return _match(self._tables[1], context, None)

    def kneser_ney(self, matches: list[Match], size: int) -> tuple[Scores, float]:
        """Interpolated probabilities of `size` ids, as scores and a factor to multiply them by.

        Keeping the factor apart spares a pass over every word at every order.
        """
        scores = np.empty(size, np.float32)
        scores[: self.size] = self.unigrams
        scores[self.size :] = 0
        factor = 1.0
        for match in matches[1:]:
            np.add.at(scores, match.words, match.weights * (1 / factor))
            factor *= match.leftover
        return scores, factor

    def backoff(self, matches: list[Match], size: int) -> Scores:
        """A rank for every word: the longest context that it followed, then its share of that."""
        ranks = np.zeros(size)
        np.multiply(self.counts, 1 / (self._root.total + 1), out=ranks[: self.size])
        for length, match in enumerate(matches[1:], 1):
            counts = match.table.count[match.rows]
            ranks[match.words] = length + counts / (match.total + 1)
        return ranks


def _match(table: Table, context: int, shorter_words: Ints | None) -> Match:
    rows = slice(table.first_gram[context], table.first_gram[context + 1])
    places = np.add.accumulate(table.gap[rows], dtype=np.intp)
    codes = table.kneser_ney.codes[rows].astype(np.intp)
    discounted = table.discounted.take(codes)
    sums = np.add.reduce(discounted).item()
    total = sums.imag + table.pruned[context]
    left = total - sums.real
    return Match(
        table,
        rows,
        places if shorter_words is None else shorter_words.take(places),
        np.multiply(discounted.real, 1 / left, dtype=np.float32),
        left / total,
        context,
    )
