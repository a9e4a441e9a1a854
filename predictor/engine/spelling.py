"""Finding words by how they begin, allowing for accents, apostrophes and one slip of a finger."""

import itertools
import operator
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from predictor.arrays import Ints, Scores

# The chance of each way to mistype a word, relative to typing it right.
MARK_LEFT_OUT = 0.3
_SWAPPED = 0.004
_MISSING = 0.003
_NEAR_KEY = 0.002
_FAR_KEY = 0.0005

# The more letters are typed with no suggestion taken, the likelier it is that one was wrong.
_SUSPICION = (0, 0, 0, 0.3, 1, 6)
_SHORT = 2  # Heads up to this long are few, and have the most branches: they are remembered.
_NO_MARK = 255
_AFTER_ALL = "\U0010ffff"
_ACCENTS = re.compile("[\u0300-\u036f']")

_Range = tuple[int, int, float]
"""Places in the index, from and up to, and the chance that they were meant."""


def plain(word: str) -> str:
    """A lower-case word without its accents and apostrophes."""
    if word.isascii():
        return word.replace("'", "")
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word))


class SpellingIndex:
    """Words in the order of their plain spelling, so that those with a prefix form a range."""

    def __init__(self, words: Sequence[str], ids: Ints, keyboard: tuple[str, ...]) -> None:
        keys = list(map(plain, words))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self._keys = [keys[n] for n in order]
        self._words = [words[n] for n in order]
        self._ids = ids[order]
        # How many letters come before a word's first accent or apostrophe.
        self._unmarked = np.full(len(keys), _NO_MARK, np.uint8)
        differs = map(operator.ne, self._keys, self._words)
        for place in itertools.compress(itertools.count(), differs):
            same = map(operator.eq, self._words[place], self._keys[place])
            self._unmarked[place] = [*same, False].index(False)
        self._near = _neighbours(keyboard)
        self._short_heads: dict[str, dict[str, tuple[int, int]]] = {}

    def completions(self, typed: str, *, slips: bool = True) -> tuple[Ints, Scores]:
        """Ids of the words that `typed` may begin, and the chance of typing it for each."""
        key = plain(typed)
        start, end = self._range(key)
        unmarked = self._unmarked[start:end]
        if key == typed:
            chances = np.where(unmarked < len(key), np.float32(MARK_LEFT_OUT), np.float32(1))
        else:
            # A mark that was typed is seldom a slip, so words without it come a long way behind.
            chances = np.full(end - start, _FAR_KEY, np.float32)
            for place in np.flatnonzero(unmarked < len(typed)).tolist():
                if self._words[start + place].startswith(typed):
                    chances[place] = 1
        suspicion = _SUSPICION[min(len(key), len(_SUSPICION) - 1)]
        if not (slips and suspicion):
            return self._ids[start:end], chances
        # Ranges of prefixes nest, so a word may be in several: the likeliest is painted last.
        ranges = sorted(self._slips(key), key=operator.itemgetter(2))
        spans = _union([(start, end), *((low, high) for low, high, _ in ranges)])
        by_place = np.empty(len(self._keys), np.float32)
        for low, high, chance in ranges:
            by_place[low:high] = chance * suspicion
        by_place[start:end] = chances
        ids = np.concatenate([self._ids[span] for span in spans])
        return ids, np.concatenate([by_place[span] for span in spans])

    def one_slip_from(self, word: str) -> list[int]:
        """Ids of the words that one slip would turn into the whole of `word`."""
        starts = [start for start, _, _ in self._slips(plain(word), whole=True)]
        return list(map(int, self._ids[starts]))

    def _slips(self, key: str, *, whole: bool = False) -> Iterator[_Range]:
        """Walk down the letters of `key`, and try at each that the slip was there."""
        keys = self._keys
        start, end = 0, len(keys)
        for at, letter in enumerate(key):
            head, tail = key[:at], key[at + 1 :]
            # A last letter too many would only bring back what was offered a moment ago.
            meant = []
            if tail or whole:
                bumped = letter in head[-1:] or letter + tail[:1] in self._near
                meant.append((head + tail, _NEAR_KEY if bumped else _FAR_KEY, start, end))
            if tail:
                meant.append((head + tail[0] + letter + tail[1:], _SWAPPED, start, end))
            branches = self._branches(head, start, end)
            for other, (low, high) in branches.items():
                meant.append((head + other + letter + tail, _MISSING, low, high))
                if other != letter:
                    chance = _NEAR_KEY if letter + other in self._near else _FAR_KEY
                    meant.append((head + other + tail, chance, low, high))
            for prefix, chance, low, high in meant:
                low = bisect_left(keys, prefix, low, high)
                if low < high and (keys[low] == prefix if whole else keys[low].startswith(prefix)):
                    yield low, bisect_left(keys, prefix + _AFTER_ALL, low, high), chance
            if letter not in branches:
                return
            start, end = branches[letter]

    def _branches(self, head: str, start: int, end: int) -> dict[str, tuple[int, int]]:
        """The range of each letter that follows `head`, whose own range is given."""
        if head in self._short_heads:
            return self._short_heads[head]
        keys, branches = self._keys, {}
        start = bisect_left(keys, head + "\0", start, end)
        while start < end:
            letter = keys[start][len(head)]
            after = bisect_left(keys, head + letter + _AFTER_ALL, start, end)
            branches[letter] = start, after
            start = after
        if len(head) <= _SHORT:
            self._short_heads[head] = branches
        return branches

    def _range(self, prefix: str) -> tuple[int, int]:
        return bisect_left(self._keys, prefix), bisect_left(self._keys, prefix + _AFTER_ALL)


def _union(ranges: list[tuple[int, int]]) -> list[slice]:
    spans, covered = [], 0
    for start, end in sorted(ranges):
        if end > covered:
            spans.append(slice(max(start, covered), end))
            covered = end
    return spans or [slice(0)]


@cache
def _neighbours(keyboard: tuple[str, ...]) -> frozenset[str]:
    """Pairs of keys that touch. Each row sits half a key to the right of the one above."""
    centres = {
        key: complex(column + row / 2, row)
        for row, keys in enumerate(keyboard)
        for column, key in enumerate(keys)
    }
    pairs = itertools.permutations(centres, 2)
    return frozenset(a + b for a, b in pairs if abs(centres[a] - centres[b]) < 1.2)
