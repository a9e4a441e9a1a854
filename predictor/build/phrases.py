"""Exact counts of word-only phrases, for the charts. Unlike the model they know every word."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from predictor.arrays import Ints, Mask
from predictor.build.grouping import Bins, group, tally
from predictor.build.words import Words
from predictor.build.workshop import Workshop

LONGEST, TOP = 4, 100
_LONGEST_SPECTRUM = 3


class Ranking(NamedTuple):
    phrases: Ints
    """A row of word ids each."""
    counts: Ints


Board = tuple[int, str, int]
"""Which top list: the source (one past the last for all of them), the word set, the length."""


class PhraseCounter:
    """Rows of four words and a source, dealt into bins by their first two. 0 ends a phrase."""

    def __init__(
        self,
        words: Words,
        word_sets: dict[str, Mask],
        sources: int,
        workshop: Workshop,
    ) -> None:
        self._words = words
        self._word_sets = word_sets
        self._sources = sources
        self._workshop = workshop
        self._bin_count = int(words.counts[words.is_word].sum()) // workshop.budget.bin_rows + 1
        self._bins = Bins(workshop.spill(), self._bin_count, LONGEST + 1)
        self.rankings: dict[Board, Ranking] = {}
        self.spectra: dict[int, Counter[int]] = {n: Counter() for n in (2, _LONGEST_SPECTRUM)}

    def deal(self, word_ids: Ints, source: int) -> None:
        """`word_ids` is a passage with 0 for every token that is not a word."""
        starts = np.flatnonzero((word_ids[:-1] > 0) & (word_ids[1:] > 0))
        pairs = word_ids.take(starts).astype(np.uint32) * 40_503 + word_ids.take(starts + 1).view(
            np.uint32
        )
        windows = sliding_window_view(np.pad(word_ids, (0, LONGEST)), LONGEST + 1)
        self._bins.add(windows, starts, pairs % self._bin_count, last_column=source)

    def count(self) -> None:
        bins = list(range(self._bin_count))
        for rankings, spectra in self._workshop.run("Counting phrases", self._count_bin, bins):
            for board, ranking in rankings.items():
                earlier = self.rankings.get(board)
                both = (
                    map(np.concatenate, zip(earlier, ranking, strict=True)) if earlier else ranking
                )
                self.rankings[board] = self._top(*both)
            for length, counts in spectra.items():
                self.spectra[length].update(counts)
        self._bins.close()

    def rank(self, phrases: Ints, counts_by_source: Ints) -> dict[Board, Ranking]:
        """The top lists of distinct phrases of one length."""
        counts = [*counts_by_source, counts_by_source.sum(axis=0)]
        rankings = {}
        for name, allowed in self._word_sets.items():
            rows = np.flatnonzero(allowed[phrases].all(axis=1))
            listed = phrases[rows]
            for source, of_source in enumerate(counts):
                rankings[source, name, phrases.shape[1]] = self._top(listed, of_source[rows])
        return rankings

    def _count_bin(self, number: int) -> tuple[dict[Board, Ranking], dict[int, dict[int, int]]]:
        columns, weights = self._bins.read(number, self._workshop.budget.most_rows)
        rankings: dict[Board, Ranking] = {}
        spectra = {}
        rows: Ints = np.arange(columns.shape[1])
        head = columns[0]
        for length in range(2, LONGEST + 1):
            weight = None if weights is None else weights[rows]
            phrases = group(head, columns[length - 1].take(rows))
            counts = phrases.total(weight)
            if length <= _LONGEST_SPECTRUM:
                spectra[length] = spectrum(counts)

            contenders = np.flatnonzero(counts >= self._entry_count(length))
            cells = columns[-1].take(rows) * np.int64(len(counts)) + phrases.of_row
            by_source = tally(cells, self._sources * len(counts), weight).reshape(self._sources, -1)
            spelt = columns[:length, rows[phrases.first_row[contenders]]].T
            rankings |= self.rank(spelt, by_source[:, contenders])

            goes_on = columns[length].take(rows) > 0
            if length == _LONGEST_SPECTRUM:
                # A phrase is no more frequent than its beginning.
                goes_on &= (counts >= self._entry_count(LONGEST)).take(phrases.of_row)
            rows, head = rows.compress(goes_on), phrases.of_row.compress(goes_on)
        return rankings, spectra

    def _entry_count(self, length: int) -> int:
        """A count below which a phrase can enter no list, going by the bins counted so far."""
        lists = [
            self.rankings.get((source, name, length))
            for source in range(self._sources)
            for name in self._word_sets
        ]
        return min(int(r.counts[-1]) if r and len(r.counts) == TOP else 1 for r in lists)

    def _top(self, phrases: Ints, counts: Ints) -> Ranking:
        """By falling count, then alphabetically."""
        least = np.partition(counts, -TOP)[-TOP] if len(counts) > TOP else 0
        rows = np.flatnonzero(counts >= max(least, 1))
        letters = self._words.alphabetical_rank[phrases[rows]]
        rows = rows[np.lexsort((*letters.T[::-1], -counts[rows]))[:TOP]]
        return Ranking(phrases[rows], counts[rows])


def spectrum(counts: Ints) -> dict[int, int]:
    """Count -> how many items have it."""
    values, items = np.unique_counts(counts[counts > 0])
    return dict(zip(values.tolist(), items.tolist(), strict=True))
