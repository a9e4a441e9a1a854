"""A model's n-grams spelt out as words, for people to explore."""

import itertools
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from predictor.arrays import Ints, offsets
from predictor.errors import NextwordError
from predictor.tables import Order, locate, read_manifest, read_order, read_vocabulary

if TYPE_CHECKING:
    import pandas as pd


def frequency_table(model: str | os.PathLike[str], n: int) -> "pd.DataFrame":
    """A model's n-grams, most frequent first, in columns `word1` to `word<n>` and `count`."""
    import pandas as pd

    folder = locate(model)
    manifest = read_manifest(folder)
    if not 1 <= n <= len(manifest["ngrams"]):
        raise NextwordError(f"This model has 1- to {len(manifest['ngrams'])}-grams, not {n}-grams.")
    words = read_vocabulary(folder, manifest).words
    *_, (ids, counts) = _spell_out([read_order(folder, manifest, k + 1) for k in range(n)])
    rows = np.argsort(-counts.astype(np.int64), kind="stable")[: np.count_nonzero(counts)]
    columns = {
        f"word{place}": pd.Categorical.from_codes(column[rows], words)
        for place, column in enumerate(ids, 1)
    }
    return pd.DataFrame(columns | {"count": counts[rows].astype(np.int64)})


def _spell_out(orders: list[Order]) -> Iterator[tuple[list[Ints], Ints]]:
    """For each order, the word ids of its n-grams (a column a word) and their counts."""
    context_words: list[Ints] = []
    last: Ints = np.arange(len(orders[0][1].count))
    yield [last], orders[0][1].count
    for (shorter, _), (contexts, grams) in itertools.pairwise(orders):
        parent = np.repeat(np.arange(len(shorter.longer)), shorter.longer)
        context = np.repeat(np.arange(len(contexts.grams)), contexts.grams)
        context_words = [contexts.word, *(column[parent] for column in context_words)]
        total = offsets(grams.gap, np.int64)
        place = total[1:] - total[offsets(contexts.grams)[context]]
        last = last[offsets(shorter.grams)[parent[context]] + place]
        yield [*(column[context] for column in context_words), last], grams.count
