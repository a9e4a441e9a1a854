"""Counting more rows of word ids than fit in memory: deal them into bins, then group by sorting."""

from typing import NamedTuple

import numpy as np

from predictor.arrays import Ints, narrow, offsets
from predictor.build.workshop import Spill


class Groups(NamedTuple):
    """Rows with equal keys. Groups are numbered in the order of their keys."""

    of_row: Ints
    first_row: Ints

    def total(self, weights: Ints | None) -> Ints:
        """The sum of `weights` in each group, or its number of rows."""
        return tally(self.of_row, len(self.first_row), weights)


def tally(ids: Ints, size: int, weights: Ints | None = None) -> Ints:
    return np.bincount(ids, weights, size).astype(np.int64, copy=False)


def group(major: Ints, minor: Ints) -> Groups:
    """Group rows by two columns. Pass `of_row` back in as `major` to group by a third."""
    rows = len(major)
    keys = major.astype(np.int64)
    keys *= int(minor.max(initial=0)) + 1
    keys += minor
    row_bits = rows.bit_length()
    if int(keys.max(initial=0)).bit_length() + row_bits < 64:
        # Sorting keys that carry their row number is several times faster than `argsort`.
        keys <<= row_bits
        keys |= np.arange(rows)
        keys.sort()
        order = keys & ((1 << row_bits) - 1)
        keys >>= row_bits
    else:
        order = keys.argsort(kind="stable")
        keys = keys[order]
    is_first = np.ones(rows, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    numbers = np.cumsum(is_first, out=keys)
    numbers -= 1
    of_row = np.empty(rows, np.int64)
    of_row[order] = numbers
    return Groups(of_row, order.compress(is_first))


class Bins:
    """Rows of `width` 32-bit ids on disk, sorted into bins."""

    def __init__(self, spill: Spill, bins: int, width: int) -> None:
        self._spill = spill
        self._bins = bins
        self._width = width
        self._batches: list[tuple[int, Ints]] = []

    def add(
        self, rows: Ints, chosen: Ints, bin_of_chosen: Ints, last_column: int | None = None
    ) -> None:
        """Store `rows[chosen]`, with `last_column`, if given, in place of their own."""
        order = np.argsort(narrow(bin_of_chosen), kind="stable")
        # As one item a row, the rows are copied several times faster than number by number.
        whole_rows = rows.view(np.dtype((np.void, self._width * 4)))[:, 0]
        dealt = whole_rows[chosen.take(order)].view(np.int32).reshape(-1, self._width)
        if last_column is not None:
            dealt[:, -1] = last_column
        spilled = self._spill.put(dealt)
        self._batches.append((spilled.offset, offsets(tally(bin_of_chosen, self._bins))))

    def size(self, number: int) -> int:
        return sum(int(starts[number + 1] - starts[number]) for _, starts in self._batches)

    def read(
        self, number: int, most_rows: int, part: int = 0, parts: int = 1
    ) -> tuple[Ints, Ints | None]:
        """A bin's columns, and how often each row occurs (None: once).

        Past `most_rows`, equal rows are merged as they come: a bin grows that large only when
        one phrase is repeated millions of times. `parts` splits it by its last column.
        """
        rows: Ints = np.empty((0, self._width), np.int32)
        weights: Ints | None = None
        fresh: list[Ints] = []
        waiting = 0
        for offset, starts in self._batches:
            start, end = int(starts[number]), int(starts[number + 1])
            if end > start:
                batch = np.empty((end - start, self._width), np.int32)
                self._spill.read_into(batch, offset + start * self._width * 4)
                fresh.append(batch if parts == 1 else batch[batch[:, -1] % parts == part])
                waiting += len(fresh[-1])
            if waiting > most_rows:
                rows, weights = _merge_equal(*_append(rows, weights, fresh))
                fresh, waiting = [], 0
        rows, weights = _append(rows, weights, fresh)
        return np.ascontiguousarray(rows.T), weights

    def close(self) -> None:
        self._spill.close()


def _append(rows: Ints, weights: Ints | None, fresh: list[Ints]) -> tuple[Ints, Ints | None]:
    rows = np.concatenate([rows, *fresh])
    if weights is not None:
        weights = np.pad(weights, (0, len(rows) - len(weights)), constant_values=1)
    return rows, weights


def _merge_equal(rows: Ints, weights: Ints | None) -> tuple[Ints, Ints]:
    groups = group(rows[:, 0], rows[:, 1])
    for column in rows.T[2:]:
        groups = group(groups.of_row, column)
    return rows[groups.first_row], groups.total(weights)
